//! Runs the real binary. One crate holds every end-to-end test, so that it links once.
#![cfg(test)]

mod annotate;
mod authoring;
mod baseline;
mod cel_extensions;
mod cel_kinds;
mod cel_libraries;
mod cel_mutate;
mod cel_query;
mod cel_validate;
mod ci_formats;
mod cluster_state;
mod compare;
mod create;
mod exceptions;
mod explain;
mod fix;
mod flags;
mod formats;
mod generate;
mod input;
mod jp;
mod language;
mod lint;
mod lookups;
mod output;
mod pod_security;
mod refused_policies;
mod sandbox;
mod setup;
mod status;
mod test_command;
mod test_tools;
mod watch;
