//! Runs the real binary. One crate holds every end-to-end test, so that it links once.
#![cfg(test)]

mod annotate;
mod flags;
mod output;
mod pod_security;
mod language;
mod output;
mod refused_policies;
mod sandbox;
