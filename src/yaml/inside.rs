//! Finds a place inside a string, such as an error in an expression.

use std::ops::Range;

use super::Outline;
use crate::source::Place;
use crate::value::{Path, Step};

impl Outline {
    /// Where `span` of `text`, the string at `path`, was written. Folding, indenting and quoting only add characters
    /// to the source or change its blanks, so the string's other characters are found in it in order.
    pub(crate) fn locate_in_text(&self, path: &Path, text: &str, span: Range<usize>) -> Place {
        if self.document.rendered.is_some() {
            return self.locate(path).value;
        }
        let (document, key) = (&self.document, self.locate(path).key);
        let find = || {
            let line: usize = document
                .text
                .split_inclusive('\n')
                .take(key.line.checked_sub(document.first_line)?)
                .map(str::len)
                .sum();
            let from = |column: usize| {
                document.text.get(document.text.get(line..)?.char_indices().nth(column - 1)?.0 + line..)
            };
            let value = match path.steps().last()? {
                Step::Key(_) => from(key.column + key.width)?.trim_start().strip_prefix(':')?.trim_start(),
                Step::Index(_) => from(key.column)?,
            };
            let body = match value.chars().next()? {
                '|' | '>' => value.split_once('\n')?.1,
                '"' | '\'' => value.get(1..)?,
                '*' | '&' | '!' => return None,
                _ => value,
            };
            let mut source = body.char_indices();
            let mut last = None;
            for (offset, letter) in text.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
                last = Some(source.find(|(_, written)| *written == letter)?.0);
                if offset >= span.start {
                    break;
                }
            }
            let start = document.text.len() - body.len() + last?;
            Some(document.place(start..start + span.len()))
        };
        find().unwrap_or(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Document, Origin};

    #[test]
    fn finds_a_word_in_every_style_of_scalar() {
        for (source, expected) in [
            ("k: a && bad", "1:9"),
            ("k: \"a == \\\"x\\\" && bad\"", "1:19"),
            ("k: 'a == ''b'' && bad'", "1:19"),
            ("k: >- # a bad note\n  a &&\n    bad\n", "3:5"),
            ("k:\n  a &&\n  bad\n", "3:3"),
        ] {
            let document = Document::whole("f", source);
            let value = crate::yaml::parse(&document).unwrap();
            let start = value.field("k").text().find("bad").unwrap();
            let place = Outline::of(&Origin::of(document.into())).locate_in_text(
                &Path::of_keys(&["k"]),
                value.field("k").text(),
                start..start + 3,
            );
            assert_eq!(format!("{}:{}", place.line, place.column), expected, "{source}");
        }
    }
}
