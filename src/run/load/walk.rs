//! The folder walk of every command.
//!
//! `ignore` lists the folders, but its own filters are off: they probe each folder for ignore files, and do not tell
//! what they hid. Its matchers are applied here instead.

use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use super::hidden::{has_doubtful_extension, is_called_like};
use super::ignored::{Gitignores, IgnoreRules, Ignored, InForce};
use super::source::unreadable;
use crate::run::schedule::lock;
use crate::source::Diagnostic;

/// What a walk looks for.
#[derive(Clone)]
pub(crate) enum Wanted {
    /// YAML and JSON files, outside dot-folders.
    Manifests,
    /// Also those in `.kyverno-test`, where policy libraries keep their tests.
    ManifestsAndTests,
    /// Files of this name. As upstream, they may be in any dot-folder, but not behind a link to a folder, where the
    /// `..` in their paths would lead elsewhere.
    TestFiles(String),
}

impl Wanted {
    pub(crate) fn opens(&self, folder_name: &OsStr) -> bool {
        match self {
            Self::Manifests => !is_hidden(folder_name),
            Self::ManifestsAndTests => !is_hidden(folder_name) || folder_name == ".kyverno-test",
            Self::TestFiles(_) => folder_name != ".git",
        }
    }

    /// Whether an entry that is not wanted may still hold what the user meant.
    fn doubts(&self, name: &OsStr, is_folder: bool) -> bool {
        match self {
            // What a test's folder or a forge's holds is not for this cluster.
            _ if is_folder => !["git", "test"].iter().any(|word| name.to_string_lossy().contains(word)),
            Self::TestFiles(right) => is_called_like(name.as_ref(), right),
            _ => !is_hidden(name) && has_doubtful_extension(name.as_ref()),
        }
    }

    fn takes(&self, file_name: &OsStr) -> bool {
        match self {
            Self::TestFiles(name) => file_name == name.as_str(),
            _ => has_manifest_extension(file_name.as_ref()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Walked {
    /// In the order of their names, each with its real path.
    pub(crate) files: Vec<(PathBuf, PathBuf)>,
    pub(crate) problems: Vec<Diagnostic>,
    pub(crate) ignored: Ignored,
    /// Also those that are ignored, since they still say which files are patches.
    pub(crate) kustomizations: Vec<PathBuf>,
}

/// Walks any number of folders, also at once, and reads each `.gitignore` once.
#[derive(Clone)]
pub(crate) struct Walk {
    wanted: Wanted,
    rules: IgnoreRules,
    gitignores: Arc<Mutex<Gitignores>>,
}

/// The walk of one folder. The state is shared because `ignore` takes only a filter that owns its data.
struct Descent(Arc<Mutex<State>>);

struct State {
    wanted: Wanted,
    rules: IgnoreRules,
    gitignores: Arc<Mutex<Gitignores>>,
    /// From the root down to the current entry.
    open: Vec<Folder>,
    /// Links may lead to one folder by more ways than could ever be walked.
    followed: FxHashSet<PathBuf>,
    walked: Walked,
}

struct Folder {
    /// Kept so that only links cost a system call to resolve.
    real: PathBuf,
    in_force: InForce,
}

impl Walk {
    pub(crate) fn new(wanted: Wanted, rules: &IgnoreRules) -> Self {
        Self { wanted, rules: rules.clone(), gitignores: Arc::default() }
    }

    pub(crate) fn folder(&self, root: &Path) -> Walked {
        self.folder_at(root, resolved(root))
    }

    /// As `folder`, with the `real` path of the root.
    pub(super) fn folder_at(&self, root: &Path, real: PathBuf) -> Walked {
        let (Self { wanted, rules, gitignores }, (open, followed, walked)) = (self.clone(), Default::default());
        let descent = Descent(Arc::new(Mutex::new(State { wanted, rules, gitignores, open, followed, walked })));
        descent.state().enter(real);
        descent.descend(root);
        std::mem::take(&mut descent.state().walked)
    }
}

impl Descent {
    /// Walks the innermost open folder. A path's length limit bounds the recursion.
    fn descend(&self, root: &Path) {
        let (filter, above) = (Self(self.0.clone()), self.state().open.len().saturating_sub(1));
        let entries = WalkBuilder::new(root)
            .standard_filters(false)
            // Git's files come first, so that they are known before the entries that they govern.
            .sort_by_file_name(|left, right| (!is_git_file(left), left).cmp(&(!is_git_file(right), right)))
            .filter_entry(move |entry| filter.state().visit(entry, above + entry.depth()))
            .build();
        for entry in entries {
            match entry {
                Ok(link) if link.depth() > 0 && link.path_is_symlink() => self.descend(link.path()),
                Ok(_) => {}
                Err(error) => self.state().walked.problems.push(unlisted(root, error)),
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl State {
    fn enter(&mut self, real: PathBuf) {
        let in_force = lock(&self.gitignores).in_force(&real, &self.rules);
        self.open.push(Folder { real, in_force });
    }

    /// Takes note of an entry that lies below `depth` open folders. Returns whether it is a folder to walk.
    fn visit(&mut self, entry: &DirEntry, depth: usize) -> bool {
        self.open.truncate(depth);
        let (path, name) = (entry.path(), entry.file_name());
        if let Some(folder) = self.open.last_mut().filter(|_| is_git_file(name)) {
            folder.in_force = lock(&self.gitignores).in_force(&folder.real, &self.rules);
        }
        let Some((folder, own_kind)) = self.open.last().zip(entry.file_type()) else { return false };
        let follows =
            own_kind.is_symlink() && (self.wanted.takes(name) || !matches!(self.wanted, Wanted::TestFiles(_)));
        let (kind, target) = match follows.then(|| followed(path, &self.open)) {
            None => (own_kind, None),
            Some(Ok((kind, target))) => (kind, Some(target)),
            Some(Err(problem)) => {
                // Editors leave dangling links such as `.#pod.yaml` as lock files.
                self.walked.problems.extend((!is_hidden(name)).then_some(problem));
                return false;
            }
        };
        if kind.is_file() && super::kustomization::is_file_name(name) {
            self.walked.kustomizations.push(path.strip_prefix(".").unwrap_or(path).into());
        }
        let is_wanted = if kind.is_dir() { self.wanted.opens(name) } else { self.wanted.takes(name) };
        if !is_wanted && !self.wanted.doubts(name, kind.is_dir()) {
            return false;
        }
        let (place, shown) = (folder.real.join(name), path.strip_prefix(".").unwrap_or(path));
        let is_ignored = || self.rules.hides(&place, kind.is_dir()) || folder.in_force.hides(&place, kind.is_dir());
        match target {
            _ if !is_wanted => self.walked.ignored.by_name.extend((!is_ignored()).then(|| shown.into())),
            _ if self.rules.hides(&place, kind.is_dir()) => self.walked.ignored.by_configuration.push(shown.into()),
            _ if folder.in_force.hides(&place, kind.is_dir()) => self.walked.ignored.by_gitignore.push(shown.into()),
            _ if kind.is_file() => self.walked.files.push((shown.into(), target.unwrap_or(place))),
            _ if !kind.is_dir() => self.walked.problems.push(irregular(shown)),
            None => self.open.push(Folder { real: place, in_force: folder.in_force.clone() }),
            Some(target) if self.followed.insert(target.clone()) => self.enter(target),
            Some(_) => {}
        }
        self.open.len() > depth
    }
}

/// A pipe such as `/dev/fd/63` has no real path, and stands for itself.
pub(super) fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_git_file(name: &OsStr) -> bool {
    name == ".git" || name == ".gitignore"
}

pub(crate) fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The kind and real path of what a link below the `open` folders points at.
fn followed(link: &Path, open: &[Folder]) -> Result<(FileType, PathBuf), Diagnostic> {
    let name = link.to_string_lossy();
    let metadata = fs::metadata(link).map_err(|cause| {
        if cause.kind() != io::ErrorKind::NotFound {
            return unreadable(&name, &cause);
        }
        let report = if has_manifest_extension(link) { Diagnostic::error } else { Diagnostic::notice };
        report("missing-path", format!("`{name}` links to something that does not exist")).in_file(name.as_ref())
    })?;
    let target = resolved(link);
    if open.iter().any(|folder| folder.real.starts_with(&target)) {
        // All that is behind the link is read through the folder that it points at.
        let message = format!("`{name}` links to a folder that contains it, and is not followed");
        return Err(Diagnostic::notice("link-loop", message).in_file(name));
    }
    Ok((metadata.file_type(), target))
}

/// Opening a pipe that nobody writes to would never return.
fn irregular(path: &Path) -> Diagnostic {
    let name = path.to_string_lossy();
    let problem = Diagnostic::error("unreadable-file", format!("`{name}` is not a regular file"));
    problem.in_file(name).with_help("a pipe or a device is read only when it is named")
}

fn unlisted(folder: &Path, error: ignore::Error) -> Diagnostic {
    match error {
        ignore::Error::WithPath { path, err } => unlisted(&path, *err),
        ignore::Error::WithDepth { err, .. } => unlisted(folder, *err),
        ignore::Error::Io(cause) => unreadable(&folder.to_string_lossy(), &cause),
        other => unreadable(&folder.to_string_lossy(), &io::Error::other(other)),
    }
}
