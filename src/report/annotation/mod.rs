//! Records each policy's outcome in an annotation of the resource, as a JSON patch.

mod key;
mod record;
mod size;
#[cfg(test)]
mod tests;

use crate::engine::{Outcome, RuleResult};
use crate::kube::Resource;
use crate::source::Diagnostic;
use crate::value::{Map, Path, Str, Value, object};
use crate::yaml::locate;
use record::Record;

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

#[derive(Debug)]
pub(crate) struct Annotated {
    /// RFC 6902 operations on the resource as it was written. Empty when nothing changes.
    pub(crate) patch: Vec<Value>,
    /// The mutated resource, with the same annotations set and removed.
    pub(crate) object: Value,
    pub(crate) notices: Vec<Diagnostic>,
}

/// Records `outcome` if `record` is set, and removes the records of the policies in `remove`, which wins.
/// `object` is the resource after mutation.
pub(crate) fn annotate(
    resource: &Resource,
    object: &Value,
    outcome: &Outcome,
    record: bool,
    remove: &[String],
) -> Annotated {
    let mut editor = Editor {
        resource,
        outcome,
        written: resource.value.clone(),
        done: Annotated { patch: Vec::new(), object: object.clone(), notices: Vec::new() },
    };
    let removed: Vec<Str> = remove.iter().map(|policy| key::for_policy(policy)).collect();
    for key in &removed {
        editor.remove(key);
    }
    if record {
        editor.record(by_key(&outcome.results).into_iter().filter(|(key, _)| !removed.contains(key)).collect());
    }
    editor.done
}

/// Groups results by annotation key, in order of first appearance. Policies that share a name share a key.
fn by_key(results: &[RuleResult]) -> Vec<(Str, Vec<&RuleResult>)> {
    let mut places = rustc_hash::FxHashMap::default();
    let mut groups: Vec<(Str, Vec<&RuleResult>)> = Vec::new();
    for result in results {
        let policy = &result.rule.policy.name;
        let place = *places.entry(policy).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((_, group)) => group.push(result),
            None => groups.push((key::for_policy(policy), vec![result])),
        }
    }
    groups
}

fn annotations(object: &Value) -> &Value {
    object.field("metadata").field("annotations")
}

fn annotations_mut(object: &mut Value) -> Option<&mut Map> {
    object.as_map_mut()?.get_mut("metadata")?.as_map_mut()?.get_mut("annotations")?.as_map_mut()
}

/// Whether an annotation can be added without overwriting something that is no map.
fn can_annotate(object: &Value) -> bool {
    [object.field("metadata"), annotations(object)].iter().all(|node| matches!(node, Value::Null | Value::Map(_)))
}

struct Editor<'a> {
    resource: &'a Resource,
    outcome: &'a Outcome,
    /// The resource as written, with the patch so far.
    written: Value,
    done: Annotated,
}

impl Editor<'_> {
    fn remove(&mut self, key: &str) {
        if annotations_mut(&mut self.written).and_then(|map| map.remove(key)).is_some() {
            let path = Path::of_keys(&ANNOTATIONS).child(key).pointer();
            self.done.patch.push(object! { "op" => "remove", "path" => path });
        }
        if let Some(map) = annotations_mut(&mut self.done.object) {
            map.remove(key);
        }
    }

    fn record(&mut self, groups: Vec<(Str, Vec<&RuleResult>)>) {
        let mut records = Vec::new();
        let mut unreadable = Vec::new();
        for (key, results) in groups {
            let existing = annotations(&self.written).get(&key);
            let earlier = existing.and_then(Record::read);
            if existing.is_some() && earlier.is_none() {
                unreadable.push(key.clone());
            }
            let record = earlier.unwrap_or_default().updated(&results);
            if existing.is_some() || !record.is_empty() {
                records.push((key, record));
            }
        }
        if records.is_empty() {
            return;
        }
        if !can_annotate(&self.written) || !can_annotate(&self.done.object) {
            let problem = "has `metadata.annotations` that is not a map, so no status is recorded";
            return self.notice("annotations-not-a-map", None, problem, "write the annotations as `key: value` pairs");
        }
        let help = "shrink its other annotations, or apply fewer policies";
        match size::fit(&mut records, [annotations(&self.written), annotations(&self.done.object)]) {
            size::Fit::Whole => {}
            size::Fit::Shortened => {
                let problem = "would pass the 256 KiB limit on annotations, so some status details are left out";
                self.notice("annotations-too-large", None, problem, help);
            }
            size::Fit::NoRoom => {
                let problem = "would pass the 256 KiB limit on annotations, so no status is recorded";
                return self.notice("annotations-too-large", None, problem, help);
            }
        }
        for key in unreadable {
            let problem = format!("has an unreadable status in `{key}`, which is replaced");
            self.notice("unreadable-annotation", Some(&key), &problem, "apply the patch, or remove the annotation");
        }
        for (key, record) in records {
            let text = record.text(annotations(&self.written).field(&key));
            self.set(&key, text);
        }
    }

    fn set(&mut self, key: &str, text: Str) {
        let text = Value::from(text);
        let keys = ["metadata", "annotations", key];
        self.done.object.set(&keys, text.clone());
        let verb = match annotations(&self.written).get(key) {
            Some(existing) if *existing == text => return,
            Some(_) => "replace",
            None => "add",
        };
        for parent in [Path::of_keys(&["metadata"]), Path::of_keys(&ANNOTATIONS)] {
            // `add` also overwrites a null.
            if self.written.at(&parent).is_none_or(Value::is_null) {
                self.done.patch.push(object! { "op" => "add", "path" => parent.pointer(), "value" => Map::new() });
            }
        }
        self.written.set(&keys, text.clone());
        self.done.patch.push(object! { "op" => verb, "path" => Path::of_keys(&keys).pointer(), "value" => text });
    }

    fn notice(&mut self, code: &'static str, key: Option<&str>, problem: &str, help: &str) {
        let path: Path = ANNOTATIONS.into_iter().chain(key).map(Into::into).collect();
        let notice = Diagnostic::notice(code, format!("`{}` {problem}", self.outcome.identity));
        self.done.notices.push(notice.at(locate(&self.resource.origin, &path).key).with_help(help));
    }
}
