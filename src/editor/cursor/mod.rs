//! Where an offset lies in YAML that may be half typed.
//!
//! A parser stops at the first error, and text that is being typed nearly always has one. So this reads by
//! indentation, and ends an open quote or bracket where the indentation says that the entry is over.

mod read;
mod scalar;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::value::{Path, Value};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Role {
    /// A key of the map at the path, with or without its colon.
    Key { has_colon: bool },
    /// The value at the path, on the line of its key or in a style that no key has.
    Value,
    /// A list's item, or a word alone below a key: the value at the path, or else the first key of a map there.
    Either,
}

pub(crate) struct Cursor {
    /// All that can be read of the document that holds the offset. A key without a colon is left out.
    pub(crate) document: Value,
    pub(crate) path: Path,
    pub(crate) role: Role,
    /// The key or scalar at the offset, decoded. It is empty where none is written yet.
    pub(crate) text: String,
    /// In bytes of `text`.
    pub(crate) offset: usize,
    /// Whether it has neither quotes nor a block's header.
    pub(crate) is_plain: bool,
    in_file: usize,
    /// Where each byte of `text` was written, but for the break that ends a block.
    sources: Vec<Range<usize>>,
    scalars: Vec<(Path, Range<usize>)>,
}

impl Cursor {
    /// `None` in a comment, between the parts of a line, and in a document that is far larger than a cluster stores.
    pub(crate) fn at(text: &str, offset: usize) -> Option<Self> {
        const MOST_BYTES: usize = 2 << 20;
        let offset = text.floor_char_boundary(offset);
        let bounds = Some(document_around(text, offset)).filter(|bounds| bounds.len() <= MOST_BYTES)?;
        read::read(text.get(..bounds.end)?, bounds.start, offset)
    }

    /// Where a part of `text` stands in the file.
    pub(crate) fn span(&self, part: Range<usize>) -> Range<usize> {
        match self.sources.get(part.start..part.end.min(self.sources.len())).unwrap_or_default() {
            [] => self.in_file..self.in_file,
            [only] => only.clone(),
            [first, .., last] => first.start..last.end,
        }
    }

    /// Where the scalar at `path` of the document stands in the file, without its quotes.
    pub(crate) fn locate(&self, path: &Path) -> Option<Range<usize>> {
        self.scalars.iter().find(|(known, _)| known == path).map(|(_, span)| span.clone())
    }

    /// The run of such letters in `text` that the offset touches.
    pub(crate) fn word(&self, is_letter: fn(char) -> bool) -> Range<usize> {
        let (before, after) = self.text.split_at_checked(self.offset).unwrap_or_default();
        before.trim_end_matches(is_letter).len()..self.text.len() - after.trim_start_matches(is_letter).len()
    }
}

fn document_around(text: &str, offset: usize) -> Range<usize> {
    let (mut start, mut at) = (0, 0);
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches('\u{feff}');
        let rest = content.strip_prefix("---").or_else(|| content.strip_prefix("..."));
        match rest.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            Some(_) if at > offset => return start..at,
            Some(rest) => start = at + line.len() - rest.len(),
            None if at == 0 => start = line.len() - content.len(),
            None => {}
        }
        at += line.len();
    }
    start..text.len()
}
