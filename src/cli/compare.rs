//! The flags of `compare`, and its exit code.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::is_stream;
use super::request::RequestFlags;
use super::targets::TargetFlags;
use crate::run::compare::{Options, compare};
use crate::run::load::exceptions::Sources;
use crate::run::{Console, IgnoreRules, Loader, Threads};
use crate::source::Diagnostic;

pub(super) const EXAMPLES: &str = "\
Examples:
  See what an edit to a policy would do:
    git show main:policy.yaml | kyverno-rs compare - policy.yaml -r manifests/

  Check a move from ClusterPolicy to CEL:
    kyverno-rs compare classic/ cel/ -r manifests/

Exit codes:
  0  Both sides treat every resource alike.
  1  They differ, an input is unusable, or the usage is wrong.";

#[derive(Args)]
pub(super) struct Arguments {
    /// The policies before the change: a file or folder; `-` is stdin
    #[arg(value_hint = ValueHint::AnyPath)]
    old: PathBuf,

    /// The policies after the change
    #[arg(value_hint = ValueHint::AnyPath)]
    new: PathBuf,

    /// Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas
    #[arg(short, long, visible_alias = "resources", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath, help_heading = "Input")]
    resource: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) targets: TargetFlags,

    /// Objects that exist in the cluster but are not checked
    #[arg(long, value_name = "PATH", value_delimiter = ',', value_hint = ValueHint::AnyPath, help_heading = "Cluster")]
    cluster_state: Vec<PathBuf>,

    #[command(flatten)]
    request: RequestFlags,

    /// PolicyException files or folders, for both sides
    #[arg(short, long, visible_alias = "exceptions", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath)]
    exception: Vec<PathBuf>,

    /// Let each side use the PolicyExceptions that are among its policies
    #[arg(long)]
    exceptions_within_policies: bool,

    /// Count a failure of an Audit rule as a warning, so that a move to Enforce shows
    #[arg(long)]
    audit_warn: bool,

    #[arg(long, hide = true)]
    threads: Option<NonZeroUsize>,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        if let Some(refusal) = self.refusal() {
            console.diagnose(&refusal);
            return 1;
        }
        let options = Options {
            policies: [self.old, self.new],
            resources: self.resource,
            targets: self.targets.into_targets(),
            cluster_state: self.cluster_state,
            exceptions: Sources {
                paths: self.exception,
                within_resources: false,
                within_policies: self.exceptions_within_policies,
                only_namespace: None,
            },
            settings: self.request.into_sources(self.audit_warn),
            loader: Loader::new(ignore, Threads(self.threads)),
        };
        u8::from(compare(&options, console))
    }

    fn refusal(&self) -> Option<Diagnostic> {
        let usage = |message: &str, help: &str| Some(Diagnostic::error("usage", message).with_help(help));
        let singles = [
            &self.request.values_file,
            &self.request.context_file,
            &self.request.userinfo,
            &self.request.selection.kyverno_config,
        ]
        .into_iter()
        .flatten();
        let paths = singles.chain([&self.old, &self.new]).chain(&self.resource).chain(&self.cluster_state);
        if self.resource.is_empty() && self.targets.named.is_empty() {
            usage("no resource to check", "name a file or folder with `-r`, or stdin with `-r -`")
        } else if self.exception.iter().any(|path| is_stream(path)) {
            usage("each side reads the exceptions, so they cannot come from stdin or a pipe", "put them in a file")
        } else if paths.filter(|path| *path == "-").count() > 1 {
            usage("stdin can hold only one input", "put the others in files")
        } else {
            None
        }
    }
}
