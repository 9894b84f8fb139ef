//! JMESPath in Kyverno's dialect: compiled once, evaluated directly on `Value`.
//!
//! The dialect differs from the specification in one rule: a missing key is an error, which most operators read as null.

pub(crate) mod ast;
mod error;
mod evaluator;
mod functions;
mod go_text;
mod go_values;
mod inspect;
mod lexer;
mod outline;
mod parser;
#[cfg(test)]
mod tests;
mod trail;

pub(crate) use error::{Error, SyntaxError};
pub(crate) use evaluator::{BUDGET, NODE_COST};
pub(crate) use functions::{custom as custom_functions, find as find_function, names as function_names, to_json};
pub(crate) use inspect::CallFault;

use crate::value::Value;
use evaluator::{Current, Evaluator};

/// What an expression can ask of its surroundings.
pub(crate) trait Root {
    /// A top-level variable, loaded lazily; `Ok(None)` when there is none.
    fn variable(&self, name: &str) -> Result<Option<&Value>, Error>;
    /// A field of a variable, if that is at hand without loading the whole variable.
    fn member(&self, _name: &str, _key: &str) -> Option<&Value> {
        None
    }
    /// All variables as one map, for `@`, `*` and `keys(@)` at the root.
    fn whole(&self) -> Value;
    fn now(&self) -> jiff::Timestamp;
    /// A new seed, for one call of `random`.
    fn seed(&self) -> u64;
}

/// A compiled expression.
#[derive(Debug)]
pub(crate) struct Expression(ast::Node);

/// A root with no variables, for an expression that is given its input.
pub(crate) struct Surroundings {
    pub(crate) now: jiff::Timestamp,
    pub(crate) seed: fn() -> u64,
}

impl Root for Surroundings {
    fn variable(&self, _: &str) -> Result<Option<&Value>, Error> {
        Ok(None)
    }

    fn whole(&self) -> Value {
        Value::Null
    }

    fn now(&self) -> jiff::Timestamp {
        self.now
    }

    fn seed(&self) -> u64 {
        (self.seed)()
    }
}

impl Expression {
    pub(crate) fn parse(text: &str) -> Result<Self, SyntaxError> {
        parser::parse(text).map(Self)
    }

    pub(crate) fn tree(&self) -> &ast::Node {
        &self.0
    }

    /// Evaluates with the engine's variables as the root object.
    pub(crate) fn evaluate(&self, root: &dyn Root) -> Result<Value, Error> {
        Evaluator::new(root).run(&self.0, Current::Variables)
    }

    /// Evaluates on a plain value; `root` supplies only the clock and seeds.
    pub(crate) fn search(&self, input: &Value, root: &dyn Root) -> Result<Value, Error> {
        Evaluator::new(root).run(&self.0, Current::Value(input))
    }
}
