//! `lint --fix`, `fix policy` and `fix test`: rewrites what is outdated, in place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Console;
use super::apply::fix::patch_name;
use super::lint::{as_cli_file, read_document};
use super::load::{Loader, Source, Wanted};
use super::output::console::counted;
use super::output::rewrite::Revision;
use super::test::discover::{beside, test_files};
use crate::lint::{self, Silences};
use crate::report::render_patch;
use crate::source::{Diagnostic, Document};
use crate::yaml::{self, Change};

/// What is mended.
pub(crate) enum Subject {
    /// What `lint` reads. It goes on to report what is left, so that is not told here.
    Findings,
    Policies,
    Tests {
        file_name: String,
        compress: bool,
        force: bool,
    },
}

pub(crate) struct Fixer<'a> {
    pub(crate) subject: Subject,
    /// Unless set, a patch is printed and nothing is written.
    pub(crate) saves: bool,
    pub(crate) silences: &'a Silences,
    pub(crate) loader: &'a Loader,
}

/// The new text of a document.
type Mender<'a> = &'a mut dyn FnMut(&Arc<Document>, &mut Console) -> Result<String, Diagnostic>;

impl Fixer<'_> {
    pub(crate) fn run(&self, paths: &[PathBuf], console: &mut Console) {
        let (files, problems) = match &self.subject {
            Subject::Tests { file_name, .. } => {
                let (files, problems) = test_files(paths, file_name, &self.loader.ignore);
                (files.iter().map(|path| Source::file(path)).collect(), problems)
            }
            _ => {
                let discovered = self.loader.discover_all(Wanted::ManifestsAndTests, paths);
                (discovered.files, discovered.problems)
            }
        };
        problems.iter().for_each(|problem| self.tell(problem, console));
        let (mut changed, mut companions) = (0, Vec::new());
        for file in &files {
            changed += self
                .file(file, console, &mut |document, console| self.mended(file, document, &mut companions, console));
        }
        for (path, kind) in companions {
            changed += self.file(&Source::file(&path), console, &mut |document, _| {
                yaml::change(document, &lint::header(&yaml::parse(document)?, kind))
            });
        }
        let verb = if self.saves { "changed" } else { "`--save` would change" };
        console.err(&format!("{verb} {}\n", counted(changed, "file", "files")));
    }

    fn tell(&self, problem: &Diagnostic, console: &mut Console) {
        if !matches!(self.subject, Subject::Findings) {
            console.diagnose(problem);
        }
    }

    /// Gives 1 if the file is changed, or would be.
    fn file(&self, file: &Source, console: &mut Console, mend: Mender<'_>) -> usize {
        let Some(path) = file.path() else {
            let refusal = Diagnostic::error("unwritable-file", "cannot write to stdin or a pipe");
            console.diagnose(&refusal.in_file(file.name.clone()));
            return 0;
        };
        let mut edits = Vec::new();
        for document in file.documents() {
            let Ok(document) = document.inspect_err(|problem| self.tell(problem, console)) else { return 0 };
            match mend(&document, console) {
                Ok(text) if text == document.text => {}
                Ok(text) => edits.push((document, text)),
                Err(refusal) => console.diagnose(&refusal),
            }
        }
        if edits.is_empty() && !(self.saves && matches!(self.subject, Subject::Tests { force: true, .. })) {
            return 0;
        }
        let changes: Vec<_> = edits.iter().map(|(document, text)| (&**document, text.clone())).collect();
        let done = Revision::of(path, &changes).and_then(|revision| self.carry_out(path, revision, console));
        usize::from(done.inspect_err(|problem| console.diagnose(problem)).is_ok() && !edits.is_empty())
    }

    fn carry_out(&self, path: &Path, revision: Revision, console: &mut Console) -> Result<(), Diagnostic> {
        let name = patch_name(path);
        if self.saves {
            revision.write(path)?;
            console.err(&format!("wrote {}\n", name.escape_debug()));
        } else {
            console.out_verbatim(&render_patch(&name, &revision.old, &revision.new, console.out_palette));
        }
        Ok(())
    }

    /// Adds to `companions` the values and the user that a test names, each with its kind.
    fn mended(
        &self,
        file: &Source,
        document: &Arc<Document>,
        companions: &mut Vec<(PathBuf, &'static str)>,
        console: &mut Console,
    ) -> Result<String, Diagnostic> {
        let (path, written) = (file.path().unwrap_or(Path::new("")), yaml::parse(document).unwrap_or_default());
        let cli_file = as_cli_file(&written, path);
        let is_test = cli_file.as_ref().is_some_and(|file| file.field("kind").text() == "Test");
        match self.subject {
            Subject::Policies if cli_file.is_some() => return Ok(document.text.clone()),
            Subject::Tests { .. } if !is_test => return yaml::parse(document).map(|_| document.text.clone()),
            _ => {}
        }
        let mut read = read_document(file, Ok(document.clone()), self.loader);
        read.problems.iter().filter(|problem| problem.is_error()).for_each(|problem| self.tell(problem, console));
        read.silences.extend_with(self.silences);
        let mut changes: Vec<Change> = Vec::new();
        for object in &read.objects {
            let (own, left) = object.fix(&read.silences);
            changes.extend(own);
            left.into_iter().for_each(|finding| self.tell(finding, console));
        }
        let text = if changes.is_empty() { document.text.clone() } else { yaml::change(document, &changes)? };
        let Subject::Tests { compress, .. } = self.subject else { return Ok(text) };
        for (key, kind) in [("variables", "Values"), ("userinfo", "UserInfo")] {
            let companion = written.field(key).as_str().map(|name| (beside(path, name), kind));
            let is_new = |companion: &(PathBuf, _)| companion.0.is_file() && !companions.contains(companion);
            companions.extend(companion.filter(is_new));
        }
        let mended = Document { first_line: document.first_line, ..Document::whole(&document.file, text) };
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        yaml::change(&mended, &lint::tidy(&yaml::parse(&mended)?, &file_name, compress))
    }
}
