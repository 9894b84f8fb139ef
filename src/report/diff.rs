//! Unified diffs: between two objects, each written as YAML in the same way, and between two versions of a file.

use std::ops::Range;

use owo_colors::Style;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::palette::{ADDED, NEUTRAL, PLAIN, Palette, REMOVED, STRONG};
use crate::value::Value;
use crate::yaml;

const CONTEXT_LINES: usize = 3;

/// `verb` says what made the difference, such as `mutated`.
pub(super) fn render_diff(name: &str, verb: &str, before: &Value, after: &Value, palette: Palette, out: &mut String) {
    let (text, middle) = yaml::emit_pair(before, after);
    let [old, new] = <[&str; 2]>::from(text.split_at(middle)).map(lines);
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

/// Of text that the emitter wrote. It is several times quicker than `str::lines` on short lines.
fn lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start) = (Vec::with_capacity(text.len() / 16), 0);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        lines.extend(text.get(start..end));
        start = end + 1;
    }
    lines
}

/// A patch that `git apply` and `patch -p1` take.
pub(crate) fn render_patch(name: &str, before: &str, after: &str, palette: Palette) -> String {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut out = String::new();
    let mut line = |style, mark: &str, text: &str| patch_line(style, mark, text, palette, &mut out);
    // A tab tells `patch` where a name with spaces ends.
    let name = [name, if name.contains(' ') { "\t\n" } else { "\n" }].concat();
    line(STRONG, "--- a/", &name);
    line(STRONG, "+++ b/", &name);
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let length = |side: fn(&similar::DiffOp) -> Range<usize>| {
            let start = hunk.first().map_or(0, |first| side(first).start);
            span(start..start + hunk.iter().map(|step| side(step).len()).sum::<usize>())
        };
        let (old_span, new_span) = (length(similar::DiffOp::old_range), length(similar::DiffOp::new_range));
        line(NEUTRAL, "@@ ", &format!("-{old_span} +{new_span} @@\n"));
        for (tag, old_range, new_range) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            let (old, new) = (old.get(old_range).unwrap_or_default(), new.get(new_range).unwrap_or_default());
            // After a mere space, GitHub would take such a line for a workflow command.
            if tag == DiffTag::Equal && !old.iter().any(|text| text.trim_start().starts_with("::")) {
                old.iter().for_each(|text| line(PLAIN, " ", text));
            } else {
                old.iter().for_each(|text| line(REMOVED, "-", text));
                new.iter().for_each(|text| line(ADDED, "+", text));
            }
        }
    }
    out
}

/// Tabs and the line end stay as they are, or the patch would not apply.
fn patch_line(style: Style, mark: &str, text: &str, palette: Palette, out: &mut String) {
    let ended = ["\r\n", "\n"].into_iter().find_map(|end| Some((text.strip_suffix(end)?, end)));
    let (content, end) = ended.unwrap_or((text, "\n\\ No newline at end of file\n"));
    for (place, piece) in content.split('\t').enumerate() {
        out.push_str(if place == 0 { "" } else { "\t" });
        palette.paint(out, style, &[if place == 0 { mark } else { "" }, piece]);
    }
    out.push_str(end);
}

/// An empty range is named by the line before it.
fn span(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}
