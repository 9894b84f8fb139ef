//! Takes one resource through the rules of each phase, and keeps track of what they make of it.

use std::iter::Peekable;
use std::mem::discriminant;
use std::sync::Arc;

use super::observers::{explained, metered};
use super::outcome::{Change, Outcome, RuleResult, Status};
use super::record::Recorder;
use super::request::Request;
use super::trigger::Trigger;
use super::{Engine, cel, evaluate_rule, is_native_mutation, stored};
use crate::kube::Resource;
use crate::plan::{BoundRule, Rule};
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Map, Path, Value};
use crate::yaml;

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
    /// The API server picks its policies for a pass by the object as it was before the first of them.
    selected: Option<Value>,
    /// Set from a webhook's first change until that webhook returns.
    awaited: Option<Awaited<'a>>,
    pub(super) outcome: Outcome,
}

/// What the server will make of a webhook's answer. Classic policies share one call, and so do MutatingPolicies.
struct Awaited<'a> {
    /// The last rule that changed the object.
    by: &'a BoundRule,
    defaulted: Value,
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
    /// `object` is the stored form of `resource`.
    pub(super) fn new(
        engine: &'a Engine<'a>,
        trigger: &'a Trigger<'a>,
        resource: &'a Resource,
        mut object: Value,
        mut recorder: Option<Recorder<'r>>,
    ) -> Self {
        recorder.iter_mut().for_each(|recorder| recorder.start(trigger));
        let mut notices = Vec::new();
        if trigger.settings.as_cluster {
            let admitted = trigger.admit(&object);
            if trigger.background.is_none() {
                notices.extend(admitted.diagnostics(&resource.origin));
            }
            object = admitted.object;
        }
        let values = &trigger.settings.values.global;
        let request = Request::new(trigger, &object, values);
        let exempted_by = trigger.settings.exemptions.cover(trigger, &object);
        notices.extend(trigger.missed_labels());
        let served = trigger.settings.as_cluster.then(|| object.clone());
        let outcome =
            Outcome { identity: trigger.identity.clone(), exempted_by, notices, served, ..Outcome::default() };
        let (written, values) = (&resource.value, Some(values));
        Self {
            engine,
            recorder,
            written,
            object,
            request,
            values,
            reinvocations: Vec::new(),
            selected: None,
            awaited: None,
            outcome,
        }
    }

    /// Runs the rules of `phase`, which are at the front of `rules`.
    pub(super) fn run(&mut self, phase: Phase, rules: &mut Peekable<impl Iterator<Item = &'a BoundRule>>) {
        let (mut current, mut is_policy_done) = (None, false);
        while let Some(rule) = rules.next_if(|rule| rule.info().phase == phase) {
            if self.awaited.as_ref().is_some_and(|awaited| discriminant(&awaited.by.rule) != discriminant(&rule.rule)) {
                self.end_webhook();
                current = None;
            }
            let policy = &rule.info().policy;
            if current.replace(Arc::as_ptr(policy)) != Some(Arc::as_ptr(policy)) {
                self.turn_to(policy);
                is_policy_done = false;
            }
            let first = self.outcome.results.len();
            self.select_for(rule);
            self.observe(rule, is_policy_done);
            let has_applied = |result: &RuleResult| !matches!(result.status, Status::Skip | Status::Error);
            is_policy_done |= rule.ends_policy() && self.outcome.results.iter().skip(first).any(has_applied);
            self.adopt_change(rule, first);
            self.note_invocation(rule, first);
        }
        self.end_webhook();
    }

    fn end_webhook(&mut self) {
        if let Some(Awaited { by, defaulted }) = self.awaited.take() {
            self.recorder.iter_mut().for_each(|recorder| recorder.note_mutation(&by.info().policy, &defaulted));
            self.go_on_with(defaulted);
        }
    }

    /// Makes the request the one that `policy` sees.
    fn turn_to(&mut self, policy: &PolicyInfo) {
        let own = self.request.trigger.values(policy);
        if !self.values.replace(own).is_some_and(|values| std::ptr::eq(values, own)) {
            self.request = Request::new(self.request.trigger, &self.object, own);
        }
    }

    fn select_for(&mut self, rule: &BoundRule) {
        let object = &self.request.object;
        self.request.selected =
            is_native_mutation(rule).then(|| self.selected.get_or_insert_with(|| object.clone()).clone());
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
    fn adopt_change(&mut self, rule: &'a BoundRule, first: usize) {
        let last = self.outcome.results.get_mut(first..).and_then(<[_]>::last_mut);
        let Some(detail) = last.and_then(|result| result.detail.as_mut()) else { return };
        let (Some(change), defaulted) = (detail.change.take(), detail.defaulted.take()) else { return };
        let shown = self.apply(rule, change, defaulted);
        if let Some(detail) = self.outcome.results.last_mut().and_then(|result| result.detail.as_mut()) {
            detail.change = Some(shown);
        }
    }

    /// Makes a change to the stored form, and gives the same change to the manifest as written.
    fn apply(&mut self, by: &'a BoundRule, Change { before, mut after }: Change, defaulted: Option<Value>) -> Change {
        let written = self.outcome.patched.take().unwrap_or_else(|| self.written.clone());
        let patched = self.outcome.patched.insert(stored::replay(&written, &before, &after)).clone();
        if self.engine.settings.as_cluster {
            let defaulted = defaulted.unwrap_or_else(|| self.default_again(by.info(), &after));
            if by.is_native() {
                after = defaulted;
            } else {
                self.awaited = Some(Awaited { by, defaulted });
            }
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.note_mutation(&by.info().policy, &after));
        self.go_on_with(after);
        Change { before: written, after: patched }
    }

    /// Says what the server would not take of a rule's work.
    fn default_again(&mut self, by: &RuleInfo, object: &Value) -> Value {
        let admitted = self.request.trigger.default_again(object);
        let (policy, identity) = (&by.policy.key, &self.outcome.identity);
        // What an earlier rule has set may still be in the object, and is told of only once.
        let is_new = |path: &Path| self.object.at(path) != object.at(path);
        let dropped = admitted.dropped.iter().filter(|field| is_new(&field.path)).map(|field| {
            let message = format!("`{policy}` sets `{}` in {identity}, which the API server drops", field.path);
            Diagnostic::notice("dropped-field", message)
        });
        let mistyped = admitted.mistyped.iter().filter(|field| is_new(&field.path)).map(|field| {
            let message =
                format!("`{policy}` gives `{}` in {identity} a value that the API server refuses", field.path);
            Diagnostic::error("wrong-type", message)
        });
        let placed = |problem: Diagnostic| problem.at(yaml::locate(&by.policy.origin, &by.path).key);
        self.outcome.notices.extend(dropped.chain(mistyped).map(placed));
        admitted.object
    }

    fn go_on_with(&mut self, object: Value) {
        self.outcome.served.iter_mut().for_each(|served| served.clone_from(&object));
        self.request.set_object(object.clone());
        (self.object, self.values) = (object, None);
    }

    /// As in the API server, a policy whose match conditions did not hold is not tried again.
    fn note_invocation(&mut self, bound: &'a BoundRule, index: usize) {
        let has_run = |result: &RuleResult| match result.status {
            Status::Skip => bound.is_native() && result.message != cel::UNMET,
            status => status == Status::Pass,
        };
        if let Rule::Cel(rule) = &bound.rule
            && self.outcome.results.get(index).is_some_and(has_run)
            && rule.mutations().is_some_and(|mutations| mutations.is_reinvoked && !mutations.has_targets)
        {
            let left = self.awaited.as_ref().map_or(&self.object, |awaited| &awaited.defaulted).clone();
            self.reinvocations.push(Invocation { bound, index, left });
        }
    }

    /// Runs once more the policies that ask for it. Each keeps its one result.
    ///
    /// Kyverno's run again only if the object has changed since. The API server's own do so after a change of their own too.
    pub(super) fn reinvoke(&mut self) {
        if self.engine.settings.as_cluster && self.outcome.patched.is_some() {
            // The second pass starts with the server's plugins, so a new container gets the token too.
            self.go_on_with(self.request.trigger.admit(&self.object).object);
        }
        self.selected = None;
        for Invocation { bound, index, left } in std::mem::take(&mut self.reinvocations) {
            let Rule::Cel(rule) = &bound.rule else { continue };
            if left == self.object && !bound.is_native() {
                continue;
            }
            self.turn_to(&rule.info.policy);
            self.select_for(bound);
            let verdict = cel::evaluate(rule, bound, &self.request, &mut self.outcome);
            let Some(mut verdict) = verdict.filter(|verdict| verdict.status != Status::Skip) else { continue };
            let defaulted = verdict.detail_mut().defaulted.take();
            let second = verdict.detail_mut().change.take().map(|change| self.apply(bound, change, defaulted));
            self.end_webhook();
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
