//! The flags of `migrate`.

use std::path::PathBuf;

use clap::ValueHint;

use crate::run::{Console, IgnoreRules, Loader, Threads, migrate};

pub(super) const EXAMPLES: &str = "\
Examples:
  kyverno-rs migrate policies/ -o cel/
  kyverno-rs migrate policies/ -o cel/ -r manifests/ --probes probes/";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, with their exceptions and tests
    #[arg(value_name = "POLICY", required = true, value_hint = ValueHint::AnyPath)]
    policies: Vec<PathBuf>,

    /// Folder for the new policies, exceptions and tests
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,

    /// File or folder of manifests on which old and new must agree too. Repeat it for more
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    resources: Vec<PathBuf>,

    /// File or folder of objects that exist in the cluster of those manifests
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    cluster_state: Vec<PathBuf>,

    /// Folder in which to save the probes, as a test of the new policies
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    probes: Option<PathBuf>,

    /// Convert generate rules with `synchronize` too, though they will no longer take over objects that others made
    #[arg(long)]
    keep_foreign: bool,

    /// Upstream's, which is refused
    #[arg(long, hide = true, value_parser = refuse)]
    resource: Vec<String>,
}

fn refuse(_: &str) -> Result<String, &'static str> {
    Err("this flag of the Kyverno CLI changes the stored versions in a cluster, which kyverno-rs never reaches; \
         to try converted policies on manifests, pass `-r` or `--resources`")
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let Self { policies, output, resources, cluster_state, probes, keep_foreign: keeps_foreign, resource: _ } =
            self;
        let loader = Loader::new(ignore, Threads(None));
        migrate::run(
            &migrate::Options { policies, output, resources, cluster_state, probes, keeps_foreign, loader },
            console,
        );
        0
    }
}
