//! A folder of files whose names come up during the run, and which a later run replaces unless they are edited.

use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use super::destination::real;
use super::draft::Draft;
use super::guard::{Content, Guard, Permit};
use super::rewrite::unwritable;
use super::seal;
use crate::source::Diagnostic;

pub(crate) struct Folder<'a> {
    guard: &'a Guard,
    /// The first line of each file, which tells it from what other commands have written.
    heading: &'static str,
    /// In lower case, since some file systems ignore it.
    taken: FxHashSet<String>,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(guard: &'a Guard, heading: &'static str) -> Self {
        Self { guard, heading, taken: FxHashSet::default() }
    }

    /// A path below `root` that is as much like `wanted` as it can be, and that this run has not given out yet.
    pub(crate) fn claim(&mut self, root: &Path, wanted: &Path, ending: &str) -> PathBuf {
        let inside: PathBuf = wanted.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let stem = inside.file_stem().map_or("unnamed".into(), |stem| stem.to_string_lossy());
        let folder = root.join(inside.parent().unwrap_or(&inside));
        let name = |count| if count == 1 { format!("{stem}{ending}") } else { format!("{stem}-{count}{ending}") };
        let mut paths = (1..usize::MAX).map(|count| folder.join(name(count)));
        paths.find(|path| self.taken.insert(real(path).to_string_lossy().to_lowercase())).unwrap_or_default()
    }

    fn admit(&self, path: &Path) -> Result<Permit, Diagnostic> {
        let permit = self.guard.admit(path, Content::Manifests)?;
        let is_ours = || {
            path.is_file()
                && fs::read(path).is_ok_and(|old| old.starts_with(self.heading.as_bytes()))
                && seal::is_intact(path)
        };
        if !path.is_symlink() && (!path.exists() || is_ours()) {
            return Ok(permit);
        }
        let message =
            format!("`{}` is left as it is, since it was edited or is not from an earlier run", path.display());
        Err(Diagnostic::error("would-overwrite", message).with_help("remove it, or write to another folder"))
    }

    pub(crate) fn write(&self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        let mut draft = Draft::of(&self.admit(path)?).map_err(|cause| unwritable(path, &cause))?.sealed(true);
        for part in [self.heading, text, if text.ends_with('\n') { "" } else { "\n" }] {
            draft.write(part.as_bytes());
        }
        draft.finish().map_err(|cause| unwritable(path, &cause))
    }

    /// Removes what an earlier run wrote there, which would pass for this run's.
    pub(crate) fn clear(&self, path: &Path) -> Result<(), Diagnostic> {
        if path.exists() {
            fs::remove_file(self.admit(path)?.path()).map_err(|cause| unwritable(path, &cause))
        } else {
            Ok(())
        }
    }
}
