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
        if self.coloured {
            let _ = write!(out, "{}", style.prefix_formatter());
        }
        for part in parts {
            push_visible(out, part);
        }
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
    // A fold has no early exit, so it compiles to vector instructions.
    text.bytes().fold(true, |printable, byte| printable & matches!(byte, b' '..=b'~'))
}

#[cfg(test)]
mod tests {
    use super::*;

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
