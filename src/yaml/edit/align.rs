//! Decides which written entry or item each part of the new value continues.

use rustc_hash::FxHashMap;

use super::layout::Node;
use crate::value::{Str, Value};

/// How many unclaimed items are compared with each new one, which keeps the work on a long list linear.
const CANDIDATES: usize = 256;

/// One part of the edited collection. An index counts the written children.
pub(super) enum Part<'a> {
    Kept { index: usize, before: &'a Value, after: &'a Value },
    Removed { index: usize },
    Added { key: Option<&'a Str>, value: &'a Value },
}

/// The parts in their new order. Written keys keep theirs, and new keys come last.
pub(super) fn align<'a>(node: &Node, before: &'a Value, after: &'a Value) -> Vec<Part<'a>> {
    if after.as_list().is_some() {
        return items(before.items(), after.items());
    }
    let by_key = |map: &'a Value| map.entries().iter().map(|(key, value)| (key, value)).collect::<FxHashMap<_, _>>();
    let (old, new) = (by_key(before), by_key(after));
    let keys = || node.children.iter().enumerate().filter_map(|(index, child)| Some((child.key.as_ref()?, index)));
    let last: FxHashMap<_, _> = keys().collect();
    let written = keys().map(|(key, index)| match old.get(key).zip(new.get(key)) {
        Some((before, after)) if last.get(key) == Some(&index) => Part::Kept { index, before, after },
        // A later entry with the same key hides this one.
        Some((before, _)) => Part::Kept { index, before, after: before },
        None => Part::Removed { index },
    });
    let added = after.entries().iter().filter(|(key, value)| !last.contains_key(key) && old.get(key) != Some(&value));
    written.chain(added.map(|(key, value)| Part::Added { key: Some(key), value })).collect()
}

fn items<'a>(before: &'a [Value], after: &'a [Value]) -> Vec<Part<'a>> {
    let mut sources: Vec<Option<usize>> = vec![None; after.len()];
    let mut free: std::collections::BTreeMap<usize, &Value> = before.iter().enumerate().collect();
    let measures: [fn(&Value, &Value) -> usize; 3] = [
        |old, new| usize::from(old == new),
        |old, new| usize::from(old.get("name").is_some_and(|name| new.get("name") == Some(name))),
        |old, new| old.entries().iter().filter(|(key, value)| new.get(key) == Some(value)).count(),
    ];
    for likeness in measures {
        let mut next = 0;
        for (source, new) in sources.iter_mut().zip(after) {
            if source.is_none() {
                let candidates = free.range(next..).chain(free.range(..next)).take(CANDIDATES);
                let scores = candidates.map(|(index, old)| (*index, likeness(old, new)));
                let best = scores.filter(|(_, score)| *score > 0).min_by_key(|(_, score)| std::cmp::Reverse(*score));
                *source = best.map(|(index, _)| index);
            }
            if let Some(index) = *source {
                free.remove(&index);
                next = index + 1;
            }
        }
    }
    let mut next = 0;
    for source in &mut sources {
        *source = source.or_else(|| free.remove(&next).map(|_| next));
        next = source.map_or(next, |index| index + 1);
    }
    let mut parts = Vec::new();
    let mut removed = free.into_keys().peekable();
    for (source, after) in sources.into_iter().zip(after) {
        let Some((index, before)) = source.and_then(|index| Some((index, before.get(index)?))) else {
            parts.push(Part::Added { key: None, value: after });
            continue;
        };
        parts.extend(std::iter::from_fn(|| removed.next_if(|gone| *gone < index)).map(|index| Part::Removed { index }));
        parts.push(Part::Kept { index, before, after });
    }
    parts.extend(removed.map(|index| Part::Removed { index }));
    parts
}
