//! `format`, the printf of the strings extension.
//!
//! Kyverno pins version 2 of the extension, which predates the specification. A policy gets that version. Outside
//! one, `%d`, `%f` and `%e` take any number, and write exponents and infinities, as the specification has it.

use super::strings::short_escape;
use crate::cel::function::{Call, functions};
use crate::cel::standard::{to_text, unix_nanos};
use crate::cel::{Error, Val};
use crate::go::split_digits;
use crate::value::{Arrange, MAX_DEPTH, format_float};

functions! {
    in Extension;
    "<string>.format(list<dyn>) -> string" => |args, call| format(args, call, Dialect::Kyverno),
        "fills in `%s`, `%d`, `%f`, `%e`, `%b`, `%o`, `%x` and `%X` from a list",
        specified_as(|args, call| format(args, call, Dialect::Specification));
}

const DEFAULT_PRECISION: usize = 6;
/// Beyond this, every digit of a double is zero.
const MAX_PRECISION: usize = 1_100;

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Kyverno,
    Specification,
}

fn format(args: &[Val], call: &Call<'_>, dialect: Dialect) -> Result<Val, Error> {
    let [Val::String(template), values] = args else { return Err(Error::NoOverload) };
    let mut values = values.as_list().ok_or(Error::NoOverload)?.iter();
    let count = values.len();
    call.charge(template.len() / 10)?;
    let (mut output, mut rest) = (String::new(), template.as_str());
    while let Some((before, after)) = rest.split_once('%') {
        output.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            output.push('%');
            rest = after;
            continue;
        }
        let value = values.next().ok_or_else(|| Error::failed(format_args!("index {count} out of range")))?;
        if after.is_empty() {
            return Err(Error::failed("unexpected end of string"));
        }
        let (clause, after) = Clause::parse(after, dialect)
            .map_err(|cause| Error::failed(format_args!("could not parse formatting clause: {cause}")))?;
        let text = clause.apply(&value, call)?;
        call.charge(1 + text.len() / 10)?;
        output.push_str(&text);
        rest = after;
    }
    Ok((output + rest).into())
}

struct Clause {
    verb: char,
    precision: usize,
    dialect: Dialect,
}

impl Clause {
    /// Splits the clause off the text that follows a `%`.
    fn parse(text: &str, dialect: Dialect) -> Result<(Self, &str), String> {
        let (precision, rest) = match text.strip_prefix('.') {
            Some(text) => {
                let (digits, rest) = split_digits(text);
                let precision = digits.parse().ok().filter(|precision| *precision <= MAX_PRECISION);
                (precision.ok_or_else(|| format!("error while parsing precision: invalid precision {digits:?}"))?, rest)
            }
            None => (DEFAULT_PRECISION, text),
        };
        let mut letters = rest.chars();
        match letters.next() {
            Some(verb) if "sdfebxXo".contains(verb) => Ok((Self { verb, precision, dialect }, letters.as_str())),
            Some(verb) => Err(format!("unrecognized formatting clause \"{verb}\"")),
            None => Err("error while parsing precision: could not find end of precision specifier".into()),
        }
    }

    fn apply(&self, value: &Val, call: &Call<'_>) -> Result<String, Error> {
        let text = match (self.verb, value) {
            ('s', _) if value.as_list().is_some() || value.as_map().is_some() => Some(literal(value, call, 0)?),
            ('s', _) => scalar_text(value),
            ('d', Val::Double(_)) | ('f' | 'e', Val::Int(_) | Val::Uint(_)) if self.dialect == Dialect::Kyverno => None,
            (_, Val::Int(number)) => self.integer((*number).into()),
            (_, Val::Uint(number)) => self.integer((*number).into()),
            ('d' | 'f' | 'e', Val::Double(number)) => Some(self.double(*number)),
            ('f' | 'e', Val::String(name)) if ["NaN", "Infinity", "-Infinity"].contains(&name.as_str()) => {
                name.parse().ok().map(|number| self.double(number))
            }
            ('b', Val::Bool(flag)) => self.integer((*flag).into()),
            ('x' | 'X', Val::String(text)) => Some(self.hex(text.as_bytes())),
            ('x' | 'X', Val::Bytes(bytes)) => Some(self.hex(bytes)),
            _ => None,
        };
        text.ok_or_else(|| {
            Error::failed(format_args!("error during formatting: {}, was given {}", self.demand(), value.type_name()))
        })
    }

    fn demand(&self) -> &'static str {
        match self.verb {
            's' => {
                "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, \
                 durations, and timestamps"
            }
            'd' => "decimal clause can only be used on integers",
            'f' => "fixed-point clause can only be used on doubles",
            'e' => "scientific clause can only be used on doubles",
            'b' => "only integers and bools can be formatted as binary",
            'o' => "octal clause can only be used on integers",
            _ => "only integers, byte buffers, and strings can be formatted as hex",
        }
    }

    fn integer(&self, number: i128) -> Option<String> {
        let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
        Some(match self.verb {
            'd' => number.to_string(),
            'b' => format!("{sign}{size:b}"),
            'o' => format!("{sign}{size:o}"),
            'x' => format!("{sign}{size:x}"),
            'X' => format!("{sign}{size:X}"),
            'f' | 'e' => self.double(number as f64),
            _ => return None,
        })
    }

    fn double(&self, number: f64) -> String {
        let precision = self.precision;
        match self.verb {
            _ if self.dialect == Dialect::Kyverno => self.localized(number),
            _ if number.is_nan() => "NaN".into(),
            _ if number.is_infinite() => if number < 0.0 { "-Infinity" } else { "Infinity" }.into(),
            'f' => group_thousands(format!("{number:.precision$}")),
            'e' => widen_exponent(&format!("{number:.precision$e}")),
            _ => format_float(number),
        }
    }

    /// Upstream quirk: a double is typeset, as in `1.500000×10⁰³` and `∞`, and `%e` takes its precision for a width.
    fn localized(&self, number: f64) -> String {
        let (size, precision) = (number.abs(), self.precision);
        let digits = match self.verb {
            _ if size.is_nan() => "NaN".into(),
            _ if size.is_infinite() => "∞".into(),
            'f' => group_thousands(format!("{size:.precision$}")),
            _ => raise_exponent(&widen_exponent(&format!("{size:.DEFAULT_PRECISION$e}"))),
        };
        let width = if self.verb == 'e' { precision } else { 0 };
        format!("{:>width$}", [if number < 0.0 { "-" } else { "" }, &digits].concat())
    }

    fn hex(&self, bytes: &[u8]) -> String {
        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let text: String = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
        if self.verb == 'X' { text.to_ascii_uppercase() } else { text }
    }
}

/// Upstream quirk: `%f` is written for the American locale.
fn group_thousands(mut number: String) -> String {
    let first = usize::from(number.starts_with('-'));
    let point = number.find('.').unwrap_or(number.len());
    for place in (first + 1..=point).rev().step_by(3).skip(1) {
        number.insert(place, ',');
    }
    number
}

/// Go gives an exponent a sign and at least two digits.
fn widen_exponent(number: &str) -> String {
    let (digits, exponent) = number.split_once('e').unwrap_or((number, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}

fn raise_exponent(number: &str) -> String {
    let (digits, exponent) = number.split_once('e').unwrap_or((number, ""));
    let raised = exponent.chars().filter_map(|letter| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().nth("0123456789-".find(letter)?));
    format!("{digits}×10{}", raised.collect::<String>())
}

pub(super) fn scalar_text(value: &Val) -> Option<String> {
    match value {
        Val::Null => Some("null".into()),
        Val::Type(name) => Some(name.to_string()),
        Val::Opaque(_) if unix_nanos(value).is_none() => None,
        _ => to_text(value).ok().map(|text| text.to_string()),
    }
}

/// Upstream quirk: a list or a map, and all in it, is written as a CEL literal.
fn literal(value: &Val, call: &Call<'_>, depth: usize) -> Result<String, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::failed("error during formatting: value is nested too deeply"));
    }
    let inner = |value: Val| literal(&value, call, depth + 1);
    let text = if let Some(list) = value.as_list() {
        format!("[{}]", list.iter().map(inner).collect::<Result<Vec<_>, _>>()?.join(", "))
    } else if let Some(map) = value.as_map() {
        if let Some((key, _)) = map.iter().find(|(key, _)| !key.is_plain_key()) {
            let cause = "error during formatting: no formatting function for map key of type";
            return Err(Error::failed(format_args!("{cause} {}", key.type_name())));
        }
        let entries = map.iter().map(|(key, value)| Ok([inner(key)?, inner(value)?]));
        let mut entries = entries.collect::<Result<Vec<_>, Error>>()?;
        entries.arrange();
        format!("{{{}}}", entries.iter().map(|entry| entry.join(":")).collect::<Vec<_>>().join(", "))
    } else {
        let text = scalar_text(value).ok_or_else(|| {
            Error::failed(format_args!("error during formatting: no formatting function for {}", value.type_name()))
        })?;
        match value {
            Val::Double(number) if number.is_finite() => format!("{number:.DEFAULT_PRECISION$}"),
            Val::String(_) | Val::Double(_) => go_quote(&text),
            Val::Bytes(_) => format!("b{}", go_quote(&text)),
            _ if unix_nanos(value).is_some() => format!("timestamp(\"{text}\")"),
            Val::Duration(_) => format!("duration(\"{text}\")"),
            _ => text,
        }
    };
    call.charge(1 + text.len() / 10)?;
    Ok(text)
}

/// Go's `%q`.
fn go_quote(text: &str) -> String {
    let mut output = String::from('"');
    for letter in text.chars() {
        let is_hidden = letter.is_control() || (letter.is_whitespace() && letter != ' ');
        match short_escape(letter) {
            Some(escape) => output.extend(['\\', escape]),
            None if is_hidden && letter.is_ascii() => output += &format!("\\x{:02x}", u32::from(letter)),
            None if is_hidden => output += &format!("\\u{:04x}", u32::from(letter)),
            None => output.push(letter),
        }
    }
    output + "\""
}
