//! Expands the paths that the user gave into sources, in a fixed order and each once.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::ignored::Ignored;
use super::source::{Source, unreadable};
use super::walk::{Walk, Walked, Wanted, has_manifest_extension, resolved};
use super::{Loader, Sought};
use crate::run::schedule::{Threads, lock};
use crate::source::Diagnostic;

const PATHS_WORTH_A_THREAD: usize = 16;
/// Where letter case does not count, only the system knows the real spelling of a name.
const IS_SPELLING_REAL: bool = cfg!(target_os = "linux");

#[derive(Debug, Default)]
pub(crate) struct Discovered {
    pub(crate) files: Vec<Source>,
    pub(crate) problems: Vec<Diagnostic>,
    pub(crate) ignored: Ignored,
    pub(crate) kustomizations: Vec<PathBuf>,
    /// The given paths that are folders.
    pub(crate) folders: Vec<PathBuf>,
    /// Each path that was found, with its links resolved, and the index that it was given in `files`.
    seen: FxHashMap<OsString, usize>,
}

impl Discovered {
    /// Whether the file at this real path was found, by any name.
    pub(crate) fn reaches(&self, real: &Path) -> bool {
        self.seen.contains_key(real.as_os_str())
    }

    pub(crate) fn note_unread(&mut self, sought: Sought<'_>, loader: &Loader) {
        self.problems.extend(self.ignored.notices(sought, self.files.iter().filter_map(Source::path), &loader.ignore));
    }
}

impl Loader {
    /// Finds the manifests that `paths` stand for. `-` is standard input.
    pub(crate) fn discover(&self, paths: &[PathBuf]) -> Discovered {
        self.discover_all(Wanted::Manifests, paths)
    }

    /// As `discover`, with a notice for each place that was left out although it holds what is `sought`.
    pub(crate) fn seek(&self, sought: Sought<'_>, paths: &[PathBuf]) -> Discovered {
        let mut found = self.discover(paths);
        found.note_unread(sought, self);
        found
    }

    pub(crate) fn discover_all(&self, wanted: Wanted, paths: &[PathBuf]) -> Discovered {
        let (search, mut found) = (Search::new(Walk::new(wanted, &self.ignore)), Discovered::default());
        let threads = if paths.len() < PATHS_WORTH_A_THREAD { Threads(Some(NonZeroUsize::MIN)) } else { self.threads };
        threads.in_order(
            paths.iter(),
            |path| search.argument(path),
            |named| match named {
                Named::File(real, file) => found.add(real, file),
                Named::Folder(root, walked) => found.folder(root, walked),
                Named::Nothing(problem) => found.problems.push(problem),
            },
        );
        for (real, text) in self.unsaved.iter() {
            if let Some(path) = found.place_of_new(real).filter(|_| !self.ignore.is_configured_out(real)) {
                found.add(real.clone(), Source::file(&path).unnamed());
            }
            if let Some(file) = found.seen.get(real.as_os_str()).and_then(|index| found.files.get_mut(*index)) {
                *file = file.edited(text);
            }
        }
        found
    }
}

/// What one of the user's paths stands for.
enum Named<'a> {
    /// With its real path.
    File(PathBuf, Source),
    Folder(&'a Path, Walked),
    Nothing(Diagnostic),
}

struct Search {
    walk: Walk,
    /// The real path of each folder above a named path. Resolving a path costs a system call for each part.
    real_folders: Mutex<FxHashMap<OsString, PathBuf>>,
}

impl Search {
    fn new(walk: Walk) -> Self {
        Self { walk, real_folders: Mutex::default() }
    }

    fn argument<'a>(&self, path: &'a Path) -> Named<'a> {
        if path.as_os_str() == "-" {
            return Named::File(path.into(), Source::stdin());
        }
        // `link/` is the folder behind the link, whatever its parts say.
        let ends_in = |name: &OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
        if let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|(_, name)| ends_in(name)) {
            match fs::symlink_metadata(path) {
                Ok(metadata) if metadata.is_file() => {
                    return Named::File(self.real_folder(folder).join(name), Source::file(path));
                }
                Ok(metadata) if metadata.is_dir() && IS_SPELLING_REAL => {
                    return Named::Folder(path, self.walk.folder_at(path, self.real_folder(folder).join(name)));
                }
                _ => {}
            }
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => Named::Folder(path, self.walk.folder(path)),
            Ok(metadata) if metadata.is_file() => Named::File(resolved(path), Source::file(path)),
            Ok(_) => Named::File(path.into(), Source::pipe(path)),
            Err(error) => Named::Nothing(unreadable(&path.to_string_lossy(), &error)),
        }
    }

    fn real_folder(&self, folder: &Path) -> PathBuf {
        if let Some(known) = lock(&self.real_folders).get(folder.as_os_str()) {
            return known.clone();
        }
        let real = match folder.parent().zip(folder.file_name()) {
            Some((outer, name)) if IS_SPELLING_REAL && !folder.is_symlink() => self.real_folder(outer).join(name),
            _ => resolved(&Path::new(".").join(folder)),
        };
        lock(&self.real_folders).insert(folder.into(), real.clone());
        real
    }
}

impl Discovered {
    /// Where the walk would find a manifest that has not been saved yet.
    fn place_of_new(&self, real: &Path) -> Option<PathBuf> {
        if self.reaches(real) || !has_manifest_extension(real) || real.exists() {
            return None;
        }
        self.folders.iter().find_map(|folder| {
            let inner = real.strip_prefix(resolved(folder)).ok()?;
            let is_open = inner.parent()?.iter().all(|name| Wanted::Manifests.opens(name));
            is_open.then(|| folder.strip_prefix(".").unwrap_or(folder).join(inner))
        })
    }

    fn folder(&mut self, root: &Path, Walked { files, problems, ignored, kustomizations }: Walked) {
        if files.is_empty() && problems.is_empty() {
            let name = root.to_string_lossy();
            let message = format!("the folder `{name}` holds no `.yaml`, `.yml` or `.json` file");
            let help = "a file with another extension, in a dot-folder, or that `.gitignore` or `ignore` covers, is read only when it is named";
            self.problems.push(Diagnostic::error("empty-folder", message).in_file(name).with_help(help));
        }
        self.folders.push(root.into());
        self.problems.extend(problems);
        self.ignored.extend(ignored);
        self.kustomizations.extend(kustomizations);
        for (path, real) in files {
            self.add(real, Source::file(&path).unnamed());
        }
    }

    fn add(&mut self, real: PathBuf, file: Source) {
        if file.path().is_some_and(|path| path.to_str().is_none()) {
            let message = format!("the name of `{}` is not UTF-8, so it is shown inexactly", file.name);
            self.problems.push(Diagnostic::notice("non-utf8-name", message).in_file(file.name.clone()));
        }
        let index = *self.seen.entry(real.into()).or_insert(self.files.len());
        match self.files.get_mut(index) {
            Some(known) => known.named |= file.named,
            None => self.files.push(file),
        }
    }
}
