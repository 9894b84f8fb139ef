//! Reads an entry of a kustomization as kustomize does: as a URL, a git repository or a path.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::run::output::destination::relative_path;

/// Whether kustomize would download it.
pub(super) fn is_url(entry: &str) -> bool {
    let entry = folded(entry);
    let is_scheme = |scheme: &str| scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it));
    let has_scheme = entry.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme));
    has_scheme || entry.starts_with("http:") || entry.starts_with("https:")
}

/// Whether this or an older kustomize would clone it. It does so even if there is a folder of that name.
pub(super) fn is_repository(entry: &str) -> bool {
    let entry = folded(entry);
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let has_user = entry.split_once('@').is_some_and(|(user, rest)| is_name(user) && rest.contains(['/', ':']));
    let has_getter = entry.split_once("::").is_some_and(|(getter, _)| is_name(getter));
    let is_forge = ["github.com/", "github.com:", "gh:"].iter().any(|start| entry.starts_with(start));
    is_url(&entry) || has_user || has_getter || is_forge
}

/// Whether something that does not exist here was meant as a repository, such as `example.com/team/base`.
pub(super) fn resembles_repository(entry: &str) -> bool {
    let is_host = |first: &str| !first.starts_with('.') && first.contains('.');
    entry.contains("?ref=") || entry.split_once(['/', ':']).is_some_and(|(first, _)| is_host(first))
}

/// In lower case as Go has it.
fn folded(entry: &str) -> String {
    entry.trim_start().replace('\u{130}', "i").to_lowercase()
}

/// Kustomize resolves `..` before it follows any link, but not always in an absolute path. `None` for such a path, and
/// for one that climbs above the file system's root.
pub(super) fn joined(folder: &Path, entry: &str) -> Option<PathBuf> {
    let is_relative = Path::new(entry).is_relative();
    let mut path = PathBuf::new();
    for part in folder.join(entry).components() {
        match part {
            Component::ParentDir => (is_relative && path.pop()).then_some(())?,
            Component::CurDir => {}
            _ => path.push(part),
        }
    }
    Some(path)
}

/// Names files for the user: from the working folder, unless they lie outside it and the target's path is absolute.
#[derive(Clone)]
pub(super) struct Names {
    pub(super) here: PathBuf,
    climbs: bool,
}

impl Names {
    pub(super) fn like(target: &Path) -> Self {
        Self { here: env::current_dir().and_then(fs::canonicalize).unwrap_or_default(), climbs: target.is_relative() }
    }

    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        if self.climbs || path.starts_with(&self.here) { relative_path(&self.here, path).into() } else { path.into() }
    }
}
