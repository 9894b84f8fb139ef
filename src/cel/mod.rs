//! The Common Expression Language: compiled once to a tree, evaluated directly on `Value`.

mod compare;
mod error;
mod extensions;
mod function;
mod host;
mod kubernetes;
mod kyverno;
mod opaque;
mod val;

pub(crate) use error::Error;
pub(crate) use host::Host;
pub(crate) use val::{ListView, MapView, Val};
