//! A worker's job for one document: parse, evaluate and render. It returns data and prints nothing.

use std::sync::Arc;

use super::Options;
use crate::engine::Engine;
use crate::kube::Resource;
use crate::report::{Checked, Renderer, Tally, annotation};
use crate::run::input;
use crate::run::load::{Input, internal_error};
use crate::run::manifests::{Manifest, Role};
use crate::run::schedule::contain;
use crate::source::{Diagnostic, Document};

/// A `List` with more items than this is shared out among threads, as `kubectl get` may put a whole cluster in one.
const LONG_LIST: usize = 64;

#[derive(Default)]
pub(super) struct Findings {
    /// For the renderer's assembler.
    pub(super) rendered: String,
    pub(super) manifests: Vec<Manifest>,
    pub(super) problems: Vec<Diagnostic>,
    pub(super) tally: Tally,
    pub(super) resources: usize,
    /// Documents in folders that are no manifest.
    pub(super) skipped: usize,
    pub(super) bytes: usize,
}

impl Findings {
    fn of_problem(problem: Diagnostic) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    fn append(&mut self, later: Self) {
        if self.rendered.is_empty() {
            self.rendered = later.rendered;
        } else {
            self.rendered.push_str(&later.rendered);
        }
        self.manifests.extend(later.manifests);
        self.problems.extend(later.problems);
        self.tally += later.tally;
    }
}

pub(super) struct Checker<'a> {
    pub(super) options: &'a Options,
    pub(super) engine: Engine<'a>,
    pub(super) renderer: &'a dyn Renderer,
    pub(super) keeps_inputs: bool,
    pub(super) keeps_generated: bool,
}

impl Checker<'_> {
    pub(super) fn check_document(&self, Input { document, named }: Input) -> Findings {
        match document {
            Ok(document) => contained(&document, || self.check_objects(&document, named)),
            Err(problem) => Findings::of_problem(problem),
        }
    }

    fn check_objects(&self, document: &Arc<Document>, named: bool) -> Findings {
        let objects = input::objects(document, named);
        let mut findings = Findings {
            problems: objects.problems,
            resources: objects.resources.len(),
            skipped: objects.skipped,
            bytes: document.text.len(),
            ..Findings::default()
        };
        let check = |resource| contained(document, || self.check_resource(resource));
        if objects.resources.len() > LONG_LIST {
            self.options.threads.in_order(objects.resources.iter(), check, |later| findings.append(later));
        } else {
            objects.resources.iter().map(check).for_each(|later| findings.append(later));
        }
        findings
    }

    fn check_resource(&self, resource: &Resource) -> Findings {
        let mut outcome = self.engine.evaluate(resource);
        let mut findings = Findings {
            problems: std::mem::take(&mut outcome.notices),
            tally: outcome.results.iter().map(|result| result.status).collect(),
            ..Findings::default()
        };
        let mut object = outcome.patched.as_ref().unwrap_or(&resource.value).clone();
        let mut annotation_patch = Vec::new();
        if self.options.edits_annotations() {
            let Options { annotate, remove_annotations, .. } = self.options;
            let annotated = annotation::annotate(resource, &object, &outcome, *annotate, remove_annotations);
            findings.problems.extend(annotated.notices);
            (object, annotation_patch) = (annotated.object, annotated.patch);
        }
        let checked = Checked { resource, outcome: &outcome, annotation_patch: &annotation_patch };
        self.renderer.render(&checked, &mut findings.rendered);

        if self.keeps_inputs {
            findings.manifests.push(Manifest::new(Role::Input(outcome.identity.name.clone()), &object));
        }
        if self.keeps_generated {
            for (rule, generated) in checked.generated() {
                findings.manifests.push(Manifest::new(Role::Generated(rule.policy.name.clone()), generated));
            }
        }
        findings
    }
}

fn contained(document: &Document, check: impl FnOnce() -> Findings) -> Findings {
    contain(check).unwrap_or_else(|cause| Findings {
        tally: Tally { error: 1, ..Tally::default() },
        ..Findings::of_problem(internal_error(document, &cause))
    })
}
