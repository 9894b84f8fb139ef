//! Warns of an exception that matches Pod controllers, but names only the rule for Pods.

use crate::kube::wildcard::{has_wildcard, matches};
use crate::plan::{Exception, Plan};
use crate::policy::autogen::classic::{ExpandedRule, expand};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Faults, Mark, Sited};
use crate::source::{Diagnostic, Help, Remedy};

pub(super) fn missed_autogen(exception: &Exception, plan: &Plan) -> Vec<Diagnostic> {
    let (mut faults, kinds) = (Faults::default(), kinds_of(&exception.spec.matched));
    let is_matched = |kind: &str| kinds.is_empty() || kinds.iter().any(|own| matches(&own.kind, kind));
    for entry in exception.spec.entries.iter() {
        let is_policy = |key: &str| entry.policy_name.is(key);
        let Some(policy) = plan.policies().find(|policy| is_policy(&policy.key) && !policy.model.rules().is_empty())
        else {
            continue;
        };
        let rules = expand(&policy.model);
        let is_named = |rule: &ExpandedRule| entry.rule_names.texts().any(|name| matches(name, &rule.name));
        let named: Vec<_> = rules
            .iter()
            .filter(|rule| rule.template().is_none() && is_named(rule))
            .map(|rule| rule.authored.path())
            .collect();
        let missed = rules.iter().filter(|copy| {
            named.contains(&copy.authored.path())
                && !is_named(copy)
                && kinds_of_copy(copy).any(|own| !has_wildcard(&own.kind) && is_matched(&own.kind))
        });
        let missed: Vec<_> = missed.map(|copy| copy.name.clone()).collect();
        if !missed.is_empty() {
            let message =
                format!("the exception matches Pod controllers, but not the rules of `{}` for them", policy.key);
            let help = Help::from(format!("add `{}`", missed.join("`, `")))
                .by(Remedy::Append(entry.rule_names.path(), missed));
            faults.warn(Mark::Key(&entry.rule_names), "missed-autogen", message, help);
        }
    }
    faults.placed(&exception.info.origin)
}

fn kinds_of(clause: &Clause) -> Vec<KindSelector> {
    clause.filters().flat_map(|filter| filter.resources.kinds.texts()).map(KindSelector::parse).collect()
}

fn kinds_of_copy(copy: &ExpandedRule) -> impl Iterator<Item = KindSelector> {
    let clause = &copy.authored.matched;
    let lists =
        clause.filters().map(|filter| copy.own_kinds(clause, filter).unwrap_or(filter.resources.kinds.written()));
    lists.flat_map(|kinds| kinds.items()).map(|kind| KindSelector::parse(kind.text()))
}
