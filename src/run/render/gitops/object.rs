//! An object on its way to the cluster, which keeps its way back to the files through each change.

use std::sync::Arc;

use crate::kube::{Resource, split_api_version};
use crate::run::render::{Piece, Setting};
use crate::source::{Diagnostic, Document, Origin, Place, Traced, Tracer};
use crate::value::{Path, Step, Value};
use crate::yaml;

#[derive(Clone)]
pub(in crate::run::render) struct Object {
    pub(in crate::run::render) value: Value,
    pub(in crate::run::render) tracer: Arc<dyn Tracer>,
    /// How many objects were followed to reach it.
    pub(in crate::run::render) depth: usize,
    /// The placeholders that may stand in it for values that only the cluster has.
    pub(in crate::run::render) unknowns: Vec<String>,
    /// What the renderer wrote, while that still says the same as `value`.
    written: Option<Arc<Document>>,
}

impl Object {
    pub(in crate::run::render) fn new(value: Value, tracer: Arc<dyn Tracer>) -> Self {
        Self { value, tracer, depth: 0, unknowns: Vec::new(), written: None }
    }

    pub(super) fn rendered(resource: Resource, tracer: &Arc<dyn Tracer>) -> Self {
        if resource.origin.items.is_empty() {
            return Self { written: Some(resource.origin.document), ..Self::new(resource.value, tracer.clone()) };
        }
        Self::new(resource.value, written_in(resource.origin))
    }

    pub(in crate::run::render) fn group_and_kind(&self) -> (&str, &str) {
        (split_api_version(self.value.field("apiVersion").text()).0, self.kind())
    }

    pub(in crate::run::render) fn kind(&self) -> &str {
        self.value.field("kind").text()
    }

    pub(in crate::run::render) fn name(&self) -> &str {
        self.value.field("metadata").field("name").text()
    }

    pub(in crate::run::render) fn namespace(&self) -> &str {
        self.value.field("metadata").field("namespace").text()
    }

    pub(in crate::run::render) fn annotation(&self, key: &str) -> &str {
        self.value.field("metadata").field("annotations").field(key).text()
    }

    /// How a message names it.
    pub(in crate::run::render) fn title(&self) -> String {
        format!("the {} `{}`", self.kind(), self.name())
    }

    pub(in crate::run::render) fn is_encrypted(&self) -> bool {
        self.value.field("sops").get("mac").is_some()
    }

    /// The notice that what it deploys goes unchecked, because of its field `cause`.
    pub(in crate::run::render) fn not_rendered(&self, cause: &Setting, why: &str) -> Diagnostic {
        cause.notice("not-rendered", format!("what {} deploys is not checked: {why}", self.title()))
    }

    pub(in crate::run::render) fn root(&self) -> Setting {
        let origin = Origin::of(self.piece().into_document(&"".into()));
        Setting { value: self.value.clone(), origin, path: Path::root() }
    }

    pub(in crate::run::render) fn piece(&self) -> Piece {
        let mut text = String::new();
        match &self.written {
            Some(document) => text.push_str(&document.text),
            None => yaml::emit(&self.value, &mut text),
        }
        Piece { text, tracer: self.tracer.clone() }
    }

    pub(in crate::run::render) fn descend_from(&mut self, parent: &Self) {
        self.depth = parent.depth + 1;
        self.unknowns.extend(parent.unknowns.iter().cloned());
    }

    /// Takes a value that differs only in what its strings have become.
    pub(in crate::run::render) fn fill_in(&mut self, value: Value) {
        self.change(value, None);
    }

    /// Sets a field to the value of `setting`, where a finding on it is then placed.
    pub(in crate::run::render) fn set(&mut self, keys: &[&str], setting: &Setting) {
        let mut value = self.value.clone();
        value.set(keys, setting.value.clone());
        self.change(value, Some((Path::of_keys(keys), setting.clone())));
    }

    fn change(&mut self, value: Value, set: Option<(Path, Setting)>) {
        if value != self.value {
            let before = std::mem::replace(&mut self.value, value);
            self.tracer = Arc::new(Changed { before, tracer: self.tracer.clone(), set });
            self.written = None;
        }
    }
}

pub(in crate::run::render) fn traced(setting: &Setting) -> Traced {
    let located = yaml::locate(&setting.origin, &setting.path);
    Traced { key: located.key, value: located.value }
}

/// The tracer of an object that no renderer has touched.
pub(in crate::run::render) fn written_in(origin: Origin) -> Arc<dyn Tracer> {
    Arc::new(Written(origin))
}

#[derive(Debug)]
struct Written(Origin);

impl Tracer for Written {
    fn home(&self, _: &Value) -> Place {
        yaml::locate(&self.0, &Path::root()).key
    }

    fn field(&self, _: &Value, path: &Path) -> Option<Traced> {
        Some(traced(&Setting { value: Value::Null, origin: self.0.clone(), path: path.clone() }))
    }
}

/// Traces an object that the controller changed after it was rendered.
#[derive(Debug)]
struct Changed {
    before: Value,
    tracer: Arc<dyn Tracer>,
    set: Option<(Path, Setting)>,
}

impl Tracer for Changed {
    fn home(&self, _: &Value) -> Place {
        self.tracer.home(&self.before)
    }

    fn field(&self, _: &Value, path: &Path) -> Option<Traced> {
        if let Some((_, setting)) = self.set.as_ref().filter(|(set, _)| set == path) {
            return Some(traced(setting));
        }
        self.tracer.field(&self.before, &self.earlier(path)?)
    }

    fn missing(&self, _: &Value, path: &Path, key: &str) -> Option<Traced> {
        self.tracer.missing(&self.before, &self.earlier(path)?, key)
    }
}

impl Changed {
    /// The path of the node that has become the one at `path`.
    fn earlier(&self, path: &Path) -> Option<Path> {
        let (mut known, mut node) = (Path::root(), &self.before);
        for step in path.steps() {
            let child = match step {
                Step::Key(key) => node.get(key),
                Step::Index(index) => node.items().get(*index),
            };
            match child {
                Some(child) => node = child,
                // A variable has become a map or a list, or a map was made to hold the field that was set.
                None if node.as_str().is_some() || self.set.is_some() => break,
                // A variable has become a key.
                None => {
                    let mut keys = node.entries().iter().filter(|(key, _)| key.contains('$'));
                    let (Some((key, child)), None) = (keys.next(), keys.next()) else { return None };
                    known.push(key);
                    node = child;
                    continue;
                }
            }
            known.push(step.clone());
        }
        Some(known)
    }
}
