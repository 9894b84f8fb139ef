//! The flags of `fix policy` and `fix test`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use crate::lint::Silences;
use crate::run::fix::{Fixer, Subject};
use crate::run::{Console, IgnoreRules, Loader, Threads};

#[derive(clap::Subcommand)]
pub(super) enum Fix {
    /// Rewrite the deprecated fields and operators of policies
    ///
    /// Prints the changes as a patch, or with --save makes them in place. Comments stay. What cannot be rewritten
    /// with the same meaning is told, and left alone.
    #[command(after_long_help = "Examples:\n  kyverno-rs fix policy policies/\n  kyverno-rs fix policy . --save")]
    Policy(Files),
    /// Rewrite the deprecated fields of tests
    ///
    /// Also gives a test, its values and its user the apiVersion and kind that they lack. Prints the changes as a
    /// patch, or with --save makes them in place. Comments stay.
    #[command(after_long_help = "Examples:\n  kyverno-rs fix test .\n  kyverno-rs fix test . --compress --save")]
    Test {
        #[command(flatten)]
        files: Files,

        /// The name of the test files to look for
        #[arg(short, long, value_name = "NAME", default_value = "kyverno-test.yaml", value_parser = NonEmptyStringValueParser::new())]
        file_name: String,

        /// With --save, also write the files that need no change
        #[arg(long)]
        force: bool,

        /// Join the results that differ only in their resources
        #[arg(long)]
        compress: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Files {
    /// Files or folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Write the changes into the files
    #[arg(long)]
    save: bool,
}

impl Fix {
    pub(super) fn run(self, ignore: IgnoreRules, silences: &Silences, console: &mut Console) -> u8 {
        let (files, subject) = match self {
            Self::Policy(files) => (files, Subject::Policies),
            Self::Test { files, file_name, force, compress } => (files, Subject::Tests { file_name, compress, force }),
        };
        let loader = &Loader::new(ignore, Threads(None));
        Fixer { subject, saves: files.save, silences, loader }.run(&files.paths, console);
        0
    }
}
