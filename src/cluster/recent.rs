//! A cache of bounded size, for what the next trigger is likely to ask for again.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// There is room for a few of the largest objects that a cluster can store.
const ROOM_BYTES: usize = 4 << 20;

/// Forgets everything once it is full.
pub(crate) struct Recent<K, V>(RwLock<(FxHashMap<K, V>, usize)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub(crate) fn find(&self, key: &K) -> Option<V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).0.get(key).cloned()
    }

    /// `bytes` stands for the memory that the entry holds on to.
    pub(crate) fn keep(&self, key: K, value: V, bytes: usize) -> V {
        let (entries, held) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        // An entry that is over the limit alone counts as a part of it, or any other would push it out.
        let bytes = bytes.min(ROOM_BYTES / 2);
        if *held + bytes > ROOM_BYTES {
            entries.clear();
            *held = 0;
        }
        *held += bytes;
        entries.insert(key, value.clone());
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_last_until_the_room_is_full() {
        let recent = Recent::default();
        let get = |key: u8, fresh: u8| recent.find(&key).unwrap_or_else(|| recent.keep(key, fresh, ROOM_BYTES / 2));
        assert_eq!([get(0, 1), get(1, 2), get(0, 3), get(2, 4), get(0, 5)], [1, 2, 1, 4, 5]);
    }
}
