//! Prints the test files' runs as they come. Their results are kept only if something is printed of all at the end.

use super::Options;
use crate::report::Palette;
use crate::report::test::{FileRun, TestFormat, TestTally, render_rows, render_test};
use crate::run::Console;
use crate::source::Told;

/// A run, as a worker leaves it.
pub(super) struct Shown {
    /// Empty unless the format is text.
    text: String,
    tally: TestTally,
    run: FileRun,
}

impl Shown {
    pub(super) fn of(mut run: FileRun, options: &Options, palette: Palette) -> Self {
        let (mut text, mut tally) = (String::new(), TestTally::default());
        for test in &run.tests {
            tally.add(test);
            if options.format.is_none() {
                render_test(test, options.view, palette, &mut text);
            }
        }
        if options.format.is_none() && !options.has_coverage() {
            run.tests.clear();
        }
        Self { text, tally, run }
    }
}

#[derive(Default)]
pub(super) struct Printer {
    pub(super) tally: TestTally,
    pub(super) runs: Vec<FileRun>,
    told: Told,
}

impl Printer {
    pub(super) fn push(&mut self, Shown { text, tally, run }: Shown, console: &mut Console) {
        console.diagnose_all(&self.told.news(&run.problems));
        console.out(&text);
        self.tally.passed += tally.passed;
        self.tally.failed += tally.failed;
        self.runs.push(run);
    }

    pub(super) fn finish(&self, Options { format, view, .. }: &Options, console: &mut Console) {
        if let Some(format) = format {
            let tests: Vec<_> = self.runs.iter().flat_map(|run| &run.tests).collect();
            console.out_verbatim(&render_rows(&tests, *format, *view));
        }
        match format {
            None | Some(TestFormat::Markdown) => console.out(&self.tally.summary(*view)),
            Some(_) => console.err(&self.tally.summary(*view)),
        }
    }
}
