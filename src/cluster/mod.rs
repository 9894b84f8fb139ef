//! The fake dynamic client: a shared, read-only snapshot, under an overlay that holds one trigger's writes.

mod client;
mod configuration;
mod discovery;
mod error;
mod existing;
mod field_selector;
mod listing;
mod merge;
mod metadata;
mod ownership;
mod reads;
mod recent;
mod rest;
mod snapshot;
mod surroundings;
#[cfg(test)]
mod tests;

pub(crate) use client::Client;
pub(crate) use error::Error;
pub(crate) use existing::Existing;
pub(crate) use field_selector::FieldSelector;
pub(crate) use listing::{Form, ListQuery, SHORT_LISTING};
pub(crate) use merge::merge_by_field;
pub(crate) use metadata::{label_with_name, remove_metadata, without_management_labels, without_server_metadata};
pub(crate) use reads::{Digest, Read};
pub(crate) use recent::Recent;
pub(crate) use snapshot::Snapshot;
