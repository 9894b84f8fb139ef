//! Finds every field that a rule objects to, for a baseline.
//!
//! Most rules stop at the first offending item of a list. A known container would then hide a new one after it, and
//! a change of order would look new. So the rule is run again without the items that it has named.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Engine, Offence, Outcome, RuleResult, Status};
use crate::kube::Resource;
use crate::policy::RuleInfo;
use crate::report::baseline::item_names;
use crate::value::{Path, Step, Value};

/// How often one rule is run again on one resource.
const MOST_ROUNDS: usize = 256;

pub(super) fn is_violation(result: &RuleResult) -> bool {
    matches!(result.status, Status::Fail | Status::Warn)
}

/// The fields of each violation of `outcome`, in order. Their paths are all in the object that was judged.
pub(super) fn all_fields(engine: &Engine<'_>, resource: &Resource, outcome: &Outcome) -> Vec<Vec<Offence>> {
    let evaluate = |value: &Value, rules: &[&RuleInfo]| {
        engine.evaluate_only(&Resource { value: value.clone(), origin: resource.origin.clone() }, rules)
    };
    search(outcome.judged().unwrap_or(&resource.value), &outcome.results, &evaluate)
}

/// What one violation has named so far.
struct Hunt<'a> {
    rule: &'a RuleInfo,
    fields: Vec<Offence>,
    paths: FxHashSet<Path>,
}

/// The hunts that have come to the same object, each by its index and with the field that it has named last.
struct Round {
    rest: Value,
    leads: Vec<(usize, Path)>,
    number: usize,
}

fn search(
    object: &Value,
    results: &[RuleResult],
    evaluate: &dyn Fn(&Value, &[&RuleInfo]) -> Outcome,
) -> Vec<Vec<Offence>> {
    let (mut hunts, mut leads) = (Vec::new(), Vec::new());
    for result in results.iter().filter(|result| is_violation(result)) {
        let fields = fields_of(result).to_vec();
        leads.extend(lead(result).map(|path| (hunts.len(), path)));
        hunts.push(Hunt { rule: &result.rule, paths: fields.iter().map(|field| field.path.clone()).collect(), fields });
    }
    let mut items = Items { whole: object, lists: FxHashMap::default() };
    let mut rounds = vec![Round { rest: object.clone(), leads, number: 0 }];
    while let Some(Round { rest: before, leads, number }) = rounds.pop() {
        // Rules often name the same item, and then share a run.
        let mut by_item: FxHashMap<Path, Vec<usize>> = FxHashMap::default();
        for (index, item) in leads.iter().filter_map(|(index, path)| Some((*index, named_item(&before, path)?))) {
            by_item.entry(item).or_default().push(index);
        }
        for (item, indexes) in by_item {
            let mut smaller = before.clone();
            let Some(()) = remove(&mut smaller, item.steps()) else { continue };
            let rules: Vec<_> = indexes.iter().filter_map(|index| Some(hunts.get(*index)?.rule)).collect();
            let outcome = evaluate(&smaller, &rules);
            let violations = outcome.results.iter().rev().filter(|result| is_violation(result));
            let by_rule: FxHashMap<_, _> = violations.map(|result| (Arc::as_ptr(&result.rule), result)).collect();
            let (rest, mut leads) = (outcome.judged().cloned().unwrap_or(smaller), Vec::new());
            for index in indexes {
                let Some(hunt) = hunts.get_mut(index) else { continue };
                let Some(again) = by_rule.get(&std::ptr::from_ref(hunt.rule)) else { continue };
                for field in fields_of(again) {
                    if let Some(path) = items.retrace(&field.path, &rest)
                        && hunt.paths.insert(path.clone())
                    {
                        hunt.fields.push(Offence { path, label: field.label.clone() });
                    }
                }
                leads.extend(lead(again).map(|path| (index, path)));
            }
            // A mutate rule may have put the item back.
            if number + 1 < MOST_ROUNDS && rest != before {
                rounds.push(Round { rest, leads, number: number + 1 });
            }
        }
    }
    hunts.into_iter().map(|hunt| hunt.fields).collect()
}

fn fields_of(result: &RuleResult) -> &[Offence] {
    result.detail.as_ref().map_or(&[], |detail| &detail.fields)
}

/// The field that may hide others.
fn lead(result: &RuleResult) -> Option<Path> {
    let detail = result.detail.as_ref().filter(|detail| !detail.has_all_fields)?;
    detail.fields.first().map(|field| field.path.clone())
}

/// The innermost named item on `path`.
fn named_item(object: &Value, path: &Path) -> Option<Path> {
    let depth = item_names(path, object).iter().rposition(Option::is_some)?;
    Some(path.steps().iter().take(depth + 1).cloned().collect())
}

fn remove(node: &mut Value, steps: &[Step]) -> Option<()> {
    match (node, steps) {
        (Value::List(items), [Step::Index(index)]) => (*index < items.len()).then(|| drop(items.remove(*index))),
        (Value::List(items), [Step::Index(index), rest @ ..]) => remove(items.make_mut().get_mut(*index)?, rest),
        (Value::Map(map), [Step::Key(key), rest @ ..]) => remove(map.get_mut(key)?, rest),
        _ => None,
    }
}

/// Finds the items of the whole object by their names.
struct Items<'a> {
    whole: &'a Value,
    /// For each list that was asked for, the first index of each name.
    lists: FxHashMap<Path, FxHashMap<String, usize>>,
}

impl Items<'_> {
    /// The path in the whole of a field of a named item in `part`. Any other field may be at fault only for the removal.
    fn retrace(&mut self, path: &Path, part: &Value) -> Option<Path> {
        let (names, whole) = (item_names(path, part), self.whole);
        let mut traced = Path::root();
        for (step, name) in path.steps().iter().zip(&names) {
            let Some(name) = name else {
                traced.push(step.clone());
                continue;
            };
            let indexes = self.lists.entry(traced.clone()).or_insert_with(|| {
                let named = |index| Some((item_names(&traced.child(index), whole).pop()??, index));
                (0..whole.at(&traced).map_or(0, |list| list.items().len())).rev().filter_map(named).collect()
            });
            traced.push(*indexes.get(name)?);
        }
        names.iter().any(Option::is_some).then_some(traced)
    }
}
