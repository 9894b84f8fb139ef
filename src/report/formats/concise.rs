//! One line for each violation and diagnostic, in the form that editors and `grep` know from compilers.

use std::borrow::Cow;

use super::faults::Faults;
use super::{Assembler, Checked, Renderer};
use crate::report::Tally;
use crate::report::finding::{Finder, Finding};
use crate::report::palette::push_visible;
use crate::source::inert;

pub(super) struct Concise(pub(super) Finder, pub(super) Faults<Finding<'static>>);

impl Renderer for Concise {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        out.extend(self.0.violations(checked).filter_map(|finding| self.1.hold(finding)).map(|finding| line(&finding)));
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.1.as_findings(Lines(line), line)
    }
}

/// The assembler of a format whose findings are lines with nothing around them.
pub(super) struct Lines(pub(super) fn(&Finding<'_>) -> String);

impl Assembler for Lines {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        pieces.into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        self.0(finding)
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        String::new()
    }
}

fn line(finding: &Finding<'_>) -> String {
    // The file as the user named it, so that a terminal can open it from the working folder.
    let location = finding.location().unwrap_or_else(|| "kyverno-rs".into());
    // A CI runner takes a line that starts with `::` as a command.
    let mut line = String::from(if location.trim_start().starts_with(':') { "./" } else { "" });
    let sentence = finding.sentence().replace('\n', " ");
    push_visible(&mut line, &format!("{location}: {}[{}] {sentence}", finding.level.name(), finding.id));
    inert::text(&line, false).into_owned() + "\n"
}
