//! What folder walks leave out: the patterns of `.gitignore` files, and the configuration's `ignore`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::config::is_repository_root;

/// Set once, before any walk, since it holds for every path of the run.
static CONFIGURED: OnceLock<Rules> = OnceLock::new();

struct Rules {
    globs: Gitignore,
    obeys_gitignore: bool,
}

/// Makes later walks leave out `globs`, which are written as in a `.gitignore` in `folder`.
pub(crate) fn configure<'a>(
    folder: &Path,
    globs: impl Iterator<Item = &'a str>,
    obeys_gitignore: bool,
) -> Result<(), String> {
    let mut builder = GitignoreBuilder::new(fs::canonicalize(Path::new(".").join(folder)).unwrap_or_default());
    for glob in globs {
        builder.add_line(None, glob).map_err(|error| error.to_string())?;
    }
    let globs = builder.build().map_err(|error| error.to_string())?;
    CONFIGURED.get_or_init(|| Rules { globs, obeys_gitignore });
    Ok(())
}

/// Whether the configuration leaves out the file at the real path `file`, or a folder above it.
pub(crate) fn is_configured_out(file: &Path) -> bool {
    configured_for(file).is_some_and(|globs| globs.matched_path_or_any_parents(file, false).is_ignore())
}

/// Reads each folder's `.gitignore` once.
#[derive(Default)]
pub(super) struct Ignored(FxHashMap<OsString, InForce>);

/// The files that govern the entries of one folder, outermost first, from the root of its repository down.
#[derive(Clone, Default)]
pub(super) struct InForce(Vec<Arc<Gitignore>>);

impl Ignored {
    /// `folder` has its links resolved.
    pub(super) fn in_force(&mut self, folder: &Path) -> InForce {
        if CONFIGURED.get().is_some_and(|rules| !rules.obeys_gitignore) {
            return InForce::default();
        }
        if let Some(known) = self.0.get(folder.as_os_str()) {
            return known.clone();
        }
        let outer = folder.parent().filter(|_| !is_repository_root(folder));
        let mut files = outer.map(|outer| self.in_force(outer)).unwrap_or_default();
        let own = folder.join(".gitignore");
        if own.is_file() {
            files.0.push(Gitignore::new(own).0.into());
        }
        self.0.insert(folder.into(), files.clone());
        files
    }
}

impl InForce {
    /// Only the entry itself is judged, so an ignored folder is read if the user names it.
    pub(super) fn leaves_out(&self, entry: &Path, is_folder: bool) -> bool {
        let mut matches = self.0.iter().rev().map(|file| file.matched(entry, is_folder));
        configured_for(entry).is_some_and(|globs| globs.matched(entry, is_folder).is_ignore())
            || matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn configured_for(real: &Path) -> Option<&'static Gitignore> {
    CONFIGURED.get().map(|rules| &rules.globs).filter(|globs| !globs.is_empty() && real.starts_with(globs.path()))
}
