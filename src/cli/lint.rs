//! The flags of `lint`.

use std::path::PathBuf;

use crate::run::{Console, Threads, lint};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, exceptions and tests, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, console: &mut Console) -> u8 {
        lint::findings(&self.paths, Threads(None)).print(console);
        0
    }
}
