//! Decodes policies, and refuses those that a cluster would refuse.

pub(crate) mod autogen;
pub(crate) mod check;
mod family;
mod info;
pub(crate) mod kind_selector;
pub(crate) mod references;
pub(crate) mod schema;
pub(crate) mod variables;

pub(crate) use family::is_policy;
pub(crate) use info::{Phase, PolicyInfo, RuleInfo};
