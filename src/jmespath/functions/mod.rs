//! The function tables, and the checks that every call goes through.

mod addresses;
mod arguments;
mod arithmetic;
mod collections;
mod encoding;
mod ordering;
mod patterns;
mod random;
mod standard;
mod strings;
#[cfg(test)]
mod tests;
mod time;

use std::borrow::Cow;

use super::ast::{Call, Node};
use super::evaluator::Evaluator;
use super::{Error, go_text, go_values};
use crate::value::Value;
use arguments::Arguments;
pub(crate) use standard::to_json;

const STANDARD: &[&[Function]] = &[standard::FUNCTIONS, ordering::FUNCTIONS];
const CUSTOM: &[&[Function]] = &[
    addresses::FUNCTIONS,
    arithmetic::FUNCTIONS,
    collections::FUNCTIONS,
    encoding::FUNCTIONS,
    patterns::FUNCTIONS,
    random::FUNCTIONS,
    strings::FUNCTIONS,
    time::FUNCTIONS,
];

type Returned = Result<Value, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Type {
    Any,
    Bool,
    Number,
    String,
    /// A string that holds a regular expression.
    Regex,
    Array,
    Numbers,
    Strings,
    Object,
    Reference,
}

/// The types that one parameter takes.
type Parameter = &'static [Type];

/// Declares a module's `FUNCTIONS`. Each has its signature, its body and its description, and may then be `variadic`.
macro_rules! functions {
    ($($name:ident($($($kind:ident)|+),*) -> $returns:ident => $run:expr, $note:literal $(, $option:ident)?;)*) => {
        pub(super) const FUNCTIONS: &[super::Function] = &[$(super::Function {
            name: stringify!($name),
            note: $note,
            parameters: &[$(&[$(super::Type::$kind),+]),*],
            variadic: false,
            returns: super::Type::$returns,
            run: $run,
        }$(.$option())?),*];
    };
}
use functions;

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    pub(crate) note: &'static str,
    parameters: &'static [Parameter],
    /// The last parameter may repeat.
    variadic: bool,
    returns: Type,
    run: fn(&Arguments<'_>) -> Returned,
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    STANDARD.iter().chain(CUSTOM).copied().flatten().map(|function| function.name)
}

pub(crate) fn find(name: &str) -> Option<&'static Function> {
    STANDARD.iter().chain(CUSTOM).copied().flatten().find(|function| function.name == name)
}

/// The functions that Kyverno adds to the specification's.
pub(crate) fn custom() -> impl Iterator<Item = &'static Function> {
    CUSTOM.iter().copied().flatten()
}

impl Function {
    const fn variadic(self) -> Self {
        Self { variadic: true, ..self }
    }

    /// As in `truncate(string, number) string`.
    pub(crate) fn signature(&self) -> String {
        let alternatives = |types: &Parameter| types.iter().map(|kind| kind.name()).collect::<Vec<_>>().join("|");
        let parameters = self.parameters.iter().map(alternatives).collect::<Vec<_>>().join(", ");
        format!("{}({parameters}{}) {}", self.name, if self.variadic { "..." } else { "" }, self.returns.name())
    }

    pub(super) fn regex_argument(&self) -> Option<usize> {
        self.parameters.iter().position(|types| types.contains(&Type::Regex))
    }

    pub(super) fn accepts(&self, count: usize) -> bool {
        let wanted = self.parameters.len();
        // Upstream quirk: a function without parameters ignores any arguments.
        count == wanted || (count > wanted && (self.variadic || wanted == 0))
    }

    pub(super) fn call(&self, call: &Call, values: &[Cow<'_, Value>], evaluator: &Evaluator<'_>) -> Returned {
        if !self.accepts(values.len()) {
            return Err(Error::failed(if self.variadic { "Invalid arity." } else { "incorrect number of args" }));
        }
        let parameters = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        for ((value, node), types) in values.iter().zip(&call.arguments).zip(parameters) {
            if !types.iter().any(|kind| kind.admits(value, node)) {
                let expected = types.iter().map(|kind| go_text::quoted(kind.name())).collect::<Vec<_>>().join(", ");
                let value = go_text::plain(&go_values::settled(value));
                return Err(Error::Failed(format!(
                    "Invalid type for: {value}, expected: []jmespath.JpType{{{expected}}}"
                )));
            }
        }
        let returned = (self.run)(&Arguments { call, values, evaluator });
        #[cfg(test)]
        tests::note_call(self, &returned);
        returned
    }
}

impl Type {
    fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Bool => "bool",
            Self::Number => "number",
            Self::String | Self::Regex => "string",
            Self::Array => "array",
            Self::Numbers => "array[number]",
            Self::Strings => "array[string]",
            Self::Object => "object",
            Self::Reference => "expref",
        }
    }

    fn admits(self, value: &Value, node: &Node) -> bool {
        match (self, value) {
            (Self::Any, _) => true,
            _ if matches!(node, Node::Reference(_)) => self == Self::Reference,
            (Self::Number, _) => go_values::as_number(value).is_some(),
            (Self::String | Self::Regex, Value::String(_)) => true,
            (Self::Array, Value::List(_)) | (Self::Object, Value::Map(_)) => true,
            (Self::Numbers, Value::List(items)) => items.iter().all(|item| go_values::as_number(item).is_some()),
            (Self::Strings, Value::List(items)) => items.iter().all(|item| item.as_str().is_some()),
            _ => false,
        }
    }
}

/// A computed number. A whole one becomes an integer, which is how a manifest would hold it. Only a float has a negative zero.
fn number(result: f64) -> Value {
    const EXACT_LIMIT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let is_whole = result.fract() == 0.0 && result.abs() <= EXACT_LIMIT;
    if is_whole && (result != 0.0 || result.is_sign_positive()) {
        Value::Int(result as i64)
    } else {
        Value::Float(result)
    }
}
