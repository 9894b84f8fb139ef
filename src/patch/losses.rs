//! Notes the list items that a strategic merge drops although its overlay does not ask for that.

use crate::pattern::Anchor;
use crate::schema::Schema;
use crate::value::{Str, Value};

#[derive(Debug, PartialEq)]
pub(crate) struct Loss {
    /// The keys that lead to the list, such as `spec.containers.env`.
    pub(crate) list: String,
    pub(crate) count: usize,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// An item of the overlay has no merge key. Two anchored items in one list leave such an item behind.
    KeylessItem,
    /// Items of the resource share a merge key.
    RepeatedKey,
    /// The overlay reads as a change to some items, but takes the place of the list.
    ReplacedList,
}

/// Follows a merge down the resource.
pub(super) struct Losses<'a> {
    resource: &'a Value,
    /// With its anchors.
    overlay: &'a Value,
    pub(super) keys: Vec<Str>,
    pub(super) found: Vec<Loss>,
}

impl<'a> Losses<'a> {
    pub(super) fn new(resource: &'a Value, overlay: &'a Value) -> Self {
        Self { resource, overlay, keys: Vec::new(), found: Vec::new() }
    }

    pub(super) fn note(&mut self, count: usize, cause: Cause) {
        if count > 0 {
            self.found.push(Loss { list: self.keys.join("."), count, cause });
        }
    }

    /// For a list that is replaced whole. That is no loss if the overlay is plain, and Kubernetes would do the same.
    pub(super) fn note_replacement(&mut self, old: &[Value], new: &[Value]) {
        let lost = || old.iter().filter(|item| !new.iter().any(|successor| lives_on(item, successor)));
        let looks_merged = || match self.true_schema() {
            Some(schema) => schema.merges(),
            None => old.iter().chain(new).all(|item| item.get("name").is_some()),
        };
        if !old.is_empty() && (is_anchored(self.overlay, &self.keys, false) || looks_merged()) {
            self.note(lost().count(), Cause::ReplacedList);
        }
    }

    /// The list as today's Kubernetes knows it.
    fn true_schema(&self) -> Option<Schema<'static>> {
        let root = Schema::builtin(self.resource.field("apiVersion").text(), self.resource.field("kind").text())?;
        self.keys.iter().try_fold(root, |schema, key| schema.item().unwrap_or(schema).field(key))
    }
}

/// Whether `successor` is the same item, perhaps with other values, and lacks none of its fields.
fn lives_on(item: &Value, successor: &Value) -> bool {
    match item.get("name") {
        _ if item.as_map().is_none() => item == successor,
        Some(name) if successor.get("name") != Some(name) => false,
        Some(_) => item.entries().iter().all(|(key, _)| successor.get(key).is_some()),
        None => item.entries().iter().all(|(key, value)| successor.get(key) == Some(value)),
    }
}

/// Whether the list that `keys` lead to lies under an anchor, or holds one.
fn is_anchored(overlay: &Value, keys: &[Str], is_under_anchor: bool) -> bool {
    match (overlay, keys) {
        (_, []) => is_under_anchor || super::anchors::has_anchor(overlay, |_| true),
        (Value::List(items), _) => items.iter().any(|item| is_anchored(item, keys, is_under_anchor)),
        (_, [wanted, rest @ ..]) => overlay.entries().iter().any(|(key, child)| match Anchor::parse(key) {
            Some((_, name)) => name == wanted && is_anchored(child, rest, true),
            None => key == wanted && is_anchored(child, rest, is_under_anchor),
        }),
    }
}
