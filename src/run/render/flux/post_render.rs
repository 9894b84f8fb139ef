//! Applies a HelmRelease's post-renderer, which is a kustomization of what Helm gave.

use std::fs;
use std::sync::Arc;

use super::kustomization::additions;
use crate::kube::Identity;
use crate::run::output::interrupt;
use crate::run::render::gitops::{Object, Yield, traced};
use crate::run::render::kustomize::{self, Build};
use crate::run::render::{Renderers, Setting};
use crate::source::{Diagnostic, Place, Traced, Tracer};
use crate::value::{Path, Step, Value};

pub(super) fn apply(post_renderer: &Setting, renderers: &Renderers, found: &mut Yield) -> Result<(), Diagnostic> {
    interrupt::deferred(|| apply_in_temporary_folder(post_renderer, renderers, found))
}

fn apply_in_temporary_folder(
    post_renderer: &Setting,
    renderers: &Renderers,
    found: &mut Yield,
) -> Result<(), Diagnostic> {
    let additions = additions(post_renderer);
    if additions.is_empty() || found.objects.is_empty() {
        return Ok(());
    }
    let originals = std::mem::take(&mut found.objects);
    let unwritable =
        |cause: std::io::Error| post_renderer.error("render-failed", format!("cannot write a temporary file: {cause}"));
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let file = folder.path().join("helm-output.yaml");
    let stream: String = originals.iter().map(|object| format!("---\n{}\n", object.value.to_json())).collect();
    fs::write(&file, stream).map_err(unwritable)?;
    let build = Build { resources: Some(vec![file]), additions, ..Build::of(folder.path()) };
    let mut output = kustomize::build(&build, renderers);
    output.inputs.clear();
    for problem in &mut output.problems {
        problem.message = problem.message.replace(&*folder.path().to_string_lossy(), ".");
        problem.place = None;
    }
    found.add(output, Some(post_renderer));
    for object in &mut found.objects {
        let identity = Identity::of(&object.value);
        let original = originals.iter().find(|original| Identity::of(&original.value) == identity);
        if let Some(original) = original.filter(|original| original.value == object.value) {
            *object = original.clone();
            continue;
        }
        // Its tracer reads the temporary file at the first question, which must come while that is there.
        object.tracer.home(&object.value);
        let tracer = PostRendered {
            original: original.map(|original| (original.value.clone(), original.tracer.clone())),
            patched: object.tracer.clone(),
            post_renderer: post_renderer.clone(),
        };
        *object = Object::new(object.value.clone(), Arc::new(tracer));
    }
    Ok(())
}

#[derive(Debug)]
struct PostRendered {
    /// As Helm gave it. `None` if a patch has renamed it.
    original: Option<(Value, Arc<dyn Tracer>)>,
    patched: Arc<dyn Tracer>,
    post_renderer: Setting,
}

impl Tracer for PostRendered {
    fn home(&self, _: &Value) -> Place {
        self.original.as_ref().map_or_else(|| traced(&self.post_renderer).key, |(value, tracer)| tracer.home(value))
    }

    fn field(&self, object: &Value, path: &Path) -> Option<Traced> {
        let (original, tracer) = self.original.as_ref()?;
        if let Some(path) = unchanged(original, object, path) {
            return tracer.field(original, &path);
        }
        Some(self.in_patch(self.patched.field(object, path)))
    }

    fn missing(&self, object: &Value, path: &Path, key: &str) -> Option<Traced> {
        let (original, tracer) = self.original.as_ref()?;
        match unchanged(original, object, path).filter(|path| original.at(&path.child(key)).is_none()) {
            Some(path) => tracer.missing(original, &path, key),
            None => Some(self.in_patch(self.patched.missing(object, path, key))),
        }
    }
}

impl PostRendered {
    /// The post-renderer as a whole stands in for a place that is unknown, or in the temporary file.
    fn in_patch(&self, exact: Option<Traced>) -> Traced {
        let whole = traced(&self.post_renderer);
        exact.filter(|exact| exact.key.file == whole.key.file).unwrap_or(whole)
    }
}

/// The path in `before` of the node at `path` of `after`, unless a patch has set it. A patch may reorder a list.
fn unchanged(mut before: &Value, mut after: &Value, path: &Path) -> Option<Path> {
    let mut earlier = Path::root();
    for step in path.steps() {
        match step {
            Step::Key(key) => {
                (before, after) = (before.get(key)?, after.get(key)?);
                earlier.push(key);
            }
            Step::Index(index) => {
                let (items, item) = (before.items(), after.items().get(*index)?);
                let is_namesake = |other: &Value| item.get("name").is_some_and(|name| other.field("name") == name);
                let index =
                    items.iter().position(|other| other == item).or_else(|| items.iter().position(is_namesake))?;
                (before, after) = (items.get(index)?, item);
                earlier.push(index);
            }
        }
    }
    let is_same_collection =
        matches!((before, after), (Value::Map(_), Value::Map(_)) | (Value::List(_), Value::List(_)));
    (is_same_collection || before == after).then_some(earlier)
}
