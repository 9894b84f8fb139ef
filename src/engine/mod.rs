//! One pipeline for every resource: match, mutate, validate, generate.

mod outcome;

pub(crate) use outcome::{Change, Detail, Field, Outcome, RuleResult, Status};
