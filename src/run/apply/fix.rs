//! `--write` and `--check`: carries the changes to resources back into the files that they came from.
//!
//! Workers edit each document's text. Files are touched only once every resource has been evaluated, since lookups
//! read them again during the run.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::Options;
use crate::report::render_patch;
use crate::run::Console;
use crate::run::load::Source;
use crate::run::load::kustomization::{Claim, Patches};
use crate::run::output::console::counted;
use crate::run::output::rewrite::{Revision, changed_meanwhile};
use crate::source::{Diagnostic, Document, Severity};
use crate::value::Value;
use crate::yaml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fix {
    Write,
    Check,
}

/// A resource that the run has changed.
pub(in crate::run) struct Changed {
    /// One index into `items` for each enclosing `List`.
    pub(in crate::run) items: Vec<usize>,
    pub(in crate::run) before: Value,
    pub(in crate::run) after: Value,
    /// Whether a merge has dropped list items that its policy did not ask to delete.
    pub(in crate::run) drops_items: bool,
}

/// A document with its new text, or the reason that it can have none.
pub(super) struct Edit {
    document: Arc<Document>,
    text: Result<String, Diagnostic>,
}

impl Edit {
    /// `None` if nothing has changed.
    pub(super) fn of(document: &Arc<Document>, changed: &[Changed]) -> Option<Self> {
        (!changed.is_empty()).then(|| Self { document: document.clone(), text: edited(document, changed) })
    }

    fn target(&self) -> Option<&str> {
        self.document.rendered.as_ref().map(|rendered| &*rendered.target)
    }
}

/// The change to one item of a long `List`.
pub(super) struct ItemEdit {
    document: Arc<Document>,
    index: usize,
    /// The item's new text, or else what is left to an edit of the whole.
    text: Result<String, Vec<Changed>>,
}

impl ItemEdit {
    /// `None` if nothing has changed.
    pub(super) fn of(document: &Arc<Document>, index: usize, changed: Vec<Changed>) -> Option<Self> {
        changed.first()?;
        let written = yaml::parse_item(document, index).filter(|_| !changed.iter().any(|it| it.drops_items));
        let text = written.and_then(|item| yaml::edit_item(document, index, with_changes(&item, &changed, 1)));
        Some(Self { document: document.clone(), index, text: text.ok_or(changed) })
    }

    /// Joins those of one document, which are in input order.
    pub(super) fn join(edits: Vec<Self>) -> Option<Edit> {
        let document = edits.first()?.document.clone();
        let (mut text, mut copied, mut left) = (String::new(), 0, Vec::new());
        for edit in edits {
            match edit.text {
                Ok(own) => {
                    let span = &document.item(edit.index)?.0.span;
                    text.extend([document.text.get(copied..span.start)?, &own]);
                    copied = span.end;
                }
                Err(changed) => left.extend(changed),
            }
        }
        text.push_str(document.text.get(copied..)?);
        let text = if left.is_empty() {
            Ok(text)
        } else {
            edited_from(&document, &Document::whole(&document.file, text), &left)
        };
        Some(Edit { document, text })
    }
}

/// The new text of a document that stands in a file.
pub(in crate::run) fn edited(document: &Document, changed: &[Changed]) -> Result<String, Diagnostic> {
    if document.rendered.is_some() {
        return Ok(String::new());
    }
    edited_from(document, document, changed)
}

/// The text of `document` once it holds the value of `start` with the changes.
fn edited_from(document: &Document, start: &Document, changed: &[Changed]) -> Result<String, Diagnostic> {
    if changed.iter().any(|resource| resource.drops_items) {
        let refusal = Diagnostic::error("lossy-edit", "a merge would drop list items, so the file is left alone");
        return Err(refusal.in_file(document.file.clone()).with_help("see the notice `dropped-items` above"));
    }
    yaml::edit(document, &with_changes(&yaml::parse(start)?, changed, 0))
}

/// `changed` is in input order, and all of it lies in `written`, which is `depth` lists deep.
fn with_changes(written: &Value, changed: &[Changed], depth: usize) -> Value {
    if let [Changed { items, before, after, .. }] = changed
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

/// A file's length and time of change.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

pub(super) struct Fixer<'a> {
    fix: Fix,
    options: &'a Options,
    /// By name, each as it was before the run checked it.
    files: FxHashMap<&'a str, (&'a Path, Stamp)>,
}

impl<'a> Fixer<'a> {
    pub(super) fn new(fix: Fix, files: &'a [Source], options: &'a Options) -> Self {
        let entry = |file: &'a Source| file.path().map(|path| (&*file.name, (path, stamp(path))));
        Self { fix, options, files: files.iter().filter_map(entry).collect() }
    }

    /// Writes each file, or prints its patch. `edits` are in input order.
    pub(super) fn finish(self, edits: &[Edit], are_rules_usable: bool, console: &mut Console) {
        let (rendered, edits): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.document.rendered.is_some());
        for edits in rendered.chunk_by(|left, right| left.target() == right.target()) {
            console
                .diagnose(&as_rendered(edits.first().and_then(|edit| edit.target()).unwrap_or_default(), edits.len()));
        }
        if !are_rules_usable && !edits.is_empty() {
            let message = "no file is changed while a policy, an exception or the cluster state is unusable";
            return console
                .diagnose(&Diagnostic::error("not-written", message).with_help("fix the errors above first"));
        }
        let patches = LazyCell::new(|| {
            let (loader, resources) = (&self.options.loader, &self.options.resources);
            let near = Patches::around(&loader.discover(resources));
            near.and_above(self.files.values().map(|(path, _)| *path)).and_in_repository(loader)
        });
        let (mut changed, mut refused) = (0, 0);
        for edits in edits.chunk_by(|left, right| left.document.file == right.document.file) {
            let Some(name) = edits.first().map(|edit| &*edit.document.file) else { continue };
            let done = self.files.get(name).ok_or_else(|| vec![no_file(name)]).and_then(|&(path, before)| {
                let revision = revise(path, edits)?;
                let refusal = (stamp(path) != before).then(|| changed_meanwhile(path));
                let refusal =
                    refusal.or_else(|| as_encrypted(name, &revision.old)).or_else(|| as_patch(path, &patches));
                refusal.map_or_else(|| self.carry_out(path, revision, console), Err).map_err(|problem| vec![problem])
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
            let verb = if self.fix == Fix::Write { "changed" } else { "`--write` would change" };
            console.err(&format!("{verb} {}\n", files(changed)));
        }
        if refused > 0 {
            console.err(&format!("left {} alone that cannot be changed\n", files(refused)));
        }
    }

    fn carry_out(&self, path: &Path, revision: Revision, console: &mut Console) -> Result<(), Diagnostic> {
        let name = patch_name(path);
        if self.fix == Fix::Write {
            revision.write(path)?;
            console.err(&format!("wrote {}\n", name.escape_debug()));
        } else if self.options.results_go_to_stderr() && !self.options.has_output_on_stdout() {
            console.out_verbatim(&render_patch(&name, &revision.old, &revision.new, console.out_palette));
        } else {
            console.err_verbatim(&render_patch(&name, &revision.old, &revision.new, console.err_palette));
        }
        Ok(())
    }
}

/// A file takes all of its edits or none.
fn revise(path: &Path, edits: &[&Edit]) -> Result<Revision, Vec<Diagnostic>> {
    let (mut changes, mut refusals) = (Vec::new(), Vec::new());
    for Edit { document, text } in edits {
        match text {
            Ok(text) => changes.push((&**document, text.clone())),
            Err(refusal) => refusals.push(refusal.clone()),
        }
    }
    if refusals.is_empty() { Revision::of(path, &changes).map_err(|problem| vec![problem]) } else { Err(refusals) }
}

fn as_rendered(target: &str, count: usize) -> Diagnostic {
    let resources = counted(count, "resource", "resources");
    let message = format!("{resources} of `{target}` would change, but rendered text is never written into a source");
    Diagnostic::error("rendered-resource", message)
        .with_help("make the change in the source by hand, or save the changed resources with `-o`")
}

/// The checksum of SOPS covers every value of the file, also those that it leaves readable.
pub(in crate::run) fn as_encrypted(name: &str, text: &str) -> Option<Diagnostic> {
    let documents = text.contains("sops").then(|| Source::in_memory(name, text).documents())?;
    let mut values = documents.flatten().filter_map(|document| yaml::parse(&document).ok());
    values.any(|value| value.field("sops").as_map().is_some()).then(|| {
        let refusal = Diagnostic::error("encrypted-file", "the file is encrypted with SOPS, and is left alone");
        refusal.in_file(name).with_help("any edit would break its checksum; make the change with `sops edit`")
    })
}

/// A value that is added to a patch would override the one in its base.
fn as_patch(path: &Path, patches: &Patches) -> Option<Diagnostic> {
    let (reason, help) = match patches.claimant(path)? {
        Claim::Patch(owner) => (format!("is a kustomize patch of `{owner}`"), "make the change in the base"),
        Claim::Unknown(owner) => {
            (format!("may be a kustomize patch of `{owner}`, which cannot be read"), "repair that kustomization first")
        }
    };
    let refusal = Diagnostic::error("kustomize-patch", format!("the file {reason}, and is left alone"));
    Some(refusal.in_file(path.to_string_lossy()).with_help(help))
}

fn no_file(name: &str) -> Diagnostic {
    Diagnostic::error("unwritable-file", "cannot write to stdin or a pipe").in_file(name)
}

/// The real file, from the working folder if it lies there: `git apply` takes no link, `.` or absolute path.
pub(in crate::run) fn patch_name(path: &Path) -> String {
    let real = path.canonicalize().ok().zip(Path::new(".").canonicalize().ok());
    let below = real.as_ref().and_then(|(file, folder)| file.strip_prefix(folder).ok());
    below.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
