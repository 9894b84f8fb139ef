//! The flags of `lint`.

use std::path::PathBuf;

use super::formats::FormatFlags;
use crate::lint::Silences;
use crate::run::fix::{Fixer, Subject};
use crate::run::{Console, IgnoreRules, Loader, Threads, lint};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, exceptions and tests, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Rewrite deprecated fields and operators in place, and report what is left
    #[arg(long)]
    fix: bool,

    #[arg(skip)]
    pub(super) config: Option<PathBuf>,

    #[command(flatten)]
    formats: FormatFlags,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, silences: Silences, console: &mut Console) -> u8 {
        if self.paths.is_empty() {
            console.diagnose(&super::no_path("policies"));
            return 1;
        }
        let (loader, reports) = (Loader::new(ignore, Threads(None)), self.formats.reports());
        match lint::guard(self.paths.iter().chain(&self.config), &reports, &loader) {
            Ok(guard) => {
                if self.fix {
                    let fixer = Fixer { subject: Subject::Findings, saves: true, silences: &silences, loader: &loader };
                    fixer.run(&self.paths, console);
                }
                lint::check(&self.paths, silences, &loader).print(&reports, &guard, console);
            }
            Err(refusals) => console.diagnose_all(&refusals),
        }
        0
    }
}
