//! Field selectors, such as `status.phase=Running,metadata.name!=web`.

use super::Error;
use crate::value::{Str, Value};

/// Any field can be selected on, where an API server allows only a few for each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldSelector(Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Term {
    path: Str,
    value: String,
    negated: bool,
}

impl FieldSelector {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let mut escaped = false;
        let terms = text.split(|letter| {
            let splits = letter == ',' && !escaped;
            escaped = letter == '\\' && !escaped;
            splits
        });
        terms.filter(|term| !term.is_empty()).map(Term::parse).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn matches(&self, object: &Value) -> bool {
        self.0.iter().all(|term| term.is_equal(object) != term.negated)
    }

    /// Each path with the value that it must have.
    pub(super) fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter(|term| !term.negated).map(|term| (term.path.as_str(), term.value.as_str()))
    }

    /// Every path and value.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|term| [term.path.as_str(), term.value.as_str()])
    }

    /// Tells `note` each text that the field at `path` is equal to.
    pub(super) fn each_reading(path: &str, object: &Value, note: &mut dyn FnMut(&str)) {
        match path.split('.').fold(object, Value::field) {
            Value::String(text) => note(text),
            // An absent field reads as the zero of its type.
            Value::Null => ["", "false", "0"].into_iter().for_each(note),
            other => note(&other.to_json()),
        }
    }
}

impl Term {
    fn parse(text: &str) -> Result<Self, Error> {
        let invalid =
            || Error::Invalid(format!("invalid field selector `{text}`: write `field=value` or `field!=value`"));
        let (left, right) = text.split_once('=').ok_or_else(invalid)?;
        let (path, negated, written) = match left.strip_suffix('!') {
            Some(path) => (path, true, right),
            None => (left, false, right.strip_prefix('=').unwrap_or(right)),
        };
        let (mut letters, mut value) = (written.chars(), String::new());
        while let Some(letter) = letters.next() {
            value.push(if letter == '\\' { letters.next().ok_or_else(invalid)? } else { letter });
        }
        if path.trim().is_empty() { Err(invalid()) } else { Ok(Self { path: path.trim().into(), value, negated }) }
    }

    fn is_equal(&self, object: &Value) -> bool {
        let mut is_equal = false;
        FieldSelector::each_reading(&self.path, object, &mut |text| is_equal |= text == self.value);
        is_equal
    }
}
