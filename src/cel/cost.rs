//! The limit on the time and the memory that one evaluation may take.

use std::cell::Cell;

use super::{Error, Val};
use crate::value::{MAX_DEPTH, Value};

/// A unit is one step, one stored item, or ten bytes. This is three times what Kubernetes allows.
const LIMIT: usize = 3_000_000;
const BYTES_PER_UNIT: usize = 10;
/// Maps are scanned, at many keys to the time of a step.
const KEYS_PER_UNIT: usize = 32;

pub(super) struct Budget(pub(super) Cell<usize>);

impl Budget {
    pub(super) fn full() -> Self {
        Self(Cell::new(LIMIT))
    }

    /// For work that can be given up at no loss.
    pub(super) fn small() -> Self {
        Self(Cell::new(LIMIT / 3))
    }

    pub(super) fn charge(&self, units: usize) -> Result<(), Error> {
        let left = self.0.get().checked_sub(units);
        self.0.set(left.unwrap_or_default());
        if left.is_some() { Ok(()) } else { Err(Error::CostLimit) }
    }

    pub(super) fn charge_lookup(&self, keys: usize) -> Result<(), Error> {
        self.charge(keys / KEYS_PER_UNIT)
    }

    /// Pays for one pass over a string or bytes.
    pub(super) fn charge_text(&self, value: &Val) -> Result<(), Error> {
        match value {
            Val::String(text) => self.charge(text.len() / BYTES_PER_UNIT),
            Val::Bytes(bytes) => self.charge(bytes.len() / BYTES_PER_UNIT),
            _ => Ok(()),
        }
    }

    /// Pays for putting `value` in a list or map. Shared parts count each time, or doubling would be free.
    pub(super) fn charge_storing(&self, value: &Val) -> Result<(), Error> {
        self.weigh(value, false, 0)
    }

    /// Pays for a visit to every node of `value`, those of manifests included.
    pub(super) fn charge_reading(&self, value: &Val) -> Result<(), Error> {
        self.weigh(value, true, 0)
    }

    fn weigh(&self, value: &Val, enters_json: bool, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(Error::failed(format_args!("a value is nested more than {MAX_DEPTH} deep")));
        }
        self.charge(1)?;
        let inner = |value: &Val| self.weigh(value, enters_json, depth + 1);
        let json = |value: &Value| inner(&value.into());
        match value {
            Val::List(items) => items.iter().try_for_each(inner),
            Val::Object(object) => self.weigh(&Val::Map(object.fields.clone()), enters_json, depth),
            Val::Map(entries) => entries.iter().try_for_each(|(key, value)| {
                self.charge_lookup(if enters_json { entries.len() } else { 0 })?;
                inner(key).and_then(|()| inner(value))
            }),
            Val::Optional(Some(value)) => inner(value),
            Val::JsonList(items) if enters_json => items.iter().try_for_each(json),
            Val::JsonMap(map) if enters_json => map.entries().iter().try_for_each(|(key, value)| {
                self.charge(key.len() / BYTES_PER_UNIT)?;
                json(value)
            }),
            _ => self.charge_text(value),
        }
    }
}
