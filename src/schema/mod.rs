//! The types of objects' fields, and the form in which the API server stores an object.

pub(crate) mod builtin;
pub(crate) mod stored;
pub(crate) mod typed;
