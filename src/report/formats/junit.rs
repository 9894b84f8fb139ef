//! JUnit XML: a suite for each resource, a case for each result. The root has no totals, so that it streams.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Assembler, Checked, Renderer};
use crate::engine::Status;
use crate::report::Tally;
use crate::report::finding::{Finder, Finding, Level};
use crate::report::position::ResourcePlaces;
use crate::source::{Severity, inert};

const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kyverno-rs\">\n";

pub(super) struct Junit(pub(super) Finder);

impl Renderer for Junit {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let places = ResourcePlaces::new(checked);
        let results = checked.outcome.results.iter();
        push_suite(out, &results.map(|result| self.0.finding(checked, &places, result)).collect::<Vec<_>>());
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Suites { opening: OPENING })
    }
}

fn status(finding: &Finding<'_>) -> Status {
    match finding.level {
        Level::Result(status) => status,
        Level::Diagnostic(Severity::Error) => Status::Error,
        Level::Diagnostic(_) => Status::Warn,
    }
}

/// The findings are of one resource, or one diagnostic.
fn push_suite(out: &mut String, findings: &[Finding<'_>]) {
    let Some(first) = findings.first() else { return };
    let path = first.path.as_deref().unwrap_or("kyverno-rs");
    let (file, subject) =
        (attribute(path), first.resource.as_ref().map_or(first.message.to_string(), ToString::to_string));
    let target = first.target().map(|target| format!(" in {target}")).unwrap_or_default();
    let subject = attribute(&(subject + &target));
    let Tally { fail, error, skip, .. } = findings.iter().map(status).collect();
    let counts = format!(r#"tests="{}" failures="{fail}" errors="{error}" skipped="{skip}""#, findings.len());
    let _ = writeln!(out, r#" <testsuite name="{file}: {subject}" {counts}>"#);
    for finding in findings {
        let (class, line) = (attribute(&finding.id), finding.place().map_or(1, |place| place.line));
        let file = attribute(finding.path.as_deref().unwrap_or(path));
        // Readers merge cases of one class and name, so the name has the file too.
        let _ = write!(out, r#"  <testcase classname="{class}" name="{subject} ({file})" file="{file}" line="{line}""#);
        let message = || attribute(&finding.message);
        let text = || xml(&details(finding));
        let _ = match status(finding) {
            Status::Pass => writeln!(out, "/>"),
            Status::Skip => writeln!(out, r#"><skipped message="{}"/></testcase>"#, message()),
            Status::Warn => writeln!(out, "><system-out>{}: {}</system-out></testcase>", finding.level.name(), text()),
            Status::Fail => writeln!(out, r#"><failure message="{}">{}</failure></testcase>"#, message(), text()),
            Status::Error => writeln!(out, r#"><error message="{}">{}</error></testcase>"#, message(), text()),
        };
    }
    out.push_str(" </testsuite>\n");
}

fn details(finding: &Finding<'_>) -> String {
    let mut text = finding.sentence();
    for spot in &finding.spots {
        let line = format!("\n{}:{}:{} {}", spot.path, spot.place.line, spot.place.column, spot.field);
        text.push_str(line.trim_end());
    }
    // Jenkins and GitLab read `[[ATTACHMENT|path]]` as a file to show.
    text.replace("[[ATTACHMENT|", "[[ATTACHMENT |")
}

struct Suites {
    /// Empty once it is written.
    opening: &'static str,
}

impl Assembler for Suites {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        match std::mem::take(&mut self.opening) {
            "" => pieces.into(),
            opening => [opening, pieces].concat().into(),
        }
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        let mut out = std::mem::take(&mut self.opening).to_owned();
        push_suite(&mut out, std::slice::from_ref(finding));
        out
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        [self.opening, "</testsuites>\n"].concat()
    }
}

fn attribute(text: &str) -> String {
    xml(text).replace('\n', "&#10;")
}

/// Escapes markup and a runner's commands, and replaces the characters that XML cannot hold or that a terminal obeys.
pub(in crate::report) fn xml(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' | '\t' => out.push(letter),
            '\0'..' ' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ if inert::is_control(letter) => _ = write!(out, "&#{};", u32::from(letter)),
            _ => out.push(letter),
        }
    }
    inert::respell_commands(&out, "&#58;", "&#91;").into_owned()
}
