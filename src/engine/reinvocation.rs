//! `reinvocationPolicy: IfNeeded`: a policy runs once more if the object has changed since it ran.

use super::outcome::{Change, Outcome, Status};
use super::request::{Request, Trigger};
use super::{cel, stored};
use crate::plan::{BoundRule, Rule};
use crate::value::Value;

/// The policies that may need to run again.
#[derive(Default)]
pub(super) struct Reinvocations<'a>(Vec<Invocation<'a>>);

struct Invocation<'a> {
    bound: &'a BoundRule,
    /// The place of its result.
    index: usize,
    /// The object as the policy left it.
    left: Value,
}

impl<'a> Reinvocations<'a> {
    /// Takes note of a rule that has just run. As in the API server, one that did not apply is not tried again.
    pub(super) fn note(&mut self, bound: &'a BoundRule, outcome: &Outcome, index: usize, object: &Value) {
        if let Rule::Cel(rule) = &bound.rule
            && outcome.results.get(index).is_some_and(|result| result.status == Status::Pass)
            && rule.mutations().is_some_and(|mutations| mutations.is_reinvoked && !mutations.has_targets)
        {
            self.0.push(Invocation { bound, index, left: object.clone() });
        }
    }

    /// Runs the second round, if there is one, and returns whether it changed `object`. A policy keeps its one result.
    pub(super) fn run(
        &mut self,
        trigger: &Trigger<'_>,
        written: &Value,
        object: &mut Value,
        outcome: &mut Outcome,
    ) -> bool {
        let mut is_changed = false;
        for Invocation { bound, index, left } in self.0.drain(..) {
            let Rule::Cel(rule) = &bound.rule else { continue };
            if left == *object {
                continue;
            }
            let values = trigger.settings.values.for_resource(&rule.info.policy.name, &trigger.identity.name);
            let verdict = cel::evaluate(rule, bound, &Request::new(trigger, object, values), outcome);
            let verdict = verdict.filter(|verdict| verdict.status != Status::Skip);
            let Some((mut verdict, result)) = verdict.zip(outcome.results.get_mut(index)) else { continue };
            let mut shown = result.detail.take().and_then(|detail| detail.change);
            if let Some(Change { before, after }) = verdict.detail_mut().change.take() {
                let so_far = outcome.patched.take().unwrap_or_else(|| written.clone());
                let patched = stored::replay(&so_far, &before, &after);
                shown = Some(match shown {
                    Some(first) => Change { after: stored::replay(&first.after, &so_far, &patched), ..first },
                    None => Change { before: so_far, after: patched.clone() },
                });
                (*object, outcome.patched, is_changed) = (after, Some(patched), true);
            }
            verdict.detail_mut().change = shown;
            *result = verdict.of(&rule.info);
        }
        is_changed
    }
}
