//! Renders a kustomization.

mod additions;
mod mark;
mod node;
mod paths;
mod replay;
mod stage;
mod strict;
mod survey;
#[cfg(test)]
mod tests;
mod tracer;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, mem};

use self::stage::Stage;
use self::survey::Survey;
use self::tracer::BuildTracer;
use super::process::{self, Failure};
use super::{MISSING_RENDERER, Output, Piece, Renderers, Setting};
use crate::run::load::Source;
use crate::run::output::interrupt;
use crate::source::{Diagnostic, Tracer};
use crate::value::Str;

pub(super) struct Build {
    pub(super) folder: PathBuf,
    /// For a folder without a kustomization: the files and the folders to take as its `resources`. As `folder`, they
    /// start from the working folder.
    pub(super) resources: Option<Vec<PathBuf>>,
    /// Fields of a kustomization, such as `patches` or `namespace`, that Flux or Argo CD adds to the folder's own.
    /// A scalar replaces its own, a map is merged, and a list is appended, but an entry of `images` or `replicas`
    /// replaces one of the same name. A field may come several times, and a list's setting may be a single item.
    pub(super) additions: Vec<(Str, Setting)>,
    /// Set where files may come from anywhere in this folder, as under Flux, and not only from the kustomization's own.
    pub(super) root: Option<PathBuf>,
}

impl Build {
    pub(super) fn of(folder: &Path) -> Self {
        Self { folder: folder.into(), resources: None, additions: Vec::new(), root: None }
    }
}

pub(super) fn inputs(folder: &Path, renderers: &Renderers) -> Vec<PathBuf> {
    Survey::of(&Build::of(folder), renderers.allow_remote).inputs()
}

pub(super) fn build(build: &Build, renderers: &Renderers) -> Output {
    let mut survey = Survey::of(build, renderers.allow_remote);
    let mut output = Output { inputs: survey.inputs(), problems: mem::take(&mut survey.problems), pieces: Vec::new() };
    let name = build.folder.to_string_lossy();
    if output.problems.is_empty() {
        let stream = stream(build, &survey, renderers).map_err(|problem| output.problems.push(problem));
        let tracer: Arc<dyn Tracer> = Arc::new(BuildTracer::new(survey));
        for document in Source::in_memory(&name, stream.unwrap_or_default()).documents() {
            match document {
                Ok(document) => output.pieces.push(Piece { text: document.text.clone(), tracer: tracer.clone() }),
                Err(problem) => output.problems.push(problem),
            }
        }
    }
    for problem in &mut output.problems {
        problem.message = format!("cannot render `{name}`: {}", problem.message);
        problem.file.get_or_insert_with(|| name.as_ref().into());
    }
    output
}

/// What kustomize prints. Its errors name files as we do.
fn stream(build: &Build, survey: &Survey, renderers: &Renderers) -> Result<Vec<u8>, Diagnostic> {
    let without = |start: &str, it: Diagnostic| Diagnostic { message: it.message.replace(start, ""), ..it };
    let printed = if build.resources.is_none() && build.additions.is_empty() {
        run(&survey.top, build, renderers)
    } else {
        interrupt::deferred(|| {
            let stage = Stage::of(survey).map_err(|cause| {
                Diagnostic::error("render-failed", format!("cannot copy it to a temporary folder: {cause}"))
            })?;
            run(&stage.place(&survey.top), build, renderers).map_err(|it| without(&stage.root.to_string_lossy(), it))
        })
    };
    match survey.names.here.parent() {
        Some(_) => printed.map_err(|it| without(&format!("{}{MAIN_SEPARATOR}", survey.names.here.display()), it)),
        None => printed,
    }
}

/// `folder` is absolute, so it reads neither as a flag nor as a repository.
fn run(folder: &Path, build: &Build, renderers: &Renderers) -> Result<Vec<u8>, Diagnostic> {
    for (tool, verb, name) in [("kustomize", "build", "kustomize"), ("kubectl", "kustomize", "kubectl kustomize")] {
        let mut command = Command::new(tool);
        command.arg(verb).args(build.root.as_ref().map(|_| "--load-restrictor=LoadRestrictionsNone")).arg(folder);
        command.env("GIT_TERMINAL_PROMPT", "0");
        if !renderers.allow_remote {
            command.env("GIT_ALLOW_PROTOCOL", "none");
        }
        let failure = match process::run(&mut command, renderers.loader.threads) {
            Ok(printed) => return Ok(printed),
            Err(Failure::NotInstalled) => continue,
            Err(Failure::Refused(said)) => {
                Failure::Refused(said.split_inclusive('\n').filter(|line| !line.starts_with("# Warning:")).collect())
            }
            Err(failure) => failure,
        };
        return Err(Diagnostic::error(failure.code(), failure.describe(name)));
    }
    let problem = Diagnostic::error(MISSING_RENDERER, "neither `kustomize` nor `kubectl` is on the PATH");
    Err(problem.with_help("install one of them"))
}

/// What a kustomization takes in, by real paths.
pub(super) struct Reach {
    pub(super) files: Vec<PathBuf>,
    /// Those of other kustomizations.
    pub(super) folders: Vec<PathBuf>,
}

pub(super) fn reach(folder: &Path) -> Reach {
    let survey = Survey::of(&Build::of(folder), true);
    let real = |path: &PathBuf| fs::canonicalize(path).ok();
    let folders = survey.folders.iter().filter_map(real).filter(|folder| *folder != survey.top).collect();
    Reach { files: survey.files.iter().filter_map(real).collect(), folders }
}
