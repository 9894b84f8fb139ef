//! Decodes policies, and refuses those that a cluster would refuse.

mod info;

pub(crate) use info::{Phase, PolicyInfo, RuleInfo};
