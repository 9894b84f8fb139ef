//! What makes two findings one fault, and the targets and resources that a fault reaches.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::kube::Identity;
use crate::source::Place;
use crate::value::ordered;

/// Further names are only counted.
const MOST_TARGETS: usize = 20;
const MOST_RESOURCES: usize = 5;

/// Equal for findings that one edit would mend. It sorts by file and line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault {
    marks: Vec<(Arc<str>, usize, usize, String)>,
    verdict: String,
}

impl Fault {
    /// `verdict` is the status and the rule.
    pub(super) fn new<'a>(
        verdict: &[&str],
        message: &str,
        resource: &Identity,
        marks: impl Iterator<Item = (&'a Place, &'a str)>,
    ) -> Self {
        // Overlays move and rename a resource, and a message may quote those names.
        let names = [&resource.name, &resource.namespace];
        let unnamed = |text: &str| {
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
            words
                .filter(|word| !word.is_empty() && !names.iter().any(|name| *name == word))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let mark = |(place, label): (&Place, &str)| {
            let rendered = place.rendered_text().map_or("", |text| text.line_text.trim());
            (place.file.clone(), place.line, place.column, [label, rendered].join("\0"))
        };
        let verdict = [&verdict.join("\0"), resource.kind.as_str(), &unnamed(message)].join("\0");
        Self { marks: marks.map(mark).collect(), verdict }
    }
}

/// Each pair of a target and a resource in it.
#[derive(Clone, Default)]
pub(super) struct Reach(BTreeSet<(String, String)>);

impl Reach {
    pub(super) fn of(target: &str, resource: &Identity) -> Self {
        let mut pairs = BTreeSet::new();
        pairs.insert((target.to_owned(), resource.to_string()));
        Self(pairs)
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Whether its first pair sorts before all of `other`.
    pub(super) fn leads(&self, other: &Self) -> bool {
        self.0.first() <= other.0.first()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn target_names(&self) -> Vec<&str> {
        ordered(self.0.iter().map(|(target, _)| target.as_str()))
    }

    /// A label, such as `targets`, and the names.
    pub(super) fn targets(&self) -> (&'static str, String) {
        listed(["target", "targets"], &self.target_names(), MOST_TARGETS)
    }

    pub(super) fn resources(&self) -> (&'static str, String) {
        listed(["resource", "resources"], &ordered(self.0.iter().map(|(_, name)| name.as_str())), MOST_RESOURCES)
    }
}

fn listed([one, many]: [&'static str; 2], names: &[&str], most: usize) -> (&'static str, String) {
    let mut text = names.iter().take(most).copied().collect::<Vec<_>>().join(", ");
    if names.len() > most {
        text += &format!(" and {} more", names.len() - most);
    }
    (if names.len() == 1 { one } else { many }, text)
}
