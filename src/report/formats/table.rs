//! Every result as a row of a table. Columns fit their widest cell, so the rows are held until the end.

use std::borrow::Cow;
use std::iter::{once, repeat_n};

use owo_colors::Style;

use super::{Assembler, Checked, Renderer};
use crate::engine::Status;
use crate::report::palette::{PLAIN, Palette, STRONG, push_visible, status_style};
use crate::report::snippet::cells;
use crate::report::{Shown, Tally};

const HEADINGS: [&str; 7] = ["ID", "POLICY", "RULE", "RESOURCE", "TARGET", "RESULT", "MESSAGE"];
/// It is left out if it is empty in every row.
const TARGET_COLUMN: usize = 4;
const RESULT_COLUMN: usize = 5;
/// A longer cell sticks out, instead of widening every row.
const COLUMN_CELLS: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) palette: Palette,
    /// Whether there is a column for the message.
    pub(super) detailed: bool,
    pub(super) shown: Shown,
}

impl Renderer for Table {
    /// One line for each row, with a tab before each cell. `push_visible` keeps both out of the cells.
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let resource = checked.outcome.identity.to_string();
        let target = checked.target().unwrap_or_default();
        for result in
            checked.outcome.results.iter().filter(|result| self.shown == Shown::Everything || self.shown.has(result))
        {
            let message = self.detailed.then(|| result.message.split_whitespace().collect::<Vec<_>>().join(" "));
            let row =
                [&result.rule.policy.key, &result.rule.name, &resource, target, title(result.status)] as [&str; 5];
            for cell in row.into_iter().chain(message.as_deref()) {
                out.push('\t');
                push_visible(out, cell);
            }
            out.push('\n');
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Rows { table: *self, lines: Vec::new() })
    }
}

fn title(status: Status) -> &'static str {
    match status {
        Status::Pass => "Pass",
        Status::Fail => "Fail",
        Status::Warn => "Warn",
        Status::Error => "Error",
        Status::Skip => "Skip",
    }
}

fn result_style(cell: &str) -> Style {
    let statuses = [Status::Pass, Status::Fail, Status::Warn, Status::Error, Status::Skip];
    statuses.into_iter().find(|status| title(*status) == cell).map_or(PLAIN, status_style)
}

struct Rows {
    table: Table,
    lines: Vec<String>,
}

impl Assembler for Rows {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        for line in pieces.lines() {
            self.lines.push(format!("{}{line}", self.lines.len() + 1));
        }
        Cow::Borrowed("")
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        let columns = HEADINGS.len() - usize::from(!self.table.detailed);
        let headings = HEADINGS.join("\t");
        let mut widths = vec![0; columns];
        for line in once(&headings).chain(&self.lines) {
            for (width, cell) in widths.iter_mut().zip(line.split('\t')) {
                *width = cells(cell).min(COLUMN_CELLS).max(*width);
            }
        }
        let has_targets = self.lines.iter().any(|line| line.split('\t').nth(TARGET_COLUMN) != Some(""));
        let is_shown = |column: usize| has_targets || column != TARGET_COLUMN;
        let rule: String = widths
            .iter()
            .enumerate()
            .filter(|(column, _)| is_shown(*column))
            .map(|(_, width)| format!("│{}", "─".repeat(width + 2)))
            .chain(["│\n".into()])
            .collect();
        let row = |out: &mut String, line: &str, style: fn(usize, &str) -> Style| {
            for (column, (width, cell)) in
                widths.iter().zip(line.split('\t')).enumerate().filter(|(column, _)| is_shown(*column))
            {
                out.push_str("│ ");
                self.table.palette.paint(out, style(column, cell), &[cell]);
                out.extend(repeat_n(' ', width.saturating_sub(cells(cell)) + 1));
            }
            out.push_str("│\n");
        };
        let mut out = rule.clone();
        row(&mut out, &headings, |_, _| STRONG);
        out.push_str(&rule);
        for line in &self.lines {
            row(&mut out, line, |column, cell| if column == RESULT_COLUMN { result_style(cell) } else { PLAIN });
        }
        out + &rule + "\n"
    }
}
