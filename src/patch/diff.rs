//! The RFC 6902 patch that turns one value into another.

use rustc_hash::FxHashMap;

use crate::value::{Map, Path, Step, Str, Value, object};

/// A short list of `add`, `remove` and `replace` operations, in document order.
pub(crate) fn diff(before: &Value, after: &Value) -> Value {
    let mut differ = Differ::default();
    differ.node(before, after);
    differ.operations.into()
}

#[derive(Default)]
struct Differ {
    path: Path,
    operations: Vec<Value>,
}

impl Differ {
    fn node(&mut self, before: &Value, after: &Value) {
        match (before, after) {
            _ if before == after => {}
            (Value::Map(before), Value::Map(after)) => self.map(before, after),
            (Value::List(before), Value::List(after)) => self.list(before, after),
            _ => self.write("replace", after),
        }
    }

    fn write(&mut self, operation: &str, value: &Value) {
        self.operations.push(object! { "op" => operation, "path" => self.path.pointer(), "value" => value.clone() });
    }

    fn child(&mut self, step: impl Into<Step>, before: Option<&Value>, after: Option<&Value>) {
        self.path.push(step);
        match (before, after) {
            (Some(before), Some(after)) => self.node(before, after),
            (None, Some(after)) => self.write("add", after),
            (_, None) => self.operations.push(object! { "op" => "remove", "path" => self.path.pointer() }),
        }
        self.path.pop();
    }

    fn map(&mut self, before: &Map, after: &Map) {
        let mut unseen: FxHashMap<&Str, &Value> = after.entries().iter().map(|(key, value)| (key, value)).collect();
        for (key, old) in before.entries() {
            self.child(key, Some(old), unseen.remove(key));
        }
        for (key, new) in after.entries().iter().filter(|(key, _)| unseen.contains_key(key)) {
            self.child(key, None, Some(new));
        }
    }

    /// Pairs items up from the front, adding or removing those without a partner while the lengths differ.
    fn list(&mut self, mut before: &[Value], mut after: &[Value]) {
        while let ([front @ .., old], [new_front @ .., new]) = (before, after)
            && old == new
        {
            (before, after) = (front, new_front);
        }
        let mut index = 0_usize;
        while !before.is_empty() || !after.is_empty() {
            let surplus = after.len().cmp(&before.len());
            let is_pair = before.first().zip(after.first()).is_some_and(|(old, new)| is_same_item(old, new));
            let old = if is_pair || surplus.is_le() { before.split_off_first() } else { None };
            let new = if is_pair || surplus.is_ge() { after.split_off_first() } else { None };
            self.child(index, old, new);
            index += usize::from(new.is_some());
        }
    }
}

fn is_same_item(old: &Value, new: &Value) -> bool {
    old == new || old.get("name").is_some_and(|name| new.get("name") == Some(name))
}
