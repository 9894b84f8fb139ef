//! `--only` and `--min-severity`: which rules of a plan are reported.

use crate::kube::wildcard::matches;
use crate::policy::{PolicyInfo, RuleInfo};
use crate::source::spelling::did_you_mean;
use crate::source::{Diagnostic, Help};

/// The values of `policies.kyverno.io/severity`, mildest first.
pub(crate) const SEVERITIES: [&str; 5] = ["info", "low", "medium", "high", "critical"];

/// A place in `SEVERITIES`. `None` for a policy that is not rated.
pub(crate) fn severity_rank(policy: &PolicyInfo) -> Option<usize> {
    rank_of(policy.annotation("policies.kyverno.io/severity"))
}

fn rank_of(severity: &str) -> Option<usize> {
    SEVERITIES.iter().position(|name| severity.trim().eq_ignore_ascii_case(name))
}

/// It leaves a plan whole, so that exceptions and bindings still find their rules. The default picks all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// Each is `POLICY`, `POLICY/RULE` or `RULE`, with wildcards.
    pub(crate) only: Vec<String>,
    /// One of `SEVERITIES`.
    pub(crate) min_severity: Option<String>,
}

impl Filter {
    pub(crate) fn picks(&self, rule: &RuleInfo) -> bool {
        (self.only.is_empty() || self.only.iter().any(|pattern| is_picked_by(pattern, rule))) && self.is_severe(rule)
    }

    fn is_severe(&self, rule: &RuleInfo) -> bool {
        let least = self.min_severity.as_deref().and_then(rank_of);
        least.is_none_or(|least| severity_rank(&rule.policy).is_none_or(|own| own >= least))
    }

    /// An error for each pattern that names none of `rules`, and a notice if the severity leaves none.
    pub(crate) fn problems<'a>(&self, rules: impl IntoIterator<Item = &'a RuleInfo>) -> Vec<Diagnostic> {
        if self.only.is_empty() && self.min_severity.is_none() {
            return Vec::new();
        }
        let rules: Vec<_> = rules.into_iter().collect();
        // Without any rule, another error has said why.
        let is_idle = |pattern: &&String| !rules.is_empty() && !rules.iter().any(|rule| is_picked_by(pattern, rule));
        let mut problems: Vec<_> = self.only.iter().filter(is_idle).map(|pattern| unknown(pattern, &rules)).collect();
        if let Some(least) = &self.min_severity
            && problems.is_empty()
            && !rules.is_empty()
            && !rules.iter().any(|rule| self.picks(rule))
        {
            problems.push(Diagnostic::notice("no-rule", format!("`--min-severity {least}` leaves out every rule")));
        }
        problems
    }
}

fn unknown(pattern: &str, rules: &[&RuleInfo]) -> Diagnostic {
    let names_of = |rule: &&RuleInfo| {
        let (policy, own) = (&rule.policy, rule.authored_name());
        [policy.name.to_string(), policy.key.to_string(), format!("{}/{own}", policy.key), own.to_owned()]
    };
    let names: Vec<_> =
        rules.iter().flat_map(names_of).filter(|name| !name.is_empty() && !name.ends_with('/')).collect();
    let (word, names) = (pattern.trim_matches('*'), || names.iter().map(String::as_str));
    let longer = || names().filter(|name| !word.is_empty() && name.contains(word)).min_by_key(|name| name.len());
    let help = did_you_mean(word, names()).or_else(|| longer().map(|name| Help::did_you_mean(word, name)));
    Diagnostic::error("unknown-rule", format!("`--only {pattern}` names no loaded policy or rule"))
        .with_help(help.unwrap_or_else(|| "give `POLICY`, `POLICY/RULE` or `RULE`; each takes wildcards".into()))
}

fn is_picked_by(pattern: &str, rule: &RuleInfo) -> bool {
    names_rule(pattern, rule)
        || [&rule.name, rule.authored_name()].into_iter().any(|name| !name.is_empty() && matches(pattern, name))
}

/// Whether `pattern` is the rule's `POLICY` or `POLICY/RULE`. A rule's name covers its autogen copies.
pub(crate) fn names_rule(pattern: &str, rule: &RuleInfo) -> bool {
    [&rule.policy.key, &rule.policy.name].into_iter().any(|policy| {
        let is_rule = |name: &str| matches(pattern, &format!("{policy}/{name}"));
        matches(pattern, policy) || is_rule(&rule.name) || is_rule(rule.authored_name())
    })
}
