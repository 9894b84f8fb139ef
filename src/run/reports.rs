//! Streams the formats for CI to stdout and to the files of `--report`, each with every diagnostic of the run.

use std::env;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Console;
use super::config::is_repository_root;
use super::rewrite::{draft_of, unwritable};
use crate::report::{Assembler, Finding, Renderer, ReportFormat, Repository, Tally};
use crate::source::Diagnostic;

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) format: ReportFormat,
    /// `None` for the report that takes the place of the usual results.
    pub(crate) file: Option<PathBuf>,
}

pub(super) struct Reports {
    repository: Repository,
    /// In the order of the renderers.
    sinks: Vec<Sink>,
}

struct Sink {
    assembler: Box<dyn Assembler>,
    draft: Option<Draft>,
}

impl Reports {
    /// From here on, each diagnostic on the console also reaches the reports.
    pub(super) fn open(wanted: &[Report], console: &mut Console) -> (Vec<Box<dyn Renderer>>, Self) {
        let mut repository = Repository { root: PathBuf::new(), working_folder: PathBuf::new() };
        if !wanted.is_empty() {
            console.keep_diagnostics();
            let folder = env::current_dir().unwrap_or_default();
            let root = folder.ancestors().find(|folder| is_repository_root(folder)).unwrap_or(&folder);
            repository = Repository { root: root.into(), working_folder: folder };
        }
        let (mut renderers, mut sinks) = (Vec::new(), Vec::new());
        for Report { format, file } in wanted {
            match file.as_deref().map(Draft::create).transpose() {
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
    pub(super) fn push(&mut self, diagnostics: &[Diagnostic], pieces: &[String]) -> String {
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
    pub(super) fn finish(mut self, tally: Tally, console: &mut Console) -> String {
        let mut printed = self.push(&console.take_diagnostics(), &[]);
        for Sink { assembler, mut draft } in self.sinks {
            write(draft.as_mut(), &assembler.finish(tally), &mut printed);
            if let Some(Err(problem)) = draft.map(Draft::finish) {
                console.diagnose(&problem);
            }
        }
        printed
    }
}

fn write(draft: Option<&mut Draft>, text: &str, printed: &mut String) {
    match draft {
        Some(Draft { file, fault: fault @ None, .. }) => *fault = file.write_all(text.as_bytes()).err(),
        Some(_) => {}
        None => printed.push_str(text),
    }
}

/// A file that appears whole or not at all.
struct Draft {
    named: PathBuf,
    /// Behind any symbolic link.
    target: PathBuf,
    file: BufWriter<NamedTempFile>,
    /// The first failure, after which nothing more is written.
    fault: Option<io::Error>,
}

impl Draft {
    fn create(path: &Path) -> Result<Self, Diagnostic> {
        let (file, target) = draft_of(path).map_err(|cause| unwritable(path, &cause))?;
        Ok(Self { named: path.into(), target, file: BufWriter::new(file), fault: None })
    }

    fn finish(self) -> Result<(), Diagnostic> {
        let persist = || -> io::Result<()> {
            self.fault.map_or(Ok(()), Err)?;
            self.file.into_inner()?.persist(self.target)?;
            Ok(())
        };
        persist().map_err(|cause| unwritable(&self.named, &cause))
    }
}
