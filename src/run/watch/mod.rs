//! `--watch`: runs a command again whenever its input changes.

mod difference;
mod events;
mod memo;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) use self::difference::{error_count, new_problems, pair_up};
use self::events::{Events, Wake};
pub(super) use self::memo::Memo;
use super::Console;
use super::load::Wanted;
use crate::source::Diagnostic;

/// A command that can run many times, and remembers its work in between.
pub(crate) trait Job {
    /// The files and folders that it reads, as far as it knows. They need not exist.
    fn inputs(&self) -> Vec<PathBuf>;

    /// What it reads in those folders.
    fn wanted(&self) -> Wanted {
        Wanted::Manifests
    }

    /// The file or folder that it writes to.
    fn output(&self) -> Option<&Path> {
        None
    }

    /// The first round holds the full output, and each later one what has changed.
    fn run(&mut self, console: &Console) -> Round;

    /// Drops all work that was kept for reuse.
    fn forget(&mut self);
}

/// What one run has to say.
#[derive(Default)]
pub(crate) struct Round {
    /// Only those that the run before did not have.
    pub(super) problems: Vec<Diagnostic>,
    /// Empty if no result has changed.
    pub(super) changes: String,
    pub(super) summary: String,
}

/// Returns only when stdout is closed, or the input cannot be watched. Work is kept for at most `lifetime`.
pub(crate) fn watch(job: &mut dyn Job, lifetime: Duration, console: &mut Console) {
    if let Err(problem) = keep_running(job, lifetime, console) {
        console.diagnose(&problem);
    }
}

fn keep_running(job: &mut dyn Job, lifetime: Duration, console: &mut Console) -> Result<(), Diagnostic> {
    let mut events = Events::new(job.wanted(), job.output());
    events.follow(job.inputs())?;
    let (mut wake, mut rebuilt, mut is_first) = (Wake::Change, Instant::now(), true);
    loop {
        let Round { problems, changes, summary } = job.run(console);
        // A file that this run has revealed may have changed before it was watched.
        let has_new_inputs = events.follow(job.inputs())?;
        let is_quiet = problems.is_empty() && changes.is_empty();
        if wake == Wake::Change || !is_quiet {
            console.diagnose_all(&problems);
            let changes = if is_quiet && !is_first { "no result has changed\n" } else { &changes };
            let mut stdout = io::stdout().lock();
            match write!(stdout, "{changes}{summary}\nwatching for changes\n\n").and_then(|()| stdout.flush()) {
                Ok(()) => {}
                Err(fault) if fault.kind() == ErrorKind::BrokenPipe => return Ok(()),
                Err(fault) => {
                    return Err(Diagnostic::error("unwritable-output", format!("cannot write to stdout: {fault}")));
                }
            }
        }
        is_first = false;
        wake = events.wait(if has_new_inputs { Duration::ZERO } else { lifetime.saturating_sub(rebuilt.elapsed()) })?;
        // The run after a timeout also brings the results that read the clock up to date.
        if rebuilt.elapsed() >= lifetime {
            job.forget();
            rebuilt = Instant::now();
        }
    }
}
