//! Facts of Kubernetes that policies depend on.

pub(crate) mod conversion;
pub(crate) mod image;
pub(crate) mod kinds;
mod list;
pub(crate) mod names;
mod pod_template;
pub(crate) mod quantity;
mod resource;
pub(crate) mod selector;
pub(crate) mod wildcard;

pub(crate) use list::with_item;
pub(crate) use pod_template::pod_spec_keys;
pub(crate) use resource::{Identity, Resource, split_api_version};
