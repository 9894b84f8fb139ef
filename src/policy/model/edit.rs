//! Writes a changed copy of a part of a policy, as autogen needs. The copy is then decoded in the same place.

use super::{AtSite, Sited};
use crate::value::{Step, Value};

pub(crate) struct Edit {
    copy: Value,
    depth: usize,
}

impl Edit {
    pub(crate) fn of(owner: &dyn AtSite) -> Self {
        Self { copy: owner.written().clone(), depth: owner.depth() }
    }

    /// The parent of `node` must be written.
    pub(crate) fn set(&mut self, node: &dyn AtSite, value: Value) {
        if let Some(steps) = node.path().steps().get(self.depth..) {
            store(&mut self.copy, steps, value);
        }
    }

    /// As `set`, for a `field` whose `parent` may be left out.
    pub(crate) fn set_within(&mut self, parent: &dyn AtSite, field: &dyn AtSite, value: Value) {
        let mut map = parent.written().clone();
        map.set(&[field.key()], value);
        self.set(parent, map);
    }

    pub(crate) fn remove(&mut self, node: &dyn AtSite) {
        if node.is_given() {
            self.set(node, Value::Null);
        }
    }

    pub(crate) fn finish(self) -> Value {
        self.copy
    }
}

fn store(node: &mut Value, steps: &[Step], value: Value) {
    match (steps, node) {
        ([], node) => *node = value,
        ([Step::Key(key)], node) => node.set(&[key], value),
        ([Step::Key(key), rest @ ..], Value::Map(map)) => _ = map.get_mut(key).map(|child| store(child, rest, value)),
        ([Step::Index(index), rest @ ..], Value::List(items)) => {
            _ = items.make_mut().get_mut(*index).map(|item| store(item, rest, value));
        }
        _ => {}
    }
}
