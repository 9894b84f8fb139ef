//! Checks the exclusions of a `podSecurity` rule, and those of an exception.

use super::fields;
use crate::policy::model::{AtSite, ControlExclusion, Faults, List, Mark, Sited};
use crate::pss::{CONTAINER_CONTROLS, POD_CONTROLS};

const RESTRICTED_CONTROLS: [&str; 4] =
    ["Volume Types", "Privilege Escalation", "Running as Non-root", "Running as Non-root user"];

/// An exception has no `level`.
pub(super) fn check(exclusions: &List<ControlExclusion>, level: &str, faults: &mut Faults) {
    for exclusion in exclusions {
        let (control, images) = (&*exclusion.control, &exclusion.images);
        if CONTAINER_CONTROLS.contains(&control) && !images.is_set() {
            let message = format!("`{control}` is a control on containers, so its exclusion needs `images`");
            let help = "add `images: [\"*\"]` to exclude all";
            faults.refuse(Mark::Key(exclusion), "missing-field", message, help).rests_on([images as &dyn AtSite]);
        }
        if POD_CONTROLS.contains(&control) && images.is_set() {
            let message = format!("`{control}` is a control on the whole pod, so its exclusion cannot have `images`");
            faults.refuse(Mark::Key(images), "conflicting-fields", message, "remove `images`");
        }
        if exclusion.restricted_field.is_set() || exclusion.values.is_set() {
            fields::require("the exclusion", &[&exclusion.restricted_field, &exclusion.values], faults);
        }
        if level == "baseline" && RESTRICTED_CONTROLS.contains(&control) {
            let message = format!("`{control}` is not a control of the `baseline` level");
            let help = "remove the exclusion, or use `level: restricted`";
            faults.refuse(Mark::Value(&exclusion.control), "invalid-value", message, help);
        }
    }
}
