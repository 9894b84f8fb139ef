//! Applies Kyverno policies to Kubernetes manifests, offline.
//!
//! The command line is the public surface, so this crate exports only its entry point.

mod cel;
mod cli;
mod cluster;
mod editor;
mod engine;
#[cfg(fuzzing)]
pub mod fuzzing;
mod go;
mod jmespath;
mod kube;
mod lint;
mod migrate;
mod patch;
mod pattern;
mod plan;
mod policy;
mod pss;
mod report;
mod run;
mod schema;
mod source;
mod value;
mod yaml;

// Leaving the command line out makes a build for fuzzing much quicker.
#[cfg(not(fuzzing))]
pub use cli::main;
