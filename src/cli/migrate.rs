//! The flags of `migrate`.

use std::path::PathBuf;

use crate::run::{Console, IgnoreRules, Loader, Threads, migrate};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, with their exceptions and tests
    #[arg(value_name = "POLICY", required = true)]
    policies: Vec<PathBuf>,

    /// The folder for the new policies
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        migrate::run(&self.policies, &self.output, &Loader { ignore, threads: Threads(None) }, console);
        0
    }
}
