//! One pipeline for every resource: match, mutate, verify images, validate, generate.

mod answers;
mod api_call;
mod cascade;
mod cel;
mod classic;
mod dotted;
mod explanation;
mod global_context;
mod images;
mod outcome;
mod rbac;
mod record;
mod reinvocation;
mod request;
mod selection;
mod selection_trace;
mod settings;
mod stored;
mod targets;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use answers::Answers;
pub(crate) use cascade::Consequence;
pub(crate) use explanation::{Explain, Explanation};
pub(crate) use outcome::{Change, Detail, Offence, Outcome, RuleResult, Status, Target, TargetAction};
pub(crate) use record::{Conditions, Record};
pub(crate) use request::Operation;
pub(crate) use settings::{Settings, User, Values, decode_file};

use crate::cluster::{Client, Snapshot};
use crate::kube::{Identity, Resource};
use crate::plan::{BoundRule, Plan, Rule};
use crate::policy::{Phase, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Map, Value};
use record::Recorder;
use reinvocation::Reinvocations;
use request::{Request, Trigger};

/// Is told what each rule did, and how long that took. It supplies the clock.
pub(crate) trait Meter: Sync {
    fn elapsed(&self) -> Duration;

    fn record(&self, rule: &Arc<RuleInfo>, results: &[RuleResult], time: Duration);
}

pub(crate) struct Engine<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    snapshot: &'a Snapshot<'a>,
    meter: Option<&'a dyn Meter>,
    explain: Option<&'a Explain>,
}

impl<'a> Engine<'a> {
    pub(crate) fn new(plan: &'a Plan, settings: &'a Settings, snapshot: &'a Snapshot<'a>) -> Self {
        Self { plan, settings, snapshot, meter: None, explain: None }
    }

    pub(crate) fn explaining(self, explain: Option<&'a Explain>) -> Self {
        Self { explain, ..self }
    }

    pub(crate) fn metered(self, meter: Option<&'a dyn Meter>) -> Self {
        Self { meter, ..self }
    }

    /// A view of the cluster for one trigger.
    pub(crate) fn client(&self) -> Client<'a> {
        Client::new(self.snapshot)
    }

    /// The rules' writes stay in `cluster`.
    pub(crate) fn evaluate(&self, resource: &Resource, cluster: &Client<'_>) -> Outcome {
        self.run(resource, None, cluster, &|_| true)
    }

    /// Runs the policies in JSON mode on a document that is no Kubernetes object. It is known by its file's name.
    pub(crate) fn evaluate_payload(&self, payload: &Resource) -> Outcome {
        let identity =
            Identity { kind: "JSON".into(), name: (*payload.origin.document.file).into(), ..Identity::default() };
        let cluster = self.client();
        let trigger = Trigger::new(self.settings, &identity, None, &cluster);
        let request = Request::new(&trigger, &payload.value, &Map::new());
        let mut outcome = Outcome { identity: identity.clone(), ..Outcome::default() };
        for bound in self.plan.rules_for(&identity.kind) {
            if let Rule::Cel(rule) = &bound.rule
                && rule.constraints.is_none()
            {
                trigger.trace.switch(self.explain.is_some_and(|explain| explain.covers(&rule.info)));
                let (first, verdict) = (outcome.results.len(), cel::evaluate(rule, bound, &request, &mut outcome));
                outcome.results.extend(verdict.map(|verdict| verdict.of(&rule.info)));
                let results = first..outcome.results.len();
                outcome.explanations.extend(trigger.trace.finish().map(|notes| Explanation {
                    rule: rule.info.clone(),
                    notes,
                    results,
                }));
            }
        }
        if outcome.results.is_empty() {
            let notice = Diagnostic::notice("unchecked-payload", format!("no policy checks `{}`", identity.name));
            outcome.notices.push(notice.with_help("a policy for a payload has `spec.evaluation.mode: JSON`"));
        }
        outcome
    }

    /// Whether some rule may take an object of `kind` as a trigger although it exists already.
    pub(crate) fn covers_existing(&self, kind: &str) -> bool {
        self.plan.rules_for(kind).any(|bound| {
            bound.info().covers_existing() || matches!(&bound.rule, Rule::Cel(rule) if rule.mutates_in_place())
        })
    }

    /// Runs the rules that take an object that exists already as a trigger.
    pub(crate) fn evaluate_existing(&self, resource: &Resource, cluster: &Client<'_>) -> Outcome {
        let mut outcome = self.run(resource, Some(&Value::Null), cluster, &RuleInfo::covers_existing);
        for bound in self.plan.rules_for(&outcome.identity.kind) {
            if let Rule::Cel(rule) = &bound.rule
                && rule.mutates_in_place()
            {
                let started = self.meter.map(Meter::elapsed);
                let verdict = cel::mutate_in_place(rule, bound, &outcome.identity, self.settings, cluster);
                let result = verdict.map(|verdict| verdict.of(&rule.info));
                if let Some((meter, started)) = self.meter.zip(started) {
                    meter.record(&rule.info, result.as_slice(), meter.elapsed().saturating_sub(started));
                }
                outcome.results.extend(result);
            }
        }
        outcome
    }

    /// Runs the rules that pass `only`. For `background`, see `Trigger`.
    fn run(
        &self,
        resource: &Resource,
        background: Option<&Value>,
        cluster: &Client<'_>,
        only: &dyn Fn(&RuleInfo) -> bool,
    ) -> Outcome {
        self.run_with(resource, background, cluster, only, None)
    }

    fn run_with(
        &self,
        resource: &Resource,
        background: Option<&Value>,
        cluster: &Client<'_>,
        only: &dyn Fn(&RuleInfo) -> bool,
        mut recorder: Option<&mut Recorder<'_>>,
    ) -> Outcome {
        let (mut object, identity) = self.snapshot.as_stored(&resource.value);
        let trigger = Trigger::new(self.settings, &identity, background, cluster);
        let mut outcome = Outcome { identity: identity.clone(), ..Outcome::default() };
        if let Some(recorder) = &mut recorder {
            recorder.start(&trigger);
        }
        let mut values = &self.settings.values.global;
        let mut request = Request::new(&trigger, &object, values);
        let mut is_mutated = false;
        let mut previous: Option<&RuleInfo> = None;
        let mut is_policy_done = false;
        let mut reinvocations = Reinvocations::default();
        let listed = self.explain.map(|_| self.plan.rules_to_explain(trigger.kind));
        let indexed = listed.is_none().then(|| self.plan.rules_for(trigger.kind));
        for rule in indexed.into_iter().flatten().chain(listed.into_iter().flatten()).filter(|rule| only(rule.info())) {
            if rule.info().phase != Phase::Mutate
                && reinvocations.run(&trigger, &resource.value, &mut object, &mut outcome)
            {
                is_mutated = true;
                if let Some(recorder) = &mut recorder {
                    recorder.note_mutation(rule.info(), &object);
                }
            }
            if !previous.is_some_and(|previous| {
                Arc::ptr_eq(&previous.policy, &rule.info().policy) && previous.phase == rule.info().phase
            }) {
                let own_values = self.settings.values.for_resource(&rule.info().policy.name, &identity.name);
                if is_mutated || !std::ptr::eq(values, own_values) {
                    (values, is_mutated) = (own_values, false);
                    request = Request::new(&trigger, &object, values);
                }
                (previous, is_policy_done) = (Some(&**rule.info()), false);
            }
            trigger.trace.switch(self.explain.is_some_and(|explain| explain.covers(rule.info())));
            let explanation =
                |results| Some(Explanation { notes: trigger.trace.finish()?, rule: rule.info().clone(), results });
            if is_policy_done {
                trigger.trace.note(|| "applyRules: an earlier rule has applied, and `One` is enough".to_owned());
                outcome.explanations.extend(explanation(0..0));
                continue;
            }
            let (started, first) = (self.meter.map(Meter::elapsed), outcome.results.len());
            match &mut recorder {
                Some(recorder) => recorder.step(rule, &request, &mut outcome),
                None => evaluate_rule(rule, &request, &mut outcome),
            }
            let ends_policy = matches!(&rule.rule, Rule::Classic(own) if own.ends_policy);
            outcome.explanations.extend(explanation(first..outcome.results.len()));
            let results = outcome.results.get_mut(first..).unwrap_or_default();
            if let Some((meter, started)) = self.meter.zip(started) {
                meter.record(rule.info(), results, meter.elapsed().saturating_sub(started));
            }
            is_policy_done =
                ends_policy && results.iter().any(|result| !matches!(result.status, Status::Skip | Status::Error));
            if let Some(change) = results.last_mut().and_then(|result| result.detail.as_mut()?.change.as_mut()) {
                (object, is_mutated) = (change.after.clone(), true);
                request.set_object(object.clone());
                if let Some(recorder) = &mut recorder {
                    recorder.note_mutation(rule.info(), &object);
                }
                let written = outcome.patched.take().unwrap_or_else(|| resource.value.clone());
                *change = Change { after: stored::replay(&written, &change.before, &change.after), before: written };
                outcome.patched = Some(change.after.clone());
            }
            reinvocations.note(rule, &outcome, first, &object);
        }
        reinvocations.run(&trigger, &resource.value, &mut object, &mut outcome);
        outcome
    }
}

fn evaluate_rule(rule: &BoundRule, request: &Request<'_>, outcome: &mut Outcome) {
    let verdict = match &rule.rule {
        Rule::Classic(own) => classic::evaluate(own, rule, request, outcome),
        Rule::Cel(own) => cel::evaluate(own, rule, request, outcome),
    };
    outcome.results.extend(verdict.map(|verdict| verdict.of(rule.info())));
}
