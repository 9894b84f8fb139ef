//! What folder walks leave out: the patterns of `.gitignore` files, and the configuration's `ignore`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::config::{Config, each, is_repository_root};
use crate::source::Diagnostic;

/// The default obeys `.gitignore`, and has no patterns of its own.
#[derive(Clone, Default)]
pub(crate) struct IgnoreRules {
    configured: Option<Arc<Gitignore>>,
    disregards_gitignore: bool,
}

impl IgnoreRules {
    pub(crate) fn new(config: Option<&Config>, obeys_gitignore: bool) -> Result<Self, Diagnostic> {
        let configured = config.filter(|config| !config.get("ignore").is_null()).map(|config| {
            let refused =
                |cause: ignore::Error| config.problem(&["ignore"], &cause.to_string(), "write it as in a `.gitignore`");
            let folder = fs::canonicalize(Path::new(".").join(config.folder())).unwrap_or_default();
            let mut builder = GitignoreBuilder::new(folder);
            for glob in each(config.get("ignore")) {
                builder.add_line(None, glob.text()).map_err(refused)?;
            }
            builder.build().map(Arc::new).map_err(refused)
        });
        Ok(Self { configured: configured.transpose()?, disregards_gitignore: !obeys_gitignore })
    }

    /// Whether the configuration leaves out the file at the real path `file`, or a folder above it.
    pub(crate) fn is_configured_out(&self, file: &Path) -> bool {
        self.configured_for(file).is_some_and(|globs| globs.matched_path_or_any_parents(file, false).is_ignore())
    }

    /// Only the entry itself is judged, so an ignored folder is read if the user names it.
    pub(super) fn hides(&self, entry: &Path, is_folder: bool) -> bool {
        self.configured_for(entry).is_some_and(|globs| globs.matched(entry, is_folder).is_ignore())
    }

    fn configured_for(&self, real: &Path) -> Option<&Gitignore> {
        self.configured.as_deref().filter(|globs| real.starts_with(globs.path()))
    }
}

/// The folders and wanted files that a walk left out. It does not look into such a folder.
#[derive(Debug, Default)]
pub(crate) struct Ignored {
    pub(crate) by_configuration: Vec<PathBuf>,
    pub(crate) by_gitignore: Vec<PathBuf>,
    /// The dot-folders, and the files whose name is nearly a wanted one. They are not counted.
    pub(crate) by_name: Vec<PathBuf>,
}

impl Ignored {
    pub(crate) fn extend(&mut self, more: Self) {
        self.by_configuration.extend(more.by_configuration);
        self.by_gitignore.extend(more.by_gitignore);
        self.by_name.extend(more.by_name);
    }

    pub(crate) fn count(&self) -> usize {
        self.by_configuration.len() + self.by_gitignore.len()
    }
}

/// Reads each folder's `.gitignore` once.
#[derive(Default)]
pub(super) struct Gitignores(FxHashMap<OsString, InForce>);

/// The files that govern the entries of one folder, outermost first, from the root of its repository down.
#[derive(Clone, Default)]
pub(super) struct InForce(Vec<Arc<Gitignore>>);

impl Gitignores {
    /// `folder` has its links resolved.
    pub(super) fn in_force(&mut self, folder: &Path, rules: &IgnoreRules) -> InForce {
        if rules.disregards_gitignore {
            return InForce::default();
        }
        if let Some(known) = self.0.get(folder.as_os_str()) {
            return known.clone();
        }
        let outer = folder.parent().filter(|_| !is_repository_root(folder));
        let mut files = outer.map(|outer| self.in_force(outer, rules)).unwrap_or_default();
        let own = folder.join(".gitignore");
        if own.is_file() {
            files.0.push(Gitignore::new(own).0.into());
        }
        self.0.insert(folder.into(), files.clone());
        files
    }
}

impl InForce {
    pub(super) fn hides(&self, entry: &Path, is_folder: bool) -> bool {
        let mut matches = self.0.iter().rev().map(|file| file.matched(entry, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}
