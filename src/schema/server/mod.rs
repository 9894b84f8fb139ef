//! The form in which the API server of Kubernetes 1.34 hands an object to the first webhook.
//!
//! `tables/server.tsv` says what becomes of each field by itself. The rules that look at several fields are code.

mod account;
mod custom;
mod decode;
mod pod;
mod rules;
mod scalar;
#[cfg(test)]
mod tests;
mod workload;

pub(crate) use account::{TOKEN_NAME, TOKEN_PREFIX};

use rustc_hash::FxHashSet;

use super::table::SERVER;
use crate::kube::split_api_version;
use crate::source::{Diagnostic, Origin, spelling};
use crate::value::{JsonStyle, Path, Str, Value};
use crate::yaml::Outline;
use decode::Decoder;

/// The metadata that the server clears from a new object, or sets to something different each time.
const SYSTEM_METADATA: [&str; 6] =
    ["uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink", "managedFields"];

/// What the server knows besides the object.
pub(crate) trait Surroundings {
    /// The CustomResourceDefinition of a kind.
    fn custom_definition(&self, group: &str, kind: &str) -> Option<Value>;
    fn service_account(&self, namespace: &str, name: &str) -> Option<Value>;
    fn is_namespaced(&self, group: &str, kind: &str) -> bool;
    /// Where an object goes that names no namespace.
    fn default_namespace(&self) -> Str;
}

#[derive(Clone, Debug)]
pub(crate) struct Admitted {
    /// It shares each unchanged part with the input. A value of the wrong type stays as it was written.
    pub(crate) object: Value,
    pub(crate) dropped: Vec<Dropped>,
    pub(crate) mistyped: Vec<Mistyped>,
    /// False if the kind is neither served nor defined, so that only its metadata was decoded.
    pub(crate) has_schema: bool,
}

/// A field that the kind does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dropped {
    pub(crate) path: Path,
    pub(crate) nearest: Option<Str>,
}

/// A value for which the server refuses the object.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mistyped {
    pub(crate) path: Path,
    /// With its article, as in `a string`.
    pub(crate) expected: &'static str,
    pub(crate) found: Value,
}

/// A new object after decoding, defaulting and the ServiceAccount plugin.
pub(crate) fn admit(object: &Value, cluster: &dyn Surroundings) -> Admitted {
    let mut admitted = default_again(object, cluster);
    for key in SYSTEM_METADATA {
        remove(&mut admitted.object, &["metadata", key]);
    }
    drop_repeated_owners(&mut admitted.object);
    if object.field("kind").text() == "Pod" && object.field("apiVersion").text() == "v1" {
        account::admit(&mut admitted.object, cluster);
    }
    admitted
}

/// An object after decoding and defaulting alone, which the server repeats after each mutation.
pub(crate) fn default_again(object: &Value, cluster: &dyn Surroundings) -> Admitted {
    let (api_version, kind) = (object.field("apiVersion").text(), object.field("kind").text());
    let (group, version) = split_api_version(api_version);
    let mut decoder = Decoder::default();
    // The origin of a type that is no kind has a dot, but no slash.
    let served = SERVER.find(kind, api_version).filter(|_| api_version == "v1" || !group.is_empty());
    let (changed, has_schema) = if let Some(served) = served {
        (decoder.value(object, served), true)
    } else {
        let definition = cluster.custom_definition(group, kind).unwrap_or_default();
        let schema = custom::schema_of(&definition, version);
        (decoder.custom_resource(object, schema), schema.is_some())
    };
    let mut object = changed.unwrap_or_else(|| object.clone());
    if !cluster.is_namespaced(group, kind) {
        remove(&mut object, &["metadata", "namespace"]);
    } else if at(&object, &["metadata", "namespace"]).is_null() {
        object.set(&["metadata", "namespace"], cluster.default_namespace().into());
    }
    Admitted { object, dropped: decoder.dropped, mistyped: decoder.mistyped, has_schema }
}

fn drop_repeated_owners(object: &mut Value) {
    let keys = ["metadata", "ownerReferences"];
    if let owners @ [_, _, ..] = at(object, &keys).items() {
        let mut known = FxHashSet::default();
        let distinct = owners.iter().filter(|owner| known.insert(owner.to_json_as(JsonStyle::Go))).cloned().collect();
        object.set(&keys, distinct);
    }
}

impl Admitted {
    /// An error for each value of the wrong type, and a notice for each dropped field.
    pub(crate) fn diagnostics(&self, origin: &Origin) -> Vec<Diagnostic> {
        if self.dropped.is_empty() && self.mistyped.is_empty() {
            return Vec::new();
        }
        let outline = Outline::of(origin);
        let errors = self.mistyped.iter().map(|it| it.diagnostic().at(outline.locate(&it.path).value));
        errors.chain(self.dropped.iter().map(|it| it.diagnostic().at(outline.locate(&it.path).key))).collect()
    }
}

impl Dropped {
    fn new(path: Path, key: &str, known: &[&str]) -> Self {
        Self { path, nearest: spelling::nearest(key, known).map(Str::from) }
    }

    fn diagnostic(&self) -> Diagnostic {
        let message = format!("the API server drops the unknown field `{}`", self.path);
        let help = self.nearest.as_ref().map(|name| format!("did you mean `{name}`?"));
        Diagnostic { help, ..Diagnostic::notice("dropped-field", message) }
    }
}

impl Mistyped {
    fn diagnostic(&self) -> Diagnostic {
        const SHOWN_CHARACTERS: usize = 60;
        let Self { path, expected, found } = self;
        let shown = match found {
            Value::List(_) | Value::Map(_) => crate::value::with_article(found.type_name()).to_owned(),
            // It may be a Secret's.
            Value::String(_) if *expected == scalar::BASE64 => "other text".to_owned(),
            _ => format!("`{}`", found.to_json_within(SHOWN_CHARACTERS)),
        };
        let lacks_quotes = *expected == "a string" && matches!(found, Value::Bool(_) | Value::Int(_) | Value::Float(_));
        let help = lacks_quotes.then(|| "put the value in quotes".to_owned());
        Diagnostic { help, ..Diagnostic::error("wrong-type", format!("`{path}` must be {expected}, but is {shown}")) }
    }
}

/// The value under a chain of keys, or null.
fn at<'v>(value: &'v Value, keys: &[&str]) -> &'v Value {
    keys.iter().fold(value, |node, key| node.field(key))
}

/// The value under a chain of keys, to be changed. Nothing is copied if there is none.
fn at_mut<'v>(value: &'v mut Value, keys: &[&str]) -> Option<&'v mut Value> {
    keys.iter().try_fold(&*value, |node, key| node.get(key))?;
    keys.iter().try_fold(value, |node, key| node.as_map_mut()?.get_mut(key))
}

/// The items of the list under a chain of keys, to be changed.
fn items_mut<'v>(value: &'v mut Value, keys: &[&str]) -> &'v mut [Value] {
    if let Some(Value::List(items)) = at_mut(value, keys) { items.make_mut() } else { &mut [] }
}

/// Stores `default` under a chain of keys, unless something is there.
fn fill(value: &mut Value, keys: &[&str], default: impl Into<Value>) {
    if at(value, keys).is_null() {
        value.set(keys, default.into());
    }
}

fn remove(value: &mut Value, keys: &[&str]) -> Option<Value> {
    let (last, parents) = keys.split_last()?;
    at(value, parents).get(last)?;
    at_mut(value, parents)?.as_map_mut()?.remove(last)
}

/// Removes annotations, and then their map if it is empty.
fn remove_annotations(object: &mut Value, keys: &[&str]) {
    for key in keys {
        remove(object, &["metadata", "annotations", key]);
    }
    if at(object, &["metadata", "annotations"]).as_map().is_some_and(|map| map.is_empty()) {
        remove(object, &["metadata", "annotations"]);
    }
}
