//! Decodes policies, and refuses those that a cluster would refuse.

pub(crate) mod autogen;
pub(crate) mod check;
mod info;
pub(crate) mod kind_selector;
pub(crate) mod model;
pub(crate) mod references;
pub(crate) mod variables;

pub(crate) use info::{Phase, PolicyInfo, RuleInfo};
pub(crate) use model::{is_exception, is_policy};
