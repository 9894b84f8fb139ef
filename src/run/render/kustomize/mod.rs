//! Renders a kustomization.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Output, Renderers, Setting, process};
use crate::source::Diagnostic;
use crate::value::Str;

pub(super) struct Build {
    pub(super) folder: PathBuf,
    /// For a folder without a kustomization: the files and the folders to take as its `resources`.
    pub(super) resources: Option<Vec<PathBuf>>,
    /// Fields of a kustomization, such as `patches` or `namespace`, that Flux or Argo CD adds to the folder's own.
    pub(super) additions: Vec<(Str, Setting)>,
    /// Set where files may come from anywhere in this folder, as under Flux, and not only from the kustomization's own.
    pub(super) root: Option<PathBuf>,
}

impl Build {
    pub(super) fn of(folder: &Path) -> Self {
        Self { folder: folder.into(), resources: None, additions: Vec::new(), root: None }
    }
}

pub(super) fn inputs(folder: &Path, _renderers: &Renderers) -> Vec<PathBuf> {
    vec![folder.into()]
}

pub(super) fn build(build: &Build, renderers: &Renderers) -> Output {
    let inputs = inputs(&build.folder, renderers);
    match process::run(Command::new("kustomize").arg("build").current_dir(&build.folder)) {
        Ok(text) => Output { pieces: super::untraced(text, &build.folder), problems: Vec::new(), inputs },
        Err(failure) => Output::failed(Diagnostic::error("render-failed", failure.describe("kustomize")), inputs),
    }
}
