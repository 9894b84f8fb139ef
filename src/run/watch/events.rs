//! Waits for a change to the input. It watches folders, since an editor may replace a file instead of writing to it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{fs, path};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;

use crate::run::load::{Wanted, charts, has_manifest_extension};
use crate::source::Diagnostic;
use crate::value::ordered;

/// A save is over once the input has been left alone for this long.
const QUIET: Duration = Duration::from_millis(5);
/// Input that is never left alone is still read this often.
const LONGEST_BURST: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wake {
    Timeout,
    /// A file has changed that a renderer may or may not read.
    Chance,
    Change,
}

pub(crate) struct Events {
    wanted: Wanted,
    given: Vec<PathBuf>,
    /// Each input as an absolute path, with and without its links resolved.
    inputs: FxHashSet<PathBuf>,
    /// The inputs in which every file counts.
    whole: FxHashSet<PathBuf>,
    output: Option<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    /// A folder has come or gone, so the watches may be on the wrong ones.
    is_stale: bool,
    sender: Sender<notify::Result<Event>>,
    receiver: Receiver<notify::Result<Event>>,
}

impl Events {
    pub(crate) fn new(wanted: Wanted) -> Self {
        let (sender, receiver) = mpsc::channel();
        let (given, inputs, whole, output) = Default::default();
        Self { wanted, given, inputs, whole, output, watcher: None, is_stale: false, sender, receiver }
    }

    /// Watches `paths` from here on, but for `output`, and returns whether any of them is new.
    pub(crate) fn follow(&mut self, paths: Vec<PathBuf>, output: Option<&Path>) -> Result<bool, Diagnostic> {
        self.output = output.map(resolved);
        if paths == self.given {
            return Ok(false);
        }
        self.given = paths;
        let before = std::mem::take(&mut self.inputs);
        self.arm()?;
        Ok(!self.inputs.is_subset(&before))
    }

    /// Among the folders that are followed, has these report a file of any name.
    pub(crate) fn take_all_in(&mut self, paths: &[PathBuf]) {
        self.whole = paths.iter().map(|path| resolved(path)).collect();
    }

    /// The old watcher lives until the new one is ready, so that no event is lost.
    fn arm(&mut self) -> Result<(), Diagnostic> {
        let unfollowed = |path: &Path| Some(resolved(path.parent()?).join(path.file_name()?));
        self.inputs = self.given.iter().flat_map(|path| [unfollowed(path), Some(resolved(path))]).flatten().collect();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(self.sender.clone(), config).map_err(unwatchable)?;
        let parents: FxHashSet<&Path> = self.inputs.iter().filter_map(|input| input.parent()).collect();
        let mut whole: Option<&Path> = None;
        // From the top down, so that a folder which appears meanwhile is seen either here or by its parent's watch.
        for path in ordered(self.inputs.iter().flat_map(|input| input.ancestors())) {
            let is_covered = whole.is_some_and(|folder| path.starts_with(folder));
            if is_covered || !fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir()) {
                continue;
            }
            let is_input = self.inputs.contains(path);
            whole = is_input.then_some(path);
            let mode = if is_input { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            // The folders further up only tell of a move, and may be closed to this user.
            if let Err(fault) = watcher.watch(path, mode)
                && (is_input || parents.contains(path))
                && path.exists()
                && !matches!(fault.kind, notify::ErrorKind::PathNotFound)
            {
                return Err(unwatchable(fault));
            }
        }
        (self.watcher, self.is_stale) = (Some(watcher), false);
        Ok(())
    }

    pub(crate) fn wait(&mut self, patience: Duration) -> Result<Wake, Diagnostic> {
        let Some(mut wake) = self.change_within(patience) else { return Ok(Wake::Timeout) };
        let started = Instant::now();
        while started.elapsed() < LONGEST_BURST
            && let Some(further) = self.change_within(QUIET)
        {
            wake = wake.max(further);
        }
        if self.is_stale {
            self.arm()?;
        }
        Ok(wake)
    }

    fn change_within(&mut self, patience: Duration) -> Option<Wake> {
        let started = Instant::now();
        while let Ok(event) = self.receiver.recv_timeout(patience.saturating_sub(started.elapsed())) {
            let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
                self.is_stale = true;
                return Some(Wake::Change);
            };
            if let Some(wake) = event.paths.iter().filter_map(|path| self.take_note(path, event.kind)).max() {
                return Some(wake);
            }
        }
        None
    }

    /// `None` unless the event bears on the input.
    fn take_note(&mut self, path: &Path, kind: EventKind) -> Option<Wake> {
        if kind.is_access() || self.is_output(path) {
            return None;
        }
        let comes_or_goes =
            matches!(kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        if self.inputs.iter().any(|input| input.starts_with(path)) {
            self.is_stale |= comes_or_goes && (path.is_symlink() || !path.is_file());
            return (comes_or_goes || self.inputs.contains(path)).then_some(Wake::Change);
        }
        let is_above_input = |folder: &Path| self.inputs.iter().any(|input| input.starts_with(folder));
        if path.ends_with(".gitignore") && path.parent().is_some_and(is_above_input) {
            return Some(Wake::Change);
        }
        let inner = path.strip_prefix(path.ancestors().find(|it| self.inputs.contains(*it))?).ok()?;
        if path.ancestors().any(|it| self.whole.contains(it)) {
            // A log of this very run may lie there, and a report of each change to it would never end.
            let is_sure = has_manifest_extension(path) || charts::is_rendered(path);
            let is_read = inner.iter().all(|name| name != ".git")
                && (is_sure || path.ends_with(".helmignore") || !is_dot_file(path));
            return is_read.then_some(if is_sure { Wake::Change } else { Wake::Chance });
        }
        let is_hidden = |path: &Path| path.iter().any(|name| !self.wanted.opens(name));
        let counts = if has_manifest_extension(path) || path.ends_with(".gitignore") {
            !inner.parent().is_some_and(is_hidden)
        } else {
            // What has gone may have been a folder.
            comes_or_goes && !is_hidden(inner) && !path.is_file()
        };
        counts.then_some(Wake::Change)
    }

    fn is_output(&self, path: &Path) -> bool {
        !self.inputs.contains(path) && self.output.as_ref().is_some_and(|output| is_output(path, output))
    }
}

/// The output's folder may hold input too, so only the names that `--output` gives are ours. Both paths are real.
pub(crate) fn is_output(path: &Path, output: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path == output || (path.parent() == Some(output) && is_output_name(&name))
}

/// Such as an editor's swap file, or the draft of an output.
fn is_dot_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_output_name(name: &str) -> bool {
    let stem = name.trim_end_matches(".yaml").trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
    stem.ends_with("-mutated") || stem.ends_with("-generated")
}

/// The absolute path, without links as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let real = |ancestor: &Path| {
        let mut real = fs::canonicalize(ancestor).ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}

fn unwatchable(fault: notify::Error) -> Diagnostic {
    Diagnostic::error("unwatchable", format!("cannot watch the input: {fault}"))
        .with_help("name fewer folders, or on Linux raise the limits in `fs.inotify`")
}
