//! Rewrites text that kubectl reads and a YAML 1.2 parser refuses. No byte moves, so positions stay true.

/// Stands in for a lone `-` in a flow collection, as in `[apply, -f, -]`.
pub(super) const DASH_STAND_IN: &str = "_";

/// A breach of YAML 1.2 that kubectl forgives.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lapse {
    /// A `#` with no space before it.
    TightComment,
    /// A tab that indents a line. It is forgiven inside `[]` and `{}`, as in pasted JSON.
    Tab,
    LoneDash,
}

/// Mends the lapse that the parser met at byte `at`, or returns `None` if it is a real error.
pub(super) fn repair(text: &mut String, lapse: Lapse, at: usize) -> Option<()> {
    let (before, after) = text.split_at_checked(at)?;
    let (start, replacement) = match lapse {
        Lapse::TightComment => (at, " ".repeat(after.lines().next().filter(|line| line.starts_with('#'))?.len())),
        Lapse::LoneDash => (after.starts_with('-').then_some(at)?, DASH_STAND_IN.into()),
        Lapse::Tab => {
            let (above, line) = text.split_at(before.rfind('\n')? + 1);
            let (indent, content) = line.split_at(line.find(|letter| letter != ' ' && letter != '\t')?);
            let in_flow = above.trim_end().ends_with(['{', '[', ',']) || content.starts_with(['}', ']']);
            (in_flow && indent.contains('\t')).then(|| (above.len(), " ".repeat(indent.len())))?
        }
    };
    text.replace_range(start..start + replacement.len(), &replacement);
    Some(())
}
