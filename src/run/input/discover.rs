//! Expands the paths that the user gave into files, in a fixed order and each once.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

use super::file::{InputFile, Source, unreadable};
use super::ignored::Ignored;
use crate::source::Diagnostic;

#[derive(Debug, Default)]
pub(crate) struct Discovered {
    pub(crate) files: Vec<InputFile>,
    pub(crate) problems: Vec<Diagnostic>,
    /// How many folders and manifest files an ignore pattern left out.
    pub(crate) ignored: usize,
}

/// Finds the files that `paths` stand for. `-` is standard input.
pub(crate) fn discover(paths: &[PathBuf]) -> Discovered {
    let mut search = Search::default();
    for path in paths {
        search.argument(path);
    }
    search.found
}

#[derive(Default)]
struct Search {
    found: Discovered,
    ignored: Ignored,
    /// The index in `found.files` of each path, with its links resolved.
    seen: FxHashMap<PathBuf, usize>,
    /// The real path of each folder that holds a named file. Resolving a path costs a system call for each part.
    real_folders: FxHashMap<PathBuf, PathBuf>,
}

impl Search {
    fn argument(&mut self, path: &Path) {
        if path.as_os_str() == "-" {
            return self.add(path.into(), InputFile { name: "<stdin>".into(), source: Source::Stdin, named: true });
        }
        let name = path.to_string_lossy();
        if let Some((folder, file)) = path.parent().zip(path.file_name())
            && fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file())
        {
            let real = self
                .real_folders
                .entry(folder.to_owned())
                .or_insert_with(|| resolved(&Path::new(".").join(folder)))
                .join(file);
            return self.file(path, real, true);
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => self.folder(path),
            Ok(metadata) if !metadata.is_file() => {
                self.add(path.into(), InputFile { name: name.into(), source: Source::Pipe(path.into()), named: true });
            }
            Ok(_) => self.file(path, resolved(path), true),
            Err(_) if is_url(&name) => self.found.problems.push(
                Diagnostic::error("remote-path", format!("`{name}` is a URL, and kyverno-rs never uses the network"))
                    .in_file(name)
                    .with_help("download or clone it and give its path, or pipe it in and give `-`"),
            ),
            Err(error) => self.found.problems.push(unreadable(&name, &error)),
        }
    }

    fn folder(&mut self, root: &Path) {
        let problems = self.found.problems.len();
        let mut any_file = false;
        // The real path of each open folder, so that only links cost a system call to resolve.
        let mut folders: Vec<PathBuf> = Vec::new();
        let mut walk = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_dot_folder(entry));
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.found.problems.extend(walk_problem(root, &error));
                    continue;
                }
            };
            folders.truncate(entry.depth());
            let real = match folders.last() {
                Some(parent) if !entry.path_is_symlink() => parent.join(entry.file_name()),
                _ => resolved(entry.path()),
            };
            let is_folder = entry.file_type().is_dir();
            let is_wanted = is_folder || has_manifest_extension(entry.path());
            if is_wanted
                && folders
                    .last()
                    .is_some_and(|parent| self.ignored.contains(&parent.join(entry.file_name()), is_folder))
            {
                self.found.ignored += 1;
                if is_folder {
                    walk.skip_current_dir();
                }
            } else if is_folder {
                folders.push(real);
            } else if is_wanted {
                any_file = true;
                self.folder_entry(&entry, real);
            }
        }
        if !any_file && self.found.problems.len() == problems {
            let name = root.to_string_lossy();
            let message = format!("the folder `{name}` holds no `.yaml`, `.yml` or `.json` file");
            let help = "a file with another extension, in a dot-folder, or that `.gitignore` or `ignore` covers, is read only when it is named";
            self.found.problems.push(Diagnostic::error("empty-folder", message).in_file(name).with_help(help));
        }
    }

    fn folder_entry(&mut self, entry: &DirEntry, real: PathBuf) {
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if entry.file_type().is_file() {
            return self.file(path, real, false);
        }
        // Opening a pipe that nobody writes to would never return.
        let name = path.to_string_lossy();
        let problem = Diagnostic::error("unreadable-file", format!("`{name}` is not a regular file"));
        self.found.problems.push(problem.in_file(name).with_help("a pipe or a device is read only when it is named"));
    }

    fn file(&mut self, path: &Path, real: PathBuf, named: bool) {
        let name = path.to_string_lossy();
        if path.to_str().is_none() {
            let message = format!("the name of `{name}` is not UTF-8, so it is shown inexactly");
            self.found.problems.push(Diagnostic::notice("non-utf8-name", message).in_file(name.as_ref()));
        }
        self.add(real, InputFile { name: name.into(), source: Source::Path(path.into()), named });
    }

    fn add(&mut self, real: PathBuf, file: InputFile) {
        let index = *self.seen.entry(real).or_insert(self.found.files.len());
        match self.found.files.get_mut(index) {
            Some(known) => known.named |= file.named,
            None => self.found.files.push(file),
        }
    }
}

/// A pipe such as `/dev/fd/63` has no real path, and stands for itself.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

pub(crate) fn is_url(name: &str) -> bool {
    name.starts_with("git@") || name.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '\\']))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_dot_folder(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_type().is_dir() && is_hidden(entry.path())
}

pub(crate) fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The diagnostic for an entry that could not be visited, unless it would not have been read anyway.
fn walk_problem(root: &Path, error: &walkdir::Error) -> Option<Diagnostic> {
    let path = error.path().unwrap_or(root);
    let name = path.to_string_lossy();
    // Editors leave dangling links such as `.#pod.yaml` as lock files.
    if path != root && is_hidden(path) {
        return None;
    }
    let Some(cause) = error.io_error() else {
        // All that is behind the link is read through the folder that it points at.
        let message = format!("`{name}` links to a folder that contains it, and is not followed");
        return Some(Diagnostic::notice("link-loop", message).in_file(name));
    };
    if cause.kind() != std::io::ErrorKind::NotFound || !path.is_symlink() {
        return Some(unreadable(&name, cause));
    }
    let message = format!("`{name}` links to something that does not exist");
    let report = if has_manifest_extension(path) { Diagnostic::error } else { Diagnostic::notice };
    Some(report("missing-path", message).in_file(name))
}
