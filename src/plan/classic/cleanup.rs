//! A CleanupPolicy or ClusterCleanupPolicy, compiled to one rule.

use std::sync::{Arc, OnceLock};

use super::{Clause, Rule};
use crate::plan::schedule::{self, Dialect};
use crate::policy::autogen::ExpandedRule;
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::Path;
use crate::yaml;

impl Rule {
    pub(crate) fn compile_cleanup(policy: &Arc<PolicyInfo>) -> Result<Self, Vec<Diagnostic>> {
        let (spec, path) = (policy.value.field("spec"), Path::of_keys(&["spec"]));
        let (matches, excludes) = (Clause::compile(spec.field("match")), Clause::compile(spec.field("exclude")));
        let mut problems = Vec::new();
        let refuse = |key: &str, code, message: String, help: &'static str| {
            Diagnostic::error(code, message).at(yaml::locate(&policy.origin, &path.child(key)).key).with_help(help)
        };
        for (key, clause) in [("match", &matches), ("exclude", &excludes)] {
            if clause.filters.iter().any(|filter| filter.names_users()) {
                let message = format!("`{key}` names users, but no user asks for a cleanup");
                problems.push(refuse(key, "invalid-value", message, "remove `subjects`, `roles` and `clusterRoles`"));
            }
        }
        if !matches.filters.iter().any(|filter| filter.names_resources) {
            let help = "list the kinds to delete in `match.any[].resources.kinds`";
            problems.push(refuse("match", "missing-field", "`match` names no resources".to_owned(), help));
        }
        problems.extend(schedule::check(policy, Dialect::Cleanup));
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok(Self {
            info: Arc::new(RuleInfo { policy: policy.clone(), name: policy.name.clone(), phase: Phase::Delete, path }),
            matches,
            excludes,
            ends_policy: false,
            source: ExpandedRule { rule: spec.clone(), position: 0, template: None },
            body: OnceLock::new(),
        })
    }
}
