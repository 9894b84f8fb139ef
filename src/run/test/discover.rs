//! Finds test files, and resolves the paths that they name.

use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::run::load::{IgnoreRules, Walk, Wanted};
use crate::source::Diagnostic;

/// Each of `paths` that is a file, and each file called `file_name` under the others.
pub(super) fn test_files(paths: &[PathBuf], file_name: &str, ignore: &IgnoreRules) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    let walk = Walk::new(Wanted::TestFiles(file_name.into()), ignore);
    for path in paths {
        if path.is_file() {
            files.push(cleaned(path));
        } else if let Err(cause) = fs::read_dir(path) {
            problems.push(unusable(path, &cause));
        } else {
            let walked = walk.folder(&cleaned(path));
            files.extend(walked.files.into_iter().map(|(path, _)| cleaned(&path)));
            problems.extend(walked.problems);
        }
    }
    // By name, since two links to one file are two tests: each reads the files beside it.
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    (files, problems)
}

fn unusable(path: &Path, cause: &std::io::Error) -> Diagnostic {
    let name = path.to_string_lossy();
    if !name.contains("://") {
        return Diagnostic::error("unreadable", format!("cannot read `{name}`: {cause}"));
    }
    Diagnostic::error("offline", format!("`{name}` needs the network, which kyverno-rs never uses"))
        .with_help("run `git clone` first, and pass the local folder")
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
