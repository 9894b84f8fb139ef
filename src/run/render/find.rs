//! Tells the root kustomizations, the charts and the plain files of some folders apart.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{HelmTarget, Renderers, Target, kustomize};
use crate::run::load::kustomization::{self, Kustomization, Patches, folder_of};
use crate::run::load::{self, Discovered, Sought, Source};
use crate::value::Value;

/// The folders of a chart that Helm renders, or whose files are values for its tests.
const CHART_FOLDERS: [&str; 4] = ["templates", "charts", "crds", "ci"];

pub(crate) struct Found {
    /// The kustomizations and then the charts, each in the order of the walk.
    pub(crate) targets: Vec<Target>,
    /// The files that no target uses, with the problems of the walk and what it left out.
    pub(crate) plain: Discovered,
}

pub(crate) fn find(paths: &[PathBuf], renderers: &Renderers) -> Found {
    let mut plain = renderers.loader.seek(Sought::Manifest, paths);
    let charts = Charts::among(&plain.files);
    let (roots, used) = roots(&kustomizations(&plain, &charts));
    let mut files = std::mem::take(&mut plain.files);
    let is_used = |file: &Path| {
        (!used.is_empty() && used.contains(&real(file)))
            || (!charts.0.is_empty() && charts.hold(&located(file)))
            || is_component(file)
    };
    files.retain(|file| !file.path().is_some_and(is_used));
    // What is left may still be the patches of a Component, or of a kustomization further up.
    if !files.is_empty() {
        let notices = Patches::around(&plain).set_aside(&mut files);
        plain.problems.extend(notices);
    }
    plain.files = files;
    // A `Kustomization` has no extension, and its generators need no YAML.
    let has_root = |folder: &str| roots.iter().any(|root| real(root).starts_with(real(folder.as_ref())));
    plain.problems.retain(|problem| problem.code != "empty-folder" || !problem.file.as_deref().is_some_and(has_root));
    Found { targets: roots.into_iter().map(Target::Kustomize).chain(charts.installable()).collect(), plain }
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// The real path of a file's folder, with the file's own name.
fn located(file: &Path) -> PathBuf {
    real(&folder_of(file)).join(file.file_name().unwrap_or_default())
}

/// The folder of a file as a target is named.
fn shown_folder(file: &Path) -> PathBuf {
    let folder = file.parent().map(|folder| folder.strip_prefix(".").unwrap_or(folder));
    folder.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref()).components().collect()
}

/// The folders that can be built.
fn kustomizations(walked: &Discovered, charts: &Charts) -> Vec<PathBuf> {
    let ignored: FxHashSet<_> = walked.ignored.by_configuration.iter().chain(&walked.ignored.by_gitignore).collect();
    let met = walked.kustomizations.iter().filter(|file| !ignored.contains(file)).map(PathBuf::as_path);
    let named = walked.files.iter().filter(|file| file.named).filter_map(Source::path);
    let files = met.chain(named.filter(|file| file.file_name().is_some_and(kustomization::is_file_name)));
    // Flux has a kind of the same name, and its files are often called so. What cannot be read is left to the build.
    let is_for_flux = |own: Kustomization| own.value.field("apiVersion").text().starts_with("kustomize.toolkit.");
    let is_buildable = |file: &&Path| !is_component(file) && !Kustomization::read(file).is_ok_and(is_for_flux);
    files.filter(|file| !charts.hold(&located(file))).filter(is_buildable).map(shown_folder).collect()
}

fn is_component(file: &Path) -> bool {
    file.file_name().is_some_and(kustomization::is_file_name)
        && Kustomization::read(file).is_ok_and(|own| kustomization::field(&own.value, "kind").text() == "Component")
}

/// Those that no other includes, and the real paths of the files that they use. Of a cycle, the first is a root.
fn roots(folders: &[PathBuf]) -> (Vec<PathBuf>, FxHashSet<PathBuf>) {
    let (mut included, mut seen, mut used) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let mut candidates = Vec::new();
    for folder in folders {
        let place = real(folder);
        if !included.contains(&place) && seen.insert(place.clone()) {
            let reach = kustomize::reach(folder);
            included.extend(reach.folders);
            used.extend(reach.files);
            candidates.push((folder.clone(), place));
        }
    }
    (candidates.into_iter().filter(|(_, place)| !included.contains(place)).map(|(folder, _)| folder).collect(), used)
}

struct Charts(Vec<Chart>);

struct Chart {
    shown: PathBuf,
    real: PathBuf,
    /// Null if `Chart.yaml` cannot be read, which Helm will say.
    metadata: Value,
}

impl Charts {
    fn among(files: &[Source]) -> Self {
        let chart = |file: &Path| Chart {
            shown: shown_folder(file),
            real: real(&folder_of(file)),
            metadata: load::single(file, |value, _| Ok(value.clone())).unwrap_or_default(),
        };
        Self(files.iter().filter_map(Source::path).filter(|file| file.ends_with("Chart.yaml")).map(chart).collect())
    }

    /// Whether this is a part of a chart, as opposed to something that is kept beside its parts.
    fn hold(&self, path: &Path) -> bool {
        self.0.iter().filter_map(|chart| path.strip_prefix(&chart.real).ok()?.iter().next()?.to_str()).any(|name| {
            CHART_FOLDERS.contains(&name) || ["Chart.", "values.", "values-"].iter().any(|it| name.starts_with(it))
        })
    }

    fn installable(&self) -> impl Iterator<Item = Target> {
        let dependencies = self.0.iter().flat_map(|chart| {
            let sources = chart.metadata.field("dependencies").items().iter().map(|it| it.field("repository").text());
            let folders = sources.filter_map(|source| Some(real(&chart.real.join(source.strip_prefix("file://")?))));
            folders.filter(|folder| *folder != chart.real)
        });
        let dependencies: FxHashSet<_> = dependencies.collect();
        let is_installable = move |chart: &&Chart| {
            chart.metadata.field("type").text() != "library"
                && !dependencies.contains(&chart.real)
                && !self.hold(&chart.real)
        };
        self.0.iter().filter(is_installable).map(|chart| {
            Target::Helm(HelmTarget { chart: chart.shown.clone(), values: Vec::new(), release: None, namespace: None })
        })
    }
}
