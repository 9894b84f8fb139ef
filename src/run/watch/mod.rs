//! `--watch`: runs a command again whenever its input changes.

mod difference;
mod events;
mod memo;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) use self::difference::{error_count, new_problems, pair_up};
pub(super) use self::events::is_output;
pub(super) use self::events::{Events, Wake};
pub(super) use self::memo::Memo;
use super::Console;
use super::load::Wanted;
use crate::source::Diagnostic;

/// A command that can run many times, and remembers its work in between.
pub(crate) trait Job {
    /// The files and folders that it reads, as far as it knows. They need not exist.
    fn inputs(&self) -> Vec<PathBuf>;

    /// The files and folders that its renderers read. In these, a file of any name counts.
    fn rendered(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What it reads in the folders of its `inputs`.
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

/// The configuration, which decides what the job is.
pub(crate) struct Setup {
    /// Each place where it is or may appear.
    pub(crate) files: Vec<PathBuf>,
    /// Reads it again. `None` after the console has been told why there is no job.
    pub(crate) job: fn(&mut Console) -> Option<Box<dyn Job>>,
}

impl Setup {
    fn texts(&self) -> Vec<Option<Vec<u8>>> {
        self.files.iter().map(|file| file.is_file().then(|| fs::read(file).ok())?).collect()
    }

    fn with_inputs_of(&self, job: &dyn Job) -> Vec<PathBuf> {
        job.inputs().into_iter().chain(job.rendered()).chain(self.files.iter().cloned()).collect()
    }
}

/// Returns only when stdout is closed, or the input cannot be watched. Work is kept for at most `lifetime`.
pub(crate) fn watch(job: Box<dyn Job>, setup: &Setup, lifetime: Duration, console: &mut Console) {
    if let Err(problem) = keep_running(job, setup, lifetime, console) {
        console.diagnose(&problem);
    }
}

fn keep_running(
    mut job: Box<dyn Job>,
    setup: &Setup,
    lifetime: Duration,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let (mut events, mut configuration) = (Events::new(job.wanted()), setup.texts());
    events.follow(setup.with_inputs_of(&*job), job.output())?;
    let (mut wake, mut rebuilt, mut is_first, mut is_configured) = (Wake::Change, Instant::now(), true, true);
    loop {
        let latest = setup.texts();
        if latest != configuration {
            configuration = latest;
            console.out("the configuration has changed\n");
            let fresh = (setup.job)(console);
            (is_first, is_configured) = (true, fresh.is_some());
            job = fresh.unwrap_or(job);
            events.follow(setup.with_inputs_of(&*job), job.output())?;
        }
        // Results under the old configuration would mislead.
        let Round { problems, changes, summary } = if is_configured {
            job.run(console)
        } else {
            Round { summary: "nothing is checked until the configuration is fixed".into(), ..Round::default() }
        };
        // A file that this run has revealed may have changed before it was watched.
        events.take_all_in(&job.rendered());
        let has_new_inputs = events.follow(setup.with_inputs_of(&*job), job.output())?;
        let is_quiet = problems.is_empty() && changes.is_empty();
        if wake == Wake::Change || is_first || !is_quiet {
            console.diagnose_all(&problems);
            let changes = if is_quiet && !is_first && is_configured { "no result has changed\n" } else { &changes };
            console.out(&format!("{changes}{summary}\nwatching for changes\n\n"));
            console.flush();
            if console.is_closed() {
                return Ok(());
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
