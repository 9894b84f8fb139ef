//! Keeps what one run made for the next, and no longer.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(crate) struct Memo<K, V> {
    /// Each with whether this run has asked for it.
    entries: Mutex<FxHashMap<K, (V, bool)>>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub(crate) fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, is_used)) = entries().get_mut(&key) {
            *is_used = true;
            return known.clone();
        }
        let made = make();
        entries().insert(key, (made.clone(), true));
        made
    }

    /// Ends a run: drops what it did not ask for.
    pub(crate) fn sweep(&mut self) {
        let entries = self.entries.get_mut().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}
