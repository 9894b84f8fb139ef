//! Checks a CleanupPolicy or ClusterCleanupPolicy.

use super::schedule::{self, Dialect};
use crate::policy::model::{CleanupSpec, Faults, Mark, Sited};

pub(super) fn check(spec: &CleanupSpec, faults: &mut Faults) {
    for clause in [&spec.matched, &spec.excluded] {
        if clause.filters().any(|filter| filter.user_fields().next().is_some()) {
            let message = format!("`{}` names users, but no user asks for a cleanup", clause.key());
            faults.refuse(Mark::Key(clause), "invalid-value", message, "remove `subjects`, `roles` and `clusterRoles`");
        }
    }
    let matched = &spec.matched;
    if !matched.filters().any(|filter| filter.resources.names_any()) {
        let help = "list the kinds to delete in `match.any[].resources.kinds`";
        let lacked = matched.filters().flat_map(|filter| [&filter.resources as &dyn Sited, &filter.resources.kinds]);
        let fault = faults.refuse(Mark::Key(matched), "missing-field", "`match` names no resources", help);
        fault.rests_on(lacked.chain([&matched.any as &dyn Sited, &matched.all]));
    }
    schedule::check(&spec.schedule, Dialect::Cleanup, faults);
}
