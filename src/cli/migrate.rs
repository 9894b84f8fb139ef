//! The flags of `migrate`.

use std::path::PathBuf;

use clap::ValueHint;

use crate::run::{Console, IgnoreRules, Loader, Threads, migrate};
use crate::source::Diagnostic;

pub(super) const EXAMPLES: &str = "\
Examples:
  kyverno-rs migrate policies/ -o cel/
  kyverno-rs migrate policies/ -o cel/ -r manifests/ --probes probes/";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of policies, with their exceptions and tests
    #[arg(value_name = "POLICY", required_unless_present = "resource", value_hint = ValueHint::AnyPath)]
    policies: Vec<PathBuf>,

    /// Folder for the new policies, exceptions and tests
    #[arg(short, long, value_name = "DIR", required_unless_present = "resource", value_hint = ValueHint::DirPath)]
    output: Option<PathBuf>,

    /// File or folder of manifests on which old and new must agree too. Repeat it for more
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    resources: Vec<PathBuf>,

    /// File or folder of objects that exist in the cluster of those manifests
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    cluster_state: Vec<PathBuf>,

    /// Folder in which to save the probes, as a test of the new policies
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    probes: Option<PathBuf>,

    /// Upstream's, which is refused
    #[arg(long, hide = true)]
    resource: Vec<String>,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let Self { policies, output, resources, cluster_state, probes, resource } = self;
        let Some(output) = output.filter(|_| resource.is_empty()) else {
            let message =
                "`migrate --resource` changes the stored versions in a cluster, which kyverno-rs never reaches";
            let help =
                "use the Kyverno CLI for that; to try converted policies on manifests, pass `-r` or `--resources`";
            console.diagnose(&Diagnostic::error("offline", message).with_help(help));
            return 1;
        };
        let loader = Loader { ignore, threads: Threads(None) };
        migrate::run(&migrate::Options { policies, output, resources, cluster_state, probes, loader }, console);
        0
    }
}
