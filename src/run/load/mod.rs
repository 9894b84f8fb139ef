//! From paths on the command line to Kubernetes objects: find the sources, stream their documents, check each one.

pub(super) mod charts;
pub(super) mod cluster_state;
mod clusters;
pub(super) mod compile;
pub(crate) mod config;
mod config_targets;
mod discover;
mod documents;
pub(crate) mod exceptions;
mod hidden;
mod ignored;
pub(super) mod kustomization;
mod objects;
mod parts;
mod rereadable;
pub(crate) mod settings;
mod source;
mod suspect;
#[cfg(test)]
mod tests;
pub(super) mod unused_values;
mod walk;

pub(super) use clusters::Cluster;
pub(crate) use clusters::Targets;
pub(super) use discover::Discovered;
pub(super) use documents::{
    Input, first_document, inputs, inputs_noting_empty, inputs_noting_gaps, internal_error, place_of, single,
    single_noting,
};
pub(super) use hidden::{Sought, is_called_like};
pub(crate) use ignored::IgnoreRules;
pub(super) use ignored::Ignored;
pub(super) use objects::{Objects, objects, objects_of_stream};
use objects::{cut_list, objects_of_item};
pub(super) use parts::{Part, Share, parts};
pub(super) use rereadable::Rereadable;
pub(crate) use source::{Source, is_url, unreadable};
pub(crate) use walk::Wanted;
pub(super) use walk::{Walk, has_manifest_extension};

use std::path::PathBuf;
use std::sync::Arc;

use super::Threads;

/// How a command reads its input.
#[derive(Clone)]
pub(crate) struct Loader {
    pub(crate) ignore: IgnoreRules,
    pub(crate) threads: Threads,
    /// What an editor holds in place of files, by their real paths.
    pub(crate) unsaved: Arc<[(PathBuf, Arc<str>)]>,
}

impl Loader {
    pub(crate) fn new(ignore: IgnoreRules, threads: Threads) -> Self {
        Self { ignore, threads, unsaved: Arc::default() }
    }

    /// For work that is itself one of many parallel items.
    pub(crate) fn on_one_thread(ignore: &IgnoreRules) -> Self {
        Self::new(ignore.clone(), Threads(Some(std::num::NonZeroUsize::MIN)))
    }
}
