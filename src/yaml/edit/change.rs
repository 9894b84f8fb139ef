//! Changes that say what moves where, so that a moved value keeps its comments, quotes and brackets.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::layout::{Child, Layout, Node, Shape};
use super::style::Style;
use super::{edit, parse};
use crate::source::{Diagnostic, Document, Origin};
use crate::value::{Path, Step, Str, Value};

/// The path of each is that before any `Nest`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    /// A new entry comes first in its map, where that takes no more than a new line.
    Set(Path, Value),
    Remove(Path),
    /// Gives an entry another key, which its map does not have.
    Rename(Path, Str),
    /// Makes a map the only item of a list, under this key of a new map.
    Nest(Path, Str),
}

/// The text of `document` after `changes`, or the place and reason that prevent an exact edit.
pub(crate) fn change(document: &Document, changes: &[Change]) -> Result<String, Diagnostic> {
    let mut after = parse(document)?;
    let (nests, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| matches!(change, Change::Nest(..)));
    others.into_iter().chain(nests).for_each(|change| change.apply(&mut after));
    // The moves only prepare the text. `edit` does the rest, and checks the result.
    let moved = moved(&document.text, changes).map(|text| Document::whole(&document.file, text));
    moved.and_then(|moved| edit(&moved, &after).ok()).map_or_else(|| edit(document, &after), Ok)
}

/// The byte range of each comment. Text that does not parse has none.
pub(crate) fn comments(text: &str) -> Vec<Range<usize>> {
    Layout::of(&format!("{text}\n")).map(|layout| layout.comments(0..text.len())).unwrap_or_default()
}

impl Change {
    pub(crate) fn path(&self) -> &Path {
        let (Self::Set(path, _) | Self::Remove(path) | Self::Rename(path, _) | Self::Nest(path, _)) = self;
        path
    }

    /// The same change, to an object that stands at `origin` in its document.
    pub(crate) fn within(mut self, origin: &Origin) -> Self {
        let (Self::Set(path, _) | Self::Remove(path) | Self::Rename(path, _) | Self::Nest(path, _)) = &mut self;
        *path = origin.path().join(path);
        self
    }

    fn apply(&self, root: &mut Value) {
        let mut take = |path: &Path| match path.steps().split_last()? {
            (Step::Key(key), parent) => reach(root, parent)?.as_map_mut()?.remove(key),
            _ => None,
        };
        let (path, value) = match self {
            Self::Set(path, value) => (path.clone(), Some(value.clone())),
            Self::Remove(path) => return drop(take(path)),
            Self::Rename(path, key) => {
                let mut renamed = path.clone();
                renamed.pop();
                (renamed.child(key), take(path))
            }
            Self::Nest(path, key) => (path.child(key), take(path).map(|map| vec![map].into())),
        };
        if let Some(value) = value
            && let Some(place) = reach(root, path.steps())
        {
            *place = value;
        }
    }
}

/// Adds the entries that are missing on the way.
fn reach<'a>(root: &'a mut Value, steps: &[Step]) -> Option<&'a mut Value> {
    steps.iter().try_fold(root, |node, step| match (step, node) {
        (Step::Index(index), Value::List(items)) => items.make_mut().get_mut(*index),
        (Step::Index(_), _) => None,
        (Step::Key(key), node) => {
            if node.get(key).is_none() {
                node.set(&[key], Value::Null);
            }
            node.as_map_mut()?.get_mut(key)
        }
    })
}

/// `text` with its keys renamed, its maps nested, and a null for each new entry that can come first.
fn moved(text: &str, changes: &[Change]) -> Option<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let ended = [text, if text.ends_with('\n') { "" } else { line_end }].concat();
    let layout = Layout::of(&ended).ok()?;
    let mut mover = Mover { layout: &layout, style: Style::of(&layout, line_end, false), splices: Vec::new() };
    let mut renamed = FxHashSet::default();
    for change in changes {
        match change {
            Change::Set(path, _) if !renamed.contains(path) => _ = mover.open(path),
            Change::Set(..) | Change::Remove(_) => {}
            Change::Rename(path, key) => {
                mover.rename(path, key);
                renamed.insert(path.steps().split_last()?.1.iter().cloned().collect::<Path>().child(key));
            }
            Change::Nest(path, key) => _ = mover.nest(path, key),
        }
    }
    let (mut out, mut copied) = (String::new(), 0);
    for (range, new) in &mover.splices {
        out.extend([ended.get(copied..range.start)?, new]);
        copied = range.end;
    }
    out.push_str(ended.get(copied..)?);
    out.truncate(out.len() - (ended.len() - text.len()));
    Some(out)
}

struct Mover<'a> {
    layout: &'a Layout<'a>,
    style: Style,
    /// In the order of the text.
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Mover<'a> {
    fn splice(&mut self, range: Range<usize>, text: String) {
        let place = self.splices.partition_point(|(own, _)| (own.start, own.end) <= (range.start, range.end));
        self.splices.insert(place, (range, text));
    }

    fn child(&self, path: &Path) -> Option<&'a Child> {
        let (last, parents) = path.steps().split_last()?;
        child(parents.iter().try_fold(&self.layout.root, |node, step| Some(&child(node, step)?.node))?, last)
    }

    fn rename(&mut self, path: &Path, key: &str) -> Option<()> {
        let child = self.child(path)?;
        let old = child.key.as_deref()?;
        let start = child.start + self.layout.slice(child.start..child.node.lead).find(old)?;
        self.splice(start..start + old.len(), key.to_owned());
        Some(())
    }

    fn open(&mut self, path: &Path) -> Option<()> {
        let layout = self.layout;
        let (mut map, mut steps) = (&layout.root, path.steps().iter());
        let key = loop {
            let step = steps.next()?;
            match (child(map, step), step) {
                (Some(child), _) => map = &child.node,
                (None, Step::Key(key)) => break key,
                (None, Step::Index(_)) => return None,
            }
        };
        let first_line = layout.own_line_start(map.start).filter(|_| map.shape == Shape::Block)?;
        // The comments above a map's first entry stay with it, and those that open the document stay on top.
        let at = if std::ptr::eq(map, &layout.root) { first_line } else { layout.line_end(map.lead).min(first_line) };
        let line = self.style.block_child(Some(key), &Value::Null, layout.column(map.start));
        let later = self.splices.iter().skip(self.splices.partition_point(|(range, _)| range.start < at));
        if !later.take_while(|(range, _)| range.start == at).any(|(_, text)| *text == line) {
            self.splice(at..at, line);
        }
        Some(())
    }

    fn nest(&mut self, path: &Path, key: &str) -> Option<()> {
        let (layout, map) = (self.layout, &self.child(path)?.node);
        if map.shape == Shape::Flow {
            let key = self.style.inline(&key.into(), self.style.json.then_some("\""));
            self.splice(map.start..map.start, format!("{{{key}:{}[", self.style.space()));
            self.splice(map.end..map.end, "]}".to_owned());
            return Some(());
        }
        let (column, first_line) = (layout.column(map.start), layout.own_line_start(map.start)?);
        let sample = self.style.block_child(Some(key), &vec![Value::Null].into(), column);
        let (head, item) = sample.split_at(sample.find('\n')? + 1);
        let dash = " ".repeat(item.find('-')?.saturating_sub(column));
        let mut line = layout.line_end(map.lead).min(first_line);
        self.splice(line..line, head.to_owned());
        while line < layout.line_end(map.end) {
            if line == first_line {
                self.splice(map.start..map.start, format!("{dash}- "));
            } else if !layout.rest(line).starts_with(['\r', '\n']) {
                self.splice(line..line, if line < first_line { dash.clone() } else { format!("{dash}  ") });
            }
            line = layout.line_end(line);
        }
        Some(())
    }
}

fn child<'a>(node: &'a Node, step: &Step) -> Option<&'a Child> {
    match step {
        Step::Key(key) => node.children.iter().rfind(|child| child.key.as_ref() == Some(key)),
        Step::Index(index) => node.children.get(*index),
    }
}
