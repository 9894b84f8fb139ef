//! From paths on the command line to Kubernetes objects: find the files, stream their documents, check each one.

pub(crate) mod cluster_state;
pub(crate) mod compile;
pub(crate) mod config;
mod discover;
mod documents;
pub(crate) mod exceptions;
mod file;
mod ignored;
mod objects;
mod rereadable;
pub(crate) mod settings;
#[cfg(test)]
mod tests;

pub(crate) use discover::{discover, has_manifest_extension, is_url};
pub(crate) use documents::{Input, first_document, inputs, internal_error, place_of, single};
pub(crate) use file::{InputFile, Source};
pub(crate) use ignored::{configure as configure_ignored, is_configured_out};
pub(crate) use objects::{objects, objects_of_item};
pub(crate) use rereadable::Rereadable;
