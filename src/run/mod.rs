//! Files, scheduling, and the work of each command.

pub(crate) mod apply;
pub(crate) mod cel;
mod cluster_state;
pub(crate) mod compare;
mod compile;
pub(crate) mod config;
mod console;
pub(crate) mod create;
mod draft;
pub(crate) mod exceptions;
mod input;
pub(crate) mod jp;
pub(crate) mod lint;
mod load;
mod manifests;
mod progress;
pub(crate) mod reports;
mod rewrite;
mod schedule;
pub(crate) mod settings;
pub(crate) mod status;
mod stopwatch;
pub(crate) mod test;
pub(crate) mod watch;

pub(crate) use console::Console;
pub(crate) use input::{configure_ignored, is_url};
pub(crate) use schedule::{Threads, on_big_stack};
