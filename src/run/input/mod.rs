//! From paths on the command line to Kubernetes objects: find the files, stream their documents, check each one.

mod discover;
mod file;
mod objects;
mod rereadable;
#[cfg(test)]
mod tests;

pub(crate) use discover::discover;
pub(crate) use file::{InputFile, Source};
pub(crate) use objects::objects;
pub(crate) use rereadable::Rereadable;
