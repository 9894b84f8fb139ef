//! The layout that violations and diagnostics share: a title, marked source lines, and notes.
//!
//! `annotate-snippets` draws the same picture, but takes ten times as long, and a run may draw thousands.

use std::sync::Arc;

use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use super::palette::{FRAME, PLAIN, Palette, STRONG, push_visible};
use crate::source::Place;
use crate::yaml::{line_length, pad};

/// A longer source line is cut to this many characters around its mark.
const LINE_CHARS: usize = 120;
/// How much of a cut line is kept before its mark.
const LEAD_CHARS: usize = 40;

pub(super) struct Snippet<'a> {
    out: &'a mut String,
    palette: Palette,
    accent: Style,
    /// The width of the line numbers.
    gutter: usize,
    /// The line that was shown last, so that a second mark on it need not repeat it.
    shown_line: Option<usize>,
    /// The file that was named last.
    shown_file: Option<Arc<str>>,
}

impl<'a> Snippet<'a> {
    /// `last_line` is the highest line number that will be marked.
    pub(super) fn new(out: &'a mut String, palette: Palette, accent: Style, last_line: usize) -> Self {
        let gutter = last_line.checked_ilog10().unwrap_or(0) as usize + 1;
        Self { out, palette, accent, gutter, shown_line: None, shown_file: None }
    }

    /// Writes `tag: message`. Further lines of the message are indented, so that none can pose as other output.
    pub(super) fn title(&mut self, tag: &[&str], message: &str) {
        self.palette.paint(self.out, self.accent, tag);
        self.out.push_str(": ");
        self.lines(STRONG, message);
    }

    pub(super) fn file(&mut self, file: &str) {
        self.margin(0, "--> ");
        push_visible(self.out, file);
        self.out.push('\n');
    }

    pub(super) fn location(&mut self, place: &Place) {
        self.margin(0, "--> ");
        self.shown_file = Some(place.file.clone());
        push_visible(self.out, &place.file);
        for number in [place.line, place.column] {
            self.out.push(':');
            self.out.push_str(itoa::Buffer::new().format(number));
        }
        self.out.push('\n');
    }

    pub(super) fn mark(&mut self, place: &Place, label: &str) {
        if self.shown_file.as_ref().is_some_and(|file| *file != place.file) {
            self.shown_line = None;
            self.location(place);
        }
        let rendered = place.rendered_text();
        if let Some(rendered) = rendered.filter(|_| !place.is_exact()) {
            return self.mark_rendered(rendered, label);
        }
        self.mark_written(place, label);
        if let Some(rendered) = rendered.filter(|rendered| !rendered.line_text.is_empty()) {
            self.note("rendered", &excerpt(rendered));
        }
    }

    /// A line that stands in no file, and so has no number.
    fn mark_rendered(&mut self, place: &Place, label: &str) {
        if self.shown_line.replace(0) != Some(0) {
            self.margin(1, "| (rendered text; the line that it comes from is not known)");
            self.out.push('\n');
        }
        let excerpt = Excerpt::of(place);
        self.margin(1, "| ");
        self.out.push_str(&excerpt.text);
        self.out.push('\n');
        self.underline(&excerpt, label);
    }

    fn mark_written(&mut self, place: &Place, label: &str) {
        if place.line_text.is_empty() {
            if !label.is_empty() {
                self.note(&format!("{}:{}", place.line, place.column), label);
            }
            return;
        }
        if self.shown_line.is_none() {
            self.margin(1, "|");
            self.out.push('\n');
        }
        let excerpt = Excerpt::of(place);
        if self.shown_line.replace(place.line) != Some(place.line) || excerpt.is_cut {
            let mut digits = itoa::Buffer::new();
            let number = digits.format(place.line);
            pad(self.gutter.saturating_sub(number.len()), self.out);
            self.palette.paint(self.out, FRAME, &[number, " | "]);
            self.out.push_str(&excerpt.text);
            self.out.push('\n');
        }
        self.underline(&excerpt, label);
    }

    fn underline(&mut self, excerpt: &Excerpt, label: &str) {
        self.margin(1, "| ");
        pad(excerpt.indent, self.out);
        let gap = if label.is_empty() { "" } else { " " };
        self.palette.paint(self.out, self.accent, &[&"^".repeat(excerpt.width), gap, label]);
        self.out.push('\n');
    }

    pub(super) fn note(&mut self, name: &str, text: &str) {
        self.margin(1, "= ");
        self.palette.paint(self.out, STRONG, &[name]);
        self.out.push_str(": ");
        self.lines(PLAIN, text);
    }

    pub(super) fn target(&mut self, name: Option<&str>) {
        name.into_iter().for_each(|name| self.note("target", name));
    }

    /// How long the whole output is so far.
    pub(super) fn len(&self) -> usize {
        self.out.len()
    }

    fn margin(&mut self, extra: usize, sign: &'static str) {
        pad(self.gutter + extra, self.out);
        self.palette.paint_sign(self.out, FRAME, sign);
    }

    fn lines(&mut self, style: Style, text: &str) {
        let text = text.trim_end();
        if !text.is_empty() && line_length(text) == text.len() {
            self.palette.paint(self.out, style, &[text]);
            return self.out.push('\n');
        }
        for (index, line) in text.lines().enumerate() {
            if index > 0 {
                self.out.push('\n');
                self.margin(1, "| ");
            }
            self.palette.paint(self.out, style, &[line]);
        }
        self.out.push('\n');
    }
}

/// The part of a source line that is shown, and the terminal cells before and under its mark.
struct Excerpt {
    text: String,
    indent: usize,
    width: usize,
    is_cut: bool,
}

impl Excerpt {
    fn of(place: &Place) -> Self {
        let before = place.column.saturating_sub(1);
        let is_cut = place.line_text.len() > LINE_CHARS && place.line_text.chars().nth(LINE_CHARS).is_some();
        let dropped = if is_cut { before.saturating_sub(LEAD_CHARS) } else { 0 };
        let (_, kept) = split_chars(&place.line_text, dropped);
        let (kept, beyond) = split_chars(kept, LINE_CHARS);
        let (lead, rest) = split_chars(kept, before - dropped);
        let (marked, tail) = split_chars(rest, place.width);

        let mut text = String::with_capacity(kept.len());
        text.push_str(if dropped > 0 { "..." } else { "" });
        push_visible(&mut text, lead);
        let indent = cells(&text);
        push_visible(&mut text, marked);
        let width = cells(&text).saturating_sub(indent).max(1);
        push_visible(&mut text, tail);
        text.push_str(if beyond.is_empty() { "" } else { "..." });
        Self { text, indent, width, is_cut }
    }
}

/// As much of a place's line as is shown.
pub(super) fn excerpt(place: &Place) -> String {
    Excerpt::of(place).text.trim().to_owned()
}

/// How many terminal cells `text` takes.
pub(super) fn cells(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

fn split_chars(text: &str, count: usize) -> (&str, &str) {
    if text.is_ascii() {
        return text.split_at(count.min(text.len()));
    }
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Document;

    fn marked(line: &str, word: &str) -> String {
        let start = line.find(word).unwrap();
        let place = Document::whole("a.yaml", line).place(start..start + word.len());
        let mut out = String::new();
        Snippet::new(&mut out, Palette::new(false), PLAIN, 1).mark(&place, "here");
        out
    }

    #[test]
    fn the_mark_stays_under_its_text_after_wide_and_control_characters() {
        assert_eq!(marked("名:\t\x1b 前", "前"), "  |\n1 | 名: ␛ 前\n  |       ^^ here\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_mark() {
        let line = format!("{}word{}", "a".repeat(500), "z".repeat(500));
        let wanted =
            format!("  |\n1 | ...{}word{}...\n  | {}^^^^ here\n", "a".repeat(40), "z".repeat(76), " ".repeat(43));
        assert_eq!(marked(&line, "word"), wanted);
    }
}
