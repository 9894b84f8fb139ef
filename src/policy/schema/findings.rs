//! Collects what is wrong with an object, and works out the places afterwards.
//!
//! A finding names its node by address, so a check carries no path and a sound object costs no allocation.

use rustc_hash::FxHashMap;

use crate::kube::Resource;
use crate::source::{Diagnostic, Document, Place};
use crate::value::{Path, Value};
use crate::yaml::Outline;

/// What a finding underlines. The node must be borrowed from the object that is being checked.
#[derive(Clone, Copy)]
pub(in crate::policy) enum Mark<'a> {
    /// The key under which the node stands.
    Key(&'a Value),
    Value(&'a Value),
    /// A piece of the node's string.
    Text(&'a Value, &'a str),
}

enum Part {
    Key,
    Value,
    Text(String),
}

#[derive(Default)]
pub(in crate::policy) struct Findings(FxHashMap<*const Value, Vec<(Part, Diagnostic)>>);

impl Findings {
    pub(in crate::policy) fn refuse(
        &mut self,
        mark: Mark<'_>,
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        let (node, part) = match mark {
            Mark::Key(node) => (node, Part::Key),
            Mark::Value(node) => (node, Part::Value),
            Mark::Text(node, text) => (node, Part::Text(text.to_owned())),
        };
        self.0.entry(node).or_default().push((part, Diagnostic::error(code, message).with_help(help)));
    }

    /// The findings in the order of the file.
    pub(in crate::policy) fn into_diagnostics(mut self, object: &Resource) -> Vec<Diagnostic> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut routed = Vec::new();
        self.route(&object.value, &mut Path::root(), &mut routed);
        // What is left was said of an absent node, and belongs to the object as a whole.
        routed.extend(self.0.into_values().flatten().map(|(_, diagnostic)| (Path::root(), Part::Key, diagnostic)));
        let outline = Outline::of(&object.origin);
        let place = |(path, part, diagnostic): (Path, Part, Diagnostic)| {
            let located = outline.locate(&path);
            diagnostic.at(match part {
                Part::Key => located.key,
                Part::Value => located.value,
                Part::Text(text) => find_text(&object.origin.document, &located.key, &text).unwrap_or(located.value),
            })
        };
        let mut diagnostics: Vec<Diagnostic> = routed.into_iter().map(place).collect();
        diagnostics.sort_by(|left, right| (position(left), &left.message).cmp(&(position(right), &right.message)));
        diagnostics.dedup();
        diagnostics
    }

    fn route(&mut self, node: &Value, path: &mut Path, routed: &mut Vec<(Path, Part, Diagnostic)>) {
        let here = self.0.remove(&std::ptr::from_ref(node)).unwrap_or_default();
        routed.extend(here.into_iter().map(|(part, diagnostic)| (path.clone(), part, diagnostic)));
        for (key, child) in node.entries() {
            path.push(key);
            self.route(child, path, routed);
            path.pop();
        }
        for (index, child) in node.items().iter().enumerate() {
            path.push(index);
            self.route(child, path, routed);
            path.pop();
        }
    }
}

/// The line and column of a diagnostic.
pub(in crate::policy) fn position(diagnostic: &Diagnostic) -> Option<(usize, usize)> {
    diagnostic.place.as_ref().map(|place| (place.line, place.column))
}

/// Looks for `text` from `key` on, through the lines that are indented under it.
fn find_text(document: &Document, key: &Place, text: &str) -> Option<Place> {
    let needle = text.lines().next()?;
    let mut lines = document.text.split_inclusive('\n');
    let mut offset: usize = lines.by_ref().take(key.line.checked_sub(document.first_line)?).map(str::len).sum();
    let (lead, first) = lines.next().map(|line| {
        line.split_at(line.char_indices().nth(key.column.saturating_sub(1)).map_or(0, |(start, _)| start))
    })?;
    offset += lead.len();
    let is_under_key = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() >= key.column;
    for line in std::iter::once(first).chain(lines.take_while(is_under_key)) {
        if let Some(start) = line.find(needle) {
            return Some(document.place(offset + start..offset + start + needle.len()));
        }
        offset += line.len();
    }
    None
}
