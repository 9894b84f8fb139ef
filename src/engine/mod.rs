//! One pipeline for every resource: match, mutate, verify images, validate, generate.

mod answers;
mod api_call;
mod cascade;
mod cel;
mod classic;
mod dotted;
mod error;
mod exemptions;
mod explanation;
mod global_context;
mod images;
mod observers;
mod outcome;
mod picking;
mod pipeline;
mod rbac;
mod record;
mod request;
mod searches;
mod selection;
mod selection_trace;
mod served;
mod settings;
mod stored;
mod targets;
mod trigger;
mod unknown_labels;

pub(crate) use answers::Answers;
pub(crate) use cascade::Consequence;
pub(crate) use classic::operators::{holds as condition_holds, members_of, printed};
pub(crate) use exemptions::Exemptions;
pub(crate) use explanation::{Explain, Explanation};
pub(crate) use observers::Meter;
pub(crate) use outcome::{Change, Detail, Offence, Outcome, RuleResult, Status, Target, TargetAction};
pub(crate) use record::{Conditions, Record};
pub(crate) use request::Operation;
pub(crate) use served::FORMING_KINDS;
pub(crate) use settings::{DEFAULT_NAMESPACE, Settings, User, Values, decode_file};
pub(crate) use stored::replay;

use std::sync::Arc;

use crate::cluster::{Client, Snapshot, remove_metadata};
use crate::kube::{Identity, Resource};
use crate::plan::{BoundRule, Plan, Rule};
use crate::policy::{Phase, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Arrange, Map, Str, Value};
use observers::{explained, metered};
use picking::Unpicked;
use pipeline::Pipeline;
use record::Recorder;
use request::Request;
use served::Listed;
use trigger::Trigger;

/// Room for this many results is made at once.
const USUAL_RESULTS: usize = 64;

pub(crate) struct Engine<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    snapshot: &'a Snapshot<'a>,
    meter: Option<&'a dyn Meter>,
    explain: Option<&'a Explain>,
    unpicked: Unpicked,
    listed: Arc<Listed>,
}

impl<'a> Engine<'a> {
    pub(crate) fn new(plan: &'a Plan, settings: &'a Settings, snapshot: &'a Snapshot<'a>) -> Self {
        let unpicked = Unpicked::of(plan, &settings.filter);
        Self { plan, settings, snapshot, meter: None, explain: None, unpicked, listed: Arc::default() }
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
        self.run_with(resource, None, cluster, &|_| true, None)
    }

    /// Runs the policies in JSON mode on a document that is no Kubernetes object. It is known by its file's name.
    pub(crate) fn evaluate_payload(&self, payload: &Resource) -> Outcome {
        let identity =
            Identity { kind: "JSON".into(), name: (*payload.origin.document.file).into(), ..Identity::default() };
        let cluster = self.client();
        let trigger = Trigger::new(self.settings, &self.listed, &identity, None, &cluster);
        let request = Request::new(&trigger, &payload.value, &Map::new());
        let mut outcome = Outcome { identity: identity.clone(), ..Outcome::default() };
        for bound in self.plan.rules_for(&identity.kind) {
            if let Rule::Cel(rule) = &bound.rule
                && rule.constraints.is_none()
                && !self.unpicked.has(&rule.info)
            {
                let run = |outcome: &mut Outcome| evaluate_rule(bound, &request, outcome);
                explained(self.explain, &rule.info, &trigger.trace, &mut outcome, run);
            }
        }
        if outcome.results.is_empty() && self.unpicked.is_empty() {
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
        let mut outcome = self.run_with(resource, Some(&Value::Null), cluster, &RuleInfo::covers_existing, None);
        for bound in self.plan.rules_for(&outcome.identity.kind) {
            if let Rule::Cel(rule) = &bound.rule
                && rule.mutates_in_place()
                && !self.unpicked.has(&rule.info)
                && (outcome.exempted_by.is_none() || bound.is_native())
            {
                metered(self.meter, &rule.info, &mut outcome, |outcome| {
                    let verdict = cel::mutate_in_place(rule, bound, &outcome.identity, self, cluster);
                    outcome.results.extend(verdict.map(|verdict| verdict.of(&rule.info)));
                });
            }
        }
        outcome
    }

    /// As `run_with`, but blind to the filter.
    fn run_rules(
        &self,
        resource: &Resource,
        background: Option<&Value>,
        cluster: &Client<'_>,
        only: &dyn Fn(&RuleInfo) -> bool,
        recorder: Option<Recorder<'_>>,
    ) -> Outcome {
        let (mut object, mut identity) = self.snapshot.as_stored(&resource.value);
        // A subresource has the scope of its parent.
        if let Some((parent, _)) = self.settings.values.subresource(&identity)
            && !self.snapshot.is_namespaced(parent.field("group").text(), parent.field("kind").text())
        {
            identity.namespace = Str::default();
            remove_metadata(&mut object, "namespace");
        }
        let trigger = Trigger::new(self.settings, &self.listed, &identity, background, cluster);
        let mut listed = self.explain.map(|_| self.plan.rules_to_explain(trigger.kind));
        if listed.is_none() && self.meter.is_none() {
            listed = self.plan.rules_within(trigger.kind, &identity.namespace);
        }
        let has_native_mutation = || match &listed {
            Some(rules) => rules.iter().copied().any(is_native_mutation),
            None => self.plan.rules_for(trigger.kind).any(is_native_mutation),
        };
        if self.settings.as_cluster && has_native_mutation() {
            // The API server runs its own policies before it calls a webhook.
            let rules = listed.get_or_insert_with(|| self.plan.rules_for(trigger.kind).collect());
            rules.arrange_by_key(|rule| !is_native_mutation(rule));
        }
        let indexed = listed.is_none().then(|| self.plan.rules_for(trigger.kind));
        let rules = indexed.into_iter().flatten().chain(listed.into_iter().flatten());
        let rules = &mut rules.filter(|rule| only(rule.info())).peekable();

        let mut pipeline = Pipeline::new(self, &trigger, resource, object, recorder);
        pipeline.outcome.results.reserve_exact(self.plan.count_for(trigger.kind).min(USUAL_RESULTS));
        pipeline.run(Phase::Mutate, rules);
        pipeline.reinvoke();
        pipeline.run(Phase::VerifyImages, rules);
        pipeline.run(Phase::Validate, rules);
        pipeline.run(Phase::Generate, rules);
        pipeline.run(Phase::Delete, rules);
        pipeline.outcome
    }
}

fn is_native_mutation(rule: &BoundRule) -> bool {
    rule.is_native() && rule.info().phase == Phase::Mutate
}

fn evaluate_rule(rule: &BoundRule, request: &Request<'_>, outcome: &mut Outcome) {
    let verdict = match &rule.rule {
        Rule::Classic(own) => classic::evaluate(own, rule, request, outcome),
        Rule::Cel(own) => cel::evaluate(own, rule, request, outcome),
    };
    outcome.results.extend(verdict.map(|verdict| verdict.of(rule.info())));
    outcome.notices.extend(request.trigger.missed_labels());
}
