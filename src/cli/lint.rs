//! The flags of `lint`.

use std::path::PathBuf;

use super::formats::FormatFlags;
use crate::run::{Console, IgnoreRules, Loader, Threads, lint};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, exceptions and tests, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    formats: FormatFlags,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        if self.paths.is_empty() {
            console.diagnose(&super::no_path("policies"));
            return 1;
        }
        let refusals = self.formats.overwrites(self.paths.iter());
        if !refusals.is_empty() {
            console.diagnose_all(&refusals);
            return 1;
        }
        lint::check(&self.paths, &Loader { ignore, threads: Threads(None) })
            .print(&self.formats.reports(false), console);
        0
    }
}
