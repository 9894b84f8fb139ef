//! The file that actions are asked for, and what an action does to files.

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::editor::fixes;
use crate::run::load::Source;
use crate::run::lsp::view::View;
use crate::source::{Document, Place};
use crate::value::Value;

const BOM: &str = "\u{feff}";

pub(super) const QUICK_FIX: &str = "quickfix";
pub(super) const FIX_ALL: &str = "source.fixAll.kyverno-rs";
pub(super) const REWRITE: &str = "refactor.rewrite";

pub(super) struct Action {
    pub(super) title: String,
    pub(super) kind: &'static str,
    /// None if it cannot be done. The title then says why.
    pub(super) rewrites: Vec<Rewrite>,
    /// The diagnostic that it answers.
    pub(super) answers: Option<Json>,
    pub(super) is_preferred: bool,
}

impl Action {
    pub(super) fn new(kind: &'static str, title: String, rewrites: Vec<Rewrite>) -> Self {
        Self { title, kind, rewrites, answers: None, is_preferred: false }
    }
}

pub(super) struct Rewrite {
    pub(super) path: PathBuf,
    /// `None` for a file that is yet to be made.
    pub(super) old: Option<String>,
    pub(super) new: String,
}

impl Rewrite {
    pub(super) fn of_new(path: &Path) -> Self {
        Self { path: path.into(), old: None, new: String::new() }
    }

    /// `None` if the file takes no more documents.
    pub(super) fn appending(self, documents: &[Value]) -> Option<Self> {
        Some(Self { new: fixes::appended(&self.new, documents).filter(|_| !is_json(&self.path))?, ..self })
    }
}

pub(super) struct File<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) source: Source,
    pub(super) documents: Vec<Arc<Document>>,
    /// Those that are selected, counted as in a `Place`.
    pub(super) lines: RangeInclusive<usize>,
}

impl<'a> File<'a> {
    /// `None` unless its documents add up to its text.
    pub(super) fn of(view: &'a View<'a>, span: Range<usize>) -> Option<Self> {
        let (text, known) = (view.buffer.text.as_str(), view.project.files.get(&view.buffer.path)?);
        let line = |offset| 1 + memchr::memchr_iter(b'\n', text.get(..offset).unwrap_or(text).as_bytes()).count();
        let documents = known.parts.iter().map(|part| part.document.clone()).collect();
        let file =
            Self { view, source: known.source.clone().unnamed(), documents, lines: line(span.start)..=line(span.end) };
        (file.with(&[]).new == text).then_some(file)
    }

    /// Any file as it is, by its real path. An editor hides the byte order mark of one that it opens.
    pub(super) fn other(&self, path: &Path) -> Option<Rewrite> {
        let text = match self.view.buffer_at(path) {
            Some(buffer) => buffer.text.as_str().to_owned(),
            None => path.is_file().then(|| fs::read_to_string(path).ok())??.trim_start_matches(BOM).to_owned(),
        };
        Some(Rewrite { path: path.into(), old: Some(text.clone()), new: text })
    }

    pub(super) fn selects(&self, place: &Place) -> bool {
        self.lines.contains(&place.line)
    }

    pub(super) fn touches(&self, document: &Document) -> bool {
        let next = self.documents.get(self.documents.partition_point(|other| other.first_line <= document.first_line));
        document.first_line <= *self.lines.end() && next.is_none_or(|next| next.first_line > *self.lines.start())
    }

    /// The file with new texts for some of its documents.
    pub(super) fn with(&self, changed: &[(&Document, String)]) -> Rewrite {
        let (path, text) = (self.view.buffer.path.clone(), self.view.buffer.text.as_str());
        let mut new = String::from(if text.starts_with(BOM) { BOM } else { "" });
        for document in &self.documents {
            let own = changed.iter().find(|(known, _)| known.first_line == document.first_line);
            new.push_str(own.map_or(&document.text, |(_, text)| text));
        }
        Rewrite { path, old: Some(text.into()), new }
    }
}

/// More documents cannot follow JSON.
pub(super) fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
