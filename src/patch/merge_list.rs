//! Merges the lists whose items have an identity, such as containers by name. The overlay's items come first.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::losses::{Cause, Losses};
use super::merge::{DIRECTIVE_KEY, Directive, merge};
use super::scalar_text;
use crate::schema::Schema;
use crate::value::{Str, Value};

/// An item's value for each merge key, empty where it has none.
type Identity = Vec<Str>;

/// Stands for `""` in an identity. No real key holds a NUL.
const BLANK_KEY: &str = "\0";

/// An anchored item is copied for each item of the resource, so an overlay can be as long as that list.
const LONGEST_SCANNED: usize = 16;

pub(super) fn merge_list(
    current: Option<&[Value]>,
    overlay: &[Value],
    schema: Schema<'static>,
    losses: &mut Losses<'_>,
) -> Result<Option<Value>, String> {
    // An item that holds nothing but a directive speaks for the list.
    let marker = overlay.iter().find(|item| item.get(DIRECTIVE_KEY).is_some()).filter(|item| item.entries().len() == 1);
    let current = match marker.map_or(Ok(Directive::Merge), Directive::of)? {
        Directive::Delete => return Ok(None),
        Directive::Replace => None,
        Directive::Merge => current,
    };
    let overlay: Vec<&Value> = overlay.iter().filter(|item| Some(*item) != marker).collect();
    let mut keys = schema.list_keys().unwrap_or_default();
    if keys.is_empty() {
        keys.extend(schema.patch_merge_key());
    }
    if keys.is_empty() {
        return Ok(Some(union(overlay.into_iter().chain(current.unwrap_or_default()))));
    }
    KeyedList { keys, schema: schema.item() }.merge(current, &overlay, losses).map(|items| Some(items.into()))
}

/// A list of scalars, such as finalizers, is a set.
fn union<'a>(items: impl Iterator<Item = &'a Value>) -> Value {
    let mut seen = FxHashSet::default();
    items.filter(|item| !item.is_null() && scalar_text(item).is_none_or(|text| seen.insert(text))).cloned().collect()
}

struct KeyedList {
    keys: Vec<&'static str>,
    schema: Option<Schema<'static>>,
}

/// Where the items of a list stand. They are indexed by their first merge key if many will be looked for.
struct Places {
    count: usize,
    by_key: Option<FxHashMap<Str, Vec<usize>>>,
}

impl Places {
    fn of(list: Option<&KeyedList>, items: &mut dyn Iterator<Item = &Value>) -> Self {
        let Some((list, key)) = list.and_then(|list| Some((list, list.keys.first()?))) else {
            return Self { count: items.size_hint().0, by_key: None };
        };
        let (count, mut by_key) = (items.size_hint().0, FxHashMap::<_, Vec<_>>::default());
        items.enumerate().for_each(|(place, item)| by_key.entry(list.key_text(item, key)).or_default().push(place));
        Self { count, by_key: Some(by_key) }
    }

    /// The first place that `is_wanted` takes, which only that of an item with this `identity` may be.
    fn find(&self, identity: &[Str], is_wanted: &dyn Fn(usize) -> bool) -> Option<usize> {
        match (&self.by_key, identity.first()) {
            (Some(by_key), Some(key)) if !key.is_empty() => {
                by_key.get(key)?.iter().copied().find(|place| is_wanted(*place))
            }
            _ => (0..self.count).find(|place| is_wanted(*place)),
        }
    }
}

impl KeyedList {
    fn merge(
        mut self,
        current: Option<&[Value]>,
        overlay: &[&Value],
        losses: &mut Losses<'_>,
    ) -> Result<Vec<Value>, String> {
        // A new list is merged into itself, which removes its nulls, directives and repeats.
        let mut items = current.map_or_else(|| overlay.iter().copied().cloned().collect(), <[Value]>::to_vec);
        self.drop_unused_keys(&items, overlay);
        // Upstream quirk: of a new list with items that have no key, only the last of those is left.
        let is_keyless =
            |item: &&&Value| item.as_map().is_some() && self.keys.iter().all(|key| item.get(key).is_none());
        if current.is_none()
            && let Some(keyless) = overlay.iter().rfind(is_keyless)
        {
            losses.note(overlay.len() - 1, Cause::KeylessItem);
            return Ok(vec![(*keyless).clone()]);
        }
        let (mut front, mut added, mut cause) = (Vec::new(), Vec::new(), Cause::RepeatedKey);
        // How many of the resource's items should be left.
        let mut due = current.unwrap_or_default().iter().filter(|item| !item.entries().is_empty()).count();
        let is_long = overlay.len() > LONGEST_SCANNED;
        let places = |items: &mut dyn Iterator<Item = &Value>| Places::of(is_long.then_some(&self), items);
        let (patches, mut slots) = (places(&mut overlay.iter().copied()), places(&mut items.iter()));
        for identity in self.identities(overlay, &items) {
            if identity.iter().all(|part| part.is_empty()) {
                // Upstream quirk: an overlay item without a key removes every item that the overlay has not yet named.
                items.retain(|item| current.is_some() && !self.has_every_key(item));
                (cause, slots) = (Cause::KeylessItem, places(&mut items.iter()));
                continue;
            }
            let agrees = |item: Option<&Value>| item.is_some_and(|item| self.agrees(item, &identity));
            let patch = patches.find(&identity, &|place| agrees(overlay.get(place).copied()));
            let Some(patch) = patch.and_then(|place| overlay.get(place)) else { continue };
            let slot = slots.find(&identity, &|place| agrees(items.get(place))).and_then(|place| items.get_mut(place));
            match (merge(current.and(slot.as_deref()), patch, self.schema, losses)?, slot) {
                (None, _) => {
                    let before = items.len();
                    items.retain(|item| !(self.agrees(item, &identity) && self.has_every_key(item)));
                    due = due.saturating_sub(before - items.len());
                    slots = Places { count: items.len(), by_key: None };
                }
                (Some(merged), slot) => {
                    added.extend(slot.is_none().then(|| merged.clone()));
                    // Upstream quirk: `$patch: replace` in an item leaves an existing item as it was.
                    let is_ignored = current.is_some() && Directive::of(patch)? == Directive::Replace;
                    if let Some(slot) = slot.filter(|_| !is_ignored) {
                        *slot = merged.clone();
                    }
                    front.push(merged);
                }
            }
        }
        let joined = self.join(front, items);
        let kept = places(&mut joined.iter());
        let is_kept =
            |item: &&Value| kept.find(&self.identity(item), &|place| joined.get(place) == Some(item)).is_some();
        let new = added.iter().filter(is_kept).count();
        losses.note((due + new).saturating_sub(joined.len()), cause);
        Ok(joined)
    }

    /// A key that no item has, such as `protocol`, takes no part.
    fn drop_unused_keys(&mut self, items: &[Value], overlay: &[&Value]) {
        let is_used = |key: &&str| items.iter().chain(overlay.iter().copied()).any(|item| !part(item, key).is_empty());
        if self.keys.iter().any(is_used) {
            self.keys.retain(is_used);
        }
    }

    /// The distinct identities of the overlay's items, in order.
    ///
    /// Upstream quirk: a port without a protocol borrows one from its namesake, and then matches only that one.
    fn identities(&self, overlay: &[&Value], items: &[Value]) -> Vec<Identity> {
        let mut seen = FxHashSet::default();
        let completed = overlay.iter().map(|item| {
            let own = self.identity(item);
            if own.iter().all(|part| part.is_empty()) || own.iter().all(|part| !part.is_empty()) {
                return own;
            }
            let mut others = overlay.iter().copied().chain(items);
            others
                .rfind(|other| self.agrees(other, &own) && self.has_every_key(other))
                .map_or(own, |other| self.identity(other))
        });
        completed.filter(|identity| seen.insert(identity.clone())).collect()
    }

    /// Puts the resource's items after the overlay's.
    ///
    /// Upstream quirk: of several items with one identity, the last is kept. With one key it takes the
    /// place of the first; with two it stays where it is, so patched ports do not move to the front.
    fn join(&self, front: Vec<Value>, items: Vec<Value>) -> Vec<Value> {
        let Some(primary) = self.keys.first() else { return front };
        // Only items with the same first key can agree, so each is chained to the one before it with that key.
        let mut latest: FxHashMap<Str, usize> =
            FxHashMap::with_capacity_and_hasher(front.len() + items.len(), FxBuildHasher);
        let mut joined: Vec<(Option<Value>, Option<usize>)> = Vec::with_capacity(front.len() + items.len());
        let from_overlay = front.len();
        for (rank, item) in front.into_iter().chain(items).enumerate() {
            let name = self.key_text(&item, primary);
            if name.is_empty() {
                joined.extend((rank < from_overlay || !item.entries().is_empty()).then_some((Some(item), None)));
                continue;
            }
            let before = latest.get(&name).copied();
            let mut earlier = before.filter(|_| rank >= from_overlay);
            let mut first = None;
            while let Some((place, (other, next))) = earlier.and_then(|place| Some((place, joined.get_mut(place)?))) {
                other.take_if(|other| self.keys.len() > 1 && self.agrees(other, &self.identity(&item)));
                (first, earlier) = (Some(place), *next);
            }
            match first.filter(|_| self.keys.len() == 1).and_then(|place| joined.get_mut(place)) {
                Some((slot, _)) => *slot = Some(item),
                None => {
                    latest.insert(name, joined.len());
                    joined.push((Some(item), before));
                }
            }
        }
        joined.into_iter().filter_map(|(item, _)| item).collect()
    }

    fn identity(&self, item: &Value) -> Identity {
        self.keys.iter().map(|key| self.key_text(item, key)).collect()
    }

    /// A sole key that is written as `""` identifies its item, unlike one that is absent.
    fn key_text(&self, item: &Value, key: &str) -> Str {
        if self.keys.len() == 1 && item.get(key).and_then(Value::as_str) == Some("") {
            return Str::new_static(BLANK_KEY);
        }
        part(item, key)
    }

    /// Whether the item has every value that the identity gives.
    fn agrees(&self, item: &Value, identity: &[Str]) -> bool {
        self.keys.iter().zip(identity).all(|(key, wanted)| wanted.is_empty() || self.key_text(item, key) == *wanted)
    }

    fn has_every_key(&self, item: &Value) -> bool {
        self.keys.iter().all(|key| item.get(key).is_some())
    }
}

fn part(item: &Value, key: &str) -> Str {
    item.get(key).filter(|value| !value.is_null()).and_then(scalar_text).unwrap_or_default()
}
