//! Tallies and renders results.

pub(crate) mod annotation;
pub(crate) mod baseline;
pub(crate) mod compare;
pub(crate) mod coverage;
mod diagnostic;
mod diff;
mod finding;
mod formats;
mod palette;
mod plain;
mod position;
mod reach;
mod snippet;
mod statistics;
mod tally;
pub(crate) mod test;
mod violation;

pub(crate) use diagnostic::render_diagnostic;
pub(crate) use diff::render_patch;
pub(crate) use finding::{Finding, Repository, Shown};
pub(crate) use formats::exceptions::GeneratedExceptions;
pub(crate) use formats::{Assembler, Checked, Format, Renderer, ReportFormat, Syntax, TextOptions};
pub(crate) use palette::Palette;
pub(crate) use position::{rule_id, rule_label};
pub(crate) use statistics::Statistics;
pub(crate) use tally::Tally;
pub(crate) use violation::{Violation, Violations};
