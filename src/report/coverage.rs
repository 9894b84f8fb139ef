//! Which rules and validations the tests drive to both of their outcomes.

use std::fmt::Write;

use super::palette::push_visible;
use crate::source::Place;

/// A rule or a CEL validation.
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) place: Place,
    /// The outcomes that no test asserts, such as `fail`.
    pub(crate) missing: Vec<&'static str>,
}

/// The share of subjects that miss nothing. With no subjects it is 0, so that a gate cannot pass on nothing.
pub(crate) fn percent(subjects: &[Subject]) -> f64 {
    100.0 * covered(subjects) as f64 / subjects.len().max(1) as f64
}

fn covered(subjects: &[Subject]) -> usize {
    subjects.iter().filter(|subject| subject.missing.is_empty()).count()
}

/// A line for each gap, then the total.
pub(crate) fn render(subjects: &[Subject]) -> String {
    let mut out = String::from("\n");
    for Subject { name, place, missing } in subjects.iter().filter(|subject| !subject.missing.is_empty()) {
        push_visible(&mut out, &format!("{}:{}: {name}", place.file, place.line));
        _ = writeln!(out, ": no test makes it {}", missing.join(" or "));
    }
    // Rounded down, so that a gap never shows as 100%.
    let shown = (percent(subjects) * 10.0).floor() / 10.0;
    _ = writeln!(out, "Coverage: {shown}% ({} of {} rules and validations)", covered(subjects), subjects.len());
    out
}
