//! Label selectors: `matchLabels` and `matchExpressions`, or the text that `kubectl -l` takes.

use std::cmp::Ordering;

use super::names::{is_label_value, is_qualified_name};
use super::wildcard::{self, has_wildcard};
use crate::value::{Str, Value};

const NAME_RULE: &str = "use at most 63 letters, digits, `-`, `_` or `.`, with a letter or digit at each end";

/// A checked selector. The empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Requirement {
    In(Str, Vec<Str>),
    NotIn(Str, Vec<Str>),
    Exists(Str),
    DoesNotExist(Str),
    Compares(Str, Ordering, i64),
    Wildcard { key: Str, value: Str },
}

/// Why the API server would refuse a selector.
#[derive(Debug)]
pub(crate) struct InvalidSelector(String);

impl std::fmt::Display for InvalidSelector {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Selector {
    /// Reads a `LabelSelector`. Null reads as the empty selector.
    pub(crate) fn from_value(selector: &Value) -> Result<Self, InvalidSelector> {
        Self::read(selector, false)
    }

    /// Reads a selector of a Kyverno `match` or `exclude`, where `matchLabels` may hold `*` and `?`.
    pub(crate) fn from_value_with_wildcards(selector: &Value) -> Result<Self, InvalidSelector> {
        Self::read(selector, true)
    }

    /// Reads text such as `app=web,tier notin (a, b),!canary`.
    pub(crate) fn parse(text: &str) -> Result<Self, InvalidSelector> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let terms = text.split(|letter| {
            in_set = letter == '(' || (in_set && letter != ')');
            letter == ',' && !in_set
        });
        terms.map(|term| Requirement::parse(term.trim())).collect::<Result<_, _>>().map(Self)
    }

    fn read(selector: &Value, wildcards: bool) -> Result<Self, InvalidSelector> {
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

    /// Whether it takes other labels to decide on a Namespace than the one that holds its `name`.
    pub(crate) fn needs_more_than_name(&self, name: &str) -> bool {
        let known = [(Str::new_static("kubernetes.io/metadata.name"), Value::from(name))];
        let is_on_name = |requirement: &&Requirement| known.iter().any(|(key, _)| key == requirement.key());
        !self.0.iter().all(|requirement| is_on_name(&requirement))
            && self.0.iter().filter(is_on_name).all(|requirement| requirement.holds(&known))
    }

    /// Each requirement of a `LabelSelector`: patterns for a key and its values, and whether such a label is wanted.
    pub(crate) fn as_patterns(&self) -> Vec<(&str, Vec<&str>, bool)> {
        let mut patterns = Vec::new();
        for requirement in &self.0 {
            let values = match requirement {
                Requirement::In(_, values) | Requirement::NotIn(_, values) => values.iter().map(Str::as_str).collect(),
                Requirement::Wildcard { value, .. } => vec![value.as_str()],
                _ => vec!["*"],
            };
            let is_wanted = !matches!(requirement, Requirement::NotIn(..) | Requirement::DoesNotExist(_));
            patterns.push((requirement.key().as_str(), values, is_wanted));
        }
        patterns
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
    fn parse(term: &str) -> Result<Self, InvalidSelector> {
        if let Some(key) = term.strip_prefix('!') {
            return label_key(key.trim()).map(Self::DoesNotExist);
        }
        let key_end = term.find(|letter: char| letter.is_whitespace() || "=!<>(".contains(letter));
        let (key, rest) = term.split_at(key_end.unwrap_or(term.len()));
        let key = label_key(key)?;
        let mut operators = ["==", "=", "!=", "in", "notin", ">", "<"].into_iter();
        let found = operators.find_map(|operator| Some((operator, rest.trim().strip_prefix(operator)?.trim())));
        let invalid = || {
            InvalidSelector(format!("invalid selector `{term}`: write `key`, `!key`, `key=value` or `key in (a, b)`"))
        };
        let set = |text: &str| -> Result<Vec<Str>, InvalidSelector> {
            let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).ok_or_else(invalid)?;
            inside.split(',').map(|value| label_value(value.trim())).collect()
        };
        Ok(match found {
            None if rest.is_empty() => Self::Exists(key),
            None => return Err(invalid()),
            Some(("in", values)) => Self::In(key, set(values)?),
            Some(("notin", values)) => Self::NotIn(key, set(values)?),
            Some((">", bound)) => Self::Compares(key, Ordering::Greater, bound.parse().map_err(|_| invalid())?),
            Some(("<", bound)) => Self::Compares(key, Ordering::Less, bound.parse().map_err(|_| invalid())?),
            Some(("!=", value)) => Self::NotIn(key, vec![label_value(value)?]),
            Some((_, value)) => Self::In(key, vec![label_value(value)?]),
        })
    }

    fn read(expression: &Value) -> Result<Self, InvalidSelector> {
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
            (operator @ ("In" | "NotIn"), true) => {
                Err(InvalidSelector(format!("operator `{operator}` needs at least one value")))
            }
            (operator @ ("Exists" | "DoesNotExist"), false) => {
                Err(InvalidSelector(format!("operator `{operator}` takes no values")))
            }
            (operator, _) => Err(InvalidSelector(format!(
                "unknown selector operator `{operator}`: use `In`, `NotIn`, `Exists` or `DoesNotExist`"
            ))),
        }
    }

    fn key(&self) -> &Str {
        match self {
            Self::In(key, _) | Self::NotIn(key, _) | Self::Exists(key) | Self::DoesNotExist(key) => key,
            Self::Compares(key, ..) | Self::Wildcard { key, .. } => key,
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
            Self::Compares(key, order, bound) => {
                label(key).and_then(|text| text.parse::<i64>().ok()).is_some_and(|number| number.cmp(bound) == *order)
            }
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
fn typed<'a>(value: &'a Value, name: &str, wanted: &str) -> Result<&'a Value, InvalidSelector> {
    if value.is_null() || value.type_name() == wanted {
        return Ok(value);
    }
    Err(InvalidSelector(format!("`{name}` must be of type {wanted}, not {}", value.type_name())))
}

fn check_fields(value: &Value, name: &str, known: &[&str]) -> Result<(), InvalidSelector> {
    match typed(value, name, "object")?.entries().iter().find(|(key, _)| !known.contains(&key.as_str())) {
        Some((key, _)) => {
            Err(InvalidSelector(format!("unknown field `{key}` in `{name}`: use `{}`", known.join("`, `"))))
        }
        None => Ok(()),
    }
}

fn label_key(key: &str) -> Result<Str, InvalidSelector> {
    if is_qualified_name(key) {
        return Ok(key.into());
    }
    Err(InvalidSelector(format!("invalid label key `{key}`: after an optional `domain/`, {NAME_RULE}")))
}

fn label_value(value: &str) -> Result<Str, InvalidSelector> {
    if is_label_value(value) {
        Ok(value.into())
    } else {
        Err(InvalidSelector(format!("invalid label value `{value}`: {NAME_RULE}")))
    }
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
    fn reads_the_text_form() {
        let labels = [r#"{"app":"web","n":"2"}"#, r#"{"app":"db","n":"10"}"#, "null"].map(json);
        for (text, expected) in [
            (" ", [true; 3]),
            ("app=web", [true, false, false]),
            ("app == db", [false, true, false]),
            ("app!=web", [false, true, true]),
            ("app in (web, db),n notin(2)", [false, true, false]),
            ("app, n<3", [true, false, false]),
            ("n>2", [false, true, false]),
            ("!app", [false, false, true]),
            ("app=", [false; 3]),
        ] {
            let read = Selector::parse(text).unwrap();
            assert_eq!(labels.each_ref().map(|labels| read.matches(labels)), expected, "{text}");
        }
        for text in ["a,", "=b", "a b", "a in b", "a in (b", "a=b=c", "a>b", "!a=b", "é"] {
            assert!(Selector::parse(text).is_err(), "{text}");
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
            let error = Selector::from_value(&selector).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
