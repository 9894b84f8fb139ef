//! A progress bar on stderr, for a run that has lasted long enough to want one.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::run::load::Source;

const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Progress<'a> {
    files: &'a [Source],
    /// `None` when stderr is no terminal.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
    bytes: u64,
    resources: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(files: &'a [Source]) -> Self {
        Self { files, started: io::stderr().is_terminal().then(Instant::now), bar: None, bytes: 0, resources: 0 }
    }

    pub(crate) fn advance(&mut self, bytes: usize, resources: usize) {
        self.bytes += bytes as u64;
        self.resources += resources;
        if self.bar.is_none() && self.started.is_some_and(|started| started.elapsed() >= PATIENCE) {
            self.bar = Some(self.new_bar());
        }
        if let Some(bar) = &self.bar {
            bar.set_message(format!("{} resources", self.resources));
            bar.set_position(self.bytes);
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub(crate) fn hide_during(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// A spooled pipe has a size too. Any input without one turns the bar into a spinner.
    fn new_bar(&self) -> ProgressBar {
        let (bar, template) = match self.files.iter().map(Source::length).sum() {
            Some(total) => (ProgressBar::new(total), "checking [{bar:30}] {percent}%, {msg}, {elapsed}"),
            None => (ProgressBar::no_length(), "checking {spinner} {msg}, {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        bar.with_style(style.progress_chars("=> ")).with_elapsed(PATIENCE)
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
