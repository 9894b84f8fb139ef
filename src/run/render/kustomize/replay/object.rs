//! An object on its way through a build, and the selectors that pick it.

use super::super::mark::Mark;
use super::super::node::Node;
use crate::go::regex;
use crate::kube::selector::Selector;
use crate::kube::{kinds, split_api_version};
use crate::value::Str;

pub(in crate::run::render::kustomize) struct Object {
    pub(crate) node: Node,
    /// Its document, or its generator's entry.
    pub(crate) home: Option<Mark>,
    /// Every identity that it has had, the current one last. A patch may name it by an earlier one.
    pub(crate) ids: Vec<Id>,
    /// Whether kustomize adds a hash to its name in the end.
    pub(crate) is_hashed: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(in crate::run::render::kustomize) struct Id {
    pub(crate) api_version: Str,
    pub(crate) kind: Str,
    pub(crate) name: Str,
    pub(crate) namespace: Str,
}

impl Id {
    pub(crate) fn of(object: &Node) -> Self {
        let metadata = object.field("metadata");
        let text = |node: Node| Str::from(node.text());
        Self {
            api_version: text(object.field("apiVersion")),
            kind: text(object.field("kind")),
            name: text(metadata.field("name")),
            namespace: text(metadata.field("namespace")),
        }
    }

    pub(crate) fn is_namespaced(&self) -> bool {
        kinds::builtin(split_api_version(&self.api_version).0, &self.kind).is_none_or(|kind| kind.namespaced)
    }

    pub(crate) fn effective_namespace(&self) -> &str {
        match self.namespace.as_str() {
            _ if !self.is_namespaced() => "_non_namespaceable_",
            "" => "default",
            namespace => namespace,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (&self.name, &self.kind, &self.api_version) == (&other.name, &other.kind, &other.api_version)
            && self.effective_namespace() == other.effective_namespace()
    }

    pub(super) fn has_type(&self, selector: &Node) -> bool {
        let (group, version) = split_api_version(&self.api_version);
        let parts = [("kind", self.kind.as_str()), ("group", group), ("version", version)];
        parts.into_iter().all(|(key, own)| fits(selector.field(key).text(), own))
    }

    pub(super) fn is_selected_by(&self, selector: &Node) -> bool {
        fits(selector.field("name").text(), &self.name)
            && self.has_type(selector)
            && fits(selector.field("namespace").text(), self.effective_namespace())
    }
}

/// A selector's parts are anchored regular expressions, and an empty one takes all.
fn fits(pattern: &str, text: &str) -> bool {
    let is_literal = || pattern.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    let matches = || regex::cached(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text));
    pattern.is_empty() || pattern == text || (!is_literal() && matches())
}

impl Object {
    pub(super) fn new(node: Node) -> Self {
        Self { home: node.mark.clone(), ids: vec![Id::of(&node)], node, is_hashed: false }
    }

    pub(crate) fn id(&self) -> Id {
        self.ids.last().cloned().unwrap_or_else(|| Id::of(&self.node))
    }

    /// To be called after a change that may have renamed it.
    pub(super) fn note_id(&mut self) {
        let id = Id::of(&self.node);
        if self.ids.last() != Some(&id) {
            self.ids.push(id);
        }
    }

    pub(super) fn forget(&mut self) {
        self.node = Node::new(self.node.value(), None);
    }

    /// A patch's `target` takes the first name and namespace or the current ones, but none in between.
    pub(super) fn is_target_of(&self, selector: &Node) -> bool {
        let has = |key: &str, part: fn(&Id) -> &str| {
            let pattern = selector.field(key);
            self.ids.first().into_iter().chain(self.ids.last()).any(|id| fits(pattern.text(), part(id)))
        };
        has("name", |id| &id.name)
            && self.id().has_type(selector)
            && has("namespace", Id::effective_namespace)
            && self.has_pairs(selector)
    }

    pub(super) fn has_pairs(&self, selector: &Node) -> bool {
        [("labelSelector", "labels"), ("annotationSelector", "annotations")].into_iter().all(|(key, map)| {
            let (wanted, pairs) = (selector.field(key), || self.node.field("metadata").field(map).value());
            wanted.text().is_empty() || Selector::parse(wanted.text()).is_ok_and(|wanted| wanted.matches(&pairs()))
        })
    }
}
