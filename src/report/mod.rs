//! Tallies and renders results.

pub(crate) mod annotation;
mod diagnostic;
mod palette;
mod snippet;

pub(crate) use diagnostic::render_diagnostic;
pub(crate) use palette::Palette;
