//! Changes a kustomization as Flux and Argo CD do. They edit the folder's own file, which a wrapper around it would
//! not equal: their `namePrefix` takes the place of its own, and their patches run before its images and prefixes.

use std::fs;
use std::path::{Path, PathBuf};

use super::mark::Mark;
use super::node::Node;
use super::paths::Names;
use crate::run::output::destination::relative_path;
use crate::run::render::Setting;
use crate::value::{Str, Value};

/// The lists in which an entry takes the place of one with the same name.
const BY_NAME: [&str; 2] = ["images", "replicas"];
const OTHER_LISTS: [&str; 6] =
    ["resources", "components", "labels", "patches", "patchesJson6902", "patchesStrategicMerge"];

/// The kustomization for a folder that has none. `folder` is a real path.
pub(super) fn listing(folder: &Path, resources: &[PathBuf], names: &Names) -> Node {
    let entry = |resource: &PathBuf| {
        let path = names.here.join(resource);
        let parent = path.parent().and_then(|parent| fs::canonicalize(parent).ok());
        let path = parent.zip(path.file_name()).map_or_else(|| path.clone(), |(parent, name)| parent.join(name));
        // With `./` before it, no name reads as a repository.
        Value::from(format!("./{}", relative_path(folder, &path)).as_str())
    };
    let mut kustomization = Node::default();
    kustomization.insert("resources", Node::new(resources.iter().map(entry).collect::<Value>(), None));
    kustomization
}

pub(super) fn added(mut kustomization: Node, additions: &[(Str, Setting)]) -> Node {
    for (key, Setting { value, origin, path }) in additions.iter().filter(|(_, setting)| !setting.value.is_null()) {
        let addition = Node::new(value.clone(), Some(Mark::new(origin.clone(), path.clone(), None)));
        let (mut own, is_by_name) = (kustomization.field(key), BY_NAME.contains(&key.as_str()));
        if addition.is_list() || is_by_name || OTHER_LISTS.contains(&key.as_str()) {
            let items = own.items_mut();
            for item in if addition.is_list() { addition.items() } else { vec![addition] } {
                let name = item.field("name");
                match items.iter_mut().find(|old| is_by_name && old.field("name").text() == name.text()) {
                    Some(old) => *old = item,
                    None => items.push(item),
                }
            }
        } else if addition.is_map() && own.is_map() {
            addition.entries().into_iter().for_each(|(key, node)| own.insert(&key, node));
        } else {
            own = addition;
        }
        let written = kustomization.key_like(key).unwrap_or(key).clone();
        kustomization.insert(&written, own);
    }
    kustomization
}
