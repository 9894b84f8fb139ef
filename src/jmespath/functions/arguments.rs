//! The arguments of one call. Their count and types are already checked, so reading one cannot fail.

use std::borrow::Cow;
use std::fmt::Display;

use crate::jmespath::ast::{Call, Node};
use crate::jmespath::evaluator::{BUDGET, Current, Evaluator};
use crate::jmespath::{Error, go_values};
use crate::value::{Str, Value};

static NULL: Value = Value::Null;

pub(super) struct Arguments<'a> {
    pub(super) call: &'a Call,
    pub(super) values: &'a [Cow<'a, Value>],
    pub(super) evaluator: &'a Evaluator<'a>,
}

impl Arguments<'_> {
    pub(super) fn value(&self, place: usize) -> &Value {
        self.values.get(place).map_or(&NULL, |value| value)
    }

    pub(super) fn text(&self, place: usize) -> &str {
        self.value(place).text()
    }

    /// A string, with the raw bytes that it may hold.
    pub(super) fn bytes(&self, place: usize) -> Cow<'_, [u8]> {
        let text = self.text(place);
        if self.evaluator.has_go_values.get() { go_values::to_bytes(text).into() } else { text.as_bytes().into() }
    }

    pub(super) fn number(&self, place: usize) -> f64 {
        self.value(place).as_f64().unwrap_or_default()
    }

    pub(super) fn items(&self, place: usize) -> &[Value] {
        self.value(place).items()
    }

    /// A string, or a number as text.
    pub(super) fn scalar_text(&self, place: usize) -> Str {
        scalar_text(self.value(place)).unwrap_or_default()
    }

    /// Evaluates the `&expression` at `place` on `item`.
    pub(super) fn apply(&self, place: usize, item: &Value) -> Result<Value, Error> {
        match self.call.arguments.get(place) {
            Some(Node::Reference(node)) => Ok(self.evaluator.or_null(node, Current::Value(item))?.into_owned()),
            _ => Ok(Value::Null),
        }
    }

    /// Refuses, before it is built, a text that repeats `piece` too often.
    pub(super) fn reserve(&self, piece: &str, repeats: usize) -> Result<(), Error> {
        if piece.len().saturating_mul(repeats) > BUDGET { Err(self.evaluator.too_large()) } else { Ok(()) }
    }

    pub(super) fn error(&self, cause: impl Display) -> Error {
        Error::Failed(format!("JMESPath function '{}': {cause}", self.call.name))
    }

    pub(super) fn wrong_type(&self, place: usize, wanted: &str) -> Error {
        self.error(format_args!("argument #{} is not of type {wanted}", place + 1))
    }
}

pub(super) fn scalar_text(value: &Value) -> Option<Str> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        // Upstream quirk: a number is printed with the precision of a 32-bit float.
        _ => go_values::as_number(value).map(|number| (number as f32).to_string().into()),
    }
}
