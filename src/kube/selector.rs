//! Label selectors: `matchLabels` and `matchExpressions`.

use super::names::{is_label_value, is_qualified_name};
use super::wildcard::{self, has_wildcard};
use crate::value::{Str, Value};

const NAME_RULE: &str = "use at most 63 letters, digits, `-`, `_` or `.`, with a letter or digit at each end";

/// A checked selector. The empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Requirement {
    In(Str, Vec<Str>),
    NotIn(Str, Vec<Str>),
    Exists(Str),
    DoesNotExist(Str),
    Wildcard { key: Str, value: Str },
}

impl Selector {
    /// Reads a `LabelSelector`. Null reads as the empty selector.
    pub(crate) fn from_value(selector: &Value) -> Result<Self, String> {
        Self::read(selector, false)
    }

    /// Reads a selector of a Kyverno `match` or `exclude`, where `matchLabels` may hold `*` and `?`.
    pub(crate) fn from_value_with_wildcards(selector: &Value) -> Result<Self, String> {
        Self::read(selector, true)
    }

    fn read(selector: &Value, wildcards: bool) -> Result<Self, String> {
        check_fields(selector, "selector", &["matchLabels", "matchExpressions"])?;
        let mut requirements = Vec::new();
        for (key, value) in typed(selector.field("matchLabels"), "matchLabels", "object")?.entries() {
            let value = typed(value, key, "string")?.text();
            requirements.push(if wildcards && (has_wildcard(key) || has_wildcard(value)) {
                Requirement::Wildcard { key: key.clone(), value: value.into() }
            } else {
                Requirement::In(label_key(key)?, vec![label_value(value)?])
            });
        }
        for expression in typed(selector.field("matchExpressions"), "matchExpressions", "array")?.items() {
            requirements.push(Requirement::read(expression)?);
        }
        Ok(Self(requirements))
    }

    /// Tests an object's `metadata.labels`, which may be null.
    pub(crate) fn matches(&self, labels: &Value) -> bool {
        // Upstream quirk: one label that is no string hides them all.
        let readable = labels.entries().iter().all(|(_, value)| matches!(value, Value::String(_) | Value::Null));
        let labels = if readable { labels.entries() } else { &[] };
        self.0.iter().all(|requirement| requirement.holds(labels))
    }
}

impl Requirement {
    fn read(expression: &Value) -> Result<Self, String> {
        check_fields(expression, "matchExpressions[]", &["key", "operator", "values"])?;
        let key = label_key(typed(expression.field("key"), "key", "string")?.text())?;
        let values = typed(expression.field("values"), "values", "array")?.items().iter();
        let values: Vec<Str> =
            values.map(|value| label_value(typed(value, "values[]", "string")?.text())).collect::<Result<_, _>>()?;
        match (typed(expression.field("operator"), "operator", "string")?.text(), values.is_empty()) {
            ("In", false) => Ok(Self::In(key, values)),
            ("NotIn", false) => Ok(Self::NotIn(key, values)),
            ("Exists", true) => Ok(Self::Exists(key)),
            ("DoesNotExist", true) => Ok(Self::DoesNotExist(key)),
            (operator @ ("In" | "NotIn"), true) => Err(format!("operator `{operator}` needs at least one value")),
            (operator @ ("Exists" | "DoesNotExist"), false) => Err(format!("operator `{operator}` takes no values")),
            (operator, _) => {
                Err(format!("unknown selector operator `{operator}`: use `In`, `NotIn`, `Exists` or `DoesNotExist`"))
            }
        }
    }

    fn holds(&self, labels: &[(Str, Value)]) -> bool {
        let label = |key: &Str| labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.text());
        let is_among = |key, values: &[Str]| label(key).is_some_and(|found| values.iter().any(|value| value == found));
        match self {
            Self::In(key, values) => is_among(key, values),
            Self::NotIn(key, values) => !is_among(key, values),
            Self::Exists(key) => label(key).is_some(),
            Self::DoesNotExist(key) => label(key).is_none(),
            // Upstream quirk: the label that a wildcard finds goes into the selector, so an invalid one never matches.
            Self::Wildcard { key, value } => labels.iter().any(|(name, found)| {
                wildcard::matches(key, name)
                    && wildcard::matches(value, found.text())
                    && is_qualified_name(name)
                    && is_label_value(found.text())
            }),
        }
    }
}

/// Passes a value that is null or of the wanted JSON type.
fn typed<'a>(value: &'a Value, name: &str, wanted: &str) -> Result<&'a Value, String> {
    if value.is_null() || value.type_name() == wanted {
        return Ok(value);
    }
    Err(format!("`{name}` must be of type {wanted}, not {}", value.type_name()))
}

fn check_fields(value: &Value, name: &str, known: &[&str]) -> Result<(), String> {
    match typed(value, name, "object")?.entries().iter().find(|(key, _)| !known.contains(&key.as_str())) {
        Some((key, _)) => Err(format!("unknown field `{key}` in `{name}`: use `{}`", known.join("`, `"))),
        None => Ok(()),
    }
}

fn label_key(key: &str) -> Result<Str, String> {
    if is_qualified_name(key) {
        return Ok(key.into());
    }
    Err(format!("invalid label key `{key}`: after an optional `domain/`, {NAME_RULE}"))
}

fn label_value(value: &str) -> Result<Str, String> {
    if is_label_value(value) { Ok(value.into()) } else { Err(format!("invalid label value `{value}`: {NAME_RULE}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::from_json(text).unwrap()
    }

    fn expression(key: &str, operator: &str, values: &str) -> Value {
        json(&format!(r#"{{"matchExpressions":[{{"key":"{key}","operator":"{operator}","values":{values}}}]}}"#))
    }

    #[test]
    fn operators_tell_equal_other_and_missing_labels_apart() {
        let labels = [r#"{"app":"web"}"#, r#"{"app":"db"}"#, "null", r#"{"app":"web","version":1}"#].map(json);
        for (selector, expected) in [
            (json("{}"), [true; 4]),
            (json(r#"{"matchLabels":{"app":"web"}}"#), [true, false, false, false]),
            (expression("app", "In", r#"["web","db"]"#), [true, true, false, false]),
            (expression("app", "NotIn", r#"["web"]"#), [false, true, true, true]),
            (expression("app", "Exists", "null"), [true, true, false, false]),
            (expression("app", "DoesNotExist", "[]"), [false, false, true, true]),
        ] {
            let read = Selector::from_value(&selector).unwrap();
            assert_eq!(labels.each_ref().map(|labels| read.matches(labels)), expected, "{selector:?}");
        }
    }

    #[test]
    fn a_wildcard_needs_one_label_to_match_both_key_and_value() {
        let selector = Selector::from_value_with_wildcards(&json(r#"{"matchLabels":{"a.io/*":"w?b"}}"#)).unwrap();
        let labels = [r#"{"a.io/x":"db","a.io/y":"web"}"#, r#"{"a.io/x":"db","y":"web"}"#, r#"{"a.io/x":"w b"}"#, "{}"];
        assert_eq!(labels.map(|labels| selector.matches(&json(labels))), [true, false, false, false]);
    }

    #[test]
    fn invalid_selectors_say_why() {
        for (selector, cause) in [
            (json("[]"), "`selector` must be of type object, not array"),
            (json(r#"{"app":"web"}"#), "unknown field `app`"),
            (json(r#"{"matchLabels":{"app":"*"}}"#), "invalid label value `*`"),
            (json(r#"{"matchLabels":{"app":true}}"#), "`app` must be of type string, not boolean"),
            (expression("a b", "Exists", "null"), "invalid label key `a b`"),
            (expression("a", "In", "[]"), "operator `In` needs at least one value"),
            (expression("a", "Exists", r#"["x"]"#), "operator `Exists` takes no values"),
            (expression("a", "in", r#"["x"]"#), "unknown selector operator `in`"),
        ] {
            let error = Selector::from_value(&selector).unwrap_err();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
