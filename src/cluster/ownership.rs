//! Reads `managedFields`, to drop what a manager once applied and no longer sends.
//!
//! A field set mirrors its object: `f:NAME` is a field, `k:{...}` the list item with those keys, `v:VALUE` a member of
//! a set, and `.` the node itself.

use super::merge::key_field;
use crate::value::{Map, Value};

pub(super) fn without_abandoned(live: &Value, applied: &Value, manager: &str) -> Value {
    // What a manager set by an update counts as another's, as it does in Kubernetes.
    let is_own = |entry: &&Value| {
        entry.field("manager").text() == manager
            && entry.field("operation").text() != "Update"
            && entry.field("subresource").text().is_empty()
    };
    let entries = live.field("metadata").field("managedFields").items();
    let Some(own) = entries.iter().find(is_own) else { return live.clone() };
    let others = entries.iter().filter(|entry| !is_own(entry)).map(|entry| entry.field("fieldsV1")).collect();
    Owners { own: own.field("fieldsV1"), others }.prune(live, applied)
}

/// The field sets of the managers that own something at or below one node.
struct Owners<'v> {
    own: &'v Value,
    others: Vec<&'v Value>,
}

impl Owners<'_> {
    fn below(&self, step: &str) -> Option<Self> {
        Some(Self { own: self.own.get(step)?, others: self.others.iter().filter_map(|set| set.get(step)).collect() })
    }

    fn prune(&self, live: &Value, applied: &Value) -> Value {
        match live {
            Value::Map(map) => {
                let entries = map.entries().iter();
                let kept =
                    entries.filter_map(|(key, value)| Some((key.clone(), self.prune_field(key, value, applied)?)));
                Map::from_entries(kept).into()
            }
            Value::List(items) => {
                let steps: Vec<_> = self.own.entries().iter().filter_map(|(step, _)| Item::read(step)).collect();
                items.iter().filter_map(|item| self.prune_item(&steps, item, applied)).collect()
            }
            _ => live.clone(),
        }
    }

    fn prune_field(&self, key: &str, value: &Value, applied: &Value) -> Option<Value> {
        let Some(owners) = self.below(&format!("f:{key}")) else { return Some(value.clone()) };
        let rest = owners.prune(value, applied.field(key));
        let is_abandoned = applied.get(key).is_none() && owners.others.is_empty();
        let is_spent = owners.own.entries().is_empty() || (rest.entries().is_empty() && rest.items().is_empty());
        (!(is_abandoned && is_spent)).then_some(rest)
    }

    fn prune_item(&self, steps: &[Item<'_>], item: &Value, applied: &Value) -> Option<Value> {
        let Some(step) = steps.iter().find(|step| step.names(item)) else { return Some(item.clone()) };
        let owners = self.below(step.text)?;
        let sent = applied.items().iter().find(|sent| step.names(sent));
        if sent.is_none() && owners.others.is_empty() {
            return None;
        }
        let mut rest = owners.prune(item, sent.unwrap_or(&Value::Null));
        for (key, _) in step.identity.entries() {
            if let Some(value) = item.get(key) {
                rest.set(&[key], value.clone());
            }
        }
        Some(rest)
    }
}

/// A `k:` or `v:` step.
struct Item<'v> {
    text: &'v str,
    identity: Value,
}

impl<'v> Item<'v> {
    fn read(text: &'v str) -> Option<Self> {
        let json = text.strip_prefix("k:").or_else(|| text.strip_prefix("v:"))?;
        Some(Self { text, identity: Value::from_json(json).ok()? })
    }

    fn names(&self, item: &Value) -> bool {
        match &self.identity {
            Value::Map(keys) => keys.entries().iter().all(|(key, value)| key_field(item, key) == *value),
            member => member == item,
        }
    }
}
