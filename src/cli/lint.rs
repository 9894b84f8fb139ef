//! The flags of `lint`.

use std::path::PathBuf;

use super::formats::FormatFlags;
use crate::run::{Console, IgnoreRules, Loader, Threads, lint};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, exceptions and tests, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[arg(skip)]
    pub(super) config: Option<PathBuf>,

    #[command(flatten)]
    formats: FormatFlags,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        if self.paths.is_empty() {
            console.diagnose(&super::no_path("policies"));
            return 1;
        }
        let (loader, reports) = (Loader { ignore, threads: Threads(None) }, self.formats.reports());
        match lint::guard(self.paths.iter().chain(&self.config), &reports, &loader) {
            Ok(guard) => lint::check(&self.paths, &loader).print(&reports, &guard, console),
            Err(refusals) => console.diagnose_all(&refusals),
        }
        0
    }
}
