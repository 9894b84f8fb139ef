//! Applies Kyverno policies to Kubernetes manifests, offline.
//!
//! The command line is the public surface, so this crate exports only its entry point.

mod cel;
mod cli;
mod cluster;
mod engine;
mod jmespath;
mod kube;
mod lint;
mod patch;
mod pattern;
mod plan;
mod policy;
mod pss;
mod report;
mod run;
mod source;
mod value;
mod yaml;

pub use cli::main;
