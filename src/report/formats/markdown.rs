//! A job summary: the counts, then a table of violations and one of diagnostics.

use std::borrow::Cow;
use std::fmt::Write;

use super::faults::Faults;
use super::{Assembler, Checked, Renderer};
use crate::report::Tally;
use crate::report::finding::{Finder, Finding};
use crate::report::palette::push_visible;

/// GitHub drops a step's summary of more than 1 MiB. The two tables leave room for the headings and other text.
const VIOLATION_BYTES: usize = 700_000;
const DIAGNOSTIC_BYTES: usize = 290_000;
/// So that one long message cannot take the room of all others.
const CELL_CHARS: usize = 1000;

pub(super) struct Markdown(pub(super) Finder, pub(super) Faults<Finding<'static>>);

impl Renderer for Markdown {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        out.extend(self.0.violations(checked).filter_map(|finding| self.1.hold(finding)).map(|finding| row(&finding)));
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.1.as_findings(Summary::default(), row)
    }
}

#[derive(Default)]
struct Summary {
    violations: Table,
    diagnostics: Table,
}

impl Assembler for Summary {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        pieces.split_inclusive('\n').for_each(|row| self.violations.push(row, VIOLATION_BYTES));
        "".into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        self.diagnostics.push(&row(finding), DIAGNOSTIC_BYTES);
        String::new()
    }

    fn finish(self: Box<Self>, tally: Tally) -> String {
        let mut out = String::from("## kyverno-rs\n");
        if tally.total() > 0 {
            let _ = writeln!(out, "\n{tally}");
        }
        if self.violations.rows.is_empty() && self.diagnostics.rows.is_empty() {
            out.push_str("\nNo findings.\n");
        }
        self.diagnostics.write("Diagnostics", "Severity | Code", &mut out);
        self.violations.write("Violations", "Result | Rule", &mut out);
        out
    }
}

#[derive(Default)]
struct Table {
    rows: String,
    left_out: usize,
}

impl Table {
    fn push(&mut self, row: &str, most_bytes: usize) {
        if self.left_out == 0 && self.rows.len() + row.len() <= most_bytes {
            self.rows.push_str(row);
        } else {
            self.left_out += 1;
        }
    }

    fn write(&self, title: &str, columns: &str, out: &mut String) {
        if !self.rows.is_empty() {
            let _ =
                write!(out, "\n### {title}\n\n| {columns} | Location | Message |\n|---|---|---|---|\n{}", self.rows);
        }
        if self.left_out > 0 {
            let _ =
                writeln!(out, "\n{} more not shown, to fit a job summary. The `json` format has all.", self.left_out);
        }
    }
}

fn row(finding: &Finding<'_>) -> String {
    let line = finding.place().map(|place| format!(":{}", place.line)).unwrap_or_default();
    let [id, path, message] =
        [&finding.id, finding.path.as_deref().unwrap_or_default(), &finding.sentence()].map(escape);
    format!("| {} | {id} | {path}{line} | {message} |\n", finding.level.name())
}

/// Character references are text to every reader of Markdown, also in a table, where a backslash is not.
pub(in crate::report) fn escape(text: &str) -> String {
    let mut visible = String::new();
    let kept = text.char_indices().nth(CELL_CHARS).map_or(text.len(), |(index, _)| index);
    push_visible(&mut visible, &text.split_at(kept).0.replace('\n', " "));
    let mut out = String::new();
    let mut characters = visible.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_word = characters.peek().is_none_or(|next| *next == ' ');
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => true,
            // These would make a link of a bare address.
            ':' => !ends_word,
            '.' => out.ends_with(['w', 'W']),
            _ => false,
        };
        match character {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            // Mentions and mail addresses are found after references are decoded, so a word joiner breaks them.
            '@' => out.push_str("@&#8288;"),
            _ if is_markup => out.push_str(&format!("&#{};", u32::from(character))),
            _ => out.push(character),
        }
    }
    out + if kept < text.len() { "…" } else { "" }
}
