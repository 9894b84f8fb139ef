//! The flags of `admit`.

use std::path::PathBuf;

use clap::ValueHint;

use crate::run::{Console, IgnoreRules, Loader, Threads, admit};

pub(super) const EXAMPLES: &str = "Examples:
  kyverno-rs admit -r deployment.yaml
  helm template chart/ | kyverno-rs admit -r - --cluster-state crds/";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files or folders of manifests, or - for stdin
    #[arg(short, long, visible_alias = "resources", value_name = "PATH", value_delimiter = ',', required = true)]
    #[arg(value_hint = ValueHint::AnyPath)]
    resource: Vec<PathBuf>,

    /// Objects that the cluster holds, of which CustomResourceDefinitions and ServiceAccounts count
    #[arg(long, value_name = "PATH", value_delimiter = ',', value_hint = ValueHint::AnyPath)]
    cluster_state: Vec<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        admit::print(&self.resource, &self.cluster_state, &Loader::new(ignore, Threads(None)), console);
        0
    }
}
