//! Streams the formats for CI to stdout and to the files of `--report`, each with every diagnostic of the run.

use std::env;
use std::path::{Path, PathBuf};

use super::destination::is_stdout;
use super::draft::Draft;
use super::guard::{Content, Guard};
use super::rewrite::unwritable;
use crate::report::{Assembler, Finding, Renderer, ReportFormat, Repository, Shown, Tally};
use crate::run::Console;
use crate::run::load::config::is_repository_root;
use crate::source::Diagnostic;

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) format: ReportFormat,
    /// `None` for the report that takes the place of the usual results.
    pub(crate) file: Option<PathBuf>,
    pub(crate) shown: Shown,
}

impl Report {
    /// What to announce to the guard.
    pub(crate) fn output(&self) -> Option<(&Path, Content)> {
        Some((self.file.as_deref()?, Content::Report))
    }

    pub(crate) fn is_on_stdout(&self) -> bool {
        self.file.as_deref().is_none_or(is_stdout)
    }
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
    hides_notices: bool,
}

impl Reports {
    /// From here on, each diagnostic on the console also reaches the reports.
    pub(crate) fn open(wanted: &[Report], guard: &Guard, console: &mut Console) -> (Vec<Box<dyn Renderer>>, Self) {
        let mut repository = Repository { root: PathBuf::new(), working_folder: PathBuf::new() };
        if !wanted.is_empty() {
            console.keep_diagnostics();
            let folder = env::current_dir().unwrap_or_default();
            let root = folder.ancestors().find(|folder| is_repository_root(folder)).unwrap_or(&folder);
            repository = Repository { root: root.into(), working_folder: folder };
        }
        let (mut renderers, mut sinks) = (Vec::new(), Vec::new());
        for Report { format, file, shown } in wanted {
            let create = |path: &PathBuf| match Draft::of(&guard.admit(path, Content::Report)?) {
                Ok(draft) => Ok((path.clone(), draft)),
                Err(cause) => Err(unwritable(path, &cause)),
            };
            match file.as_ref().map(create).transpose() {
                Ok(draft) => {
                    let renderer = format.renderer(&repository, *shown);
                    let hides_notices = console.hides_notices && *shown != Shown::Everything;
                    sinks.push(Sink { assembler: renderer.assembler(), draft, hides_notices });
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
            for Sink { assembler, draft, .. } in
                self.sinks.iter_mut().filter(|sink| diagnostic.is_error() || !sink.hides_notices)
            {
                write(draft.as_mut(), &assembler.diagnose(&finding), &mut printed);
            }
        }
        for (Sink { assembler, draft, .. }, pieces) in self.sinks.iter_mut().zip(pieces) {
            write(draft.as_mut(), &assembler.push(pieces), &mut printed);
        }
        printed
    }

    /// Hands the last text to `print`, and then puts the files in place, since one of them may be stdout too.
    pub(crate) fn finish(mut self, tally: Tally, print: fn(&mut Console, &str), console: &mut Console) {
        let (mut printed, mut drafts) = (self.push(&console.take_diagnostics(), &[]), Vec::new());
        let mut cuts: Vec<_> = self.sinks.iter_mut().filter_map(|sink| sink.assembler.cut()).collect();
        cuts.dedup();
        console.diagnose_all(&cuts);
        printed += &self.push(&console.take_diagnostics(), &[]);
        for Sink { assembler, mut draft, .. } in self.sinks {
            write(draft.as_mut(), &assembler.finish(tally), &mut printed);
            drafts.extend(draft);
        }
        print(console, &printed);
        console.flush();
        for (path, draft) in drafts {
            if let Err(cause) = draft.finish() {
                console.diagnose(&unwritable(&path, &cause));
            }
        }
    }
}

fn write(file: Option<&mut (PathBuf, Draft)>, text: &str, printed: &mut String) {
    match file {
        Some((_, draft)) => draft.write(text.as_bytes()),
        None => printed.push_str(text),
    }
}
