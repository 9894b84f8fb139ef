//! The leaves of a pattern: literals, and strings of operators, ranges and wildcards.

use std::cmp::Ordering;

use smol_str::format_smolstr;

use crate::go::duration;
use crate::kube::quantity::Quantity;
use crate::kube::wildcard;
use crate::value::{Str, Value};

/// Whether one value matches one leaf. A map as the pattern accepts any map, and a list nothing.
pub(crate) fn matches_scalar(value: &Value, pattern: &Value) -> bool {
    Scalar::compile(pattern).matches(value)
}

/// Whether the text is an inclusive range, such as `1-10` or `128Mi-1Gi`.
pub(crate) fn is_range(text: &str) -> bool {
    split_range(text, "-").is_some()
}

#[derive(Debug)]
pub(crate) struct Scalar {
    pub(crate) written: Value,
    /// For a string: the alternatives (`|`), each a list of terms that must all hold (`&`).
    pub(crate) alternatives: Box<[Box<[Term]>]>,
}

impl Scalar {
    pub(crate) fn compile(pattern: &Value) -> Self {
        let terms = |alternative: &str| parts(alternative, '&', |term| Term::parse(term.trim_matches(' ')));
        let alternatives = pattern.as_str().map(|text| parts(text, '|', terms)).unwrap_or_default();
        Self { written: pattern.clone(), alternatives }
    }

    pub(crate) fn matches(&self, value: &Value) -> bool {
        match (&self.written, value) {
            (Value::String(pattern), Value::String(text)) if pattern == text => true,
            (Value::String(pattern), Value::Bool(flag)) if pattern == if *flag { "true" } else { "false" } => true,
            (Value::String(_), _) => self.alternatives.iter().any(|terms| terms.iter().all(|term| term.holds(value))),
            (Value::Int(pattern), Value::String(text)) => text.parse() == Ok(*pattern),
            (Value::Float(pattern), Value::String(text)) => text.parse() == Ok(*pattern),
            // Upstream quirk: null matches the zero value of every scalar type.
            (Value::Null, Value::Bool(flag)) => !flag,
            (Value::Null, Value::String(text)) => text.is_empty(),
            (Value::Null, Value::Int(_) | Value::Float(_)) => value.as_f64() == Some(0.0),
            (Value::Map(_), _) => value.as_map().is_some(),
            (Value::List(_), _) => false,
            (pattern, _) => pattern == value,
        }
    }
}

/// Most leaves have one part, and then cost one exact allocation.
fn parts<T>(text: &str, separator: char, parse: impl Fn(&str) -> T) -> Box<[T]> {
    if text.contains(separator) { text.split(separator).map(parse).collect() } else { Box::new([parse(text)]) }
}

#[derive(Debug)]
pub(crate) enum Term {
    Compare(Operator, Operand),
    Inside(Box<Operand>, Box<Operand>),
    Outside(Box<Operand>, Box<Operand>),
}

impl Term {
    fn parse(text: &str) -> Self {
        // A lone `!`, `<` or `>` is a literal.
        let prefixed = OPERATORS.iter().find_map(|(sign, operator)| Some((*operator, text.strip_prefix(sign)?)));
        if let Some((operator, operand)) = prefixed.filter(|_| text.len() > 1) {
            Self::Compare(operator, Operand::parse(operand))
        } else if let Some((low, high)) = split_range(text, "!-") {
            Self::Outside(Operand::parse(low).into(), Operand::parse(high).into())
        } else if let Some((low, high)) = split_range(text, "-") {
            Self::Inside(Operand::parse(low).into(), Operand::parse(high).into())
        } else {
            Self::Compare(Operator::Equal, Operand::parse(text))
        }
    }

    fn holds(&self, value: &Value) -> bool {
        match self {
            Self::Compare(operator, operand) => operand.holds(value, *operator),
            Self::Inside(low, high) => low.holds(value, Operator::AtLeast) && high.holds(value, Operator::AtMost),
            Self::Outside(low, high) => low.holds(value, Operator::Less) || high.holds(value, Operator::More),
        }
    }
}

fn split_range<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let rest = skip_bound(text)?;
    let high = rest.strip_prefix(separator)?;
    skip_bound(high)?.is_empty().then_some((text.strip_suffix(rest)?, high))
}

/// What follows a leading sign, number and unit.
fn skip_bound(text: &str) -> Option<&str> {
    let rest = skip_digits(text.strip_prefix(['-', '+', '|']).unwrap_or(text))?;
    let rest = rest.strip_prefix('.').and_then(skip_digits).unwrap_or(rest);
    Some(rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()))
}

fn skip_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operator {
    Equal,
    NotEqual,
    More,
    Less,
    AtLeast,
    AtMost,
}

const OPERATORS: [(&str, Operator); 5] = [
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    (">", Operator::More),
    ("<", Operator::Less),
    ("!", Operator::NotEqual),
];

impl Operator {
    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::More => ">",
            Self::Less => "<",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
        }
    }

    fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::More => order.is_gt(),
            Self::Less => order.is_lt(),
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
        }
    }
}

/// The right-hand side of a comparison, in each of its readings.
#[derive(Debug)]
pub(crate) struct Operand {
    pub(crate) text: Str,
    duration: Option<i64>,
    quantity: Option<Quantity>,
}

impl Operand {
    fn parse(text: &str) -> Self {
        let text = text.trim();
        Self { text: text.into(), duration: duration::parse(text), quantity: Quantity::parse(text) }
    }

    fn holds(&self, value: &Value, operator: Operator) -> bool {
        match (self.order_of(value), operator) {
            (Some(order), _) => operator.accepts(order),
            (None, Operator::Equal) => self.matches_text(value) == Some(true),
            (None, Operator::NotEqual) => self.matches_text(value) == Some(false),
            (None, _) => false,
        }
    }

    /// Compares as durations if both sides are, or else as quantities.
    fn order_of(&self, value: &Value) -> Option<Ordering> {
        if self.duration.is_none() && self.quantity.is_none() {
            return None;
        }
        let text = match value {
            // Upstream quirk: a missing value counts as zero, and a float is cut to six decimals.
            Value::Null => Str::new_static("0"),
            Value::Float(number) => format_smolstr!("{number:.6}"),
            Value::Int(number) => Str::new(itoa::Buffer::new().format(*number)),
            Value::String(text) => text.clone(),
            _ => return None,
        };
        let as_duration = self.duration.and_then(|operand| Some(duration::parse(&text)?.cmp(&operand)));
        as_duration.or_else(|| self.quantity.as_ref().and_then(|operand| Some(Quantity::parse(&text)?.cmp(operand))))
    }

    /// `None` for a value with no text, which is neither equal nor unequal.
    fn matches_text(&self, value: &Value) -> Option<bool> {
        let matches = |text: &str| Some(wildcard::matches(&self.text, text));
        match value {
            Value::String(text) => matches(text),
            Value::Bool(flag) => matches(if *flag { "true" } else { "false" }),
            Value::Int(number) => matches(itoa::Buffer::new().format(*number)),
            // Upstream quirk: wildcards see 1.5 as `1.5E+00`.
            Value::Float(number) => matches(&scientific(*number, 'E')),
            _ => None,
        }
    }
}

/// Go's exponent notation, with a sign and at least two digits in the exponent.
pub(super) fn scientific(number: f64, mark: char) -> Str {
    let text = format_smolstr!("{number:e}");
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    format_smolstr!("{digits}{mark}{:+03}", exponent.parse::<i32>().unwrap_or_default())
}
