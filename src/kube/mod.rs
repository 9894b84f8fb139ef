//! Facts of Kubernetes and of Go that policies depend on.

mod resource;

pub(crate) use resource::{Identity, Resource, split_api_version};
