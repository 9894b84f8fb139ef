//! The extensions that come with CEL.

mod encoders;
mod format;
mod lists;
mod math;
mod regex;
mod sets;
mod strings;

use super::cost::Budget;
use super::function::{Call, Function};
use super::{Error, Val};

pub(super) static LIBRARIES: &[&[Function]] = &[
    &strings::FUNCTIONS,
    &format::FUNCTIONS,
    &lists::FUNCTIONS,
    &sets::FUNCTIONS,
    &math::FUNCTIONS,
    &encoders::FUNCTIONS,
    &regex::FUNCTIONS,
];

/// Pays for comparing `value`, down to its last node, with `count` others.
pub(super) fn charge_comparisons(call: &Call<'_>, value: &Val, count: usize) -> Result<(), Error> {
    let trial = Budget(call.budget.0.clone());
    let outcome = trial.charge_reading(value);
    call.charge((call.budget.0.get() - trial.0.get()).saturating_mul(count.max(1)))?;
    outcome
}
