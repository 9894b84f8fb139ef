//! Colours, and the one way that text from the input gets onto a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use owo_colors::Style;

use crate::engine::Status;
use crate::source::inert::{self, visible};
use crate::value::{JsonStyle, Value};

pub(super) const PLAIN: Style = Style::new();
pub(super) const STRONG: Style = Style::new().bold();
pub(super) const BAD: Style = Style::new().bright_red().bold();
pub(super) const DOUBTFUL: Style = Style::new().yellow().bold();
pub(super) const NEUTRAL: Style = Style::new().cyan().bold();
pub(super) const GOOD: Style = Style::new().green().bold();
pub(super) const ADDED: Style = Style::new().green();
pub(super) const REMOVED: Style = Style::new().red();
pub(super) const FRAME: Style = Style::new().bright_blue().bold();

pub(super) fn status_style(status: Status) -> Style {
    match status {
        Status::Pass => GOOD,
        Status::Fail | Status::Error => BAD,
        Status::Warn => DOUBTFUL,
        Status::Skip => NEUTRAL,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub(crate) coloured: bool,
}

impl Palette {
    pub(crate) fn new(coloured: bool) -> Self {
        Self { coloured }
    }

    /// Appends `parts` in one style, with control characters made visible.
    pub(super) fn paint(self, out: &mut String, style: Style, parts: &[&str]) {
        self.styled(out, style, &|out| {
            // One look at all of them is quicker than one at each.
            let start = out.len();
            parts.iter().for_each(|part| out.push_str(part));
            if !out.get(start..).is_some_and(is_printable_ascii) {
                out.truncate(start);
                parts.iter().for_each(|part| push_visible(out, part));
            }
        });
    }

    /// As `paint`, for text of our own.
    #[inline]
    pub(super) fn paint_sign(self, out: &mut String, style: Style, sign: &'static str) {
        self.styled(out, style, &|out| out.push_str(sign));
    }

    #[inline(always)]
    fn styled(self, out: &mut String, style: Style, write: &impl Fn(&mut String)) {
        if self.coloured {
            let _ = write!(out, "{}", style.prefix_formatter());
        }
        write(out);
        if self.coloured {
            let _ = write!(out, "{}", style.suffix_formatter());
        }
    }
}

/// Appends `text`, one character for each of its own, so that columns still line up.
pub(super) fn push_visible(out: &mut String, text: &str) {
    if is_printable_ascii(text) {
        out.push_str(text);
    } else {
        out.extend(text.chars().map(visible));
    }
}

/// Appends `value` on one line, with escapes for all that a terminal or a CI runner would obey.
pub(super) fn push_json(out: &mut String, value: &Value) {
    let start = out.len();
    value.write_json(JsonStyle::Compact, out);
    if let Some(Cow::Owned(escaped)) = out.get(start..).map(inert::json) {
        out.replace_range(start.., &escaped);
    }
}

fn is_printable_ascii(text: &str) -> bool {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    // Eight bytes at a time: one below a space borrows, and one above `~` carries, into its top bit.
    let is_printable = |bytes: &[u8; 8]| {
        let word = u64::from_ne_bytes(*bytes);
        (word | word.wrapping_sub(ONES * u64::from(b' ')) | word.wrapping_add(ONES)) & (ONES << 7) == 0
    };
    match text.as_bytes().last_chunk() {
        Some(last) => is_printable(last) && text.as_bytes().as_chunks().0.iter().all(is_printable),
        None => text.bytes().all(|byte| matches!(byte, b' '..=b'~')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_character_anywhere_makes_a_text_unprintable() {
        for (letter, before, after) in ('\0'..='\u{a1}').flat_map(|it| (0..90).map(move |n| (it, n / 9, n % 9))) {
            let text = format!("{}{letter}{}", " ".repeat(before), "~".repeat(after));
            assert_eq!(is_printable_ascii(&text), matches!(letter, ' '..='~'), "{text:?}");
        }
    }

    #[test]
    fn control_characters_become_visible() {
        let mut out = String::new();
        Palette::new(false).paint(&mut out, BAD, &["é\x1b[2J\r\n", "\t\u{9b}\u{202e}"]);
        assert_eq!(out, "é␛[2J␍␊ ��");
    }

    #[test]
    fn json_keeps_its_value_and_has_no_raw_control_character() {
        let (value, mut out) = (Value::from("é\u{9b}\u{202e}"), String::new());
        push_json(&mut out, &value);
        assert_eq!(out, r#""é\u009b\u202e""#);
        assert_eq!(Value::from_json(&out).unwrap(), value);
    }
}
