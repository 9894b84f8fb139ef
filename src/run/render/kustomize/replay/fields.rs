//! Replays the transformers that set fields by their paths: namespaces, names, labels, replicas and images.

use super::super::mark::Mark;
use super::super::node::Node;
use super::{Id, Object};
use crate::go::regex;
use crate::kube::split_api_version;
use crate::value::{Map, Str};

// Where kustomize sets each by default. A line has a path, then `?` if it is not created, then the kinds.
pub(super) const NAMES: &str = "metadata/name ?";
pub(super) const LABELS: &str = "metadata/labels";
pub(super) const TEMPLATE_LABELS: &str = "metadata/labels
    spec/template/metadata/labels ReplicationController Deployment ReplicaSet DaemonSet StatefulSet Job
    spec/jobTemplate/metadata/labels CronJob
    spec/jobTemplate/spec/template/metadata/labels CronJob
    spec/volumeClaimTemplates[]/metadata/labels StatefulSet";
pub(super) const SELECTORS: &str = "spec/selector Service ReplicationController
    spec/selector/matchLabels Deployment ReplicaSet DaemonSet StatefulSet
    spec/selector/matchLabels ? Job PodDisruptionBudget
    spec/jobTemplate/spec/selector/matchLabels ? CronJob
    spec/template/spec/affinity/podAffinity/*/labelSelector/matchLabels ? Deployment StatefulSet
    spec/template/spec/affinity/podAffinity/*/podAffinityTerm/labelSelector/matchLabels ? Deployment StatefulSet
    spec/template/spec/affinity/podAntiAffinity/*/labelSelector/matchLabels ? Deployment StatefulSet
    spec/template/spec/affinity/podAntiAffinity/*/podAffinityTerm/labelSelector/matchLabels ? Deployment StatefulSet
    spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels ? Deployment StatefulSet
    spec/podSelector/matchLabels ? NetworkPolicy
    spec/ingress/from/podSelector/matchLabels ? NetworkPolicy
    spec/egress/to/podSelector/matchLabels ? NetworkPolicy";
pub(super) const ANNOTATIONS: &str = "metadata/annotations
    spec/template/metadata/annotations ReplicationController Deployment ReplicaSet DaemonSet StatefulSet Job
    spec/jobTemplate/metadata/annotations CronJob
    spec/jobTemplate/spec/template/metadata/annotations CronJob";
pub(super) const REPLICAS: &str = "spec/replicas ReplicationController Deployment ReplicaSet StatefulSet";
pub(super) const IMAGES: &str = "spec/volumes/image/reference ?
    spec/template/spec/volumes/image/reference ?";
const NAMESPACES: &str = "metadata/name ? Namespace
    spec/service/namespace APIService
    spec/conversion/webhook/clientConfig/service/namespace ? CustomResourceDefinition";

/// Kustomize's field spec: a path in objects of some type. It leads through lists without a step for them.
#[derive(Clone, Default)]
pub(super) struct Spec {
    steps: Vec<Str>,
    creates: bool,
    /// Each of these three takes all if it is empty.
    kinds: Vec<Str>,
    group: Str,
    version: Str,
}

impl Spec {
    pub(super) fn defaults(table: &str) -> impl Iterator<Item = Self> {
        table.lines().map(|line| {
            let mut words = line.split_whitespace().peekable();
            let steps = steps(words.next().unwrap_or_default());
            Self {
                steps,
                creates: words.next_if_eq(&"?").is_none(),
                kinds: words.map(Str::from).collect(),
                ..Self::default()
            }
        })
    }

    pub(super) fn listed(list: &Node) -> Vec<Self> {
        let spec = |item: &Node| Self {
            steps: steps(item.field("path").text()),
            creates: item.field("create").is_true(),
            kinds: item.field("kind").text().split_whitespace().map(Str::from).collect(),
            group: item.field("group").text().into(),
            version: item.field("version").text().into(),
        };
        list.items().iter().map(spec).collect()
    }

    fn takes(&self, id: &Id) -> bool {
        let (group, version) = split_api_version(&id.api_version);
        (self.kinds.is_empty() || self.kinds.contains(&id.kind))
            && (self.group.is_empty() || self.group == group)
            && (self.version.is_empty() || self.version == version)
    }
}

fn steps(path: &str) -> Vec<Str> {
    let path = path.replace("\\/", "\0");
    path.split('/').filter(|step| !step.is_empty()).map(|step| step.replace('\0', "/").into()).collect()
}

/// Calls `change` on each field that the specs name. What has to be created for that is marked with `mark`.
fn change_fields(object: &mut Object, specs: &[Spec], mark: Option<&Mark>, change: &mut dyn FnMut(&mut Node)) {
    let id = object.id();
    for spec in specs.iter().filter(|spec| spec.takes(&id)) {
        descend(&mut object.node, &spec.steps, spec.creates.then_some(mark), change);
    }
}

fn descend(node: &mut Node, steps: &[Str], creation: Option<Option<&Mark>>, change: &mut dyn FnMut(&mut Node)) {
    let Some((step, rest)) = steps.split_first() else { return change(node) };
    if node.is_list() {
        return node.items_mut().iter_mut().for_each(|item| descend(item, steps, creation, change));
    }
    let key = step.trim_end_matches("[]");
    if let Some(mark) = creation.filter(|_| key == step && (node.is_map() || node.is_null())) {
        if node.is_null() {
            node.mark = mark.cloned();
        }
        if node.child(&key.into()).is_none() {
            node.insert(key, Node::default());
        }
    }
    if node.is_map() {
        let children = node.entries_mut().iter_mut().filter(|(own, _)| own == key || key == "*");
        children.for_each(|(_, child)| descend(child, rest, creation, change));
    }
}

pub(super) fn set_namespace(namespace: &Node, only_if_unset: bool, specs: &[Spec], objects: &mut [Object]) {
    if namespace.text().is_empty() {
        return;
    }
    let own: Vec<_> = Spec::defaults("metadata/namespace").collect();
    let others: Vec<_> = Spec::defaults(NAMESPACES).chain(specs.iter().cloned()).collect();
    let others: Vec<_> = others.into_iter().filter(|spec| spec.steps != ["metadata", "namespace"]).collect();
    let subjects: Vec<_> = Spec::defaults("subjects ? RoleBinding ClusterRoleBinding").collect();
    let mut set = |field: &mut Node| {
        if !only_if_unset || field.text().is_empty() {
            *field = namespace.clone();
        }
    };
    for object in objects {
        if object.id().is_namespaced() {
            change_fields(object, &own, namespace.mark.as_ref(), &mut set);
        }
        change_fields(object, &others, namespace.mark.as_ref(), &mut set);
        change_fields(object, &subjects, None, &mut |list| {
            for subject in list.items_mut().iter_mut().filter(|subject| subject.field("name").text() == "default") {
                descend(subject, &["namespace".into()], Some(None), &mut set);
            }
        });
        object.note_id();
    }
}

/// A name keeps its mark, since that is where most of it is written.
pub(super) fn affix(prefix: &str, suffix: &str, specs: &[Spec], objects: &mut [Object]) {
    for object in objects.iter_mut().filter(|_| !(prefix.is_empty() && suffix.is_empty())) {
        if !["CustomResourceDefinition", "APIService", "Namespace"].contains(&object.id().kind.as_str()) {
            change_fields(object, specs, None, &mut |name| {
                *name = Node::new([prefix, name.text(), suffix].concat().as_str(), name.mark.take());
            });
            object.note_id();
        }
    }
}

/// Labels or annotations.
pub(super) fn add_pairs(pairs: &Node, specs: &[Spec], objects: &mut [Object]) {
    let entries = pairs.entries();
    for object in objects.iter_mut().filter(|_| !entries.is_empty()) {
        change_fields(object, specs, pairs.mark.as_ref(), &mut |map| {
            if !map.is_map() {
                *map = Node::new(Map::new(), pairs.mark.clone());
            }
            entries.iter().for_each(|(key, value)| map.insert(key, value.clone()));
        });
    }
}

pub(super) fn set_replicas(entry: &Node, specs: &[Spec], objects: &mut [Object]) {
    let (name, count) = (entry.field("name"), entry.field("count"));
    for object in objects.iter_mut().filter(|object| object.ids.iter().any(|id| id.name == name.text())) {
        change_fields(object, specs, count.mark.as_ref(), &mut |field| *field = count.clone());
    }
}

pub(super) fn set_image(entry: &Node, specs: &[Spec], objects: &mut [Object]) -> Option<()> {
    let name = entry.field("name");
    let changes = ["newName", "newTag", "digest", "tagSuffix"].map(|key| entry.field(key));
    let mark = match changes.iter().filter(|change| !change.text().is_empty()).collect::<Vec<_>>().as_slice() {
        [] => return Some(()),
        [only] => only.mark.clone(),
        _ => entry.mark.clone(),
    };
    // The name is a regular expression, but compiling one is slow, and its dots are meant as dots.
    let is_plain = !name.text().contains(|letter| r"\*+?()[]{}|^$".contains(letter));
    let pattern = format!(r"^{}(:[\w.{{}}-]*)?(@sha256:[\w.{{}}-]*)?$", name.text());
    let pattern = if is_plain { None } else { Some(regex::cached(&pattern).ok()?) };
    let mut set = |image: &mut Node| {
        if pattern.as_ref().map_or_else(|| has_name(image.text(), name.text()), |it| it.is_match(image.text())) {
            *image = Node::new(changed_image(image.text(), changes.each_ref().map(Node::text)).as_str(), mark.clone());
        }
    };
    let specs: Vec<_> = specs.iter().map(|spec| Spec { creates: false, ..spec.clone() }).collect();
    for object in objects.iter_mut().filter(|object| object.id().kind != "CustomResourceDefinition") {
        each_container_image(&mut object.node, &mut set);
        change_fields(object, &specs, None, &mut set);
    }
    Some(())
}

fn has_name(image: &str, name: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.{}-".contains(letter));
    image.strip_prefix(name).is_some_and(|rest| {
        let (tag, digest) = rest.split_once("@sha256:").unwrap_or((rest, ""));
        is_word(digest) && (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_word))
    })
}

fn changed_image(image: &str, [new_name, new_tag, new_digest, tag_suffix]: [&str; 4]) -> String {
    let (tagged, digest) = image.split_once('@').unwrap_or((image, ""));
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    let (tag, digest) = match (new_tag, new_digest, tag_suffix) {
        ("", "", "") => (tag.to_owned(), digest),
        ("", "", _) => ([tag, tag_suffix].concat(), ""),
        _ => (new_tag.to_owned(), new_digest),
    };
    let parts = [("", if new_name.is_empty() { name } else { new_name }), (":", &tag), ("@", digest)];
    parts.into_iter().filter(|(_, part)| !part.is_empty()).flat_map(|(sign, part)| [sign, part]).collect()
}

/// Kustomize looks for containers at any depth of any kind.
fn each_container_image(node: &mut Node, change: &mut dyn FnMut(&mut Node)) {
    const LISTS: [&str; 2] = ["containers", "initContainers"];
    if !node.has_key_within(&LISTS) {
        return;
    } else if node.is_list() {
        return node.items_mut().iter_mut().for_each(|item| each_container_image(item, change));
    }
    for (key, child) in node.entries_mut() {
        if LISTS.contains(&key.as_str()) && child.is_list() {
            descend(child, &["image".into()], None, change);
        } else {
            each_container_image(child, change);
        }
    }
}
