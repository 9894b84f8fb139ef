//! Facts of Kubernetes and of Go that policies depend on.

pub(crate) mod certificate;
pub(crate) mod digest;
pub(crate) mod duration;
pub(crate) mod go_float;
pub(crate) mod go_regex;
pub(crate) mod go_time;
pub(crate) mod go_url;
pub(crate) mod image;
pub(crate) mod kinds;
mod list;
pub(crate) mod names;
mod pod_template;
pub(crate) mod quantity;
pub(crate) mod random_text;
mod resource;
pub(crate) mod schema;
pub(crate) mod selector;
pub(crate) mod stored;
pub(crate) mod typed;
pub(crate) mod version_range;
pub(crate) mod wildcard;

pub(crate) use list::with_item;
pub(crate) use pod_template::pod_spec_keys;
pub(crate) use resource::{Identity, Resource, split_api_version};
