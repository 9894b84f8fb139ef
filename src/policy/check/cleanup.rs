//! Checks a CleanupPolicy or ClusterCleanupPolicy.

use super::schedule::{self, Dialect};
use super::{fields, matching};
use crate::policy::model::{AtSite, CleanupSpec, Faults, Mark, Object, Sited};

pub(super) fn check(object: &Object, spec: &CleanupSpec, faults: &mut Faults) {
    super::spec::check_name(&object.metadata.name, faults);
    for entry in spec.context.iter() {
        let sources: [&dyn AtSite; 2] = [&entry.config_map, &entry.image_registry];
        for source in sources.into_iter().filter(|source| source.is_given()) {
            let message = format!("the `context` of a cleanup policy cannot have `{}`", source.key());
            let help = "use `apiCall`, `globalReference` or `variable`";
            faults.refuse(Mark::Key(source), "conflicting-fields", message, help);
        }
    }
    for clause in [&spec.matched, &spec.excluded] {
        if clause.filters().any(|filter| filter.user_fields().next().is_some()) {
            let message = format!("`{}` names users, but no user asks for a cleanup", clause.key());
            faults.refuse(Mark::Key(clause), "invalid-value", message, "remove `subjects`, `roles` and `clusterRoles`");
        }
        fields::at_most_one(clause, &format!("`{}`", clause.key()), &[&clause.any, &clause.all], faults);
        for filter in clause.filters() {
            matching::check_resources(&filter.resources, object.kind.is("CleanupPolicy"), faults);
        }
    }
    let matched = &spec.matched;
    if !matched.filters().any(|filter| filter.resources.names_any()) {
        let help = "list the kinds to delete in `match.any[].resources.kinds`";
        let lacked = matched.filters().flat_map(|filter| [&filter.resources as &dyn AtSite, &filter.resources.kinds]);
        let fault = faults.refuse(Mark::Key(matched), "missing-field", "`match` names no resources", help);
        fault.rests_on(lacked.chain([&matched.any as &dyn AtSite, &matched.all]));
    }
    if let Some(exclusion) = matching::repeated_filter(matched, &spec.excluded) {
        faults.refuse(Mark::Key(exclusion), "empty-match", "this excludes all that is matched", "narrow the exclusion");
    }
    schedule::check(&spec.schedule, Dialect::Cleanup, faults);
}
