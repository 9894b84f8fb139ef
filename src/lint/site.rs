//! A node that knows its path, and the findings made at such nodes.

use std::cell::OnceCell;
use std::ops::Range;

use crate::source::{Diagnostic, Origin, Place};
use crate::value::{Path, Value};
use crate::yaml::{self, Outline};

#[derive(Clone)]
pub(super) struct Site<'a> {
    pub(super) value: &'a Value,
    /// The key of the nearest map entry that holds it.
    pub(super) key: &'a str,
    path: Path,
}

impl<'a> Site<'a> {
    pub(super) fn root(value: &'a Value) -> Self {
        Self { value, key: "", path: Path::root() }
    }

    pub(super) fn field(&self, key: &'a str) -> Self {
        Self { value: self.value.field(key), key, path: self.path.child(key) }
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (key, path) = (self.key, self.path.clone());
        self.value.items().iter().enumerate().map(move |(index, value)| Self { value, key, path: path.child(index) })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Self> + use<'a> {
        let path = self.path.clone();
        self.value.entries().iter().map(move |(key, value)| Self { value, key, path: path.child(key) })
    }

    pub(super) fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        self.items().chain(self.entries())
    }

    /// The filters of a `match` or `exclude`: the block itself, and those under `any` and `all`.
    pub(super) fn filters(&self) -> impl Iterator<Item = Self> + use<'a> {
        [self.clone()].into_iter().chain(self.field("any").items()).chain(self.field("all").items())
    }

    pub(super) fn text(&self) -> &'a str {
        self.value.text()
    }

    pub(super) fn is_set(&self) -> bool {
        !self.value.is_null()
    }
}

/// What a finding underlines.
#[derive(Clone)]
pub(super) enum Mark<'s> {
    Key(&'s Site<'s>),
    Value(&'s Site<'s>),
    /// Bytes of the node's string.
    Text(&'s Site<'s>, Range<usize>),
}

pub(super) struct Notes<'a> {
    origin: &'a Origin,
    outline: OnceCell<Outline>,
    found: Vec<Diagnostic>,
}

impl<'a> Notes<'a> {
    pub(super) fn new(origin: &'a Origin, found: Vec<Diagnostic>) -> Self {
        Self { origin, outline: OnceCell::new(), found }
    }

    pub(super) fn warn(&mut self, mark: Mark<'_>, code: &'static str, message: String, help: impl Into<String>) {
        self.add(mark, Diagnostic::warning(code, message).with_help(help));
    }

    pub(super) fn refuse(&mut self, mark: Mark<'_>, code: &'static str, message: String, help: impl Into<String>) {
        self.add(mark, Diagnostic::error(code, message).with_help(help));
    }

    pub(super) fn has(&self, code: &str) -> bool {
        self.found.iter().any(|finding| finding.code == code)
    }

    pub(super) fn finish(self) -> Vec<Diagnostic> {
        self.found
    }

    fn add(&mut self, mark: Mark<'_>, finding: Diagnostic) {
        self.found.push(finding.at(self.place(mark)));
    }

    fn place(&self, mark: Mark<'_>) -> Place {
        let locate = |site: &Site<'_>| self.outline.get_or_init(|| Outline::of(self.origin)).locate(&site.path);
        match mark {
            Mark::Key(site) => locate(site).key,
            Mark::Value(site) => locate(site).value,
            Mark::Text(site, span) => yaml::locate_in_text(self.origin, &site.path, site.text(), span),
        }
    }
}

/// Where `word` stands in `text` as a whole name.
pub(super) fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(word).map(|(start, _)| start..start + word.len()).filter(move |span| {
        !text.split_at(span.start).0.ends_with(is_name) && !text.split_at(span.end).1.starts_with(is_name)
    })
}

/// Whether `test` holds for the key and the text of some node under `node`, apart from those under `except`.
pub(super) fn any_text(node: &Value, key: &str, except: Option<&Value>, test: &dyn Fn(&str, &str) -> bool) -> bool {
    !except.is_some_and(|except| std::ptr::eq(node, except))
        && (test(key, node.text())
            || node.items().iter().any(|item| any_text(item, key, except, test))
            || node.entries().iter().any(|(key, child)| any_text(child, key, except, test)))
}
