//! GitLab's Code Quality report, which a merge request shows beside the changed lines.

use std::borrow::Cow;
use std::fmt::Write;

use super::faults::Faults;
use super::fingerprints::{self, Fingerprints};
use super::{Assembler, Checked, Renderer};
use crate::engine::Status;
use crate::report::Tally;
use crate::report::finding::{Finder, Finding, Level};
use crate::report::palette::{push_json, push_visible};
use crate::source::Severity;
use crate::value::object;

pub(super) struct Gitlab(pub(super) Finder, pub(super) Faults<Finding<'static>>);

impl Renderer for Gitlab {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        out.extend(
            self.0.violations(checked).filter_map(|finding| self.1.hold(finding)).map(|finding| piece(&finding)),
        );
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.1.as_findings(Issues::default(), piece)
    }
}

/// A line: the fingerprint's key, then the issue's other fields as a JSON object.
fn piece(finding: &Finding<'_>) -> String {
    let mut description = String::new();
    push_visible(&mut description, &finding.sentence().replace('\n', " "));
    let issue = object! {
        "check_name" => finding.id.as_str(),
        "description" => description,
        "severity" => severity(finding),
        "location" => object! {
            "path" => finding.path.as_deref().unwrap_or("."),
            "lines" => object! { "begin" => finding.place().map_or(1, |place| place.line) },
        },
    };
    let mut out = fingerprints::key(finding);
    push_json(&mut out, &issue);
    out + "\n"
}

fn severity(finding: &Finding<'_>) -> &'static str {
    match (finding.level, finding.annotation("severity").to_ascii_lowercase().as_str()) {
        (Level::Diagnostic(Severity::Error) | Level::Result(Status::Error), _) => "blocker",
        (Level::Diagnostic(Severity::Notice), _) | (_, "info") => "info",
        (Level::Diagnostic(Severity::Warning) | Level::Result(Status::Warn), _) | (_, "low") => "minor",
        (_, "critical" | "high") => "critical",
        _ => "major",
    }
}

#[derive(Default)]
struct Issues(Fingerprints);

impl Assembler for Issues {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        let mut out = String::new();
        for (key, fields) in pieces.lines().filter_map(|piece| piece.split_once('{')) {
            let lead = if self.0.is_empty() { '[' } else { ',' };
            let _ = write!(out, "{lead}\n{{\"fingerprint\":\"{}\",{fields}", self.0.next(key));
        }
        out.into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        self.push(&piece(finding)).into_owned()
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        if self.0.is_empty() { "[]\n" } else { "\n]\n" }.into()
    }
}
