//! The operators of conditions.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::go::duration;
use crate::go::version_range::parse_version;
use crate::kube::quantity::Quantity;
use crate::kube::wildcard;
use crate::pattern;
use crate::plan::classic::{Comparison, Operator};
use crate::value::{Arrange, Value, format_float};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Operands of the wrong type make any operator false, the negative ones too.
pub(crate) fn holds(operator: Operator, key: &Value, value: &Value) -> bool {
    let ordered = |comparison: Comparison, ordering: Option<Ordering>| {
        ordering.is_some_and(|ordering| comparison.accepts(ordering))
    };
    match (operator, key) {
        (_, Value::Null) => false,
        (Operator::Equals, _) => equals(key, value),
        (Operator::NotEquals, _) => !equals(key, value),
        (Operator::Compare(comparison), _) => ordered(comparison, compare(key, value)),
        (Operator::CompareDurations(comparison), _) => {
            ordered(comparison, nanos(key).zip(nanos(value)).map(|(a, b)| a.cmp(&b)))
        }
        (_, Value::Map(_)) => false,
        (Operator::In | Operator::NotIn, Value::List(keys)) => legacy_set_test(operator, keys, value).unwrap_or(false),
        (_, Value::List(keys)) => set_test(operator, keys, value).unwrap_or(false),
        (Operator::In | Operator::AnyIn | Operator::AllIn, _) => contains(operator, value, &printed(key)) == Some(true),
        (Operator::NotIn | Operator::AnyNotIn | Operator::AllNotIn, _) => {
            contains(operator, value, &printed(key)) == Some(false)
        }
    }
}

fn equals(key: &Value, value: &Value) -> bool {
    match (key, value) {
        (Value::String(text), _) => match (compare_durations(key, value), value) {
            (Some(ordering), _) => ordering.is_eq(),
            (None, Value::String(other)) => match Quantity::parse(text) {
                Some(quantity) => Quantity::parse(other) == Some(quantity),
                None => wildcard::matches(other, text),
            },
            _ => false,
        },
        (Value::Int(number), Value::String(text)) => text.parse() == Ok(*number),
        (Value::Float(number), Value::String(text)) => text.parse() == Ok(*number),
        _ => key == value,
    }
}

/// Compares as durations, quantities, numbers or versions: the first that fits.
fn compare(key: &Value, value: &Value) -> Option<Ordering> {
    let number = |operand: &Value| operand.as_f64().or_else(|| operand.as_str()?.parse().ok());
    compare_durations(key, value)
        .or_else(|| Some(Quantity::parse(key.as_str()?)?.cmp(&Quantity::parse(value.as_str()?)?)))
        // Upstream quirk: a key such as `"30"` counts as seconds against a duration, and such a value does not.
        .or_else(|| compare_durations(&Value::Float(key.as_str()?.parse().ok()?), value))
        .or_else(|| number(key)?.partial_cmp(&number(value)?))
        .or_else(|| Some(parse_version(key.as_str()?)?.cmp_precedence(&parse_version(value.as_str()?)?)))
}

/// One side must be a duration other than `0`. The other may be a number of seconds.
fn compare_durations(key: &Value, value: &Value) -> Option<Ordering> {
    if key.text() == "0" || value.text() == "0" || (key.as_str().is_none() && value.as_str().is_none()) {
        return None;
    }
    Some(nanos(key)?.cmp(&nanos(value)?))
}

fn nanos(operand: &Value) -> Option<i64> {
    match operand {
        Value::String(text) => duration::parse(text),
        _ => operand.as_f64().map(|seconds| (seconds as i64).saturating_mul(NANOS_PER_SECOND)),
    }
}

/// Set operators compare the text that Go prints for a value.
pub(crate) fn printed(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        Value::Null => "<nil>".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => format_float(*number).into(),
        Value::List(items) => format!("[{}]", items.iter().map(printed).collect::<Vec<_>>().join(" ")).into(),
        Value::Map(map) => {
            let mut entries: Vec<_> = map.entries().iter().map(|(key, item)| (key, printed(item))).collect();
            entries.arrange();
            format!("map[{}]", entries.iter().map(|(key, item)| format!("{key}:{item}")).collect::<Vec<_>>().join(" "))
                .into()
        }
    }
}

/// Either side may hold wildcards.
fn is_among(key: &str, members: &[Value]) -> bool {
    members.iter().map(printed).any(|member| wildcard::matches(&member, key) || wildcard::matches(key, &member))
}

/// The members of a set that is given as a string: a JSON list of strings or, if it is no JSON, the string itself.
pub(crate) fn members_of(text: &str, accepts_plain_text: bool) -> Option<Vec<Value>> {
    match Value::from_json(text) {
        Ok(Value::Null) => Some(Vec::new()),
        Ok(Value::List(items)) => {
            items.iter().map(|item| (item.is_null() || item.as_str().is_some()).then(|| item.text().into())).collect()
        }
        Ok(_) => None,
        Err(_) => accepts_plain_text.then(|| vec![text.into()]),
    }
}

fn is_in_range(key: &str, range: &str) -> bool {
    pattern::matches_scalar(&key.into(), &range.into())
}

/// Whether `set` has `key`, or `None` if it is no set.
fn contains(operator: Operator, set: &Value, key: &str) -> Option<bool> {
    let is_legacy = matches!(operator, Operator::In | Operator::NotIn);
    match set {
        Value::List(members) => Some(is_among(key, members)),
        Value::String(text) if wildcard::matches(text, key) => Some(true),
        Value::String(text) if !is_legacy && pattern::is_range(text) => Some(is_in_range(key, text)),
        Value::String(text) => Some(members_of(text, !is_legacy)?.iter().any(|member| member.text() == key)),
        _ => None,
    }
}

fn set_test(operator: Operator, keys: &[Value], set: &Value) -> Option<bool> {
    let quantify = |is_member: &dyn Fn(&str) -> bool| {
        let mut found = keys.iter().map(|key| is_member(&printed(key)));
        match operator {
            Operator::AnyIn => found.any(|is_in| is_in),
            Operator::AllIn => found.all(|is_in| is_in),
            Operator::AnyNotIn => found.any(|is_in| !is_in),
            _ => found.all(|is_in| !is_in),
        }
    };
    Some(match set {
        Value::List(members) => quantify(&|key| is_among(key, members)),
        Value::String(text) if matches!(keys, [only] if printed(only) == text.as_str()) => quantify(&|_| true),
        Value::String(text) if pattern::is_range(text) && operator == Operator::AnyNotIn => {
            // Upstream quirk: a key that is no number is neither inside nor outside the range.
            let outside = text.replacen('-', "!-", 1);
            quantify(&|key| !is_in_range(key, &outside))
        }
        Value::String(text) if pattern::is_range(text) => quantify(&|key| is_in_range(key, text)),
        Value::String(text) => {
            let members = members_of(text, true)?;
            quantify(&|key| is_among(key, &members))
        }
        Value::Bool(_) | Value::Int(_) | Value::Float(_)
            if matches!(operator, Operator::AnyIn | Operator::AnyNotIn) =>
        {
            quantify(&|key| is_among(key, std::slice::from_ref(set)))
        }
        _ => return None,
    })
}

/// `In` and `NotIn` on a list of keys take strings only, and know no wildcards.
fn legacy_set_test(operator: Operator, keys: &[Value], set: &Value) -> Option<bool> {
    let members = match set {
        // Upstream quirk: this holds for `NotIn` too.
        Value::String(_) if keys == std::slice::from_ref(set) => return Some(true),
        Value::String(text) => members_of(text, false)?,
        Value::List(members) if members.iter().all(|member| member.as_str().is_some()) => members.to_vec(),
        _ => return None,
    };
    Some(keys.iter().all(|key| members.contains(key)) == (operator == Operator::In))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_compare_by_the_type_of_their_operands() {
        let cases = [
            (r#""1Gi""#, "Equals", r#""1024Mi""#, true),
            (r#""1h""#, "Equals", "3600", true),
            (r#""web-1""#, "Equals", r#""web-*""#, true),
            (r#""web-*""#, "Equals", r#""web-1""#, false),
            (r#""5""#, "Equals", r#""*""#, false),
            (r#""5""#, "Equals", "5", false),
            ("5", "Equals", r#""5""#, true),
            ("true", "NotEquals", r#""true""#, true),
            ("null", "NotEquals", "1", false),
            (r#""500m""#, "LessThan", r#""1""#, true),
            (r#""90m""#, "GreaterThan", r#""1h""#, true),
            (r#""1.10.0""#, "GreaterThan", r#""1.9.3""#, true),
            (r#""3""#, "GreaterThanOrEquals", "3", true),
            (r#""x""#, "LessThanOrEquals", "3", false),
            ("120", "DurationGreaterThan", r#""1m""#, true),
            (r#"["a","b"]"#, "AnyIn", r#"["b*"]"#, true),
            (r#"["a","b"]"#, "AllIn", r#""[\"a\"]""#, false),
            ("[80,443]", "AnyNotIn", r#""1-100""#, true),
            ("[80,443]", "AllNotIn", r#"["8080"]"#, true),
            ("[]", "AllIn", "[]", true),
            (r#""a""#, "AnyNotIn", "null", false),
            (r#""a""#, "AllNotIn", r#""b""#, true),
            (r#""a""#, "NotIn", r#""b""#, false),
            (r#"["a","c"]"#, "NotIn", r#"["a","b"]"#, true),
        ];
        for (key, name, value, expected) in cases {
            let (left, right) = (Value::from_json(key).unwrap(), Value::from_json(value).unwrap());
            assert_eq!(holds(Operator::parse(name).unwrap(), &left, &right), expected, "{key} {name} {value}");
        }
    }
}
