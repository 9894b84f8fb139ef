//! Writes a `Value` in the block style that kubectl prints, so that YAML 1.1 and 1.2 readers get it back unchanged.

use std::fmt::Write;

use super::{scalar, scan};
use crate::source::inert;
use crate::value::{Str, Value, format_float};

/// A longer key is written after a `?`, since readers look only so far ahead for the `:`.
const LONGEST_SIMPLE_KEY: usize = 128;

/// Appends `value` as one document, with no `---` and with a final line break.
pub(crate) fn emit(value: &Value, out: &mut String) {
    match value {
        // Readers disagree on the indentation of a block scalar at the root.
        Value::String(text) => {
            write_inline(text, out);
            out.push('\n');
        }
        _ => write_node(value, 0, out),
    }
}

/// Writes from the current column. Any further lines start at `indent`.
pub(super) fn write_node(value: &Value, indent: usize, out: &mut String) {
    match value {
        Value::Map(map) if !map.is_empty() => return write_map(map.entries(), indent, out),
        Value::List(items) if !items.is_empty() => return write_list(items, indent, out),
        Value::String(text) if is_name(text) => out.push_str(text),
        Value::String(text) if suits_literal(text) => return write_literal(text, indent, out),
        Value::String(text) => write_inline(text, out),
        Value::Float(number) if number.is_finite() => write_float(*number, out),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Map(_) => out.push_str("{}"),
        _ => value.write_json(crate::value::JsonStyle::Compact, out),
    }
    out.push('\n');
}

fn write_map(entries: &[(Str, Value)], indent: usize, out: &mut String) {
    for (place, (key, value)) in entries.iter().enumerate() {
        if place > 0 {
            pad(indent, out);
        }
        write_entry(key, value, indent, out);
    }
}

pub(super) fn write_entry(key: &str, value: &Value, indent: usize, out: &mut String) {
    write_key(key, indent, out);
    let Some(below) = nested_indent(value, indent) else {
        out.push_str(": ");
        return write_node(value, indent + 2, out);
    };
    out.push_str(":\n");
    pad(below, out);
    write_node(value, below, out);
}

/// Writes all that comes before the colon.
pub(super) fn write_key(key: &str, indent: usize, out: &mut String) {
    if key.len() <= LONGEST_SIMPLE_KEY {
        return write_inline(key, out);
    }
    out.push_str("? ");
    write_inline(key, out);
    out.push('\n');
    pad(indent, out);
}

/// Whether an entry surely takes one line, less the lines of a block below it.
pub(super) fn is_one_line(key: &str, value: &Value) -> bool {
    key.len() <= LONGEST_SIMPLE_KEY && value.as_str().is_none_or(|text| scan::line_length(text) == text.len())
}

/// Where the value of a key at `indent` starts, if it is written on the lines below.
pub(super) fn nested_indent(value: &Value, indent: usize) -> Option<usize> {
    match value {
        Value::Map(map) if !map.is_empty() => Some(indent + 2),
        Value::List(items) if !items.is_empty() => Some(indent),
        _ => None,
    }
}

fn write_list(items: &[Value], indent: usize, out: &mut String) {
    for (place, item) in items.iter().enumerate() {
        pad(if place > 0 { indent } else { 0 }, out);
        out.push_str("- ");
        write_node(item, indent + 2, out);
    }
}

/// Appends spaces.
#[inline]
pub(crate) fn pad(width: usize, out: &mut String) {
    // A copy of a fixed length needs no call.
    const SPACES: &str = "                ";
    let end = out.len() + width;
    while out.len() < end {
        out.push_str(SPACES);
    }
    out.truncate(end);
}

/// YAML 1.1 needs a `.` to see a float, and an integer beyond 64 bits is an error to some readers.
fn write_float(number: f64, out: &mut String) {
    let text = format_float(number);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let needs_point = !digits.contains('.') && Value::Float(number).as_i64().is_none();
    out.extend([digits, if needs_point { ".0" } else { "" }, exponent]);
}

/// Control characters, and those that YAML 1.1 takes for line breaks or refuses.
fn needs_escape(letter: char) -> bool {
    inert::is_control(letter) || matches!(letter, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Spaces at the end of a line would be invisible, and a leading tab would pass for indentation.
fn suits_literal(text: &str) -> bool {
    scan::before_any(text.as_bytes(), *b"\n") < text.len()
        && text.trim_start_matches(['\n', ' ']).starts_with(|first| first != '\t')
        && !text.split('\n').any(|line| line.ends_with([' ', '\t']))
        && !text.contains(|letter| needs_escape(letter) && letter != '\n' && letter != '\t')
        && !inert::has_command(text)
}

fn write_literal(text: &str, indent: usize, out: &mut String) {
    out.push_str(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
    out.push_str(match text.strip_suffix('\n') {
        None => "-\n",
        Some(body) if body.ends_with('\n') => "+\n",
        Some(_) => "\n",
    });
    for line in text.split_terminator('\n') {
        pad(if line.is_empty() { 0 } else { indent }, out);
        out.push_str(line);
        out.push('\n');
    }
}

/// Only the type of a word can be in doubt.
fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric()) && scan::word_length(text.as_bytes()) == text.len()
}

/// A name, a path or an image, which is plainly a string. Most keys and values are.
#[inline]
fn is_name(text: &str) -> bool {
    const IS_HARMLESS: [bool; 256] = {
        let mut table = [false; 256];
        let (mut rest, mut byte) = (table.as_mut_slice(), 0_u8);
        while let [slot, later @ ..] = rest {
            *slot = matches!(byte, b'-'..=b':' | b'A'..=b'Z' | b'_' | b'a'..=b'z');
            (rest, byte) = (later, byte.wrapping_add(1));
        }
        table
    };
    matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'/', ..])
        && text.bytes().all(|byte| IS_HARMLESS.get(usize::from(byte)) == Some(&true))
        && !text.ends_with(':')
        && !scalar::is_keyword(text)
}

fn write_inline(text: &str, out: &mut String) {
    if is_name(text) || (is_word(text) && !reads_as_another_type(text)) {
        out.push_str(text);
    } else if inert::has_command(text) {
        // In quotes and on one line, only the commands that end in a bracket are left to escape.
        let mut quoted = String::new();
        write_double_quoted(text, &mut quoted);
        out.push_str(&inert::respell_commands(&quoted, ":", r"\u005B"));
    } else if text.contains(needs_escape) || reads_as_another_type(text) {
        write_double_quoted(text, out);
    } else if reads_as_syntax(text) {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    } else {
        out.push_str(text);
    }
}

fn write_double_quoted(text: &str, out: &mut String) {
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(letter) => _ = write!(out, "\\u{:04X}", u32::from(letter)),
            _ => out.push(letter),
        }
    }
    out.push('"');
}

fn reads_as_syntax(text: &str) -> bool {
    let bytes = text.as_bytes();
    matches!(bytes, [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] | [.., b' ' | b':'])
        || matches!(bytes, [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
        || bytes.first().is_some_and(|first| b" #,[]{}&*!|>'\"%@`".contains(first))
        || bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"))
}

/// Whether any common reader would take the bare text for something other than a string.
fn reads_as_another_type(text: &str) -> bool {
    if matches!(text, "<<" | "=") || scalar::resolve(text).is_some() {
        return true;
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let only = |digits: &[u8], marks: &[u8]| digits.iter().all(|byte| byte.is_ascii_digit() || marks.contains(byte));
    match unsigned.as_bytes() {
        [b'0', b'x' | b'o' | b'b', digits @ ..] => only(digits, b"abcdefABCDEF_+-"),
        // A date, with or without a time.
        [_, _, _, _, b'-', b'0'..=b'9', ..] if only(unsigned.as_bytes(), b"-+:.tTZ ") => true,
        // Base 60, as in `1:30`, and numbers too large for kubectl. A version or an address has more dots, and a uid more dashes.
        digits => only(digits, b"_:.eE+-") && ['.', '-'].iter().all(|mark| unsigned.matches(*mark).count() <= 1),
    }
}
