//! The flags of `lint`.

use std::path::PathBuf;

use crate::run::{Console, Threads, lint};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, exceptions and tests, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, console: &mut Console) -> u8 {
        if self.paths.is_empty() {
            console.diagnose(&super::no_path("policies"));
            return 1;
        }
        lint::findings(&self.paths, Threads(None)).print(console);
        0
    }
}
