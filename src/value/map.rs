//! A shared map that keeps key order. Manifests have few keys per map, so a scan beats hashing.

use std::vec::Drain;

use ecow::EcoVec;
use rustc_hash::FxHashMap;

use super::{Str, Value};

/// Above this size, work on every key goes through a hash table, to stay linear.
const SCAN_LIMIT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Map(EcoVec<(Str, Value)>);

impl Map {
    pub(crate) const fn new() -> Self {
        Self(EcoVec::new())
    }

    /// Builds a map in one pass. A repeated key keeps its first place and its last value.
    pub(crate) fn from_entries(entries: impl IntoIterator<Item = (Str, Value)>) -> Self {
        let entries = entries.into_iter();
        let (mut map, mut places) = (Self::with_capacity(entries.size_hint().0), FxHashMap::default());
        for (key, value) in entries {
            map.insert_among(&mut places, key, value);
        }
        map
    }

    pub(crate) fn with_capacity(entries: usize) -> Self {
        Self(EcoVec::with_capacity(entries))
    }

    /// As `insert`. `places` is filled with the place of each key once a scan would be slow.
    fn insert_among(&mut self, places: &mut FxHashMap<Str, usize>, key: Str, value: Value) {
        if self.len() < SCAN_LIMIT {
            return self.put(key, value);
        }
        if places.is_empty() {
            places.extend(self.keys().cloned().zip(0..));
        }
        let place = *places.entry(key.clone()).or_insert(self.len());
        match self.0.make_mut().get_mut(place) {
            Some(entry) => entry.1 = value,
            None => self.0.push((key, value)),
        }
    }

    /// As `from_entries`, but quicker, since the keys can be compared before any is moved.
    pub(crate) fn from_drain(entries: Drain<'_, (Str, Value)>) -> Self {
        let all = entries.as_slice();
        // Only a key whose length has been seen can be a repeat.
        let mut lengths = 0_u64;
        let mut is_new = |place: usize, key: &Str| {
            let length = length_bit(key);
            let is_suspect = lengths & length != 0;
            lengths |= length;
            !is_suspect || !all.iter().take(place).any(|(other, _)| is_named(other, key))
        };
        if all.len() > SCAN_LIMIT || !all.iter().enumerate().all(|(place, (key, _))| is_new(place, key)) {
            return Self::from_entries(entries);
        }
        let mut moved = EcoVec::with_capacity(entries.len());
        entries.for_each(|entry| moved.push(entry));
        Self(moved)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[(Str, Value)] {
        &self.0
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Str> {
        self.0.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    /// It has too many callers to be copied into each.
    #[inline(never)]
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| is_named(name, key)).map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let place = self.place(key)?;
        self.0.make_mut().get_mut(place).map(|(_, value)| value)
    }

    /// Replaces the value of `key` where it stands, or appends it.
    pub(crate) fn insert(&mut self, key: impl Into<Str>, value: Value) {
        self.put(key.into(), value);
    }

    fn put(&mut self, key: Str, value: Value) {
        match self.get_mut(&key) {
            Some(slot) => *slot = value,
            None => self.0.push((key, value)),
        }
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Value> {
        self.place(key).map(|place| self.0.remove(place).1)
    }

    fn place(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| is_named(name, key))
    }
}

/// A set of such bits tells at once that most keys are not among those of a map.
#[inline]
pub(crate) fn length_bit(key: &str) -> u64 {
    1 << (key.len() % 64)
}

/// Most keys are too short to repay a call of `memcmp`. Their two ends, which may overlap, cover them.
#[inline(always)]
fn is_named(name: &Str, key: &str) -> bool {
    #[inline(always)]
    fn have_same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.split_at(left.len() - N).1 == right.split_at(right.len() - N).1
    }
    let (name, key) = (name.as_bytes(), key.as_bytes());
    name.len() == key.len()
        && match key.len() {
            4..8 => have_same_ends::<4>(name, key),
            8..=16 => have_same_ends::<8>(name, key),
            _ => name == key,
        }
}

impl FromIterator<(Str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Value)>>(entries: I) -> Self {
        Self::from_entries(entries)
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        if std::ptr::eq(self.entries(), other.entries()) {
            return true;
        }
        if self.len() != other.len() {
            return false;
        }
        if self.len() <= SCAN_LIMIT {
            // A changed copy keeps the order of its keys.
            return self.0.iter().zip(&other.0).all(|((key, value), (name, beside))| {
                if is_named(name, key) { value == beside } else { other.get(key) == Some(value) }
            });
        }
        let theirs: FxHashMap<&Str, &Value> = other.0.iter().map(|(key, value)| (key, value)).collect();
        self.0.iter().all(|(key, value)| theirs.get(key) == Some(&value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_key_keeps_its_place_and_takes_the_last_value() {
        for size in [3_usize, 100] {
            let map: Map = (0..2 * size).map(|n| (Str::from(format!("k{}", n % size)), Value::from(n))).collect();
            assert_eq!(map.len(), size);
            assert_eq!(map.entries()[1], ("k1".into(), Value::from(size + 1)));
        }
    }
}
