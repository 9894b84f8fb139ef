//! Unified diffs: between two objects, each written as YAML in the same way, and between two versions of a file.

use std::ops::Range;

use owo_colors::Style;
use similar::{DiffOp, DiffTag, group_diff_ops};

use super::palette::{ADDED, NEUTRAL, PLAIN, Palette, REMOVED, STRONG};
use crate::patch::line_changes;
use crate::value::Value;
use crate::yaml::{self, Stretch};

const CONTEXT_LINES: usize = 3;
const USUAL_LINES: usize = 192;

/// `verb` says what made the difference, such as `mutated`.
pub(super) fn render_diff(name: &str, verb: &str, before: &Value, after: &Value, palette: Palette, out: &mut String) {
    let (text, stretches) = yaml::side_by_side(before, after, CONTEXT_LINES);
    let (mut old, mut new) = (Vec::with_capacity(USUAL_LINES), Vec::with_capacity(USUAL_LINES));
    let mut changes = Vec::with_capacity(stretches.len());
    let part = |range: Range<usize>| text.get(range).unwrap_or_default();
    for stretch in stretches {
        let (old_index, new_index) = (old.len(), new.len());
        match &stretch {
            Stretch::Hidden(count) => old.resize(old_index + count, ""),
            Stretch::Equal(range) | Stretch::Changed { old: range, .. } => push_lines(part(range.clone()), &mut old),
        }
        let removed = old.split_at(old_index).1;
        let Stretch::Changed { new: added, .. } = stretch else {
            new.extend_from_slice(removed);
            push_change(DiffOp::Equal { old_index, new_index, len: removed.len() }, &mut changes);
            continue;
        };
        push_lines(part(added), &mut new);
        for change in line_changes(removed, new.split_at(new_index).1) {
            let (tag, old, new) = change.as_tag_tuple();
            let (old_index, new_index) = (old_index + old.start, new_index + new.start);
            let moved = match tag {
                DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old.len() },
                _ => DiffOp::Replace { old_index, old_len: old.len(), new_index, new_len: new.len() },
            };
            push_change(moved, &mut changes);
        }
    }
    let mut line = |style, parts: &[&str]| {
        palette.paint(out, style, parts);
        out.push('\n');
    };
    line(STRONG, &["--- ", name]);
    line(STRONG, &["+++ ", name, " (", verb, ")"]);
    for hunk in group_diff_ops(changes, CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old_span = span(first.old_range().start..last.old_range().end);
        let new_span = span(first.new_range().start..last.new_range().end);
        line(NEUTRAL, &["@@ -", &old_span, " +", &new_span, " @@"]);
        for (tag, old_range, new_range) in hunk.iter().map(DiffOp::as_tag_tuple) {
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

/// Joins `next` to the last change if both are of one sort, so that removed lines come before all the added ones.
fn push_change(next: DiffOp, changes: &mut Vec<DiffOp>) {
    match (changes.last_mut(), next) {
        (_, DiffOp::Equal { len: 0, .. }) => {}
        (Some(DiffOp::Equal { len, .. }), DiffOp::Equal { len: more, .. }) => *len += more,
        (Some(DiffOp::Replace { old_len, new_len, .. }), DiffOp::Replace { old_len: removed, new_len: added, .. }) => {
            (*old_len, *new_len) = (*old_len + removed, *new_len + added);
        }
        _ => changes.push(next),
    }
}

/// Of text that the emitter wrote. It is several times quicker than `str::lines` on short lines.
fn push_lines<'a>(mut text: &'a str, lines: &mut Vec<&'a str>) {
    while let Some((line, rest)) = text.split_at_checked(yaml::line_length(text)).filter(|_| !text.is_empty()) {
        lines.push(line);
        text = rest.get(1..).unwrap_or_default();
    }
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
    for hunk in group_diff_ops(line_changes(&old, &new), CONTEXT_LINES) {
        let length = |side: fn(&DiffOp) -> Range<usize>| {
            let start = hunk.first().map_or(0, |first| side(first).start);
            span(start..start + hunk.iter().map(|step| side(step).len()).sum::<usize>())
        };
        let (old_span, new_span) = (length(DiffOp::old_range), length(DiffOp::new_range));
        line(NEUTRAL, "@@ ", &format!("-{old_span} +{new_span} @@\n"));
        for (tag, old_range, new_range) in hunk.iter().map(DiffOp::as_tag_tuple) {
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
    let (mut first, mut count) = (itoa::Buffer::new(), itoa::Buffer::new());
    [first.format(lines.start + usize::from(!lines.is_empty())), count.format(lines.len())].join(",")
}
