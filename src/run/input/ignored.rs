//! What folder walks leave out: the patterns of `.gitignore` files, and the configuration's `ignore`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::run::config::is_repository_root;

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
    let globs =
        CONFIGURED.get().map(|rules| &rules.globs).filter(|globs| !globs.is_empty() && file.starts_with(globs.path()));
    globs.is_some_and(|globs| globs.matched_path_or_any_parents(file, false).is_ignore())
}

/// Reads each folder's `.gitignore` once.
#[derive(Default)]
pub(super) struct Ignored(FxHashMap<PathBuf, Vec<Arc<Gitignore>>>);

impl Ignored {
    /// `real` has its links resolved. Only the entry itself is judged, so an ignored folder is read if the user names it.
    pub(super) fn contains(&mut self, real: &Path, is_folder: bool) -> bool {
        let rules = CONFIGURED.get();
        if rules.is_some_and(|rules| {
            real.starts_with(rules.globs.path()) && rules.globs.matched(real, is_folder).is_ignore()
        }) {
            return true;
        }
        let folder = real.parent().filter(|_| rules.is_none_or(|rules| rules.obeys_gitignore));
        let files = folder.map_or(&[][..], |folder| self.in_force(folder));
        files
            .iter()
            .rev()
            .map(|file| file.matched(real, is_folder))
            .find(|found| !found.is_none())
            .is_some_and(|found| found.is_ignore())
    }

    /// The files that govern the entries of `folder`, outermost first, from the root of its repository down.
    fn in_force(&mut self, folder: &Path) -> &[Arc<Gitignore>] {
        if !self.0.contains_key(folder) {
            let outer = folder.parent().filter(|_| !is_repository_root(folder));
            let mut files = outer.map_or_else(Vec::new, |outer| self.in_force(outer).to_vec());
            let own = folder.join(".gitignore");
            if own.is_file() {
                files.push(Gitignore::new(own).0.into());
            }
            self.0.insert(folder.to_owned(), files);
        }
        self.0.get(folder).map_or(&[], Vec::as_slice)
    }
}
