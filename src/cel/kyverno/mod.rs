//! Kyverno's libraries.

use super::function::Function;

pub(super) const LIBRARIES: &[&[Function]] = &[];
