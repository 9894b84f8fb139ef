//! The text of an open file, and the way between its byte offsets, our places and the protocol's UTF-16 positions.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value as Json;

use super::protocol::{self, Position};
use crate::source::Place;

const BOM: char = '\u{feff}';

#[derive(Clone)]
pub(super) struct Text {
    pub(super) shared: Arc<str>,
    /// Where each line starts. The protocol ends one at a lone `\r` too.
    lines: Vec<usize>,
    /// The same for places, which count only `\n`, and start behind a byte order mark.
    placed_lines: Vec<usize>,
}

impl Text {
    pub(super) fn new(text: &str) -> Self {
        let (mut lines, mut placed_lines) = (vec![0], vec![if text.starts_with(BOM) { BOM.len_utf8() } else { 0 }]);
        let bytes = text.as_bytes();
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let is_feed = bytes.get(at) == Some(&b'\n');
            placed_lines.extend(is_feed.then_some(at + 1));
            lines.extend((is_feed || bytes.get(at + 1) != Some(&b'\n')).then_some(at + 1));
        }
        Self { shared: text.into(), lines, placed_lines }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.shared
    }

    fn slice(&self, span: Range<usize>) -> &str {
        self.shared.get(span).unwrap_or_default()
    }

    pub(super) fn replaced(&self, span: Range<usize>, new: &str) -> Self {
        Self::new(&[self.slice(0..span.start), new, self.slice(span.end..self.shared.len())].concat())
    }

    /// Whether `saved` has the same lines. An editor may hide the byte order mark and the line ends.
    pub(super) fn is_saved_as(&self, saved: &str) -> bool {
        self.shared.trim_start_matches(BOM).lines().eq(saved.trim_start_matches(BOM).lines())
    }

    /// The start of a line, and its text without the line end. Past the last line, that is the end of the text.
    fn line(&self, starts: &[usize], index: usize) -> (usize, &str) {
        let start = |index: usize| starts.get(index).copied().unwrap_or(self.shared.len());
        (start(index), self.slice(start(index)..start(index.saturating_add(1))).trim_end_matches(['\r', '\n']))
    }

    /// A position past the end of its line stands for that end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let ((start, line), mut units) = (self.line(&self.lines, position.line as usize), 0);
        let reached = line.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character as usize
        });
        start + reached.map_or(line.len(), |(at, _)| at)
    }

    pub(super) fn span(&self, range: Range<Position>) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..end.max(start)
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = self.shared.floor_char_boundary(offset);
        let index = self.lines.partition_point(|start| *start <= offset).saturating_sub(1);
        let (start, line) = self.line(&self.lines, index);
        position_at(index, self.slice(start..offset.min(start + line.len())).encode_utf16().count())
    }

    pub(super) fn range(&self, span: Range<usize>) -> Json {
        protocol::range(self.position(span.start), self.position(span.end))
    }

    pub(super) fn span_of(&self, place: &Place) -> Range<usize> {
        let (start, line) = self.line(&self.placed_lines, place.line.saturating_sub(1));
        let at = |count| start + line.char_indices().nth(count).map_or(line.len(), |(at, _)| at);
        let before = place.column.saturating_sub(1);
        at(before)..at(before + place.width)
    }

    /// The start of the key before a value at `offset`, or else `offset`.
    pub(super) fn start_of_entry(&self, offset: usize) -> usize {
        let key = self.slice(0..offset).trim_end_matches(' ').strip_suffix(':');
        key.map_or(offset, |key| key.trim_end_matches(|letter| !" \t\r\n{,".contains(letter)).len())
    }
}

fn position_at(line: usize, character: usize) -> Position {
    Position::new(line.try_into().unwrap_or(u32::MAX), character.try_into().unwrap_or(u32::MAX))
}

/// The range of a place in a file that is not open.
pub(super) fn range_of(place: &Place) -> Json {
    let units = |count| place.line_text.chars().chain(std::iter::repeat(' ')).take(count).map(char::len_utf16).sum();
    let (line, before) = (place.line.saturating_sub(1), place.column.saturating_sub(1));
    protocol::range(position_at(line, units(before)), position_at(line, units(before + place.width)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_every_line_end() {
        let text = Text::new("\u{feff}a😀b\r\nc\rd\n");
        for (offset, line, character) in [(3, 0, 1), (8, 0, 4), (11, 1, 0), (13, 2, 0), (15, 3, 0)] {
            assert_eq!(text.position(offset), Position::new(line, character));
            assert_eq!(text.offset(Position::new(line, character)), offset);
        }
        assert_eq!([(0, 3), (0, 99), (99, 0)].map(|(line, at)| text.offset(Position::new(line, at))), [4, 9, 15]);
    }
}
