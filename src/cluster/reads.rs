//! What a rule has read from the cluster, and digests that tell whether it still reads the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::snapshot::Key;
use crate::value::{Map, Str, Value};

/// Parts of the names of the functions that read the clock, in JMESPath and CEL.
const CLOCK_WORDS: [&str; 3] = ["time_now", "time_since", "now("];

/// One question that was put to the snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Read(pub(super) Question);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Question {
    /// One object, or its absence.
    Object(Key),
    /// Every object of a kind.
    Kind(Str),
    /// The kinds in a group.
    Group(Str),
}

/// Tells apart even values that are equal, such as `1` and `1.0`, since a message may show the difference.
#[derive(Clone, Default)]
pub(crate) struct Digest {
    hasher: DefaultHasher,
    /// Data counts too, as a variable's value may hold further variables.
    names_clock: bool,
}

impl Digest {
    pub(crate) fn add(&mut self, part: impl Hash) {
        part.hash(&mut self.hasher);
    }

    pub(crate) fn add_value(&mut self, value: &Value) {
        self.add(std::mem::discriminant(value));
        match value {
            Value::Null => {}
            Value::Bool(flag) => self.add(flag),
            Value::Int(number) => self.add(number),
            Value::Float(number) => self.add(number.to_bits()),
            Value::String(text) => {
                self.names_clock |= text.contains('(') && CLOCK_WORDS.iter().any(|word| text.contains(word));
                self.add(text);
            }
            Value::List(items) => {
                self.add(items.len());
                items.iter().for_each(|item| self.add_value(item));
            }
            Value::Map(map) => self.add_map(map),
        }
    }

    pub(crate) fn add_map(&mut self, map: &Map) {
        self.add(map.len());
        for (key, child) in map.entries() {
            self.add(key);
            self.add_value(child);
        }
    }

    pub(crate) fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Self {
        let mut digest = Self::default();
        values.into_iter().for_each(|value| digest.add_value(value));
        digest
    }

    /// `None` if what was added may read the clock, so that no result of it lasts.
    pub(crate) fn version(&self) -> Option<u64> {
        (!self.names_clock).then(|| self.hasher.finish())
    }
}
