//! What Flux and Argo CD have in common: objects that name folders and charts, which give more such objects.

mod cluster;
mod files;
mod object;
mod repository;
mod setting;

use std::path::PathBuf;

pub(super) use super::scopes::Scopes;
pub(super) use cluster::Cluster;
pub(super) use files::{Entry, has_chart, has_kustomization, own_images, read_manifests, walk};
pub(super) use object::{Object, traced, written_in};
pub(super) use repository::{Repository, same_repository};

use super::{Output, Renderers, Setting, helm, kustomize};
use crate::run::{load, schedule};
use crate::source::Diagnostic;

/// How long a chain of objects that give each other may be.
const MOST_DEPTH: usize = 32;
/// How many objects one target may follow.
const MOST_FOLLOWED: usize = 5000;

/// What following one object gave.
#[derive(Default)]
pub(super) struct Yield {
    pub(super) objects: Vec<Object>,
    pub(super) problems: Vec<Diagnostic>,
    pub(super) inputs: Vec<PathBuf>,
}

impl Yield {
    /// Runs `work`, whose error ends it but keeps what it has found.
    pub(super) fn of(work: impl FnOnce(&mut Self) -> Result<(), Diagnostic>) -> Self {
        let mut found = Self::default();
        let outcome = schedule::contain(|| work(&mut found))
            .unwrap_or_else(|cause| Err(Diagnostic::error("internal-error", format!("cannot render: {cause}"))));
        found.problems.extend(outcome.err());
        found
    }

    /// A problem without a place of its own is put at `cause`.
    pub(super) fn add(&mut self, output: Output, cause: Option<&Setting>) {
        let placed = |problem: Diagnostic| match cause {
            Some(cause) if !problem.is_placed() => problem.at(traced(cause).value),
            _ => problem,
        };
        self.problems.extend(output.problems.into_iter().map(placed));
        self.inputs.extend(output.inputs);
        for piece in output.pieces {
            let tracer = piece.tracer.clone();
            let found = load::objects(&piece.into_document(&"".into()), true);
            // The notices come again when the rendering is read.
            self.problems.extend(found.problems.into_iter().filter(Diagnostic::is_error));
            self.objects.extend(found.resources.into_iter().map(|resource| Object::rendered(resource, &tracer)));
        }
    }

    pub(super) fn build(
        &mut self,
        build: &kustomize::Build,
        cause: Option<&Setting>,
        repository: &Repository,
        renderers: &Renderers,
    ) {
        let mut output = kustomize::build(build, renderers);
        if let Some(outside) = output.inputs.iter().find(|input| repository.leads_outside(input)) {
            let message = format!("`{}` is outside the repository", outside.display());
            output.inputs.retain(|input| !repository.leads_outside(input));
            output = Output::failed(Diagnostic::error("outside-repository", message), output.inputs);
        }
        self.add(output, cause);
    }

    /// Neither tool deploys the tests of a chart, unless it is asked to.
    pub(super) fn install(&mut self, install: &helm::Install, has_tests: bool, renderers: &Renderers) {
        self.add(helm::template(install, renderers), install.declared_at.as_ref());
        self.objects.retain(|object| {
            let mut hooks = object.annotation("helm.sh/hook").split(',');
            has_tests || !hooks.all(|hook| hook.trim().starts_with("test"))
        });
    }
}

/// Ends a chain of objects that would go on for ever.
#[derive(Default)]
pub(super) struct Budget {
    followed: usize,
    is_spent: bool,
}

impl Budget {
    /// Whether `object` may be followed. The first refusal adds to `problems`.
    pub(super) fn allows(&mut self, object: &Object, problems: &mut Vec<Diagnostic>) -> bool {
        self.followed += 1;
        let limit = match () {
            () if object.depth > MOST_DEPTH => format!("{MOST_DEPTH} levels"),
            () if self.followed > MOST_FOLLOWED => format!("{MOST_FOLLOWED} objects to follow"),
            () => return true,
        };
        if !std::mem::replace(&mut self.is_spent, true) {
            let message = format!("{} is past the limit of {limit}", object.title());
            problems.push(object.root().error("render-limit", message));
        }
        false
    }
}

pub(super) fn in_parallel<T: Send, R: Send>(
    renderers: &Renderers,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::new();
    renderers.loader.threads.in_order(items.into_iter(), work, |result| results.push(result));
    results
}

/// Spells `text` so that Helm's `--set-string` reads all of it as one value.
pub(super) fn literal_parameter(text: &str) -> String {
    text.replace('\\', r"\\").replace(',', r"\,").replace('{', r"\{")
}

/// Whether `text` holds a value that SOPS has encrypted.
pub(super) fn is_encrypted(text: &str) -> bool {
    text.contains("ENC[AES256_GCM,")
}
