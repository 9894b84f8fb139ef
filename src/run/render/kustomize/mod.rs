//! Renders a kustomization.

mod additions;
mod mark;
mod node;
mod paths;
mod replay;
mod stage;
mod strict;
mod survey;
mod tracer;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use self::stage::Stage;
use self::survey::Survey;
use self::tracer::BuildTracer;
use super::process::{self, Failure};
use super::{Output, Piece, Renderers, Setting};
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
    let inputs = survey.inputs();
    let name = build.folder.to_string_lossy();
    if !survey.problems.is_empty() {
        let named = |problem: Diagnostic| {
            let message = format!("cannot render `{name}`: {}", problem.message);
            Diagnostic { message, file: problem.file.or_else(|| Some(name.as_ref().into())), ..problem }
        };
        return Output { pieces: Vec::new(), problems: survey.problems.drain(..).map(named).collect(), inputs };
    }
    let rendered = if build.resources.is_none() && build.additions.is_empty() {
        run(&survey.top, build, renderers)
    } else {
        interrupt::deferred(|| {
            let stage = Stage::of(&survey).map_err(|cause| format!("cannot copy it to a temporary folder: {cause}"))?;
            run(&stage.place(&survey.top), build, renderers)
                .map_err(|said| said.replace(&*stage.root.to_string_lossy(), ""))
        })
    };
    match rendered {
        Ok(text) => {
            let tracer: Arc<dyn Tracer> = Arc::new(BuildTracer::new(survey));
            let mut output = Output { inputs, ..Output::default() };
            for document in Source::in_memory(&name, text).documents() {
                match document {
                    Ok(document) => output.pieces.push(Piece { text: document.text.clone(), tracer: tracer.clone() }),
                    Err(problem) => output.problems.push(problem),
                }
            }
            output
        }
        Err(said) => {
            let here = survey.names.here.parent().map(|_| format!("{}{MAIN_SEPARATOR}", survey.names.here.display()));
            let said = here.map_or_else(|| said.clone(), |here| said.replace(&here, ""));
            let problem = Diagnostic::error("render-failed", format!("cannot render `{name}`: {said}"));
            Output::failed(problem.in_file(name), inputs)
        }
    }
}

/// `folder` is absolute, so it reads neither as a flag nor as a repository. The renderer does not start in it, where a
/// relative entry of the PATH or a version manager would find the repository's files.
fn run(folder: &Path, build: &Build, renderers: &Renderers) -> Result<Vec<u8>, String> {
    for (tool, verb, name) in [("kustomize", "build", "kustomize"), ("kubectl", "kustomize", "kubectl kustomize")] {
        let mut command = Command::new(tool);
        command.arg(verb).args(build.root.as_ref().map(|_| "--load-restrictor=LoadRestrictionsNone")).arg(folder);
        command.env("GIT_TERMINAL_PROMPT", "0");
        if !renderers.allow_remote {
            command.env("GIT_ALLOW_PROTOCOL", "none");
        }
        match process::run(&mut command, renderers.loader.threads) {
            Err(Failure::NotInstalled) => {}
            Err(Failure::Refused(said)) => {
                let causes: Vec<_> = said.lines().filter(|line| !line.starts_with("# Warning:")).collect();
                return Err(Failure::Refused(causes.join("\n")).describe(name));
            }
            outcome => return outcome.map_err(|failure| failure.describe(name)),
        }
    }
    Err("neither `kustomize` nor `kubectl` is on the PATH".into())
}

/// What a kustomization takes in, by real paths.
pub(super) struct Reach {
    pub(super) files: Vec<PathBuf>,
    /// Those of other kustomizations.
    pub(super) folders: Vec<PathBuf>,
}

pub(super) fn reach(folder: &Path) -> Reach {
    let survey = Survey::of(&Build::of(folder), true);
    let real = |path: &PathBuf| std::fs::canonicalize(path).ok();
    let folders = survey.folders.iter().filter_map(real).filter(|folder| *folder != survey.top).collect();
    Reach { files: survey.files.iter().filter_map(real).collect(), folders }
}
