//! The interface that every output format has, and the choice among them.

mod concise;
pub(super) mod exceptions;
mod faults;
mod fingerprints;
mod github;
mod gitlab;
mod grouped;
mod json;
pub(super) mod junit;
pub(super) mod markdown;
mod policy_report;
mod sarif;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;

use super::finding::{Finder, Finding, Repository, Shown};
use super::{Palette, Tally};
use crate::engine::Outcome;
use crate::kube::Resource;
use crate::source::{Diagnostic, Place};
use crate::value::Value;
use crate::yaml;
use concise::{Concise, Lines};
use exceptions::GeneratedExceptions;
use faults::Faults;
use github::Github;
use gitlab::Gitlab;
use grouped::Grouped;
use json::Json;
use junit::Junit;
use markdown::Markdown;
use policy_report::PolicyReport;
use sarif::Sarif;
use table::Table;
use text::Text;
pub(crate) use text::TextOptions;

#[derive(Clone)]
pub(crate) enum Format {
    Text(TextOptions),
    Grouped(Shown),
    Table {
        detailed: bool,
        shown: Shown,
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
    Grouped,
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Markdown,
}

impl ReportFormat {
    /// Whether people read it line by line, so that `--quiet` shortens it. The others are records of a run.
    pub(crate) fn is_a_log(self) -> bool {
        matches!(self, Self::Concise | Self::Grouped | Self::Github)
    }

    pub(crate) fn renderer(self, repository: &Repository, shown: Shown) -> Box<dyn Renderer> {
        let (finder, faults) = (Finder::new(repository, shown), Faults::default());
        match self {
            Self::Concise => Box::new(Concise(finder, faults)),
            Self::Grouped => Box::new(Grouped { palette: Palette::new(false), shown }),
            Self::Json => Box::new(Json(finder)),
            Self::Sarif => Box::new(Sarif(finder, faults)),
            Self::Junit => Box::new(Junit(finder)),
            Self::Gitlab => Box::new(Gitlab(finder, faults)),
            Self::Github => Box::new(Github(finder, faults)),
            Self::Markdown => Box::new(Markdown(finder, faults)),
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
            Self::Text(options) => Box::new(Text::new(palette, options)),
            Self::Grouped(shown) => Box::new(Grouped { palette, shown }),
            Self::Table { detailed, shown } => Box::new(Table { palette, detailed, shown }),
            Self::PolicyReport(syntax) => Box::new(PolicyReport::new(syntax, now)),
            Self::Exceptions(ref exceptions) => Box::new(exceptions.clone()),
            Self::Replaced => Box::new(Silent),
        }
    }

    /// Words the results that have changed under `--watch`. It keeps nothing back for an assembler.
    pub(crate) fn renderer_of_changes(&self, palette: Palette) -> Box<dyn Renderer> {
        let options = if let Self::Text(options) = self { *options } else { TextOptions::default() };
        Box::new(Text::new(palette, options).without_joining())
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

impl<'a> Checked<'a> {
    pub(super) fn target(&self) -> Option<&'a str> {
        self.resource.origin.document.target()
    }

    /// The Helm template that it was rendered from.
    pub(super) fn template(&self) -> Option<&'a str> {
        yaml::helm_source(&self.resource.origin.document)
    }

    /// The template, unless `place` names it already.
    pub(super) fn template_beside(&self, place: &Place) -> Option<&'a str> {
        let is_named = |template: &str| template.split_once('/').is_some_and(|(_, path)| place.file.ends_with(path));
        self.template().filter(|template| place.target().is_none() || !is_named(template))
    }
}

/// The half of a format that runs on the workers, in any order.
pub(crate) trait Renderer: Sync {
    /// Appends one resource's piece of the output. Pieces may be concatenated.
    /// It may keep what it has to say about a target for its assembler to finish with.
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
