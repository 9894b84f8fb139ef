//! Tallies and renders results.

pub(crate) mod annotation;
pub(crate) mod baseline;
pub(crate) mod compare;
mod concise;
pub(crate) mod coverage;
mod diagnostic;
mod diff;
mod exceptions;
mod finding;
mod fingerprints;
mod format;
mod github;
mod gitlab;
mod json;
mod junit;
mod markdown;
mod palette;
mod policy_report;
mod position;
mod sarif;
mod snippet;
mod statistics;
mod table;
mod tally;
pub(crate) mod test;
mod text;

pub(crate) use diagnostic::render_diagnostic;
pub(crate) use diff::render_patch;
pub(crate) use exceptions::GeneratedExceptions;
pub(crate) use finding::{Finding, Repository};
pub(crate) use format::{Assembler, Checked, Format, Renderer, ReportFormat, Syntax};
pub(crate) use github::without_commands;
pub(crate) use palette::Palette;
pub(crate) use position::rule_label;
pub(crate) use statistics::Statistics;
pub(crate) use tally::Tally;
