//! `--baseline` and `--write-baseline`: turns known violations into skips, and keeps track of what became of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Engine, Offence, Outcome, RuleResult, Status};
use crate::kube::Resource;
use crate::plan::Plan;
use crate::report::baseline::{Entry, decode, encode, field_name, item_names, resource_name};
use crate::run::output::console::counted;
use crate::run::output::rewrite::write_atomically;
use crate::run::{Console, load};
use crate::source::Diagnostic;
use crate::value::{Path, Step, Str, Value};

/// How often one rule is run again on one resource, in search of further offending items.
const MOST_ROUNDS: usize = 256;

pub(crate) enum BaselineFile {
    Read(PathBuf),
    Write(PathBuf),
}

/// Where a resource comes twice, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Fixed,
    /// Its rule erred.
    Undecided,
    Present,
}

#[derive(Default)]
struct Seen {
    fates: BTreeMap<Entry, Fate>,
    skipped_results: usize,
}

pub(super) struct Baseline<'a> {
    file: &'a BaselineFile,
    /// By resource.
    known: FxHashMap<Str, BTreeSet<Entry>>,
    seen: Mutex<Seen>,
}

impl<'a> Baseline<'a> {
    pub(super) fn open(file: &'a BaselineFile) -> Result<Self, Vec<Diagnostic>> {
        let mut known: FxHashMap<Str, BTreeSet<Entry>> = FxHashMap::default();
        if let BaselineFile::Read(path) = file {
            for entry in load::single(path, decode)? {
                known.entry(entry.resource.clone()).or_default().insert(entry);
            }
        }
        Ok(Self { file, known, seen: Mutex::default() })
    }

    /// `is_input` says that every rule has had its turn, so that a rule's silence means a fix.
    pub(super) fn sift(&self, engine: &Engine<'_>, resource: &Resource, outcome: &mut Outcome, is_input: bool) {
        let name = resource_name(&outcome.identity);
        let (known, records) = (self.known.get(&name), matches!(self.file, BaselineFile::Write(_)));
        if known.is_none() && !records {
            return;
        }
        let mut fates = Vec::new();
        for entry in known.into_iter().flatten() {
            let mut results = outcome.results.iter().filter(|result| entry.is_of(&result.rule)).peekable();
            if is_input || results.peek().is_some() {
                let has_erred = results.any(|result| result.status == Status::Error);
                fates.push((entry.clone(), if has_erred { Fate::Undecided } else { Fate::Fixed }));
            }
        }
        let object = outcome.patched.as_ref().unwrap_or(&resource.value);
        let (mut search, mut skipped) = (Search { engine, resource, last: None }, 0);
        for result in outcome.results.iter_mut().filter(|result| is_violation(result)) {
            let mut fields = search.all_fields(result, object);
            if fields.is_empty() {
                fields.push(Offence { path: Path::root(), label: String::new() });
            }
            let count = fields.len();
            fields.retain(|field| {
                let (policy, rule) = (result.rule.policy.key.clone(), result.rule.name.clone());
                let entry = Entry { policy, rule, resource: name.clone(), field: field_name(&field.path, object) };
                let is_known = records || known.is_some_and(|known| known.contains(&entry));
                fates.extend(is_known.then_some((entry, Fate::Present)));
                !is_known
            });
            if fields.is_empty() {
                result.message = format!("known violation, in the baseline: {}", result.message).into();
                result.status = Status::Skip;
                skipped += 1;
            } else if let Some(detail) = result.detail.as_mut().filter(|_| fields.len() < count) {
                detail.fields = fields;
            }
        }
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.skipped_results += skipped;
        for (entry, fate) in fates {
            seen.fates.entry(entry).and_modify(|held| *held = fate.max(*held)).or_insert(fate);
        }
    }

    /// Writes the file, or says what became of its entries.
    pub(super) fn finish(self, plan: &Plan, is_input_usable: bool, console: &mut Console) {
        let Seen { mut fates, skipped_results } = self.seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let violations = counted(skipped_results, "known violation", "known violations");
        match self.file {
            BaselineFile::Write(path) if !is_input_usable => {
                let refusal =
                    Diagnostic::error("baseline-not-written", "some input is unusable, so no baseline is written");
                console.diagnose(&refusal.in_file(path.to_string_lossy()).with_help("fix the errors above first"));
            }
            BaselineFile::Write(path) => {
                match write_atomically(path, encode(&fates.into_keys().collect()).as_bytes()) {
                    Ok(()) => console.err(&format!("baseline: {violations} recorded in `{}`\n", path.display())),
                    Err(problem) => console.diagnose(&problem),
                }
            }
            BaselineFile::Read(_) => {
                let loaded: FxHashSet<_> = plan.policies().map(|policy| &policy.key).collect();
                fates.retain(|entry, fate| *fate != Fate::Undecided && loaded.contains(&entry.policy));
                let unseen = self.known.values().map(BTreeSet::len).sum::<usize>().saturating_sub(fates.len());
                fates.retain(|_, fate| *fate == Fate::Fixed);
                fates.keys().for_each(|entry| console.err(&format!("fixed{entry}\n")));
                console.err(&format!("baseline: {violations} skipped\n"));
                if !fates.is_empty() {
                    let fixed = counted(fates.len(), "entry", "entries");
                    console.err(&format!("baseline: {fixed} fixed; `--write-baseline` drops what is fixed\n"));
                }
                if unseen > 0 {
                    let unseen = counted(unseen, "entry", "entries");
                    console.err(&format!("baseline: {unseen} for resources or policies that this run did not check\n"));
                }
            }
        }
    }
}

fn is_violation(result: &RuleResult) -> bool {
    matches!(result.status, Status::Fail | Status::Warn)
}

fn fields_of(result: &RuleResult) -> &[Offence] {
    result.detail.as_ref().map_or(&[], |detail| &detail.fields)
}

/// Most rules stop at the first offending item of a list. A known container would then hide a new one after it, and
/// a change of order would look new. So the rule is run again without the items that it has named.
struct Search<'a> {
    engine: &'a Engine<'a>,
    resource: &'a Resource,
    /// Several rules often name the same item.
    last: Option<(Value, Outcome)>,
}

impl Search<'_> {
    /// The paths are all in `object`.
    fn all_fields(&mut self, result: &RuleResult, object: &Value) -> Vec<Offence> {
        let mut fields = fields_of(result).to_vec();
        let (mut rest, mut chief) = (object.clone(), fields.first().map(|field| field.path.clone()));
        for _ in 0..MOST_ROUNDS {
            let Some(smaller) = chief.and_then(|path| without_item(&rest, &path)) else { break };
            let outcome = self.evaluate(&smaller);
            let is_same =
                |other: &&RuleResult| std::sync::Arc::ptr_eq(&other.rule, &result.rule) && is_violation(other);
            let Some(again) = outcome.results.iter().find(is_same) else { break };
            let before = std::mem::replace(&mut rest, outcome.patched.clone().unwrap_or(smaller));
            for field in fields_of(again) {
                if let Some(path) = retrace(&field.path, &rest, object)
                    && fields.iter().all(|known| known.path != path)
                {
                    fields.push(Offence { path, label: field.label.clone() });
                }
            }
            // A mutate rule may have put the item back.
            chief = fields_of(again).first().filter(|_| rest != before).map(|field| field.path.clone());
        }
        fields
    }

    fn evaluate(&mut self, value: &Value) -> &Outcome {
        self.last.take_if(|(held, _)| held != value);
        let evaluate = || {
            let resource = Resource { value: value.clone(), origin: self.resource.origin.clone() };
            (value.clone(), self.engine.evaluate(&resource, &self.engine.client()))
        };
        &self.last.get_or_insert_with(evaluate).1
    }
}

/// `object` without the innermost named item on `path`, if there is one.
fn without_item(object: &Value, path: &Path) -> Option<Value> {
    fn remove(node: &mut Value, steps: &[Step]) -> Option<()> {
        match (node, steps) {
            (Value::List(items), [Step::Index(index)]) => (*index < items.len()).then(|| drop(items.remove(*index))),
            (Value::List(items), [Step::Index(index), rest @ ..]) => remove(items.make_mut().get_mut(*index)?, rest),
            (Value::Map(map), [Step::Key(key), rest @ ..]) => remove(map.get_mut(key)?, rest),
            _ => None,
        }
    }
    let depth = item_names(path, object).iter().rposition(Option::is_some)?;
    let mut smaller = object.clone();
    remove(&mut smaller, path.steps().get(..=depth)?).map(|()| smaller)
}

/// The path in `whole` of a field of a named item in `part`. Any other field may be at fault only for the removal.
fn retrace(path: &Path, part: &Value, whole: &Value) -> Option<Path> {
    let names = item_names(path, part);
    let mut traced = Path::root();
    for (step, name) in path.steps().iter().zip(&names) {
        if name.is_some() {
            let is_named = |index: &usize| item_names(&traced.child(*index), whole).last() == Some(name);
            let index = (0..whole.at(&traced)?.items().len()).find(is_named)?;
            traced.push(index);
        } else {
            traced.push(step.clone());
        }
    }
    names.iter().any(Option::is_some).then_some(traced)
}
