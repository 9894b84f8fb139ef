//! Tallies and renders results.

mod diagnostic;
mod palette;
mod snippet;

pub(crate) use diagnostic::render_diagnostic;
pub(crate) use palette::Palette;
