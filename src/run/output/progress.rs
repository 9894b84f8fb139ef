//! A line of progress on stderr, for a run that has lasted long enough to want one.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use console::Term;

use crate::run::load::Source;

const PATIENCE: Duration = Duration::from_secs(1);
const BETWEEN_DRAWINGS: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 30;

pub(crate) struct Progress<'a> {
    files: &'a [Source],
    /// `None` when stderr cannot show it.
    started: Option<Instant>,
    /// How long after the start the line is drawn next.
    due: Duration,
    /// Set at the first drawing. Its content is `None` if an input has no size.
    total_bytes: Option<Option<u64>>,
    /// The terminal, while the line is on it.
    shown: Option<Term>,
    bytes: u64,
    resources: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(files: &'a [Source]) -> Self {
        let started = (io::stderr().is_terminal() && !console::is_dumb()).then(Instant::now);
        Self { files, started, due: PATIENCE, total_bytes: None, shown: None, bytes: 0, resources: 0 }
    }

    pub(crate) fn advance(&mut self, bytes: usize, resources: usize) {
        self.bytes += bytes as u64;
        self.resources += resources;
        let Some(elapsed) = self.started.map(|started| started.elapsed()).filter(|elapsed| *elapsed >= self.due) else {
            return;
        };
        self.due = elapsed + BETWEEN_DRAWINGS;
        self.hide();
        let total = *self.total_bytes.get_or_insert_with(|| self.files.iter().map(Source::length).sum());
        let (mut line, terminal) =
            (line(self.bytes, total, self.resources, elapsed), self.shown.insert(Term::stderr()));
        // A line that wraps could not be cleared.
        line.truncate(usize::from(terminal.size().1).saturating_sub(1));
        // There is nowhere to report a failure of stderr.
        let _ = terminal.write_str(&line);
    }

    /// Takes the line off the screen, until it is drawn next.
    pub(crate) fn hide(&mut self) {
        let _ = self.shown.take().map(|terminal| terminal.clear_line());
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.hide();
    }
}

fn line(bytes: u64, total_bytes: Option<u64>, resources: usize, elapsed: Duration) -> String {
    let percent = total_bytes.and_then(|total| (100 * bytes.min(total)).checked_div(total));
    let bar =
        percent.map(|percent| format!("[{:BAR_WIDTH$}] {percent}%, ", "=".repeat(percent as usize * BAR_WIDTH / 100)));
    format!("checking {}{resources} resources, {}s", bar.unwrap_or_default(), elapsed.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_needs_the_size_of_the_input_and_never_overflows() {
        let after = |bytes, total| line(bytes, total, 7, Duration::from_millis(2500));
        assert_eq!(after(1, Some(2)), "checking [===============               ] 50%, 7 resources, 2s");
        assert_eq!(after(9, Some(2)), after(2, Some(2)));
        assert_eq!([after(1, None), after(1, Some(0))], ["checking 7 resources, 2s"; 2]);
    }
}
