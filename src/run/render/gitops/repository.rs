//! The checkout that a target lies in: where it ends, and what it was cloned from.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, iter};

use super::Yield;
use crate::run::load::config::is_repository_root;
use crate::run::render::Setting;
use crate::source::Diagnostic;

pub(in crate::run::render) struct Repository {
    real_root: PathBuf,
    /// What paths are shown relative to. `None` if the target was named by an absolute path.
    shown_from: Option<PathBuf>,
    /// The URLs of its Git remotes.
    pub(in crate::run::render) remotes: Vec<String>,
}

impl Repository {
    /// The repository, and `folder` as its other paths are spelt. Without Git, the current folder is the root.
    pub(in crate::run::render) fn around(folder: &Path) -> Result<(Self, PathBuf), Diagnostic> {
        let Some(real) = fs::canonicalize(folder).ok().filter(|real| real.is_dir()) else {
            let name = folder.display().to_string();
            return Err(Diagnostic::error("missing-path", format!("there is no folder `{name}`")).in_file(name));
        };
        let current = env::current_dir().and_then(fs::canonicalize).ok();
        let root = real.ancestors().find(|above| is_repository_root(above));
        let root = root.or(current.as_deref().filter(|current| real.starts_with(current))).unwrap_or(&real);
        let shown_from = current.clone().filter(|_| folder.is_relative());
        let repository = Self { real_root: root.into(), shown_from, remotes: remotes(root).unwrap_or_default() };
        let folder = repository.shown(&real);
        Ok((repository, folder))
    }

    pub(in crate::run::render) fn root(&self) -> PathBuf {
        self.shown(&self.real_root)
    }

    /// The whole path, with `.` and `..` worked out as the controllers do it, without a look at links.
    pub(in crate::run::render) fn absolute(&self, path: &Path) -> PathBuf {
        let mut whole = self.shown_from.clone().unwrap_or_default();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = whole.pop(),
                Component::CurDir => {}
                _ => whole.push(part),
            }
        }
        whole
    }

    pub(in crate::run::render) fn shown(&self, absolute: &Path) -> PathBuf {
        let Some(from) = &self.shown_from else { return absolute.into() };
        let below = from.ancestors().enumerate().find_map(|(up, above)| Some((up, absolute.strip_prefix(above).ok()?)));
        let Some((up, rest)) = below else { return absolute.into() };
        let shown: PathBuf = iter::repeat_n(Component::ParentDir, up).chain(rest.components()).collect();
        if shown.as_os_str().is_empty() { ".".into() } else { shown }
    }

    /// What `written` names from `folder`. One that starts with a slash starts at the root. It need not exist.
    pub(in crate::run::render) fn resolve(&self, folder: &Path, written: &Setting) -> Result<PathBuf, Diagnostic> {
        let text = written.text();
        let start = if text.starts_with('/') { &self.real_root } else { folder };
        let absolute = self.absolute(&start.join(text.trim_start_matches('/')));
        if !absolute.starts_with(&self.real_root) || self.leads_outside(&absolute) {
            return Err(written.error("outside-repository", format!("`{text}` leads outside the repository")));
        }
        Ok(self.shown(&absolute))
    }

    /// The `components` to add to the kustomization in `folder`, without those that `may_be_missing` and are.
    pub(in crate::run::render) fn components(
        &self,
        folder: &Path,
        components: &Setting,
        may_be_missing: bool,
        found: &mut Yield,
    ) -> Result<Setting, Diagnostic> {
        let mut present = Vec::new();
        for component in components.items() {
            let place = self.resolve(folder, &component)?;
            if may_be_missing && !place.exists() {
                found.inputs.push(place);
            } else {
                present.push(component.value);
            }
        }
        Ok(components.holding(present))
    }

    /// Whether `path`, or as much of it as exists, is outside once links are followed.
    pub(in crate::run::render) fn leads_outside(&self, path: &Path) -> bool {
        let real = path.ancestors().find_map(|part| fs::canonicalize(part).ok());
        real.is_some_and(|real| !real.starts_with(&self.real_root))
    }

    pub(in crate::run::render) fn missing(&self, path: &Path, written: &Setting) -> Diagnostic {
        let error = written.error("missing-path", format!("`{}` does not exist", path.display()));
        if is_repository_root(&self.real_root) {
            return error;
        }
        error.with_help("outside a Git checkout, run kyverno-rs in the folder that such paths start from")
    }
}

fn remotes(root: &Path) -> Option<Vec<String>> {
    let mut git = root.join(".git");
    // A worktree or a submodule has a file that names the folder.
    if git.is_file() {
        git = root.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim());
        git.push(fs::read_to_string(git.join("commondir")).unwrap_or_default().trim());
    }
    let (mut urls, mut is_remote) = (Vec::new(), false);
    for line in fs::read_to_string(git.join("config")).ok()?.lines().map(str::trim) {
        match line.split_once('=') {
            _ if line.starts_with('[') => is_remote = line.starts_with("[remote "),
            Some((key, url)) if is_remote && key.trim() == "url" => urls.push(url.trim().to_owned()),
            _ => {}
        }
    }
    Some(urls)
}

/// Compares owner and name alone, since one repository has several schemes, users, ports and host aliases.
pub(in crate::run::render) fn same_repository(left: &str, right: &str) -> bool {
    let name = |url: &str| {
        let url = url.trim_end_matches('/').to_lowercase();
        url.trim_end_matches(".git").rsplit(['/', ':']).take(2).map(str::to_owned).collect::<Vec<_>>()
    };
    !left.is_empty() && name(left) == name(right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_many_urls() {
        let url = "https://git.invalid/Team/deploy";
        assert!(same_repository(url, "git@git.invalid:team/deploy.git"));
        assert!(same_repository(url, "ssh://git@ssh.git.invalid:443/team/deploy.git/"));
        assert!(!same_repository(url, "https://git.invalid/other/deploy"));
        assert!(!same_repository("", ""));
    }
}
