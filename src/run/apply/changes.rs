//! Compares the results of two runs, and words the difference.

use std::collections::BTreeMap;

use crate::engine::{Detail, Outcome, RuleResult, Status};
use crate::kube::Resource;
use crate::report::{Checked, Renderer, rule_label};
use crate::run::watch::pair_up;
use crate::value::Value;

/// Further resources are only counted, so that one edit to a policy does not flood the screen.
const MOST_IN_FULL: usize = 20;
const MOST_NAMES: usize = 3;

/// An owned `Checked`.
pub(super) struct Evaluated {
    pub(super) resource: Resource,
    pub(super) outcome: Outcome,
    pub(super) annotation_patch: Vec<Value>,
    pub(super) chain: String,
}

impl Evaluated {
    pub(super) fn of(&Checked { resource, outcome, annotation_patch, chain }: &Checked<'_>) -> Self {
        let (resource, outcome) = (resource.clone(), outcome.clone());
        Self { resource, outcome, annotation_patch: annotation_patch.to_vec(), chain: chain.to_owned() }
    }

    pub(super) fn checked(&self) -> Checked<'_> {
        let Self { resource, outcome, annotation_patch, chain } = self;
        Checked { resource, outcome, annotation_patch, chain }
    }
}

/// New and changed results in full, then one line for each kind of change to a rule's results.
pub(super) fn describe(before: &[Evaluated], after: &[Evaluated], renderer: &dyn Renderer) -> String {
    let (mut text, mut shown, mut lines) = (String::new(), 0, Lines::default());
    let pairs = pair_up(before, after, |it| (&it.resource.origin.document.file, &it.outcome.identity, &it.chain));
    for (old, new) in pairs {
        let [old_results, new_results] = [old, new].map(|side| side.map_or(&[][..], |it| &it.outcome.results));
        let [old_notes, new_notes] =
            [old, new].map(|side| side.into_iter().flat_map(|it| &it.outcome.explanations).map(|it| &it.notes));
        let is_explained_anew = new.is_some() && !old_notes.eq(new_notes);
        if old_results.len() == new_results.len()
            && old_results.iter().zip(new_results).all(|(old, new)| rule_of(old) == rule_of(new) && is_same(old, new))
            && !is_explained_anew
        {
            continue;
        }
        let Some(subject) = new.or(old) else { continue };
        let mut fresh = Vec::new();
        for (old, new) in pair_up(old_results, new_results, rule_of) {
            let (change, result) = match (old, new) {
                (Some(old), Some(new)) if is_same(old, new) => continue,
                (Some(old), Some(new)) if old.status == new.status => (format!("changed: {}", new.status.name()), new),
                (Some(old), Some(new)) => (format!("changed: {} -> {}", old.status.name(), new.status.name()), new),
                (None, Some(new)) => (format!("new: {}", new.status.name()), new),
                (Some(old), None) => (format!("gone: {}", old.status.name()), old),
                (None, None) => continue,
            };
            lines.add(&change, result, subject);
            fresh.extend(new.filter(|new| new.detail.is_some() || !matches!(new.status, Status::Pass | Status::Skip)));
        }
        if is_explained_anew {
            renderer.render(&subject.checked(), &mut text);
        } else if !fresh.is_empty() && shown < MOST_IN_FULL {
            // A violation's place is traced back through the mutations, so those stay.
            let is_shown =
                |result: &&RuleResult| fresh.iter().any(|new| std::ptr::eq(*new, *result)) || result.change().is_some();
            let outcome = Outcome {
                identity: subject.outcome.identity.clone(),
                results: new_results.iter().filter(is_shown).cloned().collect(),
                patched: subject.outcome.patched.clone(),
                fully_mutated: subject.outcome.fully_mutated.clone(),
                served: subject.outcome.served.clone(),
                ..Outcome::default()
            };
            let length = text.len();
            renderer.render(&Checked { outcome: &outcome, ..subject.checked() }, &mut text);
            shown += usize::from(text.len() > length);
        }
    }
    lines.write(&mut text);
    text
}

fn rule_of(result: &RuleResult) -> (&str, &str, &str) {
    (&result.rule.policy.kind, &result.rule.policy.key, &result.rule.name)
}

/// A result that has only moved to another line is the same.
fn is_same(old: &RuleResult, new: &RuleResult) -> bool {
    let is_same_detail = |old: &Detail, new: &Detail| {
        let [old_fields, new_fields] = [old, new].map(|it| it.fields.iter().map(|field| (&field.path, &field.label)));
        let [old_targets, new_targets] = [old, new].map(|it| it.targets.iter().map(|it| (it.action, &it.after)));
        let [old_change, new_change] = [old, new].map(|it| it.change.as_ref().map(|change| &change.after));
        (&old.headline, &old.exceptions, old_change) == (&new.headline, &new.exceptions, new_change)
            && old_fields.eq(new_fields)
            && old_targets.eq(new_targets)
    };
    (old.status, &old.message) == (new.status, &new.message)
        && match (&old.detail, &new.detail) {
            (Some(old), Some(new)) => is_same_detail(old, new),
            (old, new) => old.is_none() && new.is_none(),
        }
}

/// The resources that each change has happened to.
#[derive(Default)]
struct Lines<'a>(BTreeMap<String, Vec<&'a Evaluated>>);

impl<'a> Lines<'a> {
    fn add(&mut self, change: &str, result: &RuleResult, subject: &'a Evaluated) {
        let (_, policy, rule) = rule_of(result);
        self.0.entry(format!("{change} [{}]", rule_label(policy, rule))).or_default().push(subject);
    }

    fn write(&self, out: &mut String) {
        for (change, subjects) in &self.0 {
            let names: Vec<_> = subjects.iter().take(MOST_NAMES).map(|it| it.outcome.identity.to_string()).collect();
            let mut line = format!("{change} {}", names.join(", "));
            if subjects.len() > MOST_NAMES {
                line.push_str(&format!(" and {} more", subjects.len() - MOST_NAMES));
            }
            out.extend(line.escape_debug());
            out.push('\n');
        }
    }
}
