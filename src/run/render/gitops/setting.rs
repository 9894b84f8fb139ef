//! Reads the fields of a Flux or Argo CD object, each with its place.

use super::traced;
use crate::run::render::Setting;
use crate::source::Diagnostic;
use crate::value::{Str, Value};

impl Setting {
    /// The field that a dotted chain of keys leads to. One that is absent is null.
    pub(in crate::run::render) fn part(&self, keys: &str) -> Self {
        keys.split('.').fold(self.clone(), |parent, key| parent.entry(key))
    }

    pub(in crate::run::render) fn entry(&self, key: &str) -> Self {
        Self { value: self.value.field(key).clone(), origin: self.origin.clone(), path: self.path.child(key) }
    }

    pub(in crate::run::render) fn entries(&self) -> impl Iterator<Item = (Str, Self)> {
        self.value.entries().iter().map(|(key, value)| {
            (key.clone(), Self { value: value.clone(), origin: self.origin.clone(), path: self.path.child(key) })
        })
    }

    pub(in crate::run::render) fn items(&self) -> Vec<Self> {
        let item = |(index, value): (usize, &Value)| Self {
            value: value.clone(),
            origin: self.origin.clone(),
            path: self.path.child(index),
        };
        self.value.items().iter().enumerate().map(item).collect()
    }

    pub(in crate::run::render) fn text(&self) -> &str {
        self.value.text()
    }

    pub(in crate::run::render) fn is_true(&self) -> bool {
        self.value.as_bool() == Some(true)
    }

    /// `None` if it is absent or empty, which the controllers do not tell apart.
    pub(in crate::run::render) fn given(self) -> Option<Self> {
        let is_empty = match &self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        };
        (!is_empty).then_some(self)
    }

    /// The same place, with the value in the form that a renderer takes.
    pub(in crate::run::render) fn holding(&self, value: impl Into<Value>) -> Self {
        Self { value: value.into(), origin: self.origin.clone(), path: self.path.clone() }
    }

    pub(in crate::run::render) fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(traced(self).value)
    }

    pub(in crate::run::render) fn notice(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::notice(code, message).at(traced(self).value)
    }
}
