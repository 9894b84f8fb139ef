//! The Pod Security Standards, as `validate.podSecurity` applies them.

mod checks;
mod exclusion;
mod field_types;
mod finding;
mod pod;
mod standard;
#[cfg(test)]
mod tests;
mod violations;

pub(crate) use checks::{
    ALLOWED_VOLUMES, APP_ARMOR_PREFIX, CHECKS, DEFAULT_CAPABILITIES, FORBIDDEN_VOLUMES, HANDLERS, SAFE_SYSCTLS,
    SE_LINUX_TYPES, UNKNOWN_VOLUME,
};
pub(crate) use exclusion::{CONTAINER_CONTROLS, Exclusion, POD_CONTROLS};
pub(crate) use standard::Standard;
pub(crate) use violations::Violations;

use crate::value::Value;
use pod::{Layout, Pod};

/// A compiled `validate.podSecurity`.
#[derive(Debug)]
pub(crate) struct PodSecurity {
    standard: Standard,
    exclusions: Vec<Exclusion>,
}

impl PodSecurity {
    pub(crate) fn new(level: &str, version: &str, exclusions: Vec<Exclusion>) -> Self {
        Self { standard: Standard::new(level, version), exclusions }
    }

    /// Checks a Pod or a Pod controller. `Err` is the message of an `error` result.
    pub(crate) fn check(&self, object: &Value) -> Result<Violations, String> {
        let unreadable = |cause: &str| format!("Error while getting new resource: {cause}");
        let layout = Layout::of(object).ok_or_else(|| unreadable("could not find correct resource type"))?;
        field_types::check(object, layout.go_type).map_err(|cause| unreadable(&cause))?;
        let mut violations = Violations::find(&self.standard, layout, &Pod::of(object, layout));
        violations.waive(&self.exclusions, object);
        Ok(violations)
    }
}
