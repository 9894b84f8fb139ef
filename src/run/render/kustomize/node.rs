//! A value whose every part knows where it was written.

use std::sync::Arc;

use super::mark::Mark;
use crate::run::load::Source;
use crate::source::{Diagnostic, Document, Origin, Place};
use crate::value::{Map, Path, Step, Str, Value};
use crate::yaml;

#[derive(Clone, Default)]
pub(super) struct Node {
    /// `None` if that is not known.
    pub(super) mark: Option<Mark>,
    /// What patches took out of this map or list: each key, and where that was asked for.
    pub(super) removed: Vec<(Str, Option<Mark>)>,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    /// All of it was written together, so the marks of its parts follow from its own. Most nodes stay so.
    Whole(Value),
    Map(Arc<Vec<(Str, Node)>>),
    List(Arc<Vec<Node>>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Whole(Value::Null)
    }
}

impl Node {
    pub(super) fn new(value: impl Into<Value>, mark: Option<Mark>) -> Self {
        Self { mark, removed: Vec::new(), shape: Shape::Whole(value.into()) }
    }

    /// The documents of a file that are not empty.
    pub(super) fn read(source: &Source) -> Result<Vec<Self>, Diagnostic> {
        Self::read_with(source, None, yaml::parse)
    }

    /// `holder` is the string that the source stands for, if it is no file.
    pub(super) fn read_with(
        source: &Source,
        holder: Option<&Self>,
        parse: fn(&Document) -> Result<Value, Diagnostic>,
    ) -> Result<Vec<Self>, Diagnostic> {
        let mut nodes = Vec::new();
        for document in source.documents() {
            let document = document?;
            let value = parse(&document)?;
            let mark = |within| Mark::new(Origin::of(document), Path::root(), within);
            let mark = match holder {
                None => Some(mark(None)),
                Some(holder) => holder.mark.clone().map(|outer| mark(Some((outer, holder.text().into())))),
            };
            nodes.extend((!value.is_null()).then(|| Self::new(value, mark)));
        }
        Ok(nodes)
    }

    /// The documents in this string.
    pub(super) fn embedded(&self) -> Result<Vec<Self>, Diagnostic> {
        Self::read_with(&Source::in_memory("", self.text()), Some(self), yaml::parse)
    }

    /// Itself, or what it holds if it is a `List`.
    pub(super) fn unlisted(self) -> Vec<Self> {
        match self.child(&"items".into()) {
            Some(items) if self.field("kind").text().ends_with("List") => {
                items.items().into_iter().flat_map(Self::unlisted).collect()
            }
            _ => vec![self],
        }
    }

    pub(super) fn place(&self) -> Option<Place> {
        Some(self.mark.as_ref()?.traced()?.value)
    }

    pub(super) fn value(&self) -> Value {
        match &self.shape {
            Shape::Whole(value) => value.clone(),
            Shape::Map(entries) => {
                Map::from_entries(entries.iter().map(|(key, node)| (key.clone(), node.value()))).into()
            }
            Shape::List(items) => items.iter().map(Self::value).collect(),
        }
    }

    /// Empty for all but a string.
    pub(super) fn text(&self) -> &str {
        if let Shape::Whole(value) = &self.shape { value.text() } else { "" }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Whole(Value::Null))
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self.shape, Shape::Whole(Value::Bool(true)))
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.shape, Shape::Map(_) | Shape::Whole(Value::Map(_)))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.shape, Shape::List(_) | Shape::Whole(Value::List(_)))
    }

    fn part(&self, step: impl Into<Step>, value: &Value) -> Self {
        Self::new(value.clone(), self.mark.as_ref().map(|mark| mark.child(step)))
    }

    pub(super) fn entries(&self) -> Vec<(Str, Self)> {
        match &self.shape {
            Shape::Whole(map) => map.entries().iter().map(|(key, it)| (key.clone(), self.part(key, it))).collect(),
            Shape::Map(entries) => entries.to_vec(),
            Shape::List(_) => Vec::new(),
        }
    }

    pub(super) fn items(&self) -> Vec<Self> {
        match &self.shape {
            Shape::Whole(list) => list.items().iter().enumerate().map(|(at, item)| self.part(at, item)).collect(),
            Shape::List(items) => items.to_vec(),
            Shape::Map(_) => Vec::new(),
        }
    }

    pub(super) fn child(&self, step: &Step) -> Option<Self> {
        match (&self.shape, step) {
            (Shape::Whole(map), Step::Key(key)) => Some(self.part(key, map.get(key)?)),
            (Shape::Whole(list), Step::Index(index)) => Some(self.part(*index, list.items().get(*index)?)),
            (Shape::Map(entries), Step::Key(key)) => Some(entries.iter().find(|(own, _)| own == key)?.1.clone()),
            (Shape::List(items), Step::Index(index)) => items.get(*index).cloned(),
            _ => None,
        }
    }

    pub(super) fn at(&self, path: &Path) -> Option<Self> {
        path.steps().iter().try_fold(self.clone(), |node, step| node.child(step))
    }

    /// As it is written, since kustomize reads the keys of its settings in any letter case.
    pub(super) fn key_like(&self, key: &str) -> Option<&Str> {
        let is_like = |own: &&Str| own.eq_ignore_ascii_case(key);
        match &self.shape {
            Shape::Whole(map) => map.entries().iter().map(|(own, _)| own).find(is_like),
            Shape::Map(entries) => entries.iter().map(|(own, _)| own).find(is_like),
            Shape::List(_) => None,
        }
    }

    /// Whether it or any map in it has one of these keys.
    pub(super) fn has_key_within(&self, keys: &[&str]) -> bool {
        fn has(value: &Value, keys: &[&str]) -> bool {
            value.entries().iter().any(|(key, inner)| keys.contains(&key.as_str()) || has(inner, keys))
                || value.items().iter().any(|item| has(item, keys))
        }
        match &self.shape {
            Shape::Whole(value) => has(value, keys),
            Shape::Map(map) => map.iter().any(|(key, it)| keys.contains(&key.as_str()) || it.has_key_within(keys)),
            Shape::List(items) => items.iter().any(|item| item.has_key_within(keys)),
        }
    }

    /// A setting, or null.
    pub(super) fn field(&self, key: &str) -> Self {
        self.key_like(key).and_then(|key| self.child(&key.into())).unwrap_or_default()
    }

    /// Makes it a map, if it is none.
    pub(super) fn entries_mut(&mut self) -> &mut Vec<(Str, Self)> {
        match self.shape {
            Shape::Map(ref mut entries) => Arc::make_mut(entries),
            _ => {
                self.shape = Shape::Map(self.entries().into());
                self.entries_mut()
            }
        }
    }

    /// Makes it a list, if it is none.
    pub(super) fn items_mut(&mut self) -> &mut Vec<Self> {
        match self.shape {
            Shape::List(ref mut items) => Arc::make_mut(items),
            _ => {
                self.shape = Shape::List(self.items().into());
                self.items_mut()
            }
        }
    }

    pub(super) fn child_mut(&mut self, step: &Step) -> Option<&mut Self> {
        match step {
            Step::Key(key) if self.is_map() => {
                self.entries_mut().iter_mut().find(|(own, _)| own == key).map(|(_, node)| node)
            }
            Step::Index(index) if self.is_list() => self.items_mut().get_mut(*index),
            _ => None,
        }
    }

    pub(super) fn insert(&mut self, key: &str, node: Self) {
        self.removed.retain(|(removed, _)| removed != key);
        let entries = self.entries_mut();
        match entries.iter_mut().find(|(own, _)| own == key) {
            Some((_, old)) => *old = node,
            None => entries.push((key.into(), node)),
        }
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Self> {
        let entries = self.entries_mut();
        Some(entries.remove(entries.iter().position(|(own, _)| own == key)?).1)
    }

    /// With another mark for itself. Its parts keep theirs.
    pub(super) fn marked(mut self, mark: Option<Mark>) -> Self {
        if self.is_map() {
            self.entries_mut();
        } else if self.is_list() {
            self.items_mut();
        }
        Self { mark, ..self }
    }
}
