//! Puts a mismatch into words: upstream's, for result messages, and ours, for snippets.

use rustc_hash::FxHashMap;

use super::node::{KeyPattern, Node};
use super::scalar::{Scalar, scientific};
use super::walk::{Fault, Observer, Place, Problem, Verdict};
use super::{Anchor, Mismatch};
use crate::value::{Arrange, Map, Path, Step, Str, Value};

/// The most characters of a value that a label quotes.
const QUOTE_LIMIT: usize = 60;

/// Records nothing.
pub(super) struct Silent;

impl Observer for Silent {
    type Note = ();

    fn note(&mut self, _: &Place, _: Problem) {}
    fn unmet(&mut self, _: Anchor, (): ()) {}
    fn join(&mut self, (): (), (): ()) {}
    fn saw_guard(&mut self, _: &KeyPattern, _: &Map) {}
}

#[derive(Default)]
pub(super) struct Explainer {
    /// For each conditional and existence anchor on the way, whether any map had its key.
    found: FxHashMap<Str, bool>,
}

impl Explainer {
    pub(super) fn conclude(self, Fault { verdict, note: mut mismatch }: Fault<Mismatch>) -> Mismatch {
        mismatch.skip = verdict.is_skip();
        // Upstream quirk: a failure loses its path, and so becomes an error, if any anchor never found its key.
        if mismatch.skip || (verdict == Verdict::Failed && self.found.values().any(|found| !found)) {
            mismatch.pointer.clear();
        }
        mismatch
    }
}

impl Observer for Explainer {
    type Note = Mismatch;

    fn note(&mut self, at: &Place, problem: Problem) -> Self::Note {
        let (mut path, pattern_path) = paths(at);
        let (pointer, cause) = pointer_and_cause(at, &problem);
        let label = label(at.name(), &problem);
        if let Problem::Differs { value, pattern } = problem
            && let Some((index, _)) = offending_item(value, pattern)
        {
            path.push(index);
        }
        Mismatch { skip: false, pointer, path, pattern_path, label, cause: cause.into() }
    }

    fn unmet(&mut self, anchor: Anchor, mut note: Self::Note) -> Self::Note {
        let kind = if anchor == Anchor::Global { "global" } else { "conditional" };
        note.cause = ecow::eco_format!("{kind} anchor mismatch: {}", note.cause);
        note
    }

    fn join(&mut self, mut first: Self::Note, next: Self::Note) -> Self::Note {
        first.cause.push_str("; ");
        first.cause.push_str(&next.cause);
        first
    }

    fn saw_guard(&mut self, guard: &KeyPattern, map: &Map) {
        if matches!(guard.anchor, Some(Anchor::Condition | Anchor::Existence)) {
            *self.found.entry(guard.key.clone()).or_default() |= guard.find_in(map).1.is_some();
        }
    }
}

impl Place<'_> {
    /// The nearest key.
    fn name(&self) -> &str {
        match self {
            Self::Root => "",
            Self::Field { name, .. } => name,
            Self::Item { parent, .. } => parent.name(),
        }
    }

    fn parent(&self) -> &Self {
        match self {
            Self::Root => self,
            Self::Field { parent, .. } | Self::Item { parent, .. } => parent,
        }
    }

    fn pointer(&self) -> String {
        match self {
            Self::Root => String::with_capacity(128) + "/",
            Self::Field { parent, name, .. } => parent.pointer() + name + "/",
            Self::Item { parent, index, .. } => parent.pointer() + itoa::Buffer::new().format(*index) + "/",
        }
    }
}

/// The path in the resource, and the path in the pattern.
fn paths(at: &Place) -> (Path, Path) {
    let (step, pattern_step) = match *at {
        Place::Root => return (Path::with_room(), Path::with_room()),
        Place::Field { name, key, .. } => (Step::from(name), Step::from(key)),
        Place::Item { index, pattern_index, .. } => (Step::from(index), Step::from(pattern_index)),
    };
    let (mut path, mut pattern_path) = paths(at.parent());
    path.push(step);
    pattern_path.push(pattern_step);
    (path, pattern_path)
}

fn offending_item<'a>(value: &'a Value, pattern: &Scalar) -> Option<(usize, &'a Value)> {
    value.items().iter().enumerate().find(|(_, item)| !pattern.matches(item))
}

fn pointer_and_cause(at: &Place, problem: &Problem) -> (String, String) {
    // Upstream quirk: a missing `*` is reported at its parent, and a short list nowhere.
    let pointer = match problem {
        Problem::Required => at.parent().pointer(),
        Problem::TooFewItems { .. } => String::new(),
        _ => at.pointer(),
    };
    let cause = match problem {
        Problem::NotMap(value) => format!(
            "pattern and resource have different structures. Path: {pointer}. Expected {GO_MAP}, found {}",
            go_type(value)
        ),
        Problem::NotList(_) => {
            format!("validation rule failed at path {pointer}, resource does not satisfy the expected overlay pattern")
        }
        Problem::Differs { value, pattern } => {
            let (found, wanted) = (go_text(value), go_text(&pattern.written));
            ["resource value '", &found, "' does not match '", &wanted, "' at path ", &pointer].concat()
        }
        Problem::Required => format!("{pointer}/{} not found", at.name()),
        Problem::Forbidden => format!("negation anchor matched in resource: {pointer} is not allowed"),
        Problem::ConditionKeyAbsent => {
            "conditional anchor mismatch: conditional anchor key doesn't exist in the resource".to_owned()
        }
        Problem::EmptyListPattern => "pattern Array empty".to_owned(),
        Problem::TooFewItems { found, wanted } => format!(
            "validate Array failed, array length mismatch, resource Array len is {found} and pattern Array len is {wanted}"
        ),
        Problem::NoItemMatches => format!("existence anchor validation failed at path {pointer}"),
        Problem::ExistenceOnNonList(value) => format!(
            "invalid resource type {}: Existence ^ () anchor can be used only on list/array type resource",
            go_type(value)
        ),
        Problem::ExistenceWithoutList(node) => format!(
            "invalid pattern type {}: Pattern has to be of list to compare against resource",
            if let Node::Scalar(pattern) = node { go_type(&pattern.written) } else { GO_MAP }
        ),
        Problem::ExistenceWithoutMap => {
            format!(
                "invalid pattern type {GO_LIST}: Pattern has to be of type map to compare against items in resource"
            )
        }
    };
    (pointer, cause)
}

fn label(name: &str, problem: &Problem) -> String {
    match problem {
        Problem::NotMap(Value::Null)
        | Problem::NotList(Value::Null)
        | Problem::Required
        | Problem::ConditionKeyAbsent => ["`", name, "` is missing"].concat(),
        Problem::NotMap(value) => format!("expected a map, found {}", quote(value)),
        Problem::NotList(value) | Problem::ExistenceOnNonList(value) => {
            format!("expected a list, found {}", quote(value))
        }
        Problem::Differs { value: Value::Null, pattern } => {
            ["`", name, "` is missing, expected ", &quote(&pattern.written)].concat()
        }
        Problem::Differs { value, pattern } => {
            let found = offending_item(value, pattern).map_or(*value, |(_, item)| item);
            ["expected ", &quote(&pattern.written), ", found ", &quote(found)].concat()
        }
        Problem::Forbidden => format!("`{name}` is not allowed"),
        Problem::EmptyListPattern => "an empty list in a pattern matches nothing".to_owned(),
        Problem::TooFewItems { found, wanted } => format!("expected at least {wanted} items, found {found}"),
        Problem::NoItemMatches => format!("no item of `{name}` matches"),
        Problem::ExistenceWithoutList(_) | Problem::ExistenceWithoutMap => {
            format!("the pattern under `^({name})` must be a list of maps")
        }
    }
}

/// A value in a few words on one line.
fn quote(value: &Value) -> String {
    match value {
        Value::Map(_) => "a map".to_owned(),
        Value::List(_) => "a list".to_owned(),
        Value::String(text) => {
            let mut letters = text.char_indices().enumerate();
            let cut = letters.find(|(count, (_, letter))| *count == QUOTE_LIMIT || letter.is_control());
            let shown = text.split_at(cut.map_or(text.len(), |(_, (at, _))| at)).0;
            ["`", shown, if cut.is_some() { "...`" } else { "`" }].concat()
        }
        _ => format!("`{}`", value.to_json()),
    }
}

const GO_MAP: &str = "map[string]interface {}";
const GO_LIST: &str = "[]interface {}";

/// As Go's `%T`.
fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Float(_) => "float64",
        Value::String(_) => "string",
        Value::List(_) => GO_LIST,
        Value::Map(_) => GO_MAP,
    }
}

/// As Go's `%v`.
fn go_text(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::Float(number) if *number != 0.0 && !(1e-4..1e6).contains(&number.abs()) => {
            scientific(*number, 'e').into()
        }
        Value::String(text) => text.to_string(),
        Value::List(items) => format!("[{}]", items.iter().map(go_text).collect::<Vec<_>>().join(" ")),
        Value::Map(map) => {
            let mut entries: Vec<_> = map.entries().iter().collect();
            entries.arrange_by_key(|(key, _)| key);
            let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key}:{}", go_text(value))).collect();
            format!("map[{}]", entries.join(" "))
        }
        _ => value.to_json(),
    }
}
