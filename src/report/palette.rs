//! Colours, and the one way that text from the input gets onto a terminal.

use std::fmt::Write;

use owo_colors::Style;

use crate::engine::Status;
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
    coloured: bool,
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

/// Appends `value` on one line, escaping also the control characters that JSON allows raw.
pub(super) fn push_json(out: &mut String, value: &Value) {
    let start = out.len();
    value.write_json(JsonStyle::Compact, out);
    if !out.get(start..).is_some_and(is_printable_ascii) {
        for character in out.split_off(start).chars() {
            if visible(character) == character {
                out.push(character);
            } else {
                let _ = write!(out, "\\u{:04x}", u32::from(character));
            }
        }
    }
}

fn is_printable_ascii(text: &str) -> bool {
    // A fold has no early exit, so it compiles to vector instructions.
    text.bytes().fold(true, |printable, byte| printable & matches!(byte, b' '..=b'~'))
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        // The other controls, line separators, and the marks that reorder text.
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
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
