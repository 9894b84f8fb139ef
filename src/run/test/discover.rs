//! Finds test files, and resolves the paths that they name.

use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::run::load::{IgnoreRules, Ignored, Sought, Walk, Wanted};
use crate::source::Diagnostic;

/// Each of `paths` that is a file, and each file called `file_name` under the others.
pub(in crate::run) fn test_files(
    paths: &[PathBuf],
    file_name: &str,
    ignore: &IgnoreRules,
) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (mut files, mut problems, mut ignored) = (Vec::new(), Vec::new(), Ignored::default());
    let walk = Walk::new(Wanted::TestFiles(file_name.into()), ignore);
    for path in paths {
        if path.is_file() {
            files.push(cleaned(path));
        } else if let Err(cause) = fs::read_dir(path) {
            problems.push(unusable(path, &cause));
        } else {
            let walked = walk.folder(&cleaned(path));
            let before = files.len();
            files.extend(walked.files.into_iter().map(|(path, _)| cleaned(&path)).filter(|path| !is_pipeline(path)));
            if files.len() == before && paths.len() > 1 {
                let message = format!("`{}` holds no `{file_name}`", path.display());
                problems.push(Diagnostic::notice("no-tests", message).in_file(path.to_string_lossy()));
            }
            problems.extend(walked.problems);
            ignored.extend(walked.ignored);
        }
    }
    // By name, since two links to one file are two tests: each reads the files beside it.
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    problems.extend(ignored.notices(Sought::Test(file_name), files.iter().map(PathBuf::as_path), ignore));
    (files, problems)
}

/// The CI job that runs the tests often has their name, as in `.github/workflows/kyverno-test.yaml`.
fn is_pipeline(file: &Path) -> bool {
    let is_of_a_tool = |folder: Component<'_>| matches!(folder, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") && name != ".kyverno-test");
    let has_jobs = |text: String| {
        let has_key = |key: &str| text.lines().any(|line| line.starts_with(key));
        !has_key("results:") && ["jobs:", "steps:", "stages:"].into_iter().any(has_key)
    };
    file.parent().is_some_and(|folder| folder.components().any(is_of_a_tool))
        && fs::read_to_string(file).is_ok_and(has_jobs)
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
pub(in crate::run) fn beside(test: &Path, name: &str) -> PathBuf {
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
