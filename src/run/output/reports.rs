//! Streams the formats for CI to stdout and to the files of `--report`, each with every diagnostic of the run.

use std::env;
use std::path::PathBuf;

use super::draft::Draft;
use super::rewrite::unwritable;
use crate::report::{Assembler, Finding, Renderer, ReportFormat, Repository, Tally};
use crate::run::Console;
use crate::run::load::config::is_repository_root;
use crate::source::Diagnostic;

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) format: ReportFormat,
    /// `None` for the report that takes the place of the usual results.
    pub(crate) file: Option<PathBuf>,
}

pub(crate) struct Reports {
    repository: Repository,
    /// In the order of the renderers.
    sinks: Vec<Sink>,
}

struct Sink {
    assembler: Box<dyn Assembler>,
    /// With the path as the user gave it.
    draft: Option<(PathBuf, Draft)>,
}

impl Reports {
    /// From here on, each diagnostic on the console also reaches the reports.
    pub(crate) fn open(wanted: &[Report], console: &mut Console) -> (Vec<Box<dyn Renderer>>, Self) {
        let mut repository = Repository { root: PathBuf::new(), working_folder: PathBuf::new() };
        if !wanted.is_empty() {
            console.keep_diagnostics();
            let folder = env::current_dir().unwrap_or_default();
            let root = folder.ancestors().find(|folder| is_repository_root(folder)).unwrap_or(&folder);
            repository = Repository { root: root.into(), working_folder: folder };
        }
        let (mut renderers, mut sinks) = (Vec::new(), Vec::new());
        for Report { format, file } in wanted {
            let create = |path: &PathBuf| match Draft::of(path) {
                Ok(draft) => Ok((path.clone(), draft)),
                Err(cause) => Err(unwritable(path, &cause)),
            };
            match file.as_ref().map(create).transpose() {
                Ok(draft) => {
                    let renderer = format.renderer(&repository);
                    sinks.push(Sink { assembler: renderer.assembler(), draft });
                    renderers.push(renderer);
                }
                Err(problem) => console.diagnose(&problem),
            }
        }
        (renderers, Self { repository, sinks })
    }

    /// Takes each renderer's pieces, after the diagnostics so far. Returns the text to print.
    pub(crate) fn push(&mut self, diagnostics: &[Diagnostic], pieces: &[String]) -> String {
        let mut printed = String::new();
        for diagnostic in diagnostics {
            let finding = Finding::of_diagnostic(diagnostic, &self.repository);
            for Sink { assembler, draft } in &mut self.sinks {
                write(draft.as_mut(), &assembler.diagnose(&finding), &mut printed);
            }
        }
        for (Sink { assembler, draft }, pieces) in self.sinks.iter_mut().zip(pieces) {
            write(draft.as_mut(), &assembler.push(pieces), &mut printed);
        }
        printed
    }

    /// Puts the files in place, and returns the last text to print.
    pub(crate) fn finish(mut self, tally: Tally, console: &mut Console) -> String {
        let mut printed = self.push(&console.take_diagnostics(), &[]);
        for Sink { assembler, mut draft } in self.sinks {
            write(draft.as_mut(), &assembler.finish(tally), &mut printed);
            if let Some((path, draft)) = draft
                && let Err(cause) = draft.finish()
            {
                console.diagnose(&unwritable(&path, &cause));
            }
        }
        printed
    }
}

fn write(file: Option<&mut (PathBuf, Draft)>, text: &str, printed: &mut String) {
    match file {
        Some((_, draft)) => draft.write(text.as_bytes()),
        None => printed.push_str(text),
    }
}
