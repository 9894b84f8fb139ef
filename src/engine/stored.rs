//! Carries a change to the object that policies see back to the manifest as written.

use crate::value::{Map, Value};

/// Makes the change from `before` to `after` on `written`, of which `before` is the stored form.
/// What storing added or dropped is thus no part of any diff.
pub(super) fn replay(written: &Value, before: &Value, after: &Value) -> Value {
    match (written, after) {
        _ if before == after => written.clone(),
        _ if written == before => after.clone(),
        (Value::Map(written), Value::Map(after)) => replay_map(written, before, after).into(),
        (Value::Null, Value::Map(after)) => replay_map(&Map::new(), before, after).into(),
        (Value::List(written), Value::List(after)) if written.len() == before.items().len() => {
            let pairs = || written.iter().zip(before.items());
            let replay_item = |(index, item): (usize, &Value)| {
                let name = item.get("name");
                let source = pairs().nth(index).filter(|(_, old)| old.get("name") == name);
                let source = source.or_else(|| pairs().find(|(_, old)| name.is_some() && old.get("name") == name));
                source.map_or_else(|| item.clone(), |(written, old)| replay(written, old, item))
            };
            after.iter().enumerate().map(replay_item).collect()
        }
        _ => after.clone(),
    }
}

fn replay_map(written: &Map, before: &Value, after: &Map) -> Map {
    let kept = written.entries().iter().filter_map(|(key, own)| match (before.get(key), after.get(key)) {
        (Some(old), Some(new)) => Some((key.clone(), replay(own, old, new))),
        (None, Some(new)) => Some((key.clone(), new.clone())),
        (None, None) => Some((key.clone(), own.clone())),
        (Some(_), None) => None,
    });
    let added = after.entries().iter().filter(|(key, new)| written.get(key).is_none() && before.get(key) != Some(new));
    kept.chain(added.map(|(key, new)| (key.clone(), replay(&Value::Null, before.field(key), new)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replayed_change_keeps_nulls_and_writes_no_namespace() {
        let written =
            r#"{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","creationTimestamp":null,"labels":null}}"#;
        let written = Value::from_json(written).unwrap();
        let (before, identity) =
            crate::cluster::Snapshot::new(Vec::new(), &|_| Vec::new(), "team".into()).as_stored(&written);
        assert_eq!(identity.to_string(), "team/Pod/a");
        let mut after = before.clone();
        after.set(&["metadata", "labels", "x"], "y".into());
        let metadata = replay(&written, &before, &after).field("metadata").to_json();
        assert_eq!(metadata, r#"{"name":"a","creationTimestamp":null,"labels":{"x":"y"}}"#);
    }
}
