//! The record of processed pairs: what each rule made of one resource, and all that this depended on.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::request::Request;
use super::selection::own_fact;
use super::trigger::Trigger;
use super::{Engine, FORMING_KINDS, Outcome, RuleResult, evaluate_rule};
use crate::cluster::{Client, Digest, ListQuery, Read};
use crate::kube::Resource;
use crate::plan::BoundRule;
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::Diagnostic;
use crate::value::Value;

/// The pairs of one version of one resource. A changed resource starts a new record.
#[derive(Default)]
pub(crate) struct Record {
    /// By the rule's address. A changed policy is compiled anew, so the address stands for its version.
    pairs: FxHashMap<usize, Pair>,
    written: Option<Digest>,
    /// The rules that the latest evaluation had to run.
    pub(crate) evaluated: Vec<Arc<RuleInfo>>,
}

struct Pair {
    /// Keeps the address from being used again.
    _rule: Arc<RuleInfo>,
    /// Of the object as mutated so far, the values, the exceptions and the bindings.
    inputs: u64,
    reads: Vec<(Read, u64)>,
    results: Vec<RuleResult>,
    notices: Vec<Diagnostic>,
    is_used: bool,
}

/// What holds for every record during one run.
pub(crate) struct Conditions {
    /// Of what any rule may use: the user, the context file and the CustomResourceDefinitions.
    shared: Digest,
    /// The addresses of the policies whose results never last.
    fleeting: FxHashSet<usize>,
}

impl Engine<'_> {
    pub(crate) fn conditions(&self) -> Conditions {
        let mut shared = self.snapshot.digest_of_definitions();
        shared.add_value(self.settings.user.as_ref().map_or(&Value::Null, |user| &user.fields));
        self.settings.answers.written.iter().for_each(|list| shared.add_value(list));
        if self.settings.as_cluster {
            // The server's form of any object may depend on these, and asks for them without a `Read`.
            for kind in FORMING_KINDS {
                let objects = self.client().list(&ListQuery { kind, ..ListQuery::default() });
                shared.add(objects.iter().map(Value::to_json).collect::<Vec<_>>());
            }
        }
        let timed = self.plan.policies().filter(|policy| Digest::of([&*policy.model.object.spec]).version().is_none());
        // Targets are chosen from the whole cluster state.
        let fleeting = timed.chain(self.plan.rules().filter(|rule| rule.has_targets()).map(|rule| &rule.policy));
        Conditions { shared, fleeting: fleeting.map(|policy| Arc::as_ptr(policy).addr()).collect() }
    }

    /// Gives what `evaluate` gives, but runs only the rules for which `record` has no pair that still holds.
    pub(crate) fn evaluate_recorded(
        &self,
        resource: &Resource,
        cluster: &Client<'_>,
        record: &mut Record,
        conditions: &Conditions,
    ) -> Outcome {
        record.evaluated.clear();
        if self.explain.is_some() {
            // A trace comes only from running the rule.
            return self.evaluate(resource, cluster);
        }
        let written = record.written.get_or_insert_with(|| Digest::of([&resource.value]));
        let may_last = written.version().is_some();
        let recorder = Recorder { record, conditions, may_last, object: Digest::default() };
        let outcome = self.run_with(resource, None, cluster, &|_| true, Some(recorder));
        record.pairs.retain(|_, pair| std::mem::take(&mut pair.is_used));
        outcome
    }
}

/// Follows one resource through the pipeline.
pub(super) struct Recorder<'a> {
    record: &'a mut Record,
    conditions: &'a Conditions,
    may_last: bool,
    /// Of the resource's surroundings, and of each mutation so far.
    object: Digest,
}

impl Recorder<'_> {
    pub(super) fn start(&mut self, trigger: &Trigger<'_>) {
        let (values, identity) = (&trigger.settings.values, trigger.identity);
        self.object = self.conditions.shared.clone();
        self.object.add((trigger.group, trigger.version, trigger.kind, trigger.subresource));
        self.object.add_value(values.subresource(identity).map_or(&Value::Null, |(parent, _)| parent));
        self.object.add_value(values.namespace(&identity.namespace).unwrap_or(&Value::Null));
        self.object.add_value(&trigger.cluster.snapshot().existing_object(identity).unwrap_or_default());
    }

    /// `by` counts, since a policy sees the images that the object had before its own mutations.
    pub(super) fn note_mutation(&mut self, by: &PolicyInfo, object: &Value) {
        self.object.add(&by.key);
        self.object.add_value(object);
    }

    /// Adds the rule's results to `outcome`, from the record if they still hold.
    pub(super) fn step(&mut self, rule: &BoundRule, request: &Request<'_>, outcome: &mut Outcome) {
        let Trigger { settings, listed, identity, cluster, .. } = *request.trigger;
        let (address, snapshot) = (Arc::as_ptr(rule.info()).addr(), cluster.snapshot());
        let inputs = self.inputs(rule, request);
        if let Some(pair) = self.record.pairs.get_mut(&address)
            && Some(pair.inputs) == inputs
            && pair.reads.iter().all(|(read, version)| snapshot.version(read) == Some(*version))
        {
            pair.is_used = true;
            outcome.results.extend_from_slice(&pair.results);
            outcome.notices.extend_from_slice(&pair.notices);
            return;
        }
        self.record.evaluated.push(rule.info().clone());
        let Some(inputs) = inputs else { return evaluate_rule(rule, request, outcome) };

        // A trigger remembers its namespace, which would hide that lookup from every rule but the first.
        let trigger = Trigger::new(settings, listed, identity, None, cluster);
        let mut request = request.clone();
        request.trigger = &trigger;
        let (results, notices) = (outcome.results.len(), outcome.notices.len());
        let reads = cluster.reads_during(|| evaluate_rule(rule, &request, outcome));
        let reads = reads.into_iter().map(|read| snapshot.version(&read).map(|version| (read, version))).collect();
        if let (Some(reads), false) = (reads, trigger.has_drawn.get() || cluster.has_writes()) {
            let results = outcome.results.get(results..).unwrap_or_default().to_vec();
            let notices = outcome.notices.get(notices..).unwrap_or_default().to_vec();
            let pair = Pair { _rule: rule.info().clone(), inputs, reads, results, notices, is_used: true };
            self.record.pairs.insert(address, pair);
        }
    }

    /// `None` if the result cannot be kept. The other phases write to the cluster, or read other rules' results.
    fn inputs(&self, rule: &BoundRule, request: &Request<'_>) -> Option<u64> {
        let trigger = request.trigger;
        let RuleInfo { policy, name, phase, .. } = &**rule.info();
        if !self.may_last
            || !matches!(phase, Phase::Mutate | Phase::Validate)
            || self.conditions.fleeting.contains(&Arc::as_ptr(policy).addr())
            || trigger.cluster.has_writes()
        {
            return None;
        }
        let (mut digest, values) = (self.object.clone(), &trigger.settings.values);
        digest.add_map(trigger.values(policy));
        if let Some(own) = values.for_rule(&policy.name, name) {
            digest.add_map(own);
        }
        let exceptions = rule.exceptions.candidates(trigger.identity, Some(&|fact| own_fact(fact, request)));
        let exceptions = exceptions.into_iter().map(|exception| &exception.info);
        for info in exceptions.chain(rule.bindings.iter().map(|binding| &binding.info)) {
            // A notice may point into it.
            let document = &info.origin.document;
            digest.add((&document.file, document.first_line, document.text.len()));
            digest.add_value(info.written());
        }
        digest.version()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Answers, Exemptions, Settings, User, Values};
    use crate::plan::{Filter, Plan};
    use crate::source::{Document, Origin};

    fn shared_version(context: &str, user: &str) -> u64 {
        let (origin, read) = (Origin::of(Arc::new(Document::whole("file", ""))), crate::yaml::parse_str);
        let settings = Settings {
            values: Values::default(),
            answers: Answers::from_file(&read(&format!("spec: {{{context}}}")).unwrap(), &origin).unwrap().0,
            user: Some(User::from_file(&read(user).unwrap(), &origin).unwrap()),
            namespace: "default".into(),
            audit_warn: false,
            as_cluster: false,
            filter: Filter::default(),
            exemptions: Exemptions::default(),
            now: jiff::Timestamp::UNIX_EPOCH,
            seed: || 0,
        };
        let (plan, snapshot) =
            (Plan::new(Vec::new(), Vec::new()), settings.snapshot(Vec::<Resource>::new(), &|_| Vec::new()));
        Engine::new(&plan, &settings, &snapshot).conditions().shared.version().unwrap()
    }

    #[test]
    fn each_answer_and_the_user_are_conditions_of_a_record() {
        let image = "registry: r, repository: p, resolvedImage: a, image: a";
        for (context, user) in [
            ("apiCallResponses: [{urlPath: /a, response: {body: WORD}}]", "{}"),
            ("globalContextEntries: [{name: a, data: {}, fieldPath: WORD}]", "{}"),
            (&format!("images: [{{{image}, tag: WORD}}]"), "{}"),
            ("", "roles: [WORD]"),
        ] {
            let version = |word| shared_version(&context.replace("WORD", word), &user.replace("WORD", word));
            assert_eq!(version("one"), version("one"));
            assert_ne!(version("one"), version("two"), "{context}{user}");
        }
    }
}
