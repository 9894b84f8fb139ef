//! Expands the paths that the user gave into files, in a fixed order and each once.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{InputFile, Source, unreadable};
use super::ignored::{Ignored, InForce};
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
    seen: FxHashMap<OsString, usize>,
    /// The real path of each folder above a named file. Resolving a path costs a system call for each part.
    real_folders: FxHashMap<OsString, PathBuf>,
}

/// The state of the walk below one argument.
#[derive(Default)]
struct Walk {
    /// The real path of each open folder, so that only links cost a system call to resolve.
    open: Vec<PathBuf>,
    /// Links may lead to one folder by more ways than could ever be walked.
    followed: FxHashSet<PathBuf>,
    any_file: bool,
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
            let real = self.real_folder(folder).join(file);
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

    fn folder(&mut self, root: &Path) {
        let problems = self.found.problems.len();
        let mut walk = Walk::default();
        self.descend(root, resolved(root), None, &mut walk);
        if !walk.any_file && self.found.problems.len() == problems {
            let name = root.to_string_lossy();
            let message = format!("the folder `{name}` holds no `.yaml`, `.yml` or `.json` file");
            let help = "a file with another extension, in a dot-folder, or that `.gitignore` or `ignore` covers, is read only when it is named";
            self.found.problems.push(Diagnostic::error("empty-folder", message).in_file(name).with_help(help));
        }
    }

    /// `outer` is what governs the folder above, if that is known. A path's length limit bounds the recursion.
    fn descend(&mut self, path: &Path, real: PathBuf, outer: Option<&InForce>, walk: &mut Walk) {
        let entries = match listing(path) {
            Ok(entries) => entries,
            Err(error) => return self.found.problems.push(unreadable(&path.to_string_lossy(), &error)),
        };
        let has_git_files = entries.iter().any(|(name, _)| name == ".git" || name == ".gitignore");
        let in_force = outer.filter(|_| !has_git_files).cloned().unwrap_or_else(|| self.ignored.in_force(&real));
        walk.open.push(real.clone());
        for (name, kind) in entries {
            self.entry(&path.join(&name), real.join(&name), kind, &in_force, walk);
        }
        walk.open.pop();
    }

    /// `place` is the entry's name in the real path of its folder.
    fn entry(&mut self, path: &Path, place: PathBuf, own_kind: FileType, in_force: &InForce, walk: &mut Walk) {
        let (kind, target) = match own_kind.is_symlink().then(|| followed(path, &walk.open)) {
            None => (own_kind, None),
            Some(Ok((kind, target))) => (kind, Some(target)),
            // Editors leave dangling links such as `.#pod.yaml` as lock files.
            Some(Err(_)) if is_hidden(path) => return,
            Some(Err(problem)) => return self.found.problems.push(problem),
        };
        if if kind.is_dir() { is_hidden(path) } else { !has_manifest_extension(path) } {
            return;
        }
        match target {
            _ if in_force.leaves_out(&place, kind.is_dir()) => self.found.ignored += 1,
            None if kind.is_dir() => self.descend(path, place, Some(in_force), walk),
            Some(target) if kind.is_dir() => {
                if walk.followed.insert(target.clone()) {
                    self.descend(path, target, None, walk);
                }
            }
            _ => {
                walk.any_file = true;
                self.file_in_folder(path, target.unwrap_or(place), kind);
            }
        }
    }

    fn file_in_folder(&mut self, path: &Path, real: PathBuf, kind: FileType) {
        let path = path.strip_prefix(".").unwrap_or(path);
        if kind.is_file() {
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
        let index = *self.seen.entry(real.into()).or_insert(self.found.files.len());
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

pub(crate) fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The entries of a folder, by name.
fn listing(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries =
        fs::read_dir(folder)?.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
    Ok(entries)
}

/// The kind and real path of what a link below the `open` folders points at.
fn followed(link: &Path, open: &[PathBuf]) -> Result<(FileType, PathBuf), Diagnostic> {
    let name = link.to_string_lossy();
    let metadata = fs::metadata(link).map_err(|cause| {
        if cause.kind() != io::ErrorKind::NotFound {
            return unreadable(&name, &cause);
        }
        let report = if has_manifest_extension(link) { Diagnostic::error } else { Diagnostic::notice };
        report("missing-path", format!("`{name}` links to something that does not exist")).in_file(name.as_ref())
    })?;
    let target = resolved(link);
    if open.iter().any(|folder| folder.starts_with(&target)) {
        // All that is behind the link is read through the folder that it points at.
        let message = format!("`{name}` links to a folder that contains it, and is not followed");
        return Err(Diagnostic::notice("link-loop", message).in_file(name));
    }
    Ok((metadata.file_type(), target))
}
