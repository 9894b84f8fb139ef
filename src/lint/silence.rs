//! The warnings that the configuration or a comment has turned off.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::source::spelling::did_you_mean;
use crate::source::{Diagnostic, Document, Help};
use crate::value::Str;
use crate::yaml;

const MARKER: &str = "kyverno-rs:";

/// The id of every warning. An error cannot be silenced.
#[rustfmt::skip]
const WARNINGS: [&str; 22] = [
    "cancelled-match", "deprecated-field", "deprecated-operator", "empty-input", "failing-expression",
    "invalid-silence", "link-loop", "missed-autogen", "missed-init-containers", "non-utf8-name", "not-in-cluster",
    "remote-file", "repeated-key", "type-mismatch", "unfilled-placeholder", "unknown-controller", "unknown-kind",
    "unknown-path", "unknown-policy", "unknown-rule", "unread-file", "unused-variable",
];

#[derive(Clone, Default)]
pub(crate) struct Silences {
    everywhere: Vec<Str>,
    /// An id, and the lines of a file on which it is off.
    local: Vec<(Str, Arc<str>, RangeInclusive<usize>)>,
}

/// The message and the help for an id that cannot be silenced.
pub(crate) fn check_id(id: &str) -> Result<(), (String, Help)> {
    if WARNINGS.contains(&id) {
        return Ok(());
    }
    let help = did_you_mean(id, WARNINGS.into_iter());
    let help = help.unwrap_or_else(|| "give the id in a warning's brackets; an error cannot be silenced".into());
    Err((format!("`{id}` is not the id of a warning"), help))
}

impl Silences {
    pub(crate) fn everywhere(ids: Vec<Str>) -> Self {
        Self { everywhere: ids, local: Vec::new() }
    }

    pub(crate) fn extend_with(&mut self, other: &Self) {
        self.everywhere.extend_from_slice(&other.everywhere);
        self.local.extend_from_slice(&other.local);
    }

    /// Adds each comment such as `# kyverno-rs: ignore[unknown-path]`, and gives the faults in them.
    pub(crate) fn read(&mut self, document: &Document) -> Vec<Diagnostic> {
        let (text, mut problems) = (document.text.as_str(), Vec::new());
        for comment in if text.contains(MARKER) { yaml::comments(text) } else { Vec::new() } {
            let mut pieces = text.get(comment.clone()).unwrap_or_default().split('#');
            let Some(order) = pieces.find_map(|piece| piece.trim_start().strip_prefix(MARKER)) else { continue };
            let Some(list) = order.trim_start().strip_prefix("ignore") else { continue };
            let place = document.place(comment.clone());
            let mut complain = |(message, help): (String, Help)| {
                problems.push(Diagnostic::warning("invalid-silence", message).at(place.clone()).with_help(help));
            };
            let Some((ids, _)) = list.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
                complain(("the comment names no id".into(), "write `# kyverno-rs: ignore[ID]`".into()));
                continue;
            };
            let start = text.get(..comment.start).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
            let lines = place.line..=place.line + reach(text.get(start..).unwrap_or_default());
            for id in ids.split(',').map(str::trim) {
                match check_id(id) {
                    Ok(()) => self.local.push((id.into(), document.file.clone(), lines.clone())),
                    Err(fault) => complain(fault),
                }
            }
        }
        problems
    }

    pub(crate) fn hide(&self, finding: &Diagnostic) -> bool {
        let is_here = |(id, file, lines): &(Str, Arc<str>, RangeInclusive<usize>)| {
            id == finding.code && finding.place.as_ref().is_some_and(|at| at.file == *file && lines.contains(&at.line))
        };
        !finding.is_error() && (self.everywhere.iter().any(|id| id == finding.code) || self.local.iter().any(is_here))
    }
}

/// How many lines after the first of `text` belong to the first entry or item that it has.
fn reach(text: &str) -> usize {
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    let filled = lines.map(|(number, line)| (number, line.len() - line.trim_start().len(), line.trim_start()));
    let mut filled = filled.filter(|(.., line)| !line.is_empty() && !line.starts_with('#'));
    let Some((first, depth, head)) = filled.next() else { return 0 };
    // A list may stand at the depth of its key.
    let is_inside = |&(_, own, line): &(usize, usize, &str)| {
        own > depth || (own == depth && line.starts_with('-') && !head.starts_with('-'))
    };
    filled.take_while(is_inside).last().map_or(first, |(number, ..)| number)
}
