//! Turns the engine's paths into places in the files. Only a result that is shown pays for this.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::formats::Checked;
use crate::engine::{Offence, RuleResult};
use crate::policy::{PolicyInfo, RuleInfo};
use crate::source::{Document, Place};
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Outline};

/// Fields that tell the items of a list apart, so that an item is found again after a mutation has moved it.
const ITEM_KEYS: [&str; 6] = ["mountPath", "name", "containerPort", "port", "key", "ip"];

const SHORT_POLICY_BYTES: usize = 8 << 10;

/// A place in the resource, and what to say there.
pub(super) struct Mark {
    pub(super) place: Place,
    pub(super) label: String,
}

pub(super) struct ResourcePlaces<'a> {
    checked: &'a Checked<'a>,
    outline: OnceCell<Outline>,
    start: OnceCell<Place>,
}

impl<'a> ResourcePlaces<'a> {
    pub(super) fn new(checked: &'a Checked<'a>) -> Self {
        Self { checked, outline: OnceCell::new(), start: OnceCell::new() }
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.checked.resource.origin))
    }

    pub(super) fn start(&self) -> Place {
        self.start.get_or_init(|| yaml::start(&self.checked.resource.origin)).clone()
    }

    /// What stands for the resource as a whole.
    pub(super) fn name(&self) -> Mark {
        let mut place = self.outline().locate(&Path::of_keys(&["metadata", "name"])).value;
        if place.rendition.is_some() {
            // An overlay may have given the name, but it is not to blame for the resource.
            let start = self.start();
            let is_at_home = place.is_exact() && place.file == start.file && place.line >= start.line;
            place = if is_at_home { Place { rendition: start.rendition, ..place } } else { start };
        }
        Mark { place, label: String::new() }
    }

    /// The field's path is one in the object that was judged, and the mark is in the resource as written.
    pub(super) fn mark(&self, field: &Offence) -> Mark {
        let Some(served) = &self.checked.outcome.served else { return self.mark_in_mutated(field) };
        let (written, steps) = (&self.checked.resource.value, field.path.steps());
        let mutated = self.checked.outcome.mutated().unwrap_or(written);
        let known = trace(&field.path, served, mutated);
        let absent: Path = steps.iter().skip(known.steps().len()).cloned().collect();
        let colon = if field.label.is_empty() { "" } else { ": " };
        let by_server = |what: String, path: Path| {
            let traced = trace(&path, mutated, written);
            let absent: Path = path.steps().iter().skip(traced.steps().len()).chain(absent.steps()).cloned().collect();
            let located = self.outline().locate(&traced);
            let (place, subject) = match absent.steps() {
                [] => (located.value, String::new()),
                _ => (located.key, format!("`{absent}` is ")),
            };
            Mark { place, label: format!("{subject}{what} by the API server{colon}{}", field.label) }
        };
        let is_scalar = |value: &Value| value.as_map().is_none() && value.as_list().is_none();
        match (served.at(&field.path), mutated.at(&known).filter(|_| absent.steps().is_empty())) {
            (Some(_), None) => match text_of_secret(&field.path).filter(|text| written.at(text).is_some()) {
                Some(text) => Mark { place: self.outline().locate(&text).value, label: field.label.clone() },
                None => by_server("set".into(), known),
            },
            (None, Some(own)) if !own.is_null() => by_server("dropped".into(), known),
            (Some(value), Some(own)) if value != own && is_scalar(value) => {
                by_server(format!("set to `{}`", value.to_text()), known)
            }
            _ => self.mark_in_mutated(&Offence { path: known.join(&absent), label: field.label.clone() }),
        }
    }

    fn mark_in_mutated(&self, field: &Offence) -> Mark {
        let written = &self.checked.resource.value;
        let evaluated = self.checked.outcome.mutated().unwrap_or(written);
        let steps = field.path.steps();
        let traced = trace(&field.path, evaluated, written);
        // A renderer's tracer may know what took the missing key away.
        let missing = steps.get(traced.steps().len()).filter(|step| matches!(step, Step::Key(_)));
        let located = self.outline().locate(missing.map(|step| traced.child(step.clone())).as_ref().unwrap_or(&traced));
        let absent: Path = steps.iter().skip(traced.steps().len()).cloned().collect();
        let is_written = absent.steps().is_empty();
        let value = written.at(&traced).filter(|_| is_written);

        let current = evaluated.at(&field.path);
        let mutator = if current == value { None } else { self.last_to_change(&field.path) };
        let label = match (mutator, current) {
            (Some(rule), _) => {
                let verb = if current.is_some() { "set" } else { "removed" };
                let subject = if is_written { String::new() } else { format!("`{absent}` is ") };
                let colon = if field.label.is_empty() { "" } else { ": " };
                format!("{subject}{verb} by `{}`{colon}{}", rule_id(rule), field.label)
            }
            (None, _) if is_written => field.label.clone(),
            (None, _) => format!("no `{absent}` here"),
        };
        Mark { place: if is_written { located.value } else { located.key }, label }
    }

    fn last_to_change(&self, path: &Path) -> Option<&RuleInfo> {
        let mut path = path.clone();
        for result in self.checked.outcome.history().iter().rev() {
            let Some(change) = result.change() else { continue };
            let known = trace(&path, &change.after, &change.before);
            let earlier: Path =
                known.steps().iter().chain(path.steps().iter().skip(known.steps().len())).cloned().collect();
            let before = change.before.at(&known).filter(|_| known == earlier);
            if before != change.after.at(&path) {
                return Some(&result.rule);
            }
            path = earlier;
        }
        None
    }
}

/// The entry of `stringData` that the server would make this entry of `data` from.
fn text_of_secret(path: &Path) -> Option<Path> {
    match path.steps() {
        [Step::Key(data), Step::Key(key)] if data == "data" => Some(Path::of_keys(&["stringData", key])),
        _ => None,
    }
}

/// The longest start of `path`, a path in `after`, that leads to something in `before`, with the indices it has there.
fn trace(path: &Path, mut after: &Value, mut before: &Value) -> Path {
    let mut traced = Path::with_room();
    for step in path.steps() {
        let next = match step {
            Step::Key(key) => before.get(key).map(|child| (step.clone(), after.field(key), child)),
            Step::Index(index) => former_index(*index, after.items(), before.items()).and_then(|former| {
                Some((Step::Index(former), after.items().get(*index)?, before.items().get(former)?))
            }),
        };
        let Some((step, after_child, before_child)) = next else { break };
        traced.push(step);
        (after, before) = (after_child, before_child);
    }
    traced
}

fn former_index(index: usize, after: &[Value], before: &[Value]) -> Option<usize> {
    let item = after.get(index)?;
    if std::ptr::eq(after, before) || before.get(index) == Some(item) {
        return Some(index);
    }
    let same_key = || {
        let (key, id) = ITEM_KEYS.iter().find_map(|key| Some((key, item.get(key)?)))?;
        let is_same = |other: &Value| other.get(key) == Some(id);
        if before.get(index).is_some_and(is_same) { Some(index) } else { before.iter().position(is_same) }
    };
    let in_place = || (after.len() == before.len()).then_some(index);
    before.iter().position(|other| other == item).or_else(same_key).or_else(in_place)
}

/// `policy/rule`, or the policy alone for a kind that has no rules.
pub(crate) fn rule_id(rule: &RuleInfo) -> String {
    rule_label(&rule.policy.key, &rule.name)
}

/// Remembers the places of the parts of policies, which many resources fail at alike.
#[derive(Default)]
pub(super) struct RulePlaces {
    /// By the policy's address, since names may be shared.
    policies: Mutex<FxHashMap<usize, PolicyPlaces>>,
}

struct PolicyPlaces {
    /// Keeps the address from being used again by the policy of another target.
    _policy: Arc<PolicyInfo>,
    /// Kept only for a long policy. A short one is soon read again, and a run may have hundreds.
    outline: Option<Outline>,
    /// Each also as it is shown.
    places: FxHashMap<Path, (Arc<Place>, String)>,
}

impl RulePlaces {
    pub(super) fn of(&self, result: &RuleResult) -> String {
        self.with_place(result, |(_, shown)| shown.clone())
    }

    pub(super) fn place(&self, result: &RuleResult) -> Arc<Place> {
        self.with_place(result, |(place, _)| place.clone())
    }

    fn with_place<T>(&self, result: &RuleResult, take: fn(&(Arc<Place>, String)) -> T) -> T {
        let policy = &result.rule.policy;
        let path = result.policy_path();
        let mut policies = self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        let known = policies.entry(Arc::as_ptr(policy).addr()).or_insert_with(|| PolicyPlaces {
            _policy: policy.clone(),
            outline: None,
            places: FxHashMap::default(),
        });
        if let Some(place) = known.places.get(path) {
            return take(place);
        }
        let outline = known.outline.take().unwrap_or_else(|| Outline::of(&policy.origin));
        let place = outline.locate(path).key;
        let Document { text, rendered, .. } = &*policy.origin.document;
        known.outline = (text.len() > SHORT_POLICY_BYTES || rendered.is_some()).then_some(outline);
        let shown = place.to_string();
        take(known.places.entry(path.clone()).or_insert((place.into(), shown)))
    }
}

/// `policy/rule`, or the policy alone if it has no named rules.
pub(crate) fn rule_label(policy: &str, rule: &str) -> String {
    [policy, if rule.is_empty() { "" } else { "/" }, rule].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_traced_back_through_a_mutation() {
        let path = Path::of_keys(&["c"]).child(1).child("x");
        for (before, after, wanted) in [
            (r#"[{},{"x":1}]"#, r#"[{},{"x":1}]"#, "c[1].x"),
            (r#"[{"x":1}]"#, r#"[{"x":0},{"x":1}]"#, "c[0].x"),
            (r#"[{"name":"a","x":1}]"#, r#"[{"name":"new"},{"name":"a","x":2}]"#, "c[0].x"),
            (r#"[{"name":"a"}]"#, r#"[{"name":"new"},{"name":"a","x":2}]"#, "c[0]"),
            (r#"[{"name":"a","x":1}]"#, r#"[{"name":"a","x":1},{"name":"new","x":1}]"#, "c"),
            (r#"[{},{"x":1}]"#, r#"[{},{"x":2}]"#, "c[1].x"),
        ] {
            let [before, after] = [before, after].map(|list| Value::from_json(&format!(r#"{{"c":{list}}}"#)).unwrap());
            assert_eq!(trace(&path, &after, &before).to_string(), wanted, "{before:?} to {after:?}");
        }
    }
}
