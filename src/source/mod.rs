//! Where input came from, and diagnostics that point back at it.

mod cuts;
mod diagnostic;
mod document;
mod help;
pub(crate) mod inert;
mod rendered;
pub(crate) mod spelling;
mod told;

pub(crate) use cuts::{Cuts, Item};
pub(crate) use diagnostic::{Diagnostic, Severity};
pub(crate) use document::{Document, Origin, Place};
pub(crate) use help::{Help, Remedy};
pub(crate) use rendered::{Rendered, Rendition, Traced, Tracer};
pub(crate) use told::Told;
