//! What counts as a difference between a classic rule's outcome and that of its translation.

use std::fmt;

use crate::cluster::without_management_labels;
use crate::engine::{Outcome, RuleResult, Status, TargetAction};
use crate::kube::Identity;
use crate::policy::Phase;
use crate::value::{Map, Path, Step, Str, Value};

/// How much of a value is shown.
const SHOWN_CHARACTERS: usize = 120;

pub(super) enum Difference {
    Error(Str),
    Verdict {
        now_fails: bool,
    },
    /// The path starts with what the object is called.
    Object(Path, [Value; 2]),
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(message) => write!(formatter, "its translation gives an error where it gives none: {message}"),
            Self::Verdict { now_fails: true } => {
                formatter.write_str("its translation fails a resource that it lets through")
            }
            Self::Verdict { .. } => formatter.write_str("its translation lets a resource through that it fails"),
            Self::Object(path, sides) => {
                let [old, new] = sides.each_ref().map(|side| match side {
                    Value::Null => "nothing".to_owned(),
                    _ => format!("`{}`", side.to_json_within(SHOWN_CHARACTERS)),
                });
                let object = if let Some(Step::Key(name)) = path.steps().first() { name.as_str() } else { "" };
                let field: Path = path.steps().iter().skip(1).cloned().collect();
                let place = if field.steps().is_empty() { "as".to_owned() } else { format!("at `{field}` of") };
                write!(formatter, "it leaves {old} {place} {object}, and its translation leaves {new}")
            }
        }
    }
}

/// A cleanup policy's `fail` only says that it keeps the object.
fn fails(result: &RuleResult) -> bool {
    matches!(result.status, Status::Fail | Status::Warn) && result.rule.phase != Phase::Delete
}

fn counts(action: TargetAction) -> bool {
    action.writes() || action == TargetAction::Delete
}

/// Whether the rule failed the resource, changed it, or acted on another object.
pub(crate) fn has_acted(result: &RuleResult) -> bool {
    let mut targets = result.detail.iter().flat_map(|detail| &detail.targets);
    fails(result) || result.change().is_some() || targets.any(|target| counts(target.action))
}

/// An error has no meaning to keep, and the CEL kinds do not forgive a violation that the old object has too.
pub(super) fn is_beyond_comparison(old: &RuleResult) -> bool {
    old.status == Status::Error || old.detail.as_ref().is_some_and(|detail| detail.is_old_violation)
}

pub(super) fn of_verdicts(old: &[&RuleResult], new: &[&RuleResult]) -> Option<Difference> {
    if let Some(error) = new.iter().find(|result| result.status == Status::Error) {
        return Some(Difference::Error(error.message.clone()));
    }
    let [failed, now_fails] = [old, new].map(|results| results.iter().any(|result| fails(result)));
    (failed != now_fails).then_some(Difference::Verdict { now_fails })
}

/// The resource and each target as an outcome leaves them, by what they are called.
fn objects(resource: &Value, outcome: &Outcome) -> Value {
    let mut all = Map::new();
    all.insert("the resource", outcome.patched.as_ref().unwrap_or(resource).clone());
    for (_, target) in outcome.targets().filter(|(_, target)| counts(target.action)) {
        let is_gone = target.action == TargetAction::Delete;
        let form = if is_gone { "a deletion".into() } else { without_management_labels(&target.after) };
        all.insert(Identity::of(&target.after).to_string(), form);
    }
    all.into()
}

/// `reseeded` gives the old outcome under another seed, which shows the fields that `random` has filled.
pub(super) fn of_objects(resource: &Value, sides: &[Outcome; 2], reseeded: &dyn Fn() -> Outcome) -> Option<Difference> {
    let [old, new] = sides.each_ref().map(|side| objects(resource, side));
    first_difference([&old, &new, &old], &Path::root())?;
    first_difference([&old, &new, &objects(resource, &reseeded())], &Path::root())
}

/// Null, an empty map and an empty list are all absent, as they are for the API server.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Map(map) => map.values().all(is_blank),
        Value::List(items) => items.is_empty(),
        _ => value.is_null(),
    }
}

fn first_difference(sides @ [old, new, again]: [&Value; 3], path: &Path) -> Option<Difference> {
    match (old, new) {
        _ if old == new || (is_blank(old) && is_blank(new)) => None,
        (Value::Map(before), Value::Map(after)) => {
            (before.keys().chain(after.keys().filter(|key| before.get(key).is_none())))
                .find_map(|key| first_difference(sides.map(|side| side.field(key)), &path.child(key)))
        }
        (Value::List(before), Value::List(after)) if before.len() == after.len() => {
            (0..before.len()).find_map(|index| {
                first_difference(sides.map(|side| side.items().get(index).unwrap_or(side)), &path.child(index))
            })
        }
        (Value::String(_), Value::String(_)) if old != again => None,
        _ => Some(Difference::Object(path.clone(), [old.clone(), new.clone()])),
    }
}
