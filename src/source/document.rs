//! The text of one YAML or JSON document, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Cuts, Item, Rendition};
use crate::value::{Path, Value};

/// A line may be all of a large document, which must not be held twice.
const LONGEST_COPIED_LINE: usize = 1 << 20;

/// One document of a file. It owns its text, so a stream of any size can be dropped piece by piece.
#[derive(Debug)]
pub(crate) struct Document {
    /// The file's name as it is shown to the user.
    pub(crate) file: Arc<str>,
    pub(crate) text: String,
    /// The 1-based line of the file on which `text` starts.
    pub(crate) first_line: usize,
    /// Set if a renderer gave the text, which then stands in no file.
    pub(crate) rendered: Option<super::Rendered>,
    /// Set once the text has been read as plain block YAML, in which no key is repeated.
    pub(crate) is_plain: AtomicBool,
    /// Set once it has been cut into the items of a `List`.
    pub(crate) cuts: OnceLock<Box<Cuts>>,
}

impl Document {
    /// A document that is all of its file.
    pub(crate) fn whole(file: &str, text: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            text: text.into(),
            first_line: 1,
            rendered: None,
            is_plain: false.into(),
            cuts: Default::default(),
        }
    }

    /// An item of a `List` that is read item by item, with its text.
    pub(crate) fn item(&self, index: usize) -> Option<(&Item, &str)> {
        let item = self.cuts.get().filter(|cuts| !cuts.are_wrong.load(Ordering::Relaxed))?.items.get(index)?;
        Some((item, self.text.get(item.span.clone())?))
    }

    /// The name of the target that it was rendered for.
    pub(crate) fn target(&self) -> Option<&str> {
        self.rendered.as_ref().map(|rendered| &*rendered.target).filter(|name| !name.is_empty())
    }

    /// The place of a byte range of `text`, cut at the end of its first line.
    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        let place = self.place_in_text(span);
        match &self.rendered {
            Some(rendered) => rendered.untraced(place, &Value::Null),
            None => place,
        }
    }

    /// In rendered text this counts the lines of that text, which are not for a user to see.
    fn place_in_text(&self, span: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(span.start);
        let (before, after) = self.text.split_at(start);
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let rest = after.lines().next().unwrap_or_default();
        let marked = rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(start))).0;
        Place {
            file: self.file.clone(),
            line: self.first_line + memchr::memchr_iter(b'\n', before.as_bytes()).count(),
            column: lead.chars().count() + 1,
            width: marked.trim_end().chars().count().max(1),
            line_text: if lead.len() + rest.len() > LONGEST_COPIED_LINE {
                String::new()
            } else {
                [lead, rest].concat()
            },
            rendition: None,
        }
    }
}

/// Where an object was written: its document, and its place among that document's `List` items.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) document: Arc<Document>,
    /// One index into `items` for each enclosing `List`.
    pub(crate) items: Vec<usize>,
}

impl Origin {
    pub(crate) fn of(document: Arc<Document>) -> Self {
        Self { document, items: Vec::new() }
    }

    /// From the root of the document.
    pub(crate) fn path(&self) -> Path {
        self.items.iter().fold(Path::root(), |list, index| list.child("items").child(*index))
    }
}

/// A run of characters on one line. Displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    /// 1-based.
    pub(crate) line: usize,
    /// 1-based, in characters.
    pub(crate) column: usize,
    pub(crate) width: usize,
    pub(crate) line_text: String,
    /// Set if it was reached from a rendered document.
    pub(crate) rendition: Option<Arc<Rendition>>,
}

impl Place {
    /// False if it stands in for a line of rendered text that could not be traced.
    pub(crate) fn is_exact(&self) -> bool {
        self.rendition.as_ref().is_none_or(|rendition| rendition.is_exact)
    }

    pub(crate) fn target(&self) -> Option<&str> {
        self.rendition.as_ref().map(|rendition| &*rendition.target).filter(|name| !name.is_empty())
    }

    /// What was rendered, if this line does not show it.
    pub(crate) fn rendered_text(&self) -> Option<&Self> {
        self.rendition.as_ref()?.text.as_ref()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_counts_lines_from_the_file_and_columns_in_characters() {
        let document = Document { first_line: 10, ..Document::whole("a.yaml", "a: 1\r\né: two\r\nc: 3") };
        let place = document.place(10..20);
        assert_eq!(place.to_string(), "a.yaml:11:4");
        assert_eq!((place.width, place.line_text.as_str()), (3, "é: two"));
    }
}
