//! The interface that every output format has, and the choice among them.

mod concise;
pub(super) mod exceptions;
mod fingerprints;
mod github;
mod gitlab;
mod json;
pub(super) mod junit;
pub(super) mod markdown;
mod policy_report;
mod sarif;
mod table;
mod text;

use std::borrow::Cow;

use super::finding::{Finder, Finding, Repository};
use super::{Palette, Tally};
use crate::engine::Outcome;
use crate::kube::Resource;
use crate::source::Diagnostic;
use crate::value::Value;
use concise::{Concise, Lines};
use exceptions::GeneratedExceptions;
use github::Github;
use gitlab::Gitlab;
use json::Json;
use junit::Junit;
use markdown::Markdown;
use policy_report::PolicyReport;
use sarif::Sarif;
use table::Table;
use text::Text;

#[derive(Clone)]
pub(crate) enum Format {
    Text,
    Table {
        detailed: bool,
    },
    PolicyReport(Syntax),
    Exceptions(GeneratedExceptions),
    /// Nothing, since a `ReportFormat` has taken the stream.
    Replaced,
}

/// A format that holds diagnostics beside results, and that `--report` can write.
#[derive(Clone, Copy)]
pub(crate) enum ReportFormat {
    Concise,
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Markdown,
}

impl ReportFormat {
    pub(crate) fn renderer(self, repository: &Repository) -> Box<dyn Renderer> {
        let finder = Finder::new(repository);
        match self {
            Self::Concise => Box::new(Concise(finder)),
            Self::Json => Box::new(Json(finder)),
            Self::Sarif => Box::new(Sarif(finder)),
            Self::Junit => Box::new(Junit(finder)),
            Self::Gitlab => Box::new(Gitlab(finder)),
            Self::Github => Box::new(Github(finder)),
            Self::Markdown => Box::new(Markdown(finder)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
}

impl Format {
    pub(crate) fn renderer(&self, palette: Palette, now: jiff::Timestamp) -> Box<dyn Renderer> {
        match *self {
            Self::Text => Box::new(Text::new(palette)),
            Self::Table { detailed } => Box::new(Table { palette, detailed }),
            Self::PolicyReport(syntax) => Box::new(PolicyReport::new(syntax, now)),
            Self::Exceptions(ref exceptions) => Box::new(exceptions.clone()),
            Self::Replaced => Box::new(Silent),
        }
    }

    /// Whether a program reads it, so that nothing else may share its stream.
    pub(crate) fn is_for_machines(&self) -> bool {
        matches!(self, Self::PolicyReport(_) | Self::Exceptions(_) | Self::Replaced)
    }
}

/// All that is known about one resource once it has been evaluated.
pub(crate) struct Checked<'a> {
    pub(crate) resource: &'a Resource,
    pub(crate) outcome: &'a Outcome,
    pub(crate) annotation_patch: &'a [Value],
    /// How a generated resource came about. Empty for one that was read from a file.
    pub(crate) chain: &'a str,
}

/// The half of a format that runs on the workers, in any order.
pub(crate) trait Renderer: Sync {
    /// Appends one resource's piece of the output. Pieces may be concatenated.
    fn render(&self, checked: &Checked<'_>, out: &mut String);

    fn assembler(&self) -> Box<dyn Assembler>;
}

/// The half of a format that sees the pieces in input order. Each method returns the text to write next.
pub(crate) trait Assembler: Send {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str>;

    /// Takes a diagnostic, between pieces. Only a `ReportFormat` gets any.
    fn diagnose(&mut self, _: &Finding<'_>) -> String {
        String::new()
    }

    /// After the last piece, leaves out what the format's readers would refuse, and gives a notice if it did.
    fn cut(&mut self) -> Option<Diagnostic> {
        None
    }

    fn finish(self: Box<Self>, tally: Tally) -> String;
}

struct Silent;

impl Renderer for Silent {
    fn render(&self, _: &Checked<'_>, _: &mut String) {}

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Lines(|_| String::new()))
    }
}
