//! The fake dynamic client: a shared, read-only snapshot, under an overlay that holds one trigger's writes.

mod client;
mod discovery;
mod error;
mod field_selector;
mod merge;
mod metadata;
mod ownership;
mod rest;
mod snapshot;

use std::collections::BTreeMap;

pub(crate) use client::{Client, ListQuery};
pub(crate) use error::Error;
pub(crate) use field_selector::FieldSelector;
pub(crate) use merge::merge_by_field;
pub(crate) use metadata::without_server_metadata;
pub(crate) use snapshot::Snapshot;

use crate::kube::Identity;
use crate::value::Value;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct AlreadyExists;

#[derive(Debug, Default)]
pub(crate) struct Overlay {
    written: BTreeMap<Identity, Value>,
}

impl Overlay {
    pub(crate) fn create(&mut self, object: &Value) -> Result<(), AlreadyExists> {
        let identity = Identity::of(object);
        if self.written.contains_key(&identity) {
            return Err(AlreadyExists);
        }
        self.written.insert(identity, object.clone());
        Ok(())
    }
}
