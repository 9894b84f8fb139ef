//! Checks the two kinds of PolicyException.

use super::{fields, matching, pod_security};
use crate::policy::model::{AtSite, CelExceptionSpec, ExceptionSpec, Faults, Mark, Metadata, Node, Sited};

pub(super) fn check(metadata: &Node<Metadata>, spec: &ExceptionSpec, faults: &mut Faults) {
    fields::at_least_one(metadata, "`metadata`", &[&metadata.name, &metadata.generate_name], faults);
    for (clause, what) in [(&spec.matched, "`match`"), (&spec.excluded, "`exclude`")] {
        fields::at_most_one(clause, what, &[&clause.any, &clause.all], faults);
        for filter in clause.filters() {
            matching::check_filter(filter, false, faults);
            for field in filter.user_fields().filter(|_| !spec.background.is_false()) {
                let message =
                    format!("`{}` cannot be used in the background, where no user makes a request", field.key());
                faults.refuse(Mark::Key(field), "conflicting-fields", message, "set `spec.background: false`");
            }
        }
    }
    spec.entries.iter().for_each(|entry| fields::require("the entry", &[&entry.policy_name], faults));
    pod_security::check(&spec.controls, "", faults);
}

pub(super) fn check_cel(spec: &Node<CelExceptionSpec>, faults: &mut Faults) {
    if spec.policies.is_empty() {
        let (message, help) =
            ("an exception needs at least one entry in `policyRefs`", "add the policy's `kind` and `name`");
        faults.refuse(Mark::Key(spec), "missing-field", message, help).rests_on([&spec.policies as &dyn AtSite]);
    }
    if let Some(end) = spec.expires_at.given().filter(|end| end.parse::<jiff::Timestamp>().is_err()) {
        let message = "`expiresAt` must be a time such as `2030-01-31T00:00:00Z`";
        faults.refuse(Mark::Key(end), "wrong-type", message, "write the date, the time and the offset");
    }
}
