//! Writes a `Value` in the block style that kubectl prints, so that YAML 1.1 and 1.2 readers get it back unchanged.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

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
        _ => write_node(value, 0, out, &mut None),
    }
}

/// Both objects as `emit` writes them, in one text, and where the second starts. A map that they share is written once.
pub(crate) fn emit_pair(first: &Value, second: &Value) -> (String, usize) {
    let (mut out, mut written) =
        (String::with_capacity(4096), Some(Written::with_capacity_and_hasher(28, FxBuildHasher)));
    write_node(first, 0, &mut out, &mut written);
    let middle = out.len();
    write_node(second, 0, &mut out, &mut written);
    (out, middle)
}

/// The text of each map so far, by its address and its indentation.
type Written = FxHashMap<(*const (Str, Value), usize), Range<usize>>;

/// Writes from the current column. Any further lines start at `indent`.
fn write_node(value: &Value, indent: usize, out: &mut String, written: &mut Option<Written>) {
    match value {
        Value::Map(map) if !map.is_empty() => return write_map(map.entries(), indent, out, written),
        Value::List(items) if !items.is_empty() => return write_list(items, indent, out, written),
        Value::String(text) if suits_literal(text) => return write_literal(text, indent, out),
        Value::String(text) => write_inline(text, out),
        Value::Float(number) if number.is_finite() => write_float(*number, out),
        Value::Map(_) => out.push_str("{}"),
        _ => value.write_json(crate::value::JsonStyle::Compact, out),
    }
    out.push('\n');
}

fn write_map(entries: &[(Str, Value)], indent: usize, out: &mut String, written: &mut Option<Written>) {
    let (identity, start) = ((entries.as_ptr(), indent), out.len());
    if let Some(text) = written.as_ref().and_then(|written| written.get(&identity)) {
        return out.extend_from_within(text.clone());
    }
    for (place, (key, value)) in entries.iter().enumerate() {
        pad(if place > 0 { indent } else { 0 }, out);
        if key.len() > LONGEST_SIMPLE_KEY {
            out.push_str("? ");
            write_inline(key, out);
            out.push('\n');
            pad(indent, out);
        } else {
            write_inline(key, out);
        }
        let below = match value {
            Value::Map(map) if !map.is_empty() => Some(indent + 2),
            Value::List(items) if !items.is_empty() => Some(indent),
            _ => None,
        };
        out.push_str(if below.is_some() { ":\n" } else { ": " });
        pad(below.unwrap_or(0), out);
        write_node(value, below.unwrap_or(indent + 2), out, written);
    }
    if let Some(written) = written {
        written.insert(identity, start..out.len());
    }
}

fn write_list(items: &[Value], indent: usize, out: &mut String, written: &mut Option<Written>) {
    for (place, item) in items.iter().enumerate() {
        pad(if place > 0 { indent } else { 0 }, out);
        out.push_str("- ");
        write_node(item, indent + 2, out, written);
    }
}

fn pad(width: usize, out: &mut String) {
    const SPACES: &str = "                                ";
    (0..width / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(SPACES.split_at(width % SPACES.len()).0);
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

fn write_inline(text: &str, out: &mut String) {
    let is_long_name =
        text.len() > scalar::LONGEST_KEYWORD && text.starts_with(|first: char| first.is_ascii_alphabetic());
    if is_word(text) && (is_long_name || !reads_as_another_type(text)) {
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
