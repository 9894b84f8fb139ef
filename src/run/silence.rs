//! The notice for a run that has found nothing wrong only because it has judged nothing.

use crate::source::Diagnostic;

/// `has_resources` tells an empty input from one that no rule matches.
pub(super) fn nothing_judged(has_resources: bool) -> Diagnostic {
    if !has_resources {
        return Diagnostic::notice("no-resource", "the input holds no resource, so nothing was checked");
    }
    Diagnostic::notice("no-result", "no rule applies to any resource, so nothing was checked")
        .with_help("`kyverno-rs apply --explain` says why each rule does not apply")
}
