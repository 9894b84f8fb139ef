//! Renders a repository as it is deployed, with the user's own `kustomize` and `helm`.

mod argocd;
mod find;
mod flux;
mod gitops;
mod helm;
mod kustomize;
mod process;
mod scopes;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use find::{Found, find};
#[cfg(fuzzing)]
pub(crate) use flux::substitute_all;
#[cfg(fuzzing)]
pub(crate) use helm::fuzzing::{admits, trace};
pub(crate) use helm::{HelmTarget, traced_by_source};

use crate::run::Loader;
use crate::source::{Diagnostic, Document, Origin, Rendered, Tracer};
use crate::value::{Path, Value};

/// The code of the error for a renderer that is not installed.
pub(crate) const MISSING_RENDERER: &str = "missing-renderer";

/// Something that is deployed as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Kustomize(PathBuf),
    Helm(HelmTarget),
    /// The folder of a cluster.
    Flux(PathBuf),
    /// A folder of Applications.
    ArgoCd(PathBuf),
}

/// What holds for every renderer of a run.
#[derive(Clone)]
pub(crate) struct Renderers {
    /// Only the command line can set it.
    pub(crate) allow_remote: bool,
    /// The folder of pulled chart archives.
    pub(crate) charts: Option<PathBuf>,
    pub(crate) loader: Loader,
}

/// What a target deploys to one cluster.
#[derive(Default)]
pub(crate) struct Rendering {
    /// It names the target in every format and in baselines, so it is the same on every machine.
    pub(crate) name: Arc<str>,
    /// Each holds one object, as the renderer gave it.
    pub(crate) documents: Vec<Arc<Document>>,
    /// Errors for what failed to render, and notices for what cannot be rendered offline.
    pub(crate) problems: Vec<Diagnostic>,
    /// The files, and the whole folders, that bear on it. They are known even if it failed to render.
    pub(crate) inputs: Vec<PathBuf>,
}

/// What one call of a renderer gave.
#[derive(Default)]
struct Output {
    pieces: Vec<Piece>,
    problems: Vec<Diagnostic>,
    inputs: Vec<PathBuf>,
}

/// The text of one rendered object, with no trace of our own in it.
struct Piece {
    text: String,
    tracer: Arc<dyn Tracer>,
}

/// A setting that a Flux or Argo CD object hands to a renderer, and where that object has it.
#[derive(Clone, Debug)]
struct Setting {
    value: Value,
    /// The object may itself be rendered, and then its document has a tracer.
    origin: Origin,
    path: Path,
}

impl Target {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Kustomize(folder) | Self::Flux(folder) | Self::ArgoCd(folder) => folder.display().to_string(),
            Self::Helm(chart) => chart.name(),
        }
    }

    /// The `inputs` of its renderings, if they can be told without starting a renderer.
    pub(crate) fn inputs(&self, renderers: &Renderers) -> Option<Vec<PathBuf>> {
        match self {
            Self::Kustomize(folder) => Some(kustomize::inputs(folder, renderers)),
            Self::Helm(chart) => Some(helm::inputs(&chart.install(), renderers)),
            Self::Flux(_) | Self::ArgoCd(_) => None,
        }
    }

    /// One rendering for each cluster that it deploys to.
    pub(crate) fn render(&self, renderers: &Renderers) -> Vec<Rendering> {
        let output = match self {
            Self::Kustomize(folder) => kustomize::build(&kustomize::Build::of(folder), renderers),
            Self::Helm(chart) => helm::template(&chart.install(), renderers),
            Self::Flux(folder) => return vec![flux::render(folder, &self.name(), renderers)],
            Self::ArgoCd(folder) => return argocd::render(folder, &self.name(), renderers),
        };
        vec![output.into_rendering(&self.name())]
    }
}

impl Output {
    fn failed(problem: Diagnostic, inputs: Vec<PathBuf>) -> Self {
        Self { pieces: Vec::new(), problems: vec![problem], inputs }
    }

    fn into_rendering(self, name: &str) -> Rendering {
        let name = Arc::<str>::from(name);
        let documents = self.pieces.into_iter().map(|piece| piece.into_document(&name)).collect();
        Rendering { name, documents, problems: self.problems, inputs: self.inputs }
    }
}

impl Piece {
    fn into_document(self, target: &Arc<str>) -> Arc<Document> {
        let rendered = Some(Rendered { target: target.clone(), tracer: self.tracer });
        Arc::new(Document {
            file: target.clone(),
            text: self.text,
            first_line: 1,
            rendered,
            is_plain: false.into(),
            cuts: Default::default(),
        })
    }
}
