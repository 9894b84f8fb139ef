//! The value of one status annotation, and how a run updates it.

use super::{annotations, annotations_mut, key};
use crate::cluster::remove_metadata;
use crate::engine::{Change, RuleResult, Status};
use crate::patch::diff;
use crate::policy::model::Sited;
use crate::policy::{Phase, PolicyInfo};
use crate::value::{Map, Str, Value, object};

const SUCCESS: &str = "Success";
const FAILURE: &str = "Failure";

const MUTATION: &str = "mutationrules";
const VALIDATION: &str = "validationrules";
const GENERATION: &str = "generationrules";
const SECTIONS: [&str; 3] = [MUTATION, VALIDATION, GENERATION];

#[derive(Debug, Default)]
pub(super) struct Record {
    failed: bool,
    /// Entries by rule name, for each of `SECTIONS`.
    sections: [Map; 3],
}

impl Record {
    /// `None` for an annotation that is no record.
    pub(super) fn read(annotation: &Value) -> Option<Self> {
        let value = Value::from_json(annotation.as_str()?).ok()?;
        let has_status = |node: &Value| matches!(node.field("status").text(), SUCCESS | FAILURE);
        let [mutation, validation, generation] = SECTIONS.map(|section| match value.field(section) {
            Value::Null => Some(Map::new()),
            entries => entries.as_map().filter(|entries| entries.values().all(has_status)).cloned(),
        });
        has_status(&value)
            .then_some(Self { failed: is_failure(&value), sections: [mutation?, validation?, generation?] })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sections.iter().all(Map::is_empty)
    }

    /// Replaces the entries of each type of rule that `results` has, and works out the status again.
    pub(super) fn updated(mut self, results: &[&RuleResult]) -> Self {
        for (section, entries) in SECTIONS.into_iter().zip(&mut self.sections) {
            let results: Vec<_> = results.iter().copied().filter(|result| section_of(result) == section).collect();
            if results.is_empty() {
                continue;
            }
            let mut current = entries_of(&results);
            if section == MUTATION {
                keep_applied_mutations(entries, &mut current, &results);
            }
            *entries = current;
        }
        self.failed = self.sections.iter().flat_map(Map::values).any(is_failure);
        self
    }

    /// The annotation's text. An `existing` one that says the same is kept as it is.
    pub(super) fn text(&self, existing: &Value) -> Str {
        let mut value = object! { "status" => if self.failed { FAILURE } else { SUCCESS } };
        for (section, entries) in SECTIONS.into_iter().zip(&self.sections).filter(|(_, entries)| !entries.is_empty()) {
            value.set(&[section], entries.clone().into());
        }
        match existing {
            Value::String(text) if Value::from_json(text).is_ok_and(|earlier| earlier == value) => text.clone(),
            _ => value.to_json().into(),
        }
    }

    pub(super) fn drop_field(&mut self, field: &str) {
        let without =
            |entry: &Value| entry.entries().iter().filter(|(name, _)| name != field).cloned().collect::<Map>();
        for entries in &mut self.sections {
            *entries = entries.entries().iter().map(|(rule, entry)| (rule.clone(), without(entry).into())).collect();
        }
    }

    pub(super) fn drop_applied_mutations(&mut self) {
        let [mutations, ..] = &mut self.sections;
        *mutations = mutations.entries().iter().filter(|(_, entry)| is_failure(entry)).cloned().collect();
    }

    /// Leaves only the overall status.
    pub(super) fn drop_rules(&mut self) {
        self.sections = Default::default();
    }
}

fn is_failure(node: &Value) -> bool {
    node.field("status").text() == FAILURE
}

fn section_of(result: &RuleResult) -> &'static str {
    match result.rule.phase {
        Phase::Mutate => MUTATION,
        Phase::VerifyImages | Phase::Validate | Phase::Delete => VALIDATION,
        Phase::Generate => GENERATION,
    }
}

/// A kind of policy that has no rules is its own one rule.
fn rule_name(result: &RuleResult) -> &Str {
    if result.rule.name.is_empty() { &result.rule.policy.name } else { &result.rule.name }
}

/// Where results share a rule name, the first failure wins, and changes add up.
fn entries_of(results: &[&RuleResult]) -> Map {
    let mut entries = Map::new();
    for result in results {
        let name = rule_name(result);
        let earlier = entries.get(name);
        if earlier.is_some_and(is_failure) {
            continue;
        }
        let change = result.change();
        let entry = match (result.status, change) {
            (Status::Skip, _) => continue,
            (Status::Pass, None) if earlier.is_some() => continue,
            (Status::Pass, None) => object! { "status" => SUCCESS },
            (Status::Pass, Some(change)) => {
                let so_far = earlier.and_then(|entry| Value::from_json(entry.field("changes").text()).ok());
                let operations = [so_far.unwrap_or_default(), operations(change)];
                let all: Value = operations.iter().flat_map(Value::items).cloned().collect();
                if all.items().is_empty() {
                    object! { "status" => SUCCESS }
                } else {
                    object! { "status" => SUCCESS, "changes" => all.to_json() }
                }
            }
            _ if result.message.is_empty() => object! { "status" => FAILURE },
            _ => object! { "status" => FAILURE, "message" => result.message.clone() },
        };
        entries.insert(name.clone(), entry);
    }
    entries
}

/// A mutation's patch. Status annotations are left out of it, or a rule that overwrites all annotations would
/// record its own record, anew on each run.
fn operations(Change { before, after }: &Change) -> Value {
    if annotations(before) == annotations(after) {
        return diff(before, after);
    }
    diff(&without_records(before), &without_records(after))
}

fn without_records(object: &Value) -> Value {
    let is_record = |(key, value): &&(Str, Value)| key.starts_with(key::PREFIX) && Record::read(value).is_some();
    let all = annotations(object).entries();
    let others: Map = all.iter().filter(|entry| !is_record(entry)).cloned().collect();
    let mut object = object.clone();
    if others.is_empty() && !all.is_empty() {
        remove_metadata(&mut object, "annotations");
    } else if let Some(map) = annotations_mut(&mut object) {
        *map = others;
    }
    object
}

/// A mutation that is in place changes nothing: its rule skips, or no longer matches. It keeps its recorded entry
/// for as long as the policy has the rule.
fn keep_applied_mutations(recorded: &Map, current: &mut Map, results: &[&RuleResult]) {
    for (name, entry) in recorded.entries().iter().filter(|(_, entry)| !is_failure(entry)) {
        let is_applied = match current.get(name) {
            Some(fresh) => !is_failure(fresh) && fresh.get("changes").is_none(),
            None => results.iter().any(|result| rule_name(result) == name || has_mutation(&result.rule.policy, name)),
        };
        if is_applied {
            current.insert(name.clone(), entry.clone());
        }
    }
}

fn has_mutation(policy: &PolicyInfo, name: &str) -> bool {
    let names = ["", "autogen-", "autogen-cronjob-"].map(|prefix| name.strip_prefix(prefix));
    policy.model.rules().iter().any(|rule| rule.mutate.is_given() && names.contains(&Some(&rule.name)))
}
