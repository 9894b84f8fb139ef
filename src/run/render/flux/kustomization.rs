//! Builds the folder of a Flux Kustomization.

use std::path::Path;

use super::scan;
use super::sources::Sources;
use crate::run::render::gitops::{Object, Repository, Yield, has_kustomization, own_images, read_manifests};
use crate::run::render::kustomize::Build;
use crate::run::render::{Renderers, Setting};
use crate::source::Diagnostic;
use crate::value::{Str, Value};

/// The fields of the spec that go into the kustomization, and their names there.
const ADDITIONS: [(&str, &str); 8] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("patchesStrategicMerge", "patchesStrategicMerge"),
    ("patchesJson6902", "patchesJson6902"),
    ("images", "images"),
    ("components", "components"),
];

/// Those of `spec`, or of a HelmRelease's post-renderer.
pub(super) fn additions(spec: &Setting) -> Vec<(Str, Setting)> {
    let addition = |(field, name): (&str, &str)| {
        let setting = spec.entry(field).given()?;
        // The beta versions hold these patches as data, and kustomize wants text.
        let as_text = |patch: &Value| match field {
            "patchesStrategicMerge" => patch.to_text().into(),
            _ => {
                let mut patch = patch.clone();
                patch.set(&["patch"], patch.field("patch").to_text().into());
                patch
            }
        };
        let is_data = field.starts_with("patches") && field != "patches";
        let converted = is_data.then(|| setting.holding(setting.value.items().iter().map(as_text).collect::<Value>()));
        Some((name.into(), converted.unwrap_or(setting)))
    };
    ADDITIONS.into_iter().filter_map(addition).collect()
}

/// Whether it gives anything but what its folder holds.
pub(super) fn has_changes(spec: &Setting) -> bool {
    !additions(spec).is_empty() || ["postBuild", "commonMetadata"].iter().any(|key| spec.entry(key).given().is_some())
}

pub(super) fn build(
    owner: &Object,
    spec: &Setting,
    sources: &Sources<'_>,
    renderers: &Renderers,
    found: &mut Yield,
) -> Result<(), Diagnostic> {
    let (repository, path, reference) = (sources.repository, spec.entry("path"), spec.entry("sourceRef"));
    let folder = sources.locate(owner, &reference, &path)?;
    if !folder.is_dir() {
        found.inputs.push(folder.clone());
        return Err(repository.missing(&folder, &path));
    }
    let mut additions = additions(spec);
    for (_, components) in additions.iter_mut().filter(|(name, _)| name == "components") {
        *components =
            repository.components(&folder, components, spec.entry("ignoreMissingComponents").is_true(), found)?;
    }
    for (_, images) in additions.iter_mut().filter(|(name, _)| name == "images") {
        let own = own_images(&folder, repository);
        images.value = images.value.items().iter().map(|image| merged_image(image, &own)).collect();
    }
    let source = sources.known.find(owner, &reference);
    let patterns = source.map_or("", |source| source.value.field("spec").field("ignore").text());
    build_folder(&folder, Some((&path, patterns)), additions, repository, renderers, found);
    Ok(())
}

/// Flux keeps the name, or the tag and digest, of the kustomization's `own` entry where `image` gives none.
fn merged_image(image: &Value, own: &[Value]) -> Value {
    let mut merged = image.clone();
    let own = own.iter().find(|own| own.field("name") == image.field("name")).unwrap_or(image);
    for keys in [["newName"].as_slice(), &["newTag", "digest"]] {
        if keys.iter().all(|key| image.field(key).text().is_empty()) {
            let kept = own.entries().iter().filter(|(key, _)| keys.contains(&key.as_str()));
            kept.for_each(|(key, value)| merged.set(&[key], value.clone()));
        }
    }
    merged
}

/// `declared` is the `path` of a Kustomization and the `ignore` of its source, which a cluster's folder lacks.
pub(super) fn build_folder(
    folder: &Path,
    declared: Option<(&Setting, &str)>,
    additions: Vec<(Str, Setting)>,
    repository: &Repository,
    renderers: &Renderers,
    found: &mut Yield,
) {
    let (cause, patterns) = declared.unzip();
    let plain = |folder: &Path| Build { root: Some(repository.root()), ..Build::of(folder) };
    if has_kustomization(folder) {
        return found.build(&Build { additions, ..plain(folder) }, cause, repository, renderers);
    }
    found.inputs.push(folder.into());
    let resources = scan::resources(folder, patterns.unwrap_or_default(), repository, found);
    if !additions.is_empty() && !resources.is_empty() {
        let build = Build { resources: Some(resources), additions, ..plain(folder) };
        return found.build(&build, cause, repository, renderers);
    }
    // With nothing to add, kustomize would only copy the files, and one broken file would hide the others.
    for resource in resources {
        if resource.is_dir() {
            found.build(&plain(&resource), cause, repository, renderers);
        } else {
            read_manifests(&resource, cause.is_some(), found);
        }
    }
    found.objects.retain(|object| matches!(object.annotation("config.kubernetes.io/local-config"), "" | "false"));
}

/// Unlike kustomize's labels, these reach no template and no selector.
pub(super) fn add_common_metadata(spec: &Setting, objects: &mut [Object]) {
    for field in ["labels", "annotations"] {
        for (key, setting) in spec.entry("commonMetadata").entry(field).entries() {
            objects.iter_mut().for_each(|object| object.set(&["metadata", field, &key], &setting));
        }
    }
}
