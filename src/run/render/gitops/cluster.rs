//! Gathers what is deployed to one cluster: each object once, and none whose values only the cluster has.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Object;
use crate::kube::Identity;
use crate::run::render::scopes::Scopes;
use crate::run::render::{Output, Piece, Rendering, Setting};
use crate::source::Diagnostic;
use crate::value::{Arrange, Path, Step, Value};

/// The most text that one cluster's objects may take.
const MOST_BYTES: usize = 512 << 20;

#[derive(Default)]
pub(in crate::run::render) struct Cluster {
    pub(in crate::run::render) problems: Vec<Diagnostic>,
    pieces: Vec<Piece>,
    seen: FxHashMap<Identity, Vec<Value>>,
    bytes: usize,
}

impl Cluster {
    /// Returns whether it is new. Two versions of one object are both applied, and so both are checked.
    pub(in crate::run::render) fn deploy(&mut self, object: &Object) -> bool {
        let versions = self.seen.entry(Identity::of(&object.value)).or_default();
        if self.bytes > MOST_BYTES || versions.contains(&object.value) {
            return false;
        }
        versions.push(object.value.clone());
        let piece = object.piece();
        self.bytes += piece.text.len();
        if self.bytes > MOST_BYTES {
            let message = format!("{} is past the limit of {} MiB for a cluster", object.title(), MOST_BYTES >> 20);
            self.problems.push(object.root().error("render-limit", message));
        } else if self.can_check(object) {
            self.pieces.push(piece);
        }
        true
    }

    fn can_check(&mut self, object: &Object) -> bool {
        if object.is_encrypted() {
            let message = format!("{} is not checked: it is encrypted with SOPS", object.title());
            self.problems.push(object.root().notice("unknown-value", message));
            return false;
        }
        let mut found = Vec::new();
        if !object.unknowns.is_empty() {
            find_unknowns(&object.value, &mut Path::root(), &object.unknowns, &mut found);
        }
        let decisive = found.iter().find(|(path, _)| !is_environment_value(path));
        let Some((path, unknown)) = decisive.or(found.first()) else { return true };
        let verdict = if decisive.is_some() { "is not checked" } else { "is checked with a placeholder" };
        let message = format!("{} {verdict}: only the cluster has the value of `{unknown}`", object.title());
        self.problems.push(Setting { path: path.clone(), ..object.root() }.notice("unknown-value", message));
        decisive.is_none()
    }

    pub(in crate::run::render) fn into_rendering(self, name: &str, mut inputs: Vec<PathBuf>) -> Rendering {
        inputs.arrange();
        inputs.dedup();
        let mut problems = Vec::new();
        for problem in self.problems {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        Output { pieces: self.pieces, problems, inputs }.into_rendering(name)
    }
}

fn find_unknowns<'a>(node: &Value, path: &mut Path, unknowns: &'a [String], found: &mut Vec<(Path, &'a String)>) {
    let unknown_in = |text: &str| unknowns.iter().find(|unknown| text.contains(unknown.as_str()));
    found.extend(unknown_in(node.text()).map(|unknown| (path.clone(), unknown)));
    let entries = node.entries().iter().map(|(key, value)| (Step::from(key), unknown_in(key), value));
    let items = node.items().iter().enumerate().map(|(index, item)| (Step::from(index), None, item));
    for (step, in_key, child) in entries.chain(items) {
        path.push(step);
        found.extend(in_key.map(|unknown| (path.clone(), unknown)));
        find_unknowns(child, path, unknowns, found);
        path.pop();
    }
}

/// Such a value is free text that hardly a rule reads, and most workloads would go unchecked for one.
fn is_environment_value(path: &Path) -> bool {
    matches!(path.steps(), [.., Step::Key(list), Step::Index(_), Step::Key(key)] if list == "env" && key == "value")
}

impl Scopes {
    pub(in crate::run::render) fn learn(&mut self, objects: &[Object]) {
        self.learn_from(objects.iter().map(|object| &object.value));
    }

    /// Gives `namespace` to each namespaced object that has none.
    pub(in crate::run::render) fn place(&self, objects: &mut [Object], namespace: &Setting) {
        for object in objects.iter_mut().filter(|object| object.namespace().is_empty()) {
            if self.is_namespaced(&object.value) {
                object.set(&["metadata", "namespace"], namespace);
            }
        }
    }
}
