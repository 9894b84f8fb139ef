//! A test for a person to read: a line for each row, then each failed row at its place in the test file.

use std::iter::repeat_n;

use rustc_hash::FxHashSet;

use super::{Reason, Row, TestRun, View};
use crate::report::diff::render_diff;
use crate::report::palette::{BAD, GOOD, NEUTRAL, PLAIN, Palette, STRONG};
use crate::report::plain;
use crate::report::position::rule_label;
use crate::report::snippet::{Snippet, cells};
use crate::yaml;

/// A longer cell sticks out, instead of widening every row.
const COLUMN_CELLS: usize = 80;

pub(crate) fn render_test(test: &TestRun, view: View, palette: Palette, out: &mut String) {
    if !view.fail_only && !test.rows.is_empty() {
        render_lines(test, view, palette, out);
    }
    // A policy or a rule that is not there fails all of its rows, and one look at it is enough.
    let mut told = FxHashSet::default();
    for row in test.rows.iter().filter(|row| row.is_failure()) {
        let is_news = match row.reason {
            Reason::Unknown { field: "policy", .. } | Reason::InvalidPolicy { .. } => told.insert((&row.policy, None)),
            Reason::Unknown { field: "rule", .. } => told.insert((&row.policy, Some(&row.rule))),
            _ => true,
        };
        if is_news {
            render_failure(test, row, palette, out);
        }
    }
}

fn rule_id(row: &Row) -> String {
    rule_label(&row.policy, &row.rule)
}

fn render_lines(test: &TestRun, view: View, palette: Palette, out: &mut String) {
    palette.paint(out, STRONG, &[test.name()]);
    palette.paint(out, PLAIN, &[" (", &test.path.display().to_string(), ")"]);
    out.push('\n');
    let lines: Vec<_> = test.rows.iter().map(|row| [rule_id(row), row.resource_name()]).collect();
    let mut widths = [0; 2];
    for (width, cell) in lines.iter().flat_map(|line| line.iter().enumerate()) {
        if let Some(width) = widths.get_mut(width) {
            *width = cells(cell).min(COLUMN_CELLS).max(*width);
        }
    }
    for (row, line) in test.rows.iter().zip(&lines) {
        palette.paint(out, if row.is_failure() { BAD } else { GOOD }, &["  ", row.result_title(), "  "]);
        for (cell, width) in line.iter().zip(widths) {
            palette.paint(out, PLAIN, &[cell]);
            out.extend(repeat_n(' ', width.saturating_sub(cells(cell)) + 2));
        }
        match row.reason {
            Reason::Ok => palette.paint(out, PLAIN, &["Ok (", row.actual_name(), ")"]),
            Reason::Excluded => palette.paint(out, NEUTRAL, &[&row.reason_title()]),
            _ => palette.paint(out, BAD, &[&row.reason_title()]),
        }
        if view.detailed {
            row.message().split_whitespace().for_each(|word| palette.paint(out, PLAIN, &[" ", word]));
        }
        out.push('\n');
    }
    out.push('\n');
}

pub(super) fn render_failure(test: &TestRun, row: &Row, palette: Palette, out: &mut String) {
    let place = test.place_of(row);
    let mut snippet = Snippet::new(out, palette, BAD, place.line);
    let is_wrong_result = row.reason == Reason::WrongResult;
    let title = if is_wrong_result {
        format!("{}: want {}, got {}", row.resource_name(), row.wanted.name(), row.actual_name())
    } else {
        row.message()
    };
    snippet.title(&["failed[", &rule_id(row), "]"], &title);
    snippet.location(&place);
    snippet.mark(&place, "");
    if is_wrong_result && !row.message().is_empty() {
        snippet.note("why", &row.actual.as_ref().map_or_else(|| row.message(), plain::brief));
    }
    if let Reason::Unknown { help, .. } = &row.reason {
        snippet.note("help", help);
    }
    if let Some(result) = &row.actual {
        let path = result.policy_path();
        snippet.note("rule", &yaml::locate(&result.rule.policy.origin, path).key.to_string());
    }
    if let Some(comparison) = &row.comparison
        && let Some((expected, actual)) = &comparison.difference
    {
        render_diff(&comparison.file.display().to_string(), "actual", expected, actual, palette, out);
    }
    out.push('\n');
}
