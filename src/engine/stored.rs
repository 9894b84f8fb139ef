//! Carries a change to the object that policies see back to the manifest as written.

use crate::schema::server::{TOKEN_NAME, TOKEN_PREFIX};
use crate::value::{Map, Value};

/// Makes the change from `before` to `after` on `written`, of which `before` is the stored form.
/// What storing added or dropped is thus no part of any diff.
pub(crate) fn replay(written: &Value, before: &Value, after: &Value) -> Value {
    let mut replayed = replay_node(written, before, after);
    match written.field("kind").text() {
        "Pod" if has_token(before) && !has_token(written) => remove_token(&mut replayed),
        "Secret" if before.get("stringData") != written.get("stringData") => {
            remove_outdated_text(&mut replayed, before, after)
        }
        _ => {}
    }
    replayed
}

fn replay_node(written: &Value, before: &Value, after: &Value) -> Value {
    match (written, after) {
        _ if before == after => written.clone(),
        _ if written == before => after.clone(),
        (Value::Map(written), Value::Map(after)) => replay_map(written, before, after).into(),
        (Value::Null, Value::Map(after)) => replay_map(&Map::new(), before, after).into(),
        (Value::List(_) | Value::Null, Value::List(after)) => replay_list(written.items(), before.items(), after),
        _ => after.clone(),
    }
}

fn replay_map(written: &Map, before: &Value, after: &Map) -> Map {
    let kept = written.entries().iter().filter_map(|(key, own)| match (before.get(key), after.get(key)) {
        (None, Some(Value::Null)) => Some((key.clone(), Value::Null)),
        (old, Some(new)) => Some((key.clone(), replay_node(own, old.unwrap_or(&Value::Null), new))),
        (None, None) => Some((key.clone(), own.clone())),
        (Some(_), None) => None,
    });
    let added = after.entries().iter().filter(|(key, new)| written.get(key).is_none() && before.get(key) != Some(new));
    let added = added.map(|(key, new)| (key.clone(), replay_node(&Value::Null, before.field(key), new)));
    // A change that only takes defaults away leaves nothing to write.
    kept.chain(added.filter(|(key, new)| before.get(key).is_none() || !is_empty(new))).collect()
}

fn is_empty(value: &Value) -> bool {
    value.as_map().is_some_and(Map::is_empty) || value.as_list().is_some_and(<[_]>::is_empty)
}

/// A list that is a default as a whole is written in full once it changes, since the default no longer applies then.
fn replay_list(written: &[Value], before: &[Value], after: &[Value]) -> Value {
    let has = |items: &[Value], name: &str| items.iter().any(|item| item.field("name").text() == name);
    let mut names = before.iter().map(|item| item.field("name").text());
    let token = names.find(|name| name.starts_with(TOKEN_PREFIX) && !has(written, name));
    let [before, after] = [before, after]
        .map(|items| items.iter().filter(|item| token != Some(item.field("name").text())).collect::<Vec<_>>());
    if written.len() != before.len() {
        return after.into_iter().cloned().collect();
    }
    let replay_item = |(item, source): (&&Value, Option<usize>)| {
        let source = source.and_then(|index| written.get(index).zip(before.get(index)));
        source.map_or_else(|| (*item).clone(), |(written, old)| replay_node(written, old, item))
    };
    after.iter().zip(sources(written, &before, &after)).map(replay_item).collect()
}

/// For each item of `after`, the place of the one in `before` that it was made from. The surest matches go first.
fn sources(written: &[Value], before: &[&Value], after: &[&Value]) -> Vec<Option<usize>> {
    type Test<'t> = &'t dyn Fn(&Value, &Value, &Value) -> bool;
    let keeps = |new: &Value, old: &Value, key: &str| old.get(key).is_some_and(|value| new.get(key) == Some(value));
    let tests: [Test<'_>; 4] = [
        &|_, old, new| old == new,
        &|_, old, new| keeps(new, old, "name"),
        &|own, old, new| own.entries().iter().any(|(key, _)| keeps(new, old, key)),
        &|_, old, new| before.len() == after.len() && old.get("name").is_none() && new.get("name").is_none(),
    ];
    let (mut sources, mut is_taken) = (vec![None; after.len()], vec![false; before.len()]);
    for test in tests {
        // Items mostly keep their order, so each search starts where the last one ended.
        let mut start = 0;
        for (new, source) in after.iter().zip(&mut sources) {
            let fits = |index: &usize| {
                is_taken.get(*index) == Some(&false)
                    && written.get(*index).zip(before.get(*index)).is_some_and(|(own, old)| test(own, old, new))
            };
            *source = source.or_else(|| (start..before.len()).chain(0..start).find(fits));
            if let Some(index) = *source {
                is_taken.get_mut(index).into_iter().for_each(|taken| *taken = true);
                start = index + 1;
            }
        }
    }
    sources
}

fn is_token(item: &Value) -> bool {
    item.field("name").text() == TOKEN_NAME
}

fn has_token(pod: &Value) -> bool {
    pod.field("spec").field("volumes").items().iter().any(is_token)
}

/// A policy may have copied the token's mount, which names a volume that the manifest does not have.
fn remove_token(pod: &mut Value) {
    let Some(spec) = pod.as_map_mut().and_then(|pod| pod.get_mut("spec")?.as_map_mut()) else { return };
    for key in ["containers", "initContainers", "ephemeralContainers"] {
        let Some(Value::List(containers)) = spec.get_mut(key) else { continue };
        for container in containers.make_mut().iter_mut().filter_map(Value::as_map_mut) {
            let mounts = container.get("volumeMounts").map_or(&[][..], Value::items);
            let others: Vec<_> = mounts.iter().filter(|mount| !is_token(mount)).cloned().collect();
            match others.len() {
                count if count == mounts.len() => {}
                0 => _ = container.remove("volumeMounts"),
                _ => container.insert("volumeMounts", others.into()),
            }
        }
    }
}

/// An entry of `stringData` wins over that of `data`, and so would undo a change to it.
fn remove_outdated_text(secret: &mut Value, before: &Value, after: &Value) {
    let is_current = |key: &str| {
        before.field("data").get(key) == after.field("data").get(key) || after.field("stringData").get(key).is_some()
    };
    let texts = secret.field("stringData").entries();
    let current: Map = texts.iter().filter(|(key, _)| is_current(key)).cloned().collect();
    match (current.len() == texts.len(), secret.as_map_mut()) {
        (false, Some(secret)) if current.is_empty() => _ = secret.remove("stringData"),
        (false, Some(secret)) => secret.insert("stringData", current.into()),
        _ => {}
    }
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
