//! The Pod inside an object, as the checks see it.

use crate::kube::wildcard;
use crate::value::{Path, Str, Value};

static NULL: Value = Value::Null;

/// In the order that the checks visit them.
const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// Where a kind keeps its Pod.
#[derive(Debug)]
pub(super) struct Layout {
    /// The Go type that upstream decodes the object into.
    pub(super) go_type: &'static str,
    pub(super) metadata: &'static [&'static str],
    pub(super) spec: &'static [&'static str],
}

impl Layout {
    pub(super) fn of(object: &Value) -> Option<&'static Self> {
        match object.field("kind").text() {
            "Pod" => Some(&Self { go_type: "Pod", metadata: &["metadata"], spec: &["spec"] }),
            "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
                Some(&Self {
                    go_type: "Deployment",
                    metadata: &["spec", "template", "metadata"],
                    spec: &["spec", "template", "spec"],
                })
            }
            // Upstream quirk: annotations are read from the Job's template, not the Pod's.
            "CronJob" => Some(&Self {
                go_type: "CronJob",
                metadata: &["spec", "jobTemplate", "metadata"],
                spec: &["spec", "jobTemplate", "spec", "template", "spec"],
            }),
            _ => None,
        }
    }
}

/// Follows `keys`, giving null for a missing field.
///
/// Upstream quirk: Go's decoder ignores the case of a field's name, and the last spelling in sorted order wins.
pub(super) fn read<'a>(start: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().fold(start, |node, key| {
        let mut last: Option<&(Str, Value)> = None;
        for entry @ (name, _) in node.entries() {
            if name.len() == key.len() && (name == key || name.eq_ignore_ascii_case(key)) {
                last = last.filter(|(other, _)| other > name).or(Some(entry));
            }
        }
        last.map_or(&NULL, |(_, value)| value)
    })
}

/// A whole Pod, or the part of one that an exclusion speaks of.
pub(super) struct Pod<'a> {
    pub(super) annotations: &'a Value,
    pub(super) spec: Holder<'a>,
    lists: [&'a [Value]; 3],
    /// Patterns for the images of the containers to keep. Empty keeps them all.
    images: &'a [Str],
}

impl<'a> Pod<'a> {
    pub(super) fn of(object: &'a Value, layout: &Layout) -> Self {
        let spec = read(object, layout.spec);
        Self {
            annotations: read(read(object, layout.metadata), &["annotations"]),
            spec: Holder { value: spec, slot: None },
            lists: CONTAINER_LISTS.map(|list| read(spec, &[list]).items()),
            images: &[],
        }
    }

    /// The Pod's own fields.
    ///
    /// Upstream quirk: one blank container stands in for the real ones, so an exclusion without images also waives
    /// a required field in one container.
    pub(super) fn without_containers(&self) -> Self {
        Self { lists: [&[], std::slice::from_ref(&NULL), &[]], ..*self }
    }

    /// The containers whose image matches, and nothing else of the Pod.
    pub(super) fn only_containers(&self, images: &'a [Str]) -> Self {
        Self { annotations: &NULL, spec: Holder { value: &NULL, slot: None }, lists: self.lists, images }
    }

    pub(super) fn is_windows(&self) -> bool {
        read(self.spec.value, &["os", "name"]).text() == "windows"
    }

    pub(super) fn containers(&self) -> impl Iterator<Item = Holder<'a>> {
        let images = self.images;
        let lists = CONTAINER_LISTS.into_iter().zip(self.lists);
        lists
            .flat_map(|(list, items)| {
                (0..).zip(items).map(move |(index, item)| Holder { value: item, slot: Some((list, index)) })
            })
            .filter(move |container| {
                images.is_empty() || images.iter().any(|pattern| wildcard::matches(pattern, container.image()))
            })
    }

    /// The spec, then each container.
    pub(super) fn holders(&self) -> impl Iterator<Item = Holder<'a>> {
        std::iter::once(self.spec).chain(self.containers())
    }
}

/// What can hold a `securityContext`: the Pod's spec, or a container.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) value: &'a Value,
    /// A container's list, and its index there.
    slot: Option<(&'static str, usize)>,
}

impl<'a> Holder<'a> {
    pub(super) fn read(&self, keys: &[&str]) -> &'a Value {
        read(self.value, keys)
    }

    pub(super) fn is_container(&self) -> bool {
        self.slot.is_some()
    }

    pub(super) fn image(&self) -> &'a str {
        self.read(&["image"]).text()
    }

    /// The path of one of its fields in a bare Pod.
    pub(super) fn path(&self, keys: &[&str]) -> Path {
        let own = match self.slot {
            Some((list, index)) => Path::of_keys(&["spec", list]).child(index),
            None => Path::of_keys(&["spec"]),
        };
        own.join(&Path::of_keys(keys))
    }
}
