//! Takes one resource through the rules of each phase, and keeps track of what they make of it.

use std::iter::Peekable;
use std::sync::Arc;

use super::observers::{explained, metered};
use super::outcome::{Change, Outcome, RuleResult, Status};
use super::record::Recorder;
use super::request::Request;
use super::trigger::Trigger;
use super::{Engine, cel, evaluate_rule, stored};
use crate::plan::{BoundRule, Rule};
use crate::policy::{Phase, PolicyInfo};
use crate::value::{Map, Value};

pub(super) struct Pipeline<'a, 'r> {
    engine: &'a Engine<'a>,
    recorder: Option<Recorder<'r>>,
    written: &'a Value,
    /// In its stored form, with the mutations so far.
    object: Value,
    /// Policies share it for as long as they have the same values and none mutates.
    request: Request<'a>,
    /// What `request` was made with. `None` once the object has changed since.
    values: Option<&'a Map>,
    reinvocations: Vec<Invocation<'a>>,
    pub(super) outcome: Outcome,
}

/// A run of a policy with `reinvocationPolicy: IfNeeded`.
struct Invocation<'a> {
    bound: &'a BoundRule,
    /// The place of its result.
    index: usize,
    /// The object as the policy left it.
    left: Value,
}

impl<'a, 'r> Pipeline<'a, 'r> {
    /// `object` is the stored form of `written`.
    pub(super) fn new(
        engine: &'a Engine<'a>,
        trigger: &'a Trigger<'a>,
        written: &'a Value,
        object: Value,
        mut recorder: Option<Recorder<'r>>,
    ) -> Self {
        recorder.iter_mut().for_each(|recorder| recorder.start(trigger));
        let values = &trigger.settings.values.global;
        let request = Request::new(trigger, &object, values);
        let exempted_by = trigger.settings.exemptions.cover(trigger, &object);
        let notices = trigger.missed_labels().into_iter().collect();
        let outcome = Outcome { identity: trigger.identity.clone(), exempted_by, notices, ..Outcome::default() };
        Self { engine, recorder, written, object, request, values: Some(values), reinvocations: Vec::new(), outcome }
    }

    /// Runs the rules of `phase`, which are at the front of `rules`.
    pub(super) fn run(&mut self, phase: Phase, rules: &mut Peekable<impl Iterator<Item = &'a BoundRule>>) {
        let (mut current, mut is_policy_done) = (None, false);
        while let Some(rule) = rules.next_if(|rule| rule.info().phase == phase) {
            let policy = &rule.info().policy;
            if current.replace(Arc::as_ptr(policy)) != Some(Arc::as_ptr(policy)) {
                self.turn_to(policy);
                is_policy_done = false;
            }
            let first = self.outcome.results.len();
            self.observe(rule, is_policy_done);
            let has_applied = |result: &RuleResult| !matches!(result.status, Status::Skip | Status::Error);
            is_policy_done |= rule.ends_policy() && self.outcome.results.iter().skip(first).any(has_applied);
            self.adopt_change(policy, first);
            self.note_invocation(rule, first);
        }
    }

    /// Makes the request the one that `policy` sees.
    fn turn_to(&mut self, policy: &PolicyInfo) {
        let own = self.request.trigger.values(policy);
        if !self.values.replace(own).is_some_and(|values| std::ptr::eq(values, own)) {
            self.request = Request::new(self.request.trigger, &self.object, own);
        }
    }

    /// Runs one rule under the observers.
    fn observe(&mut self, rule: &BoundRule, is_policy_done: bool) {
        let Self { engine, recorder, request, outcome, .. } = self;
        let trace = &request.trigger.trace;
        explained(engine.explain, rule.info(), trace, outcome, |outcome| {
            if let Some(setting) = outcome.exempted_by.filter(|_| !rule.is_native()) {
                return trace.note(|| format!("config: `{setting}` in Kyverno's ConfigMap leaves the resource out"));
            }
            if is_policy_done {
                return trace.note(|| "applyRules: an earlier rule has applied, and `One` is enough".to_owned());
            }
            metered(engine.meter, rule.info(), outcome, |outcome| match recorder {
                Some(recorder) => recorder.step(rule, request, outcome),
                None => evaluate_rule(rule, request, outcome),
            });
        });
    }

    /// Goes on with the object as the results from `first` on have left it.
    fn adopt_change(&mut self, policy: &PolicyInfo, first: usize) {
        let last = self.outcome.results.get_mut(first..).and_then(<[_]>::last_mut);
        let Some(change) = last.and_then(|result| result.detail.as_mut()?.change.take()) else { return };
        let shown = self.apply(policy, change);
        if let Some(detail) = self.outcome.results.last_mut().and_then(|result| result.detail.as_mut()) {
            detail.change = Some(shown);
        }
    }

    /// Makes a change to the stored form, and gives the same change to the manifest as written.
    fn apply(&mut self, by: &PolicyInfo, Change { before, after }: Change) -> Change {
        let written = self.outcome.patched.take().unwrap_or_else(|| self.written.clone());
        let patched = self.outcome.patched.insert(stored::replay(&written, &before, &after)).clone();
        self.recorder.iter_mut().for_each(|recorder| recorder.note_mutation(by, &after));
        self.request.set_object(after.clone());
        (self.object, self.values) = (after, None);
        Change { before: written, after: patched }
    }

    /// As in the API server, a policy that did not apply is not tried again.
    fn note_invocation(&mut self, bound: &'a BoundRule, index: usize) {
        if let Rule::Cel(rule) = &bound.rule
            && self.outcome.results.get(index).is_some_and(|result| result.status == Status::Pass)
            && rule.mutations().is_some_and(|mutations| mutations.is_reinvoked && !mutations.has_targets)
        {
            self.reinvocations.push(Invocation { bound, index, left: self.object.clone() });
        }
    }

    /// Runs once more the policies that ask for it, if the object has changed since. Each keeps its one result.
    pub(super) fn reinvoke(&mut self) {
        for Invocation { bound, index, left } in std::mem::take(&mut self.reinvocations) {
            let Rule::Cel(rule) = &bound.rule else { continue };
            if left == self.object {
                continue;
            }
            self.turn_to(&rule.info.policy);
            let verdict = cel::evaluate(rule, bound, &self.request, &mut self.outcome);
            let Some(mut verdict) = verdict.filter(|verdict| verdict.status != Status::Skip) else { continue };
            let second = verdict.detail_mut().change.take().map(|change| self.apply(&rule.info.policy, change));
            let Some(result) = self.outcome.results.get_mut(index) else { continue };
            verdict.detail_mut().change = match (result.change().cloned(), second) {
                (Some(first), Some(second)) => {
                    Some(Change { after: stored::replay(&first.after, &second.before, &second.after), ..first })
                }
                (first, second) => first.or(second),
            };
            *result = verdict.of(&rule.info);
        }
    }
}
