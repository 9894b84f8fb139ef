//! Expands the paths that the user gave into sources, in a fixed order and each once.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::ignored::Ignored;
use super::source::{Source, unreadable};
use super::walk::{Walk, Walked, Wanted, resolved};
use super::{Loader, Sought};
use crate::source::Diagnostic;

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
        let (walk, mut search) = (Walk::new(wanted, &self.ignore), Search::default());
        for path in paths {
            search.argument(path, &walk);
        }
        search.found
    }
}

#[derive(Default)]
struct Search {
    found: Discovered,
    /// The real path of each folder above a named file. Resolving a path costs a system call for each part.
    real_folders: FxHashMap<OsString, PathBuf>,
}

impl Search {
    fn argument(&mut self, path: &Path, walk: &Walk) {
        if path.as_os_str() == "-" {
            return self.add(path.into(), Source::stdin());
        }
        if let Some((folder, file)) = path.parent().zip(path.file_name())
            && fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file())
        {
            let real = self.real_folder(folder).join(file);
            return self.add(real, Source::file(path));
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => self.folder(path, walk.folder(path)),
            Ok(metadata) if metadata.is_file() => self.add(resolved(path), Source::file(path)),
            Ok(_) => self.add(path.into(), Source::pipe(path)),
            Err(error) => self.found.problems.push(unreadable(&path.to_string_lossy(), &error)),
        }
    }

    fn real_folder(&mut self, folder: &Path) -> PathBuf {
        if let Some(known) = self.real_folders.get(folder.as_os_str()) {
            return known.clone();
        }
        let real = match folder.parent().zip(folder.file_name()) {
            // Where letter case does not count, only the system knows the real spelling.
            Some((outer, name)) if cfg!(target_os = "linux") && !folder.is_symlink() => {
                self.real_folder(outer).join(name)
            }
            _ => resolved(&Path::new(".").join(folder)),
        };
        self.real_folders.insert(folder.into(), real.clone());
        real
    }

    fn folder(&mut self, root: &Path, Walked { files, problems, ignored, kustomizations }: Walked) {
        if files.is_empty() && problems.is_empty() {
            let name = root.to_string_lossy();
            let message = format!("the folder `{name}` holds no `.yaml`, `.yml` or `.json` file");
            let help = "a file with another extension, in a dot-folder, or that `.gitignore` or `ignore` covers, is read only when it is named";
            self.found.problems.push(Diagnostic::error("empty-folder", message).in_file(name).with_help(help));
        }
        self.found.folders.push(root.into());
        self.found.problems.extend(problems);
        self.found.ignored.extend(ignored);
        self.found.kustomizations.extend(kustomizations);
        for (path, real) in files {
            self.add(real, Source::file(&path).unnamed());
        }
    }

    fn add(&mut self, real: PathBuf, file: Source) {
        if file.path().is_some_and(|path| path.to_str().is_none()) {
            let message = format!("the name of `{}` is not UTF-8, so it is shown inexactly", file.name);
            self.found.problems.push(Diagnostic::notice("non-utf8-name", message).in_file(file.name.clone()));
        }
        let index = *self.found.seen.entry(real.into()).or_insert(self.found.files.len());
        match self.found.files.get_mut(index) {
            Some(known) => known.named |= file.named,
            None => self.found.files.push(file),
        }
    }
}
