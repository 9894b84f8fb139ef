//! Warns of an exception that matches Pod controllers, but names only the rule for Pods.

use super::site::{Mark, Notes, Site};
use crate::kube::wildcard::{has_wildcard, matches};
use crate::plan::{Exception, Plan};
use crate::policy::autogen;
use crate::policy::kind_selector::KindSelector;
use crate::source::Diagnostic;
use crate::value::Value;

pub(super) fn missed_autogen(exception: &Exception, plan: &Plan) -> Vec<Diagnostic> {
    let spec = Site::root(&exception.source.value).field("spec");
    let mut notes = Notes::new(&exception.source.origin, Vec::new());
    let kinds = kinds_of(spec.value);
    let is_matched = |kind: &str| kinds.is_empty() || kinds.iter().any(|own| matches(&own.kind, kind));
    for entry in spec.field("exceptions").items() {
        let Some(policy) = plan.policies().find(|policy| {
            policy.key == entry.field("policyName").text() && matches!(policy.kind.as_str(), "Policy" | "ClusterPolicy")
        }) else {
            continue;
        };
        let (names, rules) = (entry.field("ruleNames"), autogen::expand(policy));
        let is_named = |rule: &Value| names.value.items().iter().any(|name| matches(name.text(), name_of(rule)));
        let named: Vec<_> = rules.iter().filter(|rule| rule.template.is_none() && is_named(&rule.rule)).collect();
        let missed = rules.iter().filter(|copy| {
            named.iter().any(|rule| rule.position == copy.position)
                && !is_named(&copy.rule)
                && kinds_of(&copy.rule).iter().any(|own| !has_wildcard(&own.kind) && is_matched(&own.kind))
        });
        let missed: Vec<_> = missed.map(|copy| format!("`{}`", name_of(&copy.rule))).collect();
        if !missed.is_empty() {
            let message =
                format!("the exception matches Pod controllers, but not the rules of `{}` for them", policy.key);
            notes.warn(Mark::Key(&names), "missed-autogen", message, format!("add {}", missed.join(", ")));
        }
    }
    notes.finish()
}

fn name_of(rule: &Value) -> &str {
    rule.field("name").text()
}

fn kinds_of(owner: &Value) -> Vec<KindSelector> {
    let filters = Site::root(owner.field("match")).filters();
    let kinds = filters.flat_map(|filter| filter.value.field("resources").field("kinds").items());
    kinds.map(|kind| KindSelector::parse(kind.text())).collect()
}
