//! Everything that a run writes: to the terminal, to reports, and back to the files.

pub(crate) mod console;
pub(crate) mod destination;
mod draft;
pub(crate) mod folder;
pub(crate) mod guard;
pub(super) mod interrupt;
pub(crate) mod manifests;
pub(crate) mod progress;
mod replace;
pub(crate) mod reports;
pub(crate) mod rewrite;
mod seal;
