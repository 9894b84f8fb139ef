//! Gives each rule the exceptions that name it, and warns of those that name none.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Exception;
use super::index::Index;
use crate::kube::wildcard::{has_wildcard, matches};
use crate::plan::{BoundRule, CelRules, Rule, Warning};
use crate::policy::model::{Mark, Sited};
use crate::source::{Diagnostic, Help, spelling};
use crate::value::Arrange;

/// For each policy's key, the positions in the plan of the rules of each name.
struct Names<'a>(FxHashMap<&'a str, FxHashMap<&'a str, Vec<usize>>>);

/// The exceptions that spell a policy and a rule in one way, and the rules that this spelling covers.
struct Group {
    rules: Vec<usize>,
    index: Index,
}

/// `exceptions` are in their final order. Each spelling is resolved once, against the rules of its policy alone.
pub(in crate::plan) fn bind(rules: &mut [BoundRule], cel: &CelRules, exceptions: &[Arc<Exception>]) -> Vec<Warning> {
    if exceptions.is_empty() {
        return Vec::new();
    }
    let names = Names::of(rules);
    let mut groups: FxHashMap<(&str, &str), Group> = FxHashMap::default();
    let mut cel_groups: FxHashMap<(&str, &str), Group> = FxHashMap::default();
    let mut helps: FxHashMap<&str, Help> = FxHashMap::default();
    let mut warnings = Vec::new();
    for (rank, exception) in exceptions.iter().enumerate() {
        let unknown_rule =
            |mark: Mark<'_>, cause: String, help: Help| warning(exception, mark, "unknown-rule", &cause, help);
        if let Some(terms) = &exception.cel {
            for reference in terms.spec.policies.iter() {
                let (kind, name) = (&*reference.kind, &*reference.name);
                let group = cel_groups
                    .entry((kind, name))
                    .or_insert_with(|| Group { rules: cel_rules(rules, cel, kind, name), index: Index::default() });
                group.index.insert(rank, exception);
                if group.rules.is_empty() {
                    let cause = format!("names no loaded policy: there is no {kind} `{name}`");
                    let help = "both `kind` and `name` must be the policy's".into();
                    warnings.push(unknown_rule(Mark::Key(reference), cause, help).for_want_of(name));
                }
            }
            continue;
        }
        warnings.extend(doubts(exception));
        for entry in exception.spec.entries.iter() {
            let (policy, patterns) = (&*entry.policy_name, &entry.rule_names);
            if !names.0.contains_key(policy) {
                let cause = format!("names no loaded rule: there is no policy `{policy}`");
                let mark = Mark::Value(&entry.policy_name);
                let help = helps.entry(policy).or_insert_with(|| names.policy_help(policy)).clone();
                warnings.push(unknown_rule(mark, cause, help).for_want_of(policy));
                continue;
            }
            let mut unknown = Vec::new();
            for pattern in patterns.iter() {
                let resolve = || Group { rules: names.resolve(policy, pattern), index: Index::default() };
                let group = groups.entry((policy, pattern)).or_insert_with(resolve);
                if group.rules.is_empty() {
                    unknown.push(pattern);
                } else {
                    group.index.insert(rank, exception);
                }
            }
            if patterns.is_empty() {
                let cause = format!("names no rule of `{policy}`");
                warnings.push(unknown_rule(Mark::Value(patterns), cause, "list its rules, or `*`".into()));
            } else if unknown.len() < patterns.len() {
                // It is common, and harmless, to list autogen names whether or not the policy has them.
                unknown.retain(|pattern| !pattern.starts_with("autogen-"));
            }
            for pattern in unknown {
                let cause = format!("names no loaded rule: `{policy}` has no rule `{pattern}`");
                warnings.push(unknown_rule(Mark::Value(pattern), cause, names.rule_help(policy, pattern)));
            }
        }
    }
    for group in groups.into_values().chain(cel_groups.into_values()) {
        let index = Arc::new(group.index);
        for position in group.rules {
            if let Some(rule) = rules.get_mut(position) {
                rule.exceptions.0.push(index.clone());
            }
        }
    }
    warnings
}

/// The positions of the policy of one of Kyverno's CEL kinds, and of its autogen copies.
fn cel_rules(rules: &[BoundRule], cel: &CelRules, kind: &str, name: &str) -> Vec<usize> {
    let named = cel.get(&(kind.into(), name.into())).into_iter().flatten().copied();
    named.filter(|position| rules.get(*position).is_some_and(|rule| !rule.is_native())).collect()
}

fn warning(exception: &Exception, mark: Mark<'_>, code: &'static str, cause: &str, help: impl Into<Help>) -> Warning {
    let diagnostic = Diagnostic::warning(code, format!("exception `{}` {cause}", exception.key));
    Warning::at(&exception.info, mark, diagnostic.with_help(help))
}

/// What loads, but may not do what was meant.
fn doubts(exception: &Exception) -> impl Iterator<Item = Warning> {
    let (entries, excluded) = (&exception.spec.entries, &exception.spec.excluded);
    let no_entries = entries.is_empty().then(|| {
        let help = "add an entry with `policyName` and `ruleNames`";
        warning(exception, Mark::Key(entries), "unknown-rule", "names no rule", help)
    });
    let exclude = excluded.is_given().then(|| {
        let cause = "has an `exclude`, which applies here but is no field of Kyverno's own PolicyException";
        let help = "for a cluster, say the same with `conditions`";
        warning(exception, Mark::Key(excluded), "not-in-cluster", cause, help)
    });
    no_entries.into_iter().chain(exclude)
}

impl<'a> Names<'a> {
    fn of(rules: &'a [BoundRule]) -> Self {
        let mut names = Self(FxHashMap::default());
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| matches!(rule.rule, Rule::Classic(_))) {
            names.0.entry(&rule.info().policy.key).or_default().entry(&rule.info().name).or_default().push(position);
        }
        names
    }

    fn resolve(&self, policy: &str, pattern: &str) -> Vec<usize> {
        let Some(rules) = self.0.get(policy) else { return Vec::new() };
        if !has_wildcard(pattern) {
            return rules.get(pattern).cloned().unwrap_or_default();
        }
        rules.iter().filter(|(name, _)| matches(pattern, name)).flat_map(|(_, positions)| positions).copied().collect()
    }

    fn policy_help(&self, policy: &str) -> Help {
        let keys = || self.0.keys().copied();
        let namesake = keys().filter(|key| key.rsplit('/').next() == policy.rsplit('/').next()).min();
        match (namesake, nearest(policy, keys())) {
            (Some(key), _) => Help::did_you_mean(policy, key).followed_by("Only a Policy is named as `namespace/name`"),
            (None, Some(key)) => Help::did_you_mean(policy, key),
            (None, None) if has_wildcard(policy) => "name each policy in full: only `ruleNames` take wildcards".into(),
            (None, None) => "load that policy, or remove the entry".into(),
        }
    }

    fn rule_help(&self, policy: &str, pattern: &str) -> Help {
        let mut known: Vec<&str> = self.0.get(policy).into_iter().flat_map(|rules| rules.keys().copied()).collect();
        known.arrange();
        let guess = match nearest(pattern, known.iter().copied()) {
            Some(name) => Help::did_you_mean(pattern, name),
            None => format!("use one of `{}`.", known.join("`, `")).into(),
        };
        if known.iter().any(|name| name.starts_with("autogen-")) {
            guess.followed_by("For Pod controllers, also name `autogen-RULE` and `autogen-cronjob-RULE`")
        } else {
            Help { text: guess.trim_end_matches('.').to_owned(), ..guess }
        }
    }
}

fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    spelling::nearest_by(word, known, |name| strsim::osa_distance(word, name))
}
