//! Reads kustomization files: which files they name, and which of those are patches and no resources.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::is_repository_root;
use super::discover::Discovered;
use super::{Loader, Source};
use crate::source::Diagnostic;
use crate::value::{self, Str, Value, ordered};
use crate::yaml;

/// A Component has these names too.
pub(crate) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(crate) fn is_file_name(name: &OsStr) -> bool {
    FILE_NAMES.iter().any(|known| name == *known)
}

/// What kustomize takes an entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A file, or the folder of a kustomization.
    Resource,
    Component,
    /// The configurations of generators, transformers or validators: a file, a folder, or their text.
    Plugins,
    Patch,
    PatchOrText,
    /// `FILE` or `KEY=FILE`.
    KeyedFile,
    File,
}

/// Where a kustomization names files and folders. A `*` stands for each item of a list.
const IN_KUSTOMIZATION: [(&str, Role); 19] = [
    ("resources.*", Role::Resource),
    ("bases.*", Role::Resource),
    ("components.*", Role::Component),
    ("generators.*", Role::Plugins),
    ("transformers.*", Role::Plugins),
    ("validators.*", Role::Plugins),
    ("patches.*.path", Role::Patch),
    ("patchesJson6902.*.path", Role::Patch),
    ("patchesStrategicMerge.*", Role::PatchOrText),
    ("configMapGenerator.*.files.*", Role::KeyedFile),
    ("configMapGenerator.*.envs.*", Role::File),
    ("configMapGenerator.*.env", Role::File),
    ("secretGenerator.*.files.*", Role::KeyedFile),
    ("secretGenerator.*.envs.*", Role::File),
    ("secretGenerator.*.env", Role::File),
    ("replacements.*.path", Role::File),
    ("openapi.path", Role::File),
    ("crds.*", Role::File),
    ("configurations.*", Role::File),
];

/// Where the configuration of any built-in plugin does.
const IN_PLUGIN: [(&str, Role); 7] = [
    ("path", Role::Patch),
    ("paths.*", Role::PatchOrText),
    ("files.*", Role::KeyedFile),
    ("envs.*", Role::File),
    ("env", Role::File),
    ("replacements.*.path", Role::File),
    ("targetFilePath", Role::File),
];

/// An entry that names a file or a folder, from the folder of the kustomization.
pub(crate) struct Reference<'a> {
    pub(crate) role: Role,
    pub(crate) entry: &'a Value,
    pub(crate) path: value::Path,
}

pub(crate) fn references(kustomization: &Value) -> Vec<Reference<'_>> {
    references_at(kustomization, &IN_KUSTOMIZATION)
}

pub(crate) fn plugin_references(configuration: &Value) -> Vec<Reference<'_>> {
    references_at(configuration, &IN_PLUGIN)
}

fn references_at<'a>(root: &'a Value, routes: &[(&str, Role)]) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for &(route, role) in routes {
        let mut reached = vec![(value::Path::root(), root)];
        for step in route.split('.') {
            let children = |(path, node): (value::Path, &'a Value)| -> Vec<_> {
                match step {
                    "*" => node.items().iter().enumerate().map(|(index, item)| (path.child(index), item)).collect(),
                    _ => entry(node, step).map(|(key, value)| (path.child(key), value)).into_iter().collect(),
                }
            };
            reached = reached.into_iter().flat_map(children).collect();
        }
        let given = reached.into_iter().filter(|(_, entry)| !entry.is_null() && entry.as_str() != Some(""));
        references.extend(given.map(|(path, entry)| Reference { role, entry, path }));
    }
    references
}

/// Kustomize reads its keys in any letter case.
fn entry<'a>(map: &'a Value, key: &str) -> Option<&'a (Str, Value)> {
    map.entries().iter().find(|(written, _)| written.eq_ignore_ascii_case(key))
}

pub(crate) fn field<'a>(map: &'a Value, key: &str) -> &'a Value {
    entry(map, key).map_or(&Value::Null, |(_, value)| value)
}

/// A Kustomization or a Component.
pub(crate) struct Kustomization {
    /// What its paths start from.
    folder: PathBuf,
    pub(crate) value: Value,
}

impl Kustomization {
    pub(crate) fn read(file: &Path) -> Result<Self, Diagnostic> {
        let value = values(&Source::file(file))?.into_iter().next().unwrap_or_default();
        Ok(Self { folder: folder_of(file), value })
    }

    /// The real path of the file that an entry names. `None` for inline text, a folder or a URL.
    fn file(&self, entry: &Value) -> Option<PathBuf> {
        fs::canonicalize(self.folder.join(entry.as_str()?)).ok().filter(|real| real.is_file())
    }

    fn resource_files(&self) -> impl Iterator<Item = PathBuf> {
        let resources = references(&self.value).into_iter().filter(|reference| reference.role == Role::Resource);
        resources.filter_map(|reference| self.file(reference.entry))
    }

    fn patch_files(&self) -> Vec<PathBuf> {
        let listed = field(&self.value, "transformers").items().iter();
        let transformers: Vec<_> = listed.flat_map(|entry| self.transformers(entry)).collect();
        let patchers = transformers.iter().filter(|transformer| transformer.field("kind").text().starts_with("Patch"));
        let all = references(&self.value).into_iter().chain(patchers.flat_map(plugin_references));
        let patches = all.filter(|reference| matches!(reference.role, Role::Patch | Role::PatchOrText));
        patches.filter_map(|reference| self.file(reference.entry)).collect()
    }

    /// An entry is a file of them, or their text.
    fn transformers(&self, entry: &Value) -> Vec<Value> {
        let source = self.file(entry).map_or_else(|| Source::in_memory("", entry.text()), |file| Source::file(&file));
        values(&source).unwrap_or_default()
    }
}

fn values(source: &Source) -> Result<Vec<Value>, Diagnostic> {
    let parsed = source.documents().map(|document| yaml::parse(&*document?));
    parsed.filter(|value| !matches!(value, Ok(Value::Null))).collect()
}

pub(crate) fn folder_of(file: &Path) -> PathBuf {
    Path::new(".").join(file.parent().unwrap_or(file))
}

/// What some kustomizations say about files, which are known by their real paths.
#[derive(Default)]
pub(crate) struct Patches {
    /// Each with a kustomization that names it.
    owners: FxHashMap<PathBuf, PathBuf>,
    resources: FxHashSet<PathBuf>,
    /// The kustomizations that cannot be read, by their folders.
    unreadable: BTreeMap<PathBuf, PathBuf>,
}

impl Patches {
    /// Reads the kustomizations that a walk has met, and those above its folders.
    pub(crate) fn around(walked: &Discovered) -> Self {
        let folders = walked.folders.iter().cloned();
        Self::default().with(walked.kustomizations.iter().cloned().chain(above(folders)))
    }

    /// Also reads those above `files`, which no walk has found.
    pub(crate) fn and_above<'a>(self, files: impl Iterator<Item = &'a Path>) -> Self {
        self.with(above(ordered(files.map(folder_of)).into_iter()))
    }

    /// Also reads all those in the repository, since one may name a patch in any other folder.
    pub(crate) fn and_in_repository(self, loader: &Loader) -> Self {
        let here = env::current_dir().unwrap_or_default();
        let root = here.ancestors().find(|folder| is_repository_root(folder)).map(Path::to_owned);
        self.with(loader.discover(root.as_slice()).kustomizations)
    }

    fn with(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        for file in files {
            let Ok(kustomization) = Kustomization::read(&file) else {
                self.unreadable.extend(fs::canonicalize(folder_of(&file)).map(|folder| (folder, file)));
                continue;
            };
            self.resources.extend(kustomization.resource_files());
            for patch in kustomization.patch_files() {
                self.owners.entry(patch).or_insert_with(|| file.clone());
            }
        }
        self
    }

    /// The kustomization that names `file` as a patch, or that lies above it and cannot be read.
    pub(crate) fn claimant(&self, file: &Path) -> Option<Claim> {
        let real = fs::canonicalize(file).ok()?;
        let unreadable = || real.ancestors().find_map(|folder| self.unreadable.get(folder));
        let patch = self.owners.get(&real).map(|owner| Claim::Patch(shown(owner)));
        patch.or_else(|| Some(Claim::Unknown(shown(unreadable()?))))
    }

    /// Takes the patches out of `files`, but for those that the user named or that also serve as a resource.
    /// Returns a notice for each kustomization concerned.
    pub(crate) fn set_aside(&self, files: &mut Vec<Source>) -> Vec<Diagnostic> {
        if self.owners.is_empty() {
            return Vec::new();
        }
        let names: FxHashSet<_> = self.owners.keys().filter_map(|patch| patch.file_name()).collect();
        let owner = |path: &Path| {
            let is_candidate = names.contains(path.file_name()?) || path.is_symlink();
            let real = is_candidate.then(|| fs::canonicalize(path).ok())??;
            self.owners.get(&real).filter(|_| !self.resources.contains(&real))
        };
        let mut by_owner: BTreeMap<_, Vec<_>> = BTreeMap::new();
        files.retain(|file| {
            let owner = file.path().filter(|_| !file.named).and_then(owner);
            owner.map(|owner| by_owner.entry(shown(owner)).or_default().push(format!("`{}`", file.name))).is_none()
        });
        let notice = |(owner, names): (String, Vec<String>)| {
            let verdict =
                if names.len() == 1 { "is a kustomize patch, and is" } else { "are kustomize patches, and are" };
            Diagnostic::notice("kustomize-patch", format!("{} {verdict} not checked", names.join(", ")))
                .in_file(owner)
                .with_help("check the patched resources with `--render`, or with `--kustomize DIR`")
        };
        by_owner.into_iter().map(notice).collect()
    }
}

/// Each holds the name of a kustomization file.
pub(crate) enum Claim {
    Patch(String),
    Unknown(String),
}

/// The kustomization files in `folders` and in those above them, up to the root of their repository.
fn above(folders: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let (mut seen, mut files) = (FxHashSet::default(), Vec::new());
    for real in folders.filter_map(|folder| fs::canonicalize(folder).ok()) {
        for folder in real.ancestors().take_while(|folder| seen.insert(folder.to_path_buf())) {
            files.extend(FILE_NAMES.iter().map(|name| folder.join(name)).filter(|file| file.is_file()));
            if is_repository_root(folder) {
                break;
            }
        }
    }
    files
}

/// From the working folder, if it lies there.
fn shown(file: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).to_string_lossy().into()
}

impl Loader {
    /// As `discover`, with a notice in place of the kustomize patches in folders.
    pub(crate) fn discover_resources(&self, paths: &[PathBuf]) -> Discovered {
        let mut found = self.seek(super::Sought::Manifest, paths);
        let notices = Patches::around(&found).set_aside(&mut found.files);
        found.problems.extend(notices);
        found
    }
}
