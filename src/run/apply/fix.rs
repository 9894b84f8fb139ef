//! `--write` and `--check`: carries the changes to resources back into the files that they came from.
//!
//! Workers edit each document's text. Files are touched only once every resource has been evaluated, since lookups
//! read them again during the run.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::report::render_patch;
use crate::run::Console;
use crate::run::load::Source;
use crate::run::output::console::counted;
use crate::run::output::rewrite::Revision;
use crate::source::{Diagnostic, Document, Severity};
use crate::value::Value;
use crate::yaml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fix {
    Write,
    Check,
}

/// A resource that the run has changed.
pub(super) struct Changed {
    /// One index into `items` for each enclosing `List`.
    pub(super) items: Vec<usize>,
    pub(super) before: Value,
    pub(super) after: Value,
}

/// A document with its new text, or the reason that it can have none.
pub(super) struct Edit {
    document: Arc<Document>,
    text: Result<String, Diagnostic>,
}

impl Edit {
    /// `None` if nothing has changed.
    pub(super) fn of(document: &Arc<Document>, changed: &[Changed]) -> Option<Self> {
        let edited = || yaml::edit(document, &with_changes(&yaml::parse(document)?, changed, 0));
        (!changed.is_empty()).then(|| Self { document: document.clone(), text: edited() })
    }
}

/// `changed` is in input order, and all of it lies in `written`, which is `depth` lists deep.
fn with_changes(written: &Value, changed: &[Changed], depth: usize) -> Value {
    if let [Changed { items, before, after }] = changed
        && items.len() == depth
    {
        // An item of a `PodList` or its like takes its type from the list, and goes on doing so.
        let mut after = after.clone();
        for key in ["apiVersion", "kind"] {
            if written.get(key).is_none() && before.get(key) == after.get(key) {
                after.as_map_mut().and_then(|map| map.remove(key));
            }
        }
        return after;
    }
    let mut items = written.field("items").items().to_vec();
    for group in changed.chunk_by(|left, right| left.items.get(depth) == right.items.get(depth)) {
        if let Some(item) = group.first().and_then(|first| items.get_mut(*first.items.get(depth)?)) {
            *item = with_changes(item, group, depth + 1);
        }
    }
    let mut list = written.clone();
    list.set(&["items"], items.into_iter().collect());
    list
}

impl Fix {
    /// Writes each file, or prints its patch. `edits` are in input order.
    pub(super) fn finish(self, edits: &[Edit], files: &[Source], stdout_is_free: bool, console: &mut Console) {
        let paths: FxHashMap<&str, &Path> = files.iter().filter_map(|file| Some((&*file.name, file.path()?))).collect();
        let (mut changed, mut refused) = (0, 0);
        for edits in edits.chunk_by(|left, right| left.document.file == right.document.file) {
            let Some(name) = edits.first().map(|edit| &*edit.document.file) else { continue };
            let done = paths.get(name).ok_or_else(|| vec![no_file(name)]).and_then(|path| {
                let revision = revise(path, edits)?;
                self.carry_out(path, revision, stdout_is_free, console).map_err(|problem| vec![problem])
            });
            match done {
                Ok(()) => changed += 1,
                Err(problems) => {
                    console.diagnose_all(&problems);
                    refused += 1;
                }
            }
        }
        let files = |count| counted(count, "file", "files");
        if changed > 0 {
            // As hooks do, so that the change is looked at before it is committed.
            console.count(Severity::Error);
            let verb = if self == Self::Write { "changed" } else { "`--write` would change" };
            console.err(&format!("{verb} {}\n", files(changed)));
        }
        if refused > 0 {
            console.err(&format!("left {} alone that cannot be changed\n", files(refused)));
        }
    }

    fn carry_out(
        self,
        path: &Path,
        revision: Revision,
        stdout_is_free: bool,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let name = patch_name(path);
        if self == Self::Write {
            revision.write(path)?;
            console.err(&format!("wrote {}\n", name.escape_debug()));
        } else if stdout_is_free {
            console.out(&render_patch(&name, &revision.old, &revision.new, console.out_palette));
        } else {
            console.err(&render_patch(&name, &revision.old, &revision.new, console.err_palette));
        }
        Ok(())
    }
}

/// A file takes all of its edits or none.
fn revise(path: &Path, edits: &[Edit]) -> Result<Revision, Vec<Diagnostic>> {
    let (mut changes, mut refusals) = (Vec::new(), Vec::new());
    for Edit { document, text } in edits {
        match text {
            Ok(text) => changes.push((&**document, text.clone())),
            Err(refusal) => refusals.push(refusal.clone()),
        }
    }
    if refusals.is_empty() { Revision::of(path, &changes).map_err(|problem| vec![problem]) } else { Err(refusals) }
}

fn no_file(name: &str) -> Diagnostic {
    Diagnostic::error("unwritable-file", "cannot write to stdin or a pipe").in_file(name)
}

/// The real file, from the working folder if it lies there: `git apply` takes no link, `.` or absolute path.
fn patch_name(path: &Path) -> String {
    let real = path.canonicalize().ok().zip(Path::new(".").canonicalize().ok());
    let below = real.as_ref().and_then(|(file, folder)| file.strip_prefix(folder).ok());
    below.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
