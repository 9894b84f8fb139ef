//! Kyverno's validate patterns: compiled once, then checked against any number of resources.

mod anchor;
mod explain;
mod node;
mod scalar;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use anchor::Anchor;
pub(crate) use node::{KeyPattern, Node};
pub(crate) use scalar::{Operand as Comparand, Scalar, Term as ScalarTerm, is_range, matches_scalar};

use ecow::EcoString;

use crate::value::{Path, Value};
use explain::{Explainer, Silent};

#[derive(Debug)]
pub(crate) struct Pattern(Node);

impl Pattern {
    pub(crate) fn compile(pattern: &Value) -> Self {
        Self(Node::compile(pattern))
    }

    /// Whether `check` would succeed. Allocates nothing, whatever the answer.
    pub(crate) fn matches(&self, resource: &Value) -> bool {
        walk::run(&self.0, resource, &mut Silent).is_ok()
    }

    pub(crate) fn check(&self, resource: &Value) -> Result<(), Mismatch> {
        if self.matches(resource) {
            return Ok(());
        }
        let mut explainer = Explainer::default();
        walk::run(&self.0, resource, &mut explainer).map_err(|fault| explainer.conclude(fault))
    }
}

/// Why a resource does not match a pattern.
#[derive(Debug)]
pub(crate) struct Mismatch {
    /// A conditional or global anchor is unmet, so the pattern does not apply.
    pub(crate) skip: bool,
    /// The place as result messages give it: `/spec/containers/0/image/`. Empty for a skip or a rule error.
    pub(crate) pointer: String,
    /// The offending field, which the resource may lack.
    pub(crate) path: Path,
    /// The deciding node of the pattern, with its keys as written.
    pub(crate) pattern_path: Path,
    /// A few words to put under the offending field.
    pub(crate) label: String,
    cause: EcoString,
}

impl Mismatch {
    /// The reason, as result messages give it.
    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }
}
