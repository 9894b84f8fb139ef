//! The `init` command, which has no flags of its own.

use std::path::PathBuf;

use crate::run::load::config::FILE_NAME;
use crate::run::{Console, IgnoreRules, Loader, Threads, init};
use crate::source::Diagnostic;

pub(super) const EXAMPLES: &str = "Examples:\n  kyverno-rs init && kyverno-rs apply";

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(skip)]
    pub(super) config: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let outcome = match self.config {
            Some(_) => Err(Diagnostic::error("usage", "`init` does not take `--config`")
                .with_help(format!("run it in the folder where `{FILE_NAME}` belongs"))),
            None => init::run(Loader::new(ignore, Threads(None)), console),
        };
        outcome.unwrap_or_else(|problem| console.diagnose(&problem));
        0
    }
}
