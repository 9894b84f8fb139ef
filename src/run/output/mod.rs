//! Everything that a run writes: to the terminal, to reports, and back to the files.

pub(crate) mod console;
pub(crate) mod draft;
pub(crate) mod manifests;
pub(crate) mod progress;
pub(crate) mod reports;
pub(crate) mod rewrite;
