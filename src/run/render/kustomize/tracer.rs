//! Finds a rendered field in the replayed build, and gives its place only if both agree on the value.

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::node::Node;
use super::replay::{self, Id, Object};
use super::survey::Survey;
use crate::source::{Document, Place, Traced, Tracer};
use crate::value::{Path, Step, Str, Value};

/// With its dash.
const HASH_LENGTH: usize = 11;
/// The keys by which the items of Kubernetes' lists are merged.
const ITEM_KEYS: [&str; 7] = ["name", "mountPath", "containerPort", "port", "devicePath", "ip", "topologyKey"];

/// Serves all the objects of one build. No resource or patch is read before the first question.
pub(super) struct BuildTracer {
    survey: Survey,
    /// By their last names, without a hash, and then by namespace.
    objects: OnceLock<FxHashMap<Str, FxHashMap<Str, Vec<Object>>>>,
}

impl fmt::Debug for BuildTracer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("BuildTracer").field(&self.survey.top).finish()
    }
}

impl Tracer for BuildTracer {
    fn home(&self, object: &Value) -> Place {
        let written = self.object(object).and_then(|object| object.home.as_ref()?.traced()).map(|traced| traced.key);
        let kustomization = || self.survey.kustomizations.get(&self.survey.top)?.place();
        let folder = || Document::whole(&self.survey.names.shown(&self.survey.top).to_string_lossy(), "").place(0..0);
        written.or_else(kustomization).unwrap_or_else(folder)
    }

    fn field(&self, object: &Value, path: &Path) -> Option<Traced> {
        let (node, rendered) = self.node(object, path)?;
        // A patch has taken something out of it, and that may or may not be what the finding is about.
        let is_in_doubt = !node.removed.is_empty() || is_of_mixed_origin(&node);
        node.mark.as_ref().filter(|_| !is_in_doubt && self.agrees(&node, rendered))?.traced()
    }

    fn missing(&self, object: &Value, path: &Path, key: &str) -> Option<Traced> {
        let (node, rendered) = self.node(object, path)?;
        let removal = node.removed.iter().find(|(removed, _)| removed == key).map(|(_, mark)| mark);
        removal.unwrap_or(&node.mark).as_ref().filter(|_| self.agrees(&node, rendered))?.traced()
    }
}

impl BuildTracer {
    pub(super) fn new(survey: Survey) -> Self {
        Self { survey, objects: OnceLock::new() }
    }

    /// The objects that end up with this name, in one namespace or in any.
    fn named(&self, name: &str, namespace: Option<&str>) -> Vec<&Object> {
        let objects = self.objects.get_or_init(|| {
            let mut by_name: FxHashMap<_, FxHashMap<Str, Vec<_>>> = FxHashMap::default();
            for object in replay::objects(&self.survey) {
                let id = object.id();
                by_name
                    .entry(id.name.clone())
                    .or_default()
                    .entry(id.effective_namespace().into())
                    .or_default()
                    .push(object);
            }
            by_name
        });
        let get = |name: &str| {
            let spread = objects.get(name);
            let own = spread.and_then(|spread| spread.get(namespace?));
            own.into_iter()
                .chain(spread.filter(|_| namespace.is_none()).into_iter().flat_map(FxHashMap::values))
                .flatten()
        };
        let split = name.len().checked_sub(HASH_LENGTH).and_then(|length| name.split_at_checked(length));
        let hashed = split.filter(|(_, hash)| hash.starts_with('-')).map(|(stem, _)| get(stem));
        let plain = get(name).filter(|object| !object.is_hashed);
        plain.chain(hashed.into_iter().flatten().filter(|object| object.is_hashed)).collect()
    }

    fn object(&self, rendered: &Value) -> Option<&Object> {
        let wanted = Id::of(&Node::new(rendered.clone(), None));
        let is_it = |object: &&Object| {
            let id = object.id();
            (&id.kind, &id.api_version) == (&wanted.kind, &wanted.api_version)
        };
        only(self.named(&wanted.name, Some(wanted.effective_namespace())).into_iter().filter(is_it))
    }

    fn node<'a>(&self, object: &'a Value, path: &Path) -> Option<(Node, &'a Value)> {
        let root = (self.object(object)?.node.clone(), object);
        path.steps().iter().try_fold(root, |(node, rendered), step| match step {
            Step::Key(key) => Some((node.child(step)?, rendered.get(key)?)),
            Step::Index(index) => Some((item(&node, rendered.items(), *index)?, rendered.items().get(*index)?)),
        })
    }

    fn agrees(&self, node: &Node, rendered: &Value) -> bool {
        let own = node.value();
        match (&own, rendered) {
            (Value::Map(own), Value::Map(rendered)) => {
                let is_empty = |value: &Value| value.is_null() || value.as_map().is_some_and(|map| map.is_empty());
                own.entries().iter().all(|(key, value)| rendered.get(key).is_some() || is_empty(value))
            }
            (Value::List(own), Value::List(rendered)) => own.len() == rendered.len(),
            (Value::Map(_) | Value::List(_), _) | (_, Value::Map(_) | Value::List(_)) => false,
            // A replacement or an annotation may change a scalar's type.
            _ if own == *rendered || own.to_text() == rendered.to_text() => true,
            // Kustomize has followed a reference to an object whose name it changed.
            _ => {
                self.named(rendered.text(), None).iter().any(|object| object.ids.iter().any(|id| id.name == own.text()))
            }
        }
    }
}

/// Our item for the rendered one at `index`. Kustomize's versions differ in how they order a merged list.
fn item(list: &Node, rendered: &[Value], index: usize) -> Option<Node> {
    let (items, wanted) = (list.items(), rendered.get(index)?);
    let in_place = items.get(index).filter(|_| items.len() == rendered.len());
    let equal = || only(items.iter().filter(|item| item.value() == *wanted));
    let keyed = || {
        let (key, value) = ITEM_KEYS.iter().find_map(|key| {
            let value = wanted.get(key)?;
            only(rendered.iter().filter(|other| other.get(key) == Some(value))).map(|_| (key, value))
        })?;
        only(items.iter().filter(|item| item.field(key).value() == *value))
    };
    let unclaimed = || in_place.filter(|item| !rendered.contains(&item.value()));
    in_place.filter(|item| item.value() == *wanted).or_else(equal).or_else(keyed).or_else(unclaimed).cloned()
}

/// A finding about a list of words, such as capabilities, may be about any of them.
fn is_of_mixed_origin(node: &Node) -> bool {
    let is_elsewhere = |item: &Node| !item.mark.as_ref().zip(node.mark.as_ref()).is_some_and(|(a, b)| a.is_beside(b));
    node.items().iter().any(|item| !item.is_map() && is_elsewhere(item))
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}
