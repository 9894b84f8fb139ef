//! A worker's job for one document: parse, evaluate and render. It returns data and prints nothing.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::changes::Evaluated;
use super::fix::{Changed, Edit, ItemEdit};
use super::memory::Parsed;
use super::{Options, Shard};
use crate::cluster::{Client, Existing};
use crate::engine::{Conditions, Consequence, Engine, Outcome, Record};
use crate::kube::{Identity, Resource};
use crate::plan::Plan;
use crate::report::{Checked, Renderer, Tally, annotation};
use crate::run::load::{self, Cluster, Part, Share, internal_error};
use crate::run::output::manifests::{Manifest, Role};
use crate::run::schedule::contain;
use crate::source::{Diagnostic, Document};
use crate::value::{Str, Value};

/// A `List` with more items than this is shared out among threads, as `kubectl get` may put a whole cluster in one.
const LONG_LIST: usize = 64;

/// All that came of one document, or of one item of a long `List`, for `Delivery` to send on.
#[derive(Default)]
pub(super) struct DocumentResults {
    pub(super) share: Share,
    /// For the renderer's assembler.
    pub(super) rendered: String,
    /// The same for each report. Empty if nothing was rendered.
    pub(super) reported: Vec<String>,
    /// Under `--watch`, in place of `rendered`.
    pub(super) evaluated: Vec<Evaluated>,
    pub(super) manifests: Vec<Manifest>,
    /// Under `--write` and `--check`: the resources that changed, and what that makes of their document.
    pub(super) changed: Vec<Changed>,
    pub(super) edit: Option<Edit>,
    pub(super) item_edit: Option<ItemEdit>,
    pub(super) problems: Vec<Diagnostic>,
    pub(super) tally: Tally,
    pub(super) resources: usize,
    /// Documents in folders that are no manifest.
    pub(super) skipped: usize,
    pub(super) bytes: usize,
}

impl DocumentResults {
    pub(super) fn of_problem(problem: Diagnostic) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    fn append(&mut self, later: Self) {
        if self.rendered.is_empty() {
            self.rendered = later.rendered;
        } else {
            self.rendered.push_str(&later.rendered);
        }
        if self.reported.is_empty() {
            self.reported = later.reported;
        } else {
            self.reported.iter_mut().zip(&later.reported).for_each(|(pieces, more)| pieces.push_str(more));
        }
        self.evaluated.extend(later.evaluated);
        self.manifests.extend(later.manifests);
        self.changed.extend(later.changed);
        self.problems.extend(later.problems);
        self.tally += later.tally;
    }
}

pub(super) struct Checker<'a> {
    pub(super) options: &'a Options,
    pub(super) cluster: &'a Cluster,
    pub(super) plan: &'a Plan,
    pub(super) engine: Engine<'a>,
    pub(super) renderer: &'a dyn Renderer,
    pub(super) reporters: &'a [Box<dyn Renderer>],
    pub(super) baseline: Option<&'a Baseline>,
    pub(super) keeps_inputs: bool,
    pub(super) keeps_generated: bool,
    /// Set under `--watch`.
    pub(super) conditions: Option<Conditions>,
}

impl Checker<'_> {
    pub(super) fn check_part(&self, part: Result<Part, Diagnostic>) -> DocumentResults {
        match part {
            Ok(part) => {
                DocumentResults { share: part.share, ..contained(&part.document, || self.check_objects(&part)) }
            }
            Err(problem) => DocumentResults::of_problem(problem),
        }
    }

    fn check_objects(&self, part: &Part) -> DocumentResults {
        let (document, mut objects) = (&part.document, part.objects());
        self.cluster.amend(&mut objects.problems);
        let shard = self.options.shard.filter(|_| !self.cluster.target.as_ref().is_some_and(Shard::takes_whole));
        objects.resources.retain(|resource| shard.is_none_or(|it| it.has_resource(&Identity::of(&resource.value))));
        if shard.is_some_and(|shard| !shard.has(&document.file)) {
            (objects.problems, objects.skipped) = (Vec::new(), 0);
        }
        let mut found = DocumentResults {
            problems: objects.problems,
            resources: objects.resources.len(),
            skipped: objects.skipped,
            bytes: part.bytes(),
            ..DocumentResults::default()
        };
        let check = |resource| contained(document, || self.check_resource(resource, None));
        if objects.resources.len() > LONG_LIST {
            self.options.loader.threads.in_order(objects.resources.iter(), check, |later| found.append(later));
        } else {
            objects.resources.iter().map(check).for_each(|later| found.append(later));
        }
        let changed = std::mem::take(&mut found.changed);
        match part.share {
            Share::Whole => found.edit = Edit::of(document, &changed),
            Share::Item { index, .. } => found.item_edit = ItemEdit::of(document, index, changed),
        }
        found
    }

    /// As `check_part`, but with the record of the runs before.
    pub(super) fn check_parsed(&self, parsed: &Parsed) -> DocumentResults {
        let mut found = DocumentResults {
            problems: parsed.problems.clone(),
            resources: parsed.resources.len(),
            ..DocumentResults::default()
        };
        self.cluster.amend(&mut found.problems);
        for (resource, record) in parsed.resources.iter().zip(parsed.records.iter()) {
            found.append(contained(&parsed.document, || self.check_resource(resource, Some(record))));
        }
        found
    }

    /// The objects of the cluster state that may be triggers, less the checked resources, which `inputs` finds.
    pub(super) fn existing_triggers(&self, inputs: &dyn Fn(&str) -> Vec<Resource>) -> Vec<&Existing> {
        let snapshot = self.engine.client().snapshot();
        let position = |input: &Resource| snapshot.position(&Identity::of(&input.value));
        let mut checked: FxHashMap<&str, Option<FxHashSet<usize>>> = FxHashMap::default();
        let mut triggers = Vec::new();
        for object in snapshot.existing() {
            let kind = object.identity.kind.as_str();
            let find = || self.engine.covers_existing(kind).then(|| inputs(kind).iter().filter_map(position).collect());
            let is_unchecked =
                |seen: &FxHashSet<_>| snapshot.position(&object.identity).is_some_and(|own| !seen.contains(&own));
            if checked.entry(kind).or_insert_with(find).as_ref().is_some_and(is_unchecked) {
                triggers.push(object);
            }
        }
        triggers
    }

    /// Runs the rules that take an object of the cluster state as a trigger. The object itself is not passed on.
    pub(super) fn check_existing(&self, object: &Existing) -> DocumentResults {
        contained(&object.origin.document, || {
            let (resource, cluster) = (&object.resource(), self.engine.client());
            let outcome = self.engine.evaluate_existing(resource, &cluster);
            DocumentResults { resources: 1, ..self.follow_up(resource, outcome, &cluster, false) }
        })
    }

    pub(super) fn check_payload(&self, path: &Path) -> DocumentResults {
        match load::single(path, |value, origin| Ok(Resource { value: value.clone(), origin: origin.clone() })) {
            Ok(payload) => contained(&payload.origin.document, || {
                let outcome = self.engine.evaluate_payload(&payload);
                DocumentResults { resources: 1, ..self.follow_up(&payload, outcome, &self.engine.client(), false) }
            }),
            Err(problems) => DocumentResults { problems, ..DocumentResults::default() },
        }
    }

    fn check_resource(&self, resource: &Resource, record: Option<&Mutex<Record>>) -> DocumentResults {
        let cluster = self.engine.client();
        let outcome = match record.zip(self.conditions.as_ref()) {
            Some((record, conditions)) => {
                let mut record = record.lock().unwrap_or_else(PoisonError::into_inner);
                self.engine.evaluate_recorded(resource, &cluster, &mut record, conditions)
            }
            None => self.engine.evaluate(resource, &cluster),
        };
        let mut found = self.follow_up(resource, outcome, &cluster, true);
        found.problems.extend(self.options.exceptions.unused_among_resources(resource, self.plan));
        found
    }

    fn follow_up(
        &self,
        resource: &Resource,
        mut outcome: Outcome,
        cluster: &Client<'_>,
        is_input: bool,
    ) -> DocumentResults {
        let mut consequences =
            if self.options.cascade { self.engine.cascade(resource, &outcome, cluster) } else { Vec::new() };
        let mut found = DocumentResults::default();
        let mut object = outcome.patched.as_ref().unwrap_or(&resource.value).clone();
        let mut annotation_patch = Vec::new();
        if is_input && self.options.edits_annotations() {
            let Options { annotate, remove_annotations, .. } = self.options;
            let annotated = annotation::annotate(resource, &object, &outcome, *annotate, remove_annotations);
            found.problems.extend(annotated.notices);
            (object, annotation_patch) = (annotated.object, annotated.patch);
        }
        // After the annotations, which record the true outcome.
        if let Some(baseline) = self.baseline {
            baseline.sift(&self.engine, resource, &mut outcome, is_input);
            for step in &mut consequences {
                baseline.sift(&self.engine, &step.resource, &mut step.outcome, true);
            }
        }
        self.report(
            &Checked { resource, outcome: &outcome, annotation_patch: &annotation_patch, chain: "" },
            &mut found,
        );
        for Consequence { resource, outcome, chain } in &consequences {
            self.report(&Checked { resource, outcome, annotation_patch: &[], chain }, &mut found);
        }

        if is_input && self.options.fix.is_some() && object != resource.value {
            let (items, before) = (resource.origin.items.clone(), resource.value.clone());
            found.changed.push(Changed { items, before, after: object.clone(), drops_items: outcome.drops_items() });
        }
        if is_input && self.keeps_inputs {
            let role = Role::Input(outcome.identity.name.clone());
            found.manifests.push(Manifest::new(role, outcome.identity.clone(), &object));
        }
        if self.keeps_generated {
            found.manifests.extend(written_targets(&outcome, &consequences, cluster));
        }
        found
    }

    fn report(&self, checked: &Checked<'_>, found: &mut DocumentResults) {
        found.problems.extend_from_slice(&checked.outcome.notices);
        found.tally += Tally::of(checked.outcome);
        found.reported.resize(self.reporters.len(), String::new());
        for (reporter, pieces) in self.reporters.iter().zip(&mut found.reported) {
            reporter.render(checked, pieces);
        }
        match self.conditions {
            Some(_) => found.evaluated.push(Evaluated::of(checked)),
            None => self.renderer.render(checked, &mut found.rendered),
        }
    }
}

pub(super) fn search_all(clusters: &[Cluster], needle: &str) -> Vec<Resource> {
    clusters.iter().flat_map(|cluster| cluster.resources.search(needle)).collect()
}

/// One manifest for each object that a trigger has had written, in its last form.
fn written_targets(outcome: &Outcome, consequences: &[Consequence], cluster: &Client<'_>) -> Vec<Manifest> {
    let mut latest: Vec<(&Str, Identity, &Value)> = Vec::new();
    let mut places: FxHashMap<Identity, usize> = FxHashMap::default();
    let generated = consequences.iter().map(|step| (&step.outcome, step.outcome.patched.as_ref()));
    for (outcome, mutated) in std::iter::once((outcome, None)).chain(generated) {
        if let Some((mutated, entry)) =
            mutated.zip(places.get(&outcome.identity).and_then(|place| latest.get_mut(*place)))
        {
            entry.2 = mutated;
        }
        for (result, target) in outcome.targets().filter(|(_, target)| target.action.writes()) {
            let identity = cluster.snapshot().identity_of(&target.after);
            let place = *places.entry(identity.clone()).or_insert(latest.len());
            match latest.get_mut(place) {
                Some(entry) => entry.2 = &target.after,
                None => latest.push((&result.rule.policy.name, identity, &target.after)),
            }
        }
    }
    let manifest =
        |(policy, identity, object): (&Str, _, _)| Manifest::new(Role::Generated(policy.clone()), identity, object);
    latest.into_iter().map(manifest).collect()
}

fn contained(document: &Document, check: impl FnOnce() -> DocumentResults) -> DocumentResults {
    contain(check).unwrap_or_else(|cause| DocumentResults {
        tally: Tally { error: 1, ..Tally::default() },
        ..DocumentResults::of_problem(internal_error(document, &cause))
    })
}
