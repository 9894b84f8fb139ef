//! Finds test files, and resolves the paths that they name.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::source::Diagnostic;

/// Each of `paths` that is a file, and each file called `file_name` under the others, hidden folders included.
pub(super) fn test_files(paths: &[PathBuf], file_name: &str) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = paths.iter().rev().map(|path| (path.clone(), path.is_file())).collect();
    while let Some((path, is_file)) = pending.pop() {
        if is_file {
            files.push(cleaned(&path));
            continue;
        }
        match children(&path, file_name) {
            Ok(children) => pending.extend(children.into_iter().rev()),
            Err(_) if path.to_string_lossy().contains("://") => problems.push(
                Diagnostic::error(
                    "offline",
                    format!("`{}` needs the network, which kyverno-rs never uses", path.display()),
                )
                .with_help("run `git clone` first, and pass the local folder"),
            ),
            Err(cause) => {
                problems.push(Diagnostic::error("unreadable", format!("cannot read `{}`: {cause}", path.display())))
            }
        }
    }
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    (files, problems)
}

/// The folders and test files in `folder`, sorted, each with whether it is a file. Links to folders are not followed.
fn children(folder: &Path, file_name: &str) -> io::Result<Vec<(PathBuf, bool)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_folder = entry.file_type()?.is_dir();
        if entry.file_name() == if is_folder { ".git" } else { file_name } {
            found.extend((!is_folder).then(|| (entry.path(), true)));
        } else if is_folder {
            found.push((entry.path(), false));
        }
    }
    found.sort();
    Ok(found)
}

/// Where `name` leads when it stands in the test file `test`.
pub(super) fn beside(test: &Path, name: &str) -> PathBuf {
    if name.contains("://") { name.into() } else { cleaned(&test.parent().unwrap_or(test).join(name)) }
}

/// Resolves `.` and `..` without a look at the disk, as upstream. That also gives a shared file one name.
pub(super) fn cleaned(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            _ => clean.push(part),
        }
    }
    // A bare `-` would stand for stdin.
    if clean.as_os_str().is_empty() || clean.as_os_str() == "-" { Path::new(".").join(clean) } else { clean }
}
