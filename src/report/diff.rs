//! The unified diff between two objects, each written as YAML in the same way.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::palette::{ADDED, NEUTRAL, PLAIN, Palette, REMOVED, STRONG};
use crate::value::Value;
use crate::yaml;

const CONTEXT_LINES: usize = 3;

/// `verb` says what made the difference, such as `mutated`.
pub(super) fn render_diff(name: &str, verb: &str, before: &Value, after: &Value, palette: Palette, out: &mut String) {
    let [before, after] = [before, after].map(|object| {
        let mut text = String::with_capacity(2048);
        yaml::emit(object, &mut text);
        text
    });
    let [old, new] = [&before, &after].map(|text| text.lines().collect::<Vec<_>>());
    let mut line = |style, parts: &[&str]| {
        palette.paint(out, style, parts);
        out.push('\n');
    };
    line(STRONG, &["--- ", name]);
    line(STRONG, &["+++ ", name, " (", verb, ")"]);
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old_span = span(first.old_range().start..last.old_range().end);
        let new_span = span(first.new_range().start..last.new_range().end);
        line(NEUTRAL, &["@@ -", &old_span, " +", &new_span, " @@"]);
        for (tag, old_range, new_range) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            let (old, new) = (old.get(old_range).unwrap_or_default(), new.get(new_range).unwrap_or_default());
            if tag == DiffTag::Equal {
                old.iter().for_each(|text| line(PLAIN, &[" ", text]));
            } else {
                old.iter().for_each(|text| line(REMOVED, &["-", text]));
                new.iter().for_each(|text| line(ADDED, &["+", text]));
            }
        }
    }
}

/// An empty range is named by the line before it.
fn span(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}
