//! A violation as an editor shows it: its places, and why the rule failed.

use std::sync::Arc;

use super::finding::{is_violation, violation_message};
use super::formats::Checked;
use super::plain;
use super::position::{ResourcePlaces, RulePlaces, rule_id};
use crate::engine::{Outcome, Status};
use crate::kube::Resource;
use crate::policy::RuleInfo;
use crate::source::Place;

#[derive(Clone)]
pub(crate) struct Violation {
    pub(crate) resource: Resource,
    pub(crate) rule: Arc<RuleInfo>,
    pub(crate) status: Status,
    /// `policy/rule`.
    pub(crate) id: String,
    pub(crate) message: String,
    pub(crate) place: Place,
    /// The further offending fields, with what is wrong there.
    pub(crate) others: Vec<(Place, String)>,
    pub(crate) rule_place: Arc<Place>,
}

/// Remembers the places of rules, and so keeps their policies alive.
#[derive(Default)]
pub(crate) struct Violations(RulePlaces);

impl Violations {
    /// One for each `fail`, `warn` and `error`.
    pub(crate) fn of(&self, resource: &Resource, outcome: &Outcome) -> Vec<Violation> {
        let checked = Checked { resource, outcome, annotation_patch: &[], chain: "" };
        let (places, mut found) = (ResourcePlaces::new(&checked), Vec::new());
        for result in outcome.results.iter().filter(|result| is_violation(result)) {
            let mut marks = result.detail.iter().flat_map(|detail| &detail.fields).map(|field| {
                let mark = places.mark(field);
                (mark.place, format!("{}: {}", field.path, mark.label).trim_matches([':', ' ']).to_owned())
            });
            let (place, label) = marks.next().unwrap_or_else(|| (places.name().place, String::new()));
            let mut message = violation_message(result).trim().to_owned();
            message.extend((!label.is_empty()).then(|| format!(" (at {label})")));
            message.extend(place.target().map(|target| format!(" ({} in {target})", outcome.identity)));
            found.push(Violation {
                resource: resource.clone(),
                rule: result.rule.clone(),
                status: result.status,
                id: rule_id(&result.rule),
                message,
                place,
                others: marks.collect(),
                rule_place: self.0.place(result),
            });
        }
        found
    }
}

impl Violation {
    /// Markdown, from an outcome of its resource that has explanations. Users' text stands in a code block.
    pub(crate) fn explained(&self, outcome: &Outcome) -> String {
        let mut lines = vec![format!("{}[{}]: {}", self.status.name(), self.id, self.message)];
        for explanation in outcome.explanations.iter().filter(|it| Arc::ptr_eq(&it.rule, &self.rule)) {
            lines.extend_from_slice(&explanation.notes);
            let results = outcome.results.get(explanation.results.clone()).unwrap_or_default();
            lines.extend(results.iter().map(|it| format!("result: {}: {}", it.status.name(), plain::brief(it))));
        }
        let description = self.rule.policy.annotation("policies.kyverno.io/description").trim();
        lines.extend((!description.is_empty()).then(|| format!("policy: {description}")));
        lines.push(format!("rule: {}", self.rule_place));
        let text = lines.join("\n");
        let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        format!("{fence}text\n{text}\n{fence}")
    }
}
