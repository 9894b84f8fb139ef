//! Writes what mutate rules do into the manifest, as `apply --write` does.

use super::MOST_OFFERS;
use super::file::{Action, File, QUICK_FIX};
use crate::engine::{Outcome, replay};
use crate::kube::Resource;
use crate::report::rule_id;
use crate::run::apply::fix::{Changed, as_encrypted, edited};
use crate::value::Value;

pub(super) fn quick_fixes(file: &File<'_>, found: &mut Vec<Action>) {
    let outcomes = file.view.buffer.analysis.outcomes.iter();
    let mutated =
        outcomes.filter(|(resource, outcome)| outcome.patched.is_some() && file.touches(&resource.origin.document));
    if as_encrypted("", file.view.buffer.text.as_str()).is_none() {
        mutated.take(MOST_OFFERS).for_each(|(resource, outcome)| of_resource(file, resource, outcome, found));
    }
}

fn of_resource(file: &File<'_>, resource: &Resource, outcome: &Outcome, found: &mut Vec<Action>) {
    let (before, document) = (&resource.value, &resource.origin.document);
    let Some(patched) = &outcome.patched else { return };
    let mut offer = |what: String, after: Value, is_preferred| {
        let (items, drops_items) = (resource.origin.items.clone(), outcome.drops_items());
        let text = edited(document, &[Changed { items, before: before.clone(), after, drops_items }]);
        let identity = &outcome.identity;
        let title = format!("{what} to {} `{}`", identity.kind, identity.name);
        match text {
            Ok(text) if text == document.text => {}
            Ok(text) => {
                let action = Action::new(QUICK_FIX, format!("Apply {title}"), vec![file.with(&[(document, text)])]);
                found.push(Action { is_preferred, ..action });
            }
            Err(refusal) if is_preferred => {
                found.push(Action::new(QUICK_FIX, format!("Cannot apply {title}: {}", refusal.message), Vec::new()));
            }
            Err(_) => {}
        }
    };
    let changes = outcome.results.iter().filter_map(|result| Some((rule_id(&result.rule), result.change()?)));
    let changes: Vec<_> = changes.filter(|(_, change)| change.before != change.after).collect();
    if let [(rule, _)] = changes.as_slice() {
        return offer(format!("the mutation `{rule}`"), patched.clone(), true);
    }
    offer("all mutations".into(), patched.clone(), true);
    for (rule, change) in changes {
        offer(format!("the mutation `{rule}`"), replay(before, &change.before, &change.after), false);
    }
}
