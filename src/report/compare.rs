//! What differs between the outcomes of two sets of policies for one resource.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::render_diff;
use super::formats::Checked;
use super::palette::{BAD, GOOD, NEUTRAL, Palette};
use super::position::{ResourcePlaces, rule_id};
use super::snippet::Snippet;
use crate::cluster::without_management_labels;
use crate::engine::{Outcome, RuleResult, Status, TargetAction};
use crate::kube::{Identity, Resource};
use crate::plan::{Filter, Plan};
use crate::policy::RuleInfo;
use crate::value::{Value, ordered};

/// The policy's kind and key, and the rule's name.
type RuleName<'a> = (&'a str, &'a str, &'a str);

fn rule_name(rule: &RuleInfo) -> RuleName<'_> {
    (&rule.policy.kind, &rule.policy.key, &rule.name)
}

/// Displays as the summary line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Differences {
    failing: usize,
    passing: usize,
    mutations: usize,
    targets: usize,
}

impl AddAssign for Differences {
    fn add_assign(&mut self, other: Self) {
        self.failing += other.failing;
        self.passing += other.passing;
        self.mutations += other.mutations;
        self.targets += other.targets;
    }
}

impl fmt::Display for Differences {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { failing, passing, mutations, targets } = self;
        write!(formatter, "newly failing: {failing}, newly passing: {passing}, ")?;
        write!(formatter, "changed mutations: {mutations}, changed generated resources: {targets}")
    }
}

/// The results that give one verdict on each side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    /// Those of the policies that have no counterpart on the other side.
    Overall,
    /// Those of a policy that both sides have, but for its rules that both have.
    Policy(&'a str),
    Rule(RuleName<'a>),
}

pub(crate) struct Comparison<'a> {
    shared_rules: FxHashSet<RuleName<'a>>,
    /// For each policy that has a counterpart, the name that the two go by.
    paired: FxHashMap<&'a str, &'a str>,
    /// Each side has as many policies without a counterpart, so they may just have been renamed.
    is_renaming: bool,
    /// What the filter picks on one side is picked on the other too, or a new name or severity would look like a change.
    picked: FxHashSet<RuleName<'a>>,
    palette: Palette,
}

/// `name` without some words before or after, which a policy may gain when it is moved to CEL or split by rule.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('-').flat_map(|(at, _)| [name.get(..at), name.get(at + 1..)]).flatten()
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(plans: [&'a Plan; 2], filter: &Filter, palette: Palette) -> Self {
        let [old_rules, new_rules] =
            plans.map(|plan| plan.rules().map(|rule| rule_name(rule)).collect::<FxHashSet<_>>());
        let [old, new] = [&old_rules, &new_rules].map(|rules| ordered(rules.iter().map(|rule| rule.1)));
        let mut paired: FxHashMap<_, _> =
            old.iter().filter(|name| new.binary_search(name).is_ok()).map(|name| (*name, *name)).collect();
        for (own, other) in [(&old, &new), (&new, &old)] {
            for name in own.iter().filter(|name| other.binary_search(name).is_err()) {
                let known = stems(name).filter(|stem| other.binary_search(stem).is_ok());
                if let Some(stem) = known.max_by_key(|stem| (stem.len(), *stem)) {
                    let shared = *paired.entry(stem).or_insert(stem);
                    paired.entry(name).or_insert(shared);
                }
            }
        }
        let [gone, added] = [old, new].map(|names| names.iter().filter(|name| !paired.contains_key(*name)).count());
        let (shared_rules, picked) = (&old_rules & &new_rules, FxHashSet::default());
        let all = Self { shared_rules, paired, is_renaming: gone == added, picked, palette };
        let rules = || plans.into_iter().flat_map(Plan::rules);
        let groups = rules().filter(|rule| filter.picks(rule)).map(|rule| all.group(rule));
        let groups = ordered(groups.filter(|group| *group != Group::Overall));
        let picked = rules().filter(|rule| filter.picks(rule) || groups.binary_search(&all.group(rule)).is_ok());
        Self { picked: picked.map(|rule| rule_name(rule)).collect(), ..all }
    }

    fn picks(&self, result: &RuleResult) -> bool {
        self.picked.contains(&rule_name(&result.rule))
    }

    fn group<'r>(&'r self, rule: &'r RuleInfo) -> Group<'r> {
        match rule_name(rule) {
            name if self.shared_rules.contains(&name) => Group::Rule(name),
            (_, policy, _) => self.paired.get(policy).map_or(Group::Overall, |name| Group::Policy(name)),
        }
    }

    /// Appends a block for each difference between the old outcome and the new. Both are of all rules, picked or not.
    pub(crate) fn render(&self, resource: &Resource, outcomes: &[Outcome; 2], out: &mut String) -> Differences {
        let mut found = Differences::default();
        let sides = outcomes.each_ref().map(|outcome| Checked { resource, outcome, annotation_patch: &[], chain: "" });
        self.verdicts(&sides, &mut found, out);

        let [_, new] = &sides;
        let mut changed = |tag: &str, identity: &Identity, [before, after]: [&Value; 2], note: Option<(&str, &str)>| {
            let name = identity.to_string();
            let mut snippet = Snippet::new(out, self.palette, NEUTRAL, 0);
            snippet.title(&[tag], &name);
            snippet.location(&ResourcePlaces::new(new).start());
            snippet.target(new.target());
            note.into_iter().for_each(|(label, text)| snippet.note(label, text));
            render_diff(&name, "new policies", before, after, self.palette, out);
            out.push('\n');
        };
        let forms @ [before, after] = outcomes.each_ref().map(|side| side.patched.as_ref().unwrap_or(&resource.value));
        let mut results = outcomes.iter().flat_map(|side| &side.results);
        if !std::ptr::eq(before, after)
            && before != after
            && results.any(|result| result.change().is_some() && self.picks(result))
        {
            found.mutations += 1;
            changed("changed mutation", &new.outcome.identity, forms, None);
        }
        for (identity, (is_mutation, [before, after])) in final_targets(outcomes, |result| self.picks(result)) {
            let tag = match (&before, &after) {
                _ if before == after => continue,
                (Value::Null, _) => "only with the new policies",
                (_, Value::Null) => "only with the old policies",
                _ if is_mutation => "changed mutation",
                _ => "changed generated resource",
            };
            *(if is_mutation { &mut found.mutations } else { &mut found.targets }) += 1;
            changed(tag, &identity, [&before, &after], Some(("trigger", &new.outcome.identity.to_string())));
        }
        found
    }

    fn verdicts(&self, [old, new]: &[Checked<'_>; 2], found: &mut Differences, out: &mut String) {
        let faults = || old.outcome.results.iter().chain(&new.outcome.results).filter(|result| gravity(result) > 0);
        let groups = ordered(faults().filter(|result| self.picks(result)).map(|result| self.group(&result.rule)));
        if groups.is_empty() {
            return;
        }
        let [of_old, of_new] = [old, new].map(|side| {
            let mut members = vec![Vec::new(); groups.len()];
            for result in side.outcome.results.iter().filter(|result| self.picks(result)) {
                let place = groups.binary_search(&self.group(&result.rule)).ok();
                place.and_then(|place| members.get_mut(place)).into_iter().for_each(|own| own.push(result));
            }
            members
        });
        for (group, (before, after)) in groups.into_iter().zip(of_old.into_iter().zip(of_new)) {
            let [was, is] = [&before, &after].map(|results| {
                results.iter().copied().rev().max_by_key(|result| (gravity(result), result.status == Status::Pass))
            });
            // Of renamed policies it is not known which is which, but it is known how many object.
            let [old_weight, new_weight] = [(was, &before), (is, &after)].map(|(chief, results)| {
                let worst = chief.map_or(0, gravity);
                let is_counted = group == Group::Overall && self.is_renaming;
                let objecting = results.iter().filter(|result| is_counted && gravity(result) == worst);
                (worst, objecting.map(|result| &result.rule.policy.key).collect::<FxHashSet<_>>().len())
            });
            let is_eased_error = old_weight.0 != new_weight.0 && is.is_some_and(|chief| chief.status == Status::Fail);
            let (tag, accent, side, chief, results) = match (was, is) {
                _ if old_weight == new_weight => continue,
                // An error that becomes a failure, or the reverse, still fails.
                (_, Some(chief)) if new_weight > old_weight || is_eased_error => {
                    found.failing += 1;
                    ("newly failing", BAD, new, chief, &after)
                }
                (Some(chief), _) => {
                    found.passing += 1;
                    ("newly passing", GOOD, old, chief, &before)
                }
                (None, _) => continue,
            };
            let places = ResourcePlaces::new(side);
            let field = chief.detail.as_ref().and_then(|detail| detail.fields.first());
            let mark = field.map_or_else(|| places.name(), |field| places.mark(field));
            let mut snippet = Snippet::new(out, self.palette, accent, mark.place.line);
            let scope = match group {
                Group::Overall => "overall".to_owned(),
                Group::Policy(name) => name.to_owned(),
                Group::Rule(_) => rule_id(&chief.rule),
            };
            snippet.title(&[tag, "[", &scope, "]"], &side.outcome.identity.to_string());
            snippet.location(&mark.place);
            snippet.mark(&mark.place, &mark.label);
            snippet.target(side.target());
            let verdict = [was, is].map(|result| result.map_or("no result", |result| result.status.name()));
            snippet.note("verdict", &verdict.join(" -> "));
            for result in results.iter().filter(|result| gravity(result) > 0) {
                snippet.note("rule", &format!("{}: {}", rule_id(&result.rule), super::plain::brief(result)));
            }
            out.push('\n');
        }
    }
}

/// A pass, a skip and no result all let the resource through, and families differ in which they give.
fn gravity(result: &RuleResult) -> u8 {
    match result.status {
        Status::Pass | Status::Skip => 0,
        Status::Warn => 1,
        Status::Fail => 2,
        Status::Error => 3,
    }
}

/// For each object that either side acts on: whether it is a mutate target, and how each side leaves it. Null is absent.
fn final_targets(
    outcomes: &[Outcome; 2],
    is_picked: impl Fn(&RuleResult) -> bool,
) -> BTreeMap<Identity, (bool, [Value; 2])> {
    let mut targets = BTreeMap::new();
    for (side, outcome) in outcomes.iter().enumerate() {
        for (_, target) in outcome.targets().filter(|(result, _)| is_picked(result)) {
            let is_deletion = target.action == TargetAction::Delete;
            let (_, forms) = targets.entry(Identity::of(&target.after)).or_insert_with(|| {
                let held = target.before.as_ref().or(is_deletion.then_some(&target.after));
                let held = held.map(without_management_labels).unwrap_or_default();
                (target.action == TargetAction::Mutate, [held.clone(), held])
            });
            if let Some(form) = forms.get_mut(side).filter(|_| is_deletion || target.action.writes()) {
                *form = if is_deletion { Value::Null } else { without_management_labels(&target.after) };
            }
        }
    }
    targets
}
