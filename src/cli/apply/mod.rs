//! The flags of `apply` as they are typed, their resolution into options, and its exit code.

mod refusals;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::exceptions::ExceptionFlags;
use super::formats::FormatFlags;
use super::request::RequestFlags;
use super::targets::TargetFlags;
use super::unavailable::Unavailable;
use super::watch::{WatchFlags, watch};
use crate::engine::Explain;
use crate::report::{Format, Shown, Tally};
use crate::run::apply::{BaselineFile, Fix, Options, Shard, Watched, apply};
use crate::run::watch::Job;
use crate::run::{Console, IgnoreRules, Loader, Threads};
use crate::source::Diagnostic;

pub(super) const EXAMPLES: &str = "\
Examples:
  Check a folder of manifests:
    kyverno-rs apply policies/ -r manifests/

  Check every overlay and chart of a repository as it is rendered:
    kyverno-rs apply policies/ -r . --render

  Check a Helm chart with its values:
    kyverno-rs apply policies/ --helm chart/ --helm-values prod.yaml

  Write the mutated and generated resources to a file:
    kyverno-rs apply policies/ -r manifests/ -o result.yaml

  Fix the manifests in place:
    kyverno-rs apply policies/ -r manifests/ --write

  Print a policy report:
    kyverno-rs apply policies/ -r manifests/ -p --output-format json

Exit codes:
  0  No rule failed or erred.
  1  A rule failed or erred, an input is unusable, or the usage is wrong.
     Also when --write changed a file, or --check found one to change.
  N  The value of --warn-exit-code, when it applies.";

#[derive(Args)]
pub(super) struct Arguments {
    /// Policy files or folders; `-` is stdin
    #[arg(value_name = "POLICY", value_hint = ValueHint::AnyPath)]
    policies: Vec<PathBuf>,

    /// Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas
    #[arg(short, long, visible_alias = "resources", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath, help_heading = "Input")]
    resource: Vec<PathBuf>,

    /// Also apply the policies that are among the resources, each to the target that holds it
    #[arg(long, help_heading = "Input")]
    policies_within_resources: bool,

    #[command(flatten)]
    pub(super) targets: TargetFlags,

    /// Check only these files, as a commit hook names them, and the targets that they feed. A policy among them checks all resources
    #[arg(long, value_name = "FILE", num_args = 0.., value_hint = ValueHint::FilePath, help_heading = "Input")]
    files: Option<Vec<PathBuf>>,

    /// Check only share I of N of the resources. Lookups still see them all
    #[arg(long, value_name = "I/N", help_heading = "Input")]
    shard: Option<Shard>,

    #[arg(skip)]
    pub(super) config: Option<PathBuf>,

    /// JSON or YAML documents that are no Kubernetes objects, for policies in JSON mode
    #[arg(long, value_name = "FILE", value_delimiter = ',', value_hint = ValueHint::FilePath, help_heading = "Input")]
    json: Vec<PathBuf>,

    /// Objects that the `paramRef` of a binding or a rule names
    #[arg(long, value_name = "PATH", value_delimiter = ',', value_hint = ValueHint::AnyPath, help_heading = "Cluster")]
    parameter_resource: Vec<PathBuf>,

    /// Objects that exist in the cluster but are not checked, such as the output of `kubectl get -o yaml`
    #[arg(long, value_name = "PATH", value_delimiter = ',', value_hint = ValueHint::AnyPath, help_heading = "Cluster")]
    cluster_state: Vec<PathBuf>,

    /// Existing objects for mutate rules with `targets`
    #[arg(long, visible_alias = "target-resources", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath, help_heading = "Cluster")]
    target_resource: Vec<PathBuf>,

    /// CustomResourceDefinitions, for the plurals and scope of custom kinds
    #[arg(long, alias = "crd-path", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath, help_heading = "Cluster")]
    crd_paths: Vec<PathBuf>,

    #[command(flatten)]
    request: RequestFlags,

    /// Feed generated resources back in, to be mutated and validated, and to generate in turn
    #[arg(long, help_heading = "Input")]
    cascade: bool,

    #[command(flatten)]
    exceptions: ExceptionFlags,

    /// Write mutated and generated resources to a file (if PATH ends in .yaml or .yml) or a folder
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath, help_heading = "Output")]
    output: Option<PathBuf>,

    /// Print only YAML for `kubectl apply -f -`: every resource, then the generated ones. Results go to stderr
    #[arg(short = 'i', long, help_heading = "Output")]
    stdin: bool,

    /// Apply mutations and annotation changes to the source files, keeping their comments and layout
    #[arg(long, conflicts_with = "check", help_heading = "Output")]
    write: bool,

    /// Print the patch that --write would apply, and change no file. Results go to stderr
    #[arg(long, conflicts_with = "stdin", help_heading = "Output")]
    check: bool,

    /// Print the results as a policy report
    #[arg(short, long, help_heading = "Output")]
    policy_report: bool,

    #[command(flatten)]
    formats: FormatFlags,

    /// Show only what makes the run fail, and the summary
    #[arg(short, long, conflicts_with = "explain", help_heading = "Output")]
    pub(super) quiet: bool,

    /// Print the results as a table
    #[arg(short, long, help_heading = "Output")]
    table: bool,

    /// Add each result's message to the table
    #[arg(long, help_heading = "Output")]
    detailed_results: bool,

    /// Say why each rule ended as it did on each resource. `=POLICY` or `=POLICY/RULE` picks some
    #[arg(long, value_name = "POLICY[/RULE]", num_args = 0..=1, require_equals = true, default_missing_value = "*")]
    #[arg(conflicts_with_all = ["policy_report", "table"], help_heading = "Output")]
    explain: Option<String>,

    /// Print results and time by policy and rule to stderr, slowest first
    #[arg(long, help_heading = "Output")]
    stats: bool,

    /// Record each policy's outcome in the annotation policies.kyverno.io/POLICY, and print the JSON patch
    #[arg(long, conflicts_with = "only", help_heading = "Annotations")]
    annotate: bool,

    /// Remove a policy's status annotation, and print the JSON patch. Repeat it, or separate names with commas
    #[arg(long, value_name = "POLICY", value_delimiter = ',', help_heading = "Annotations")]
    remove_annotation: Vec<String>,

    /// Skip the violations that this file records, so that only new ones fail
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Baseline")]
    baseline: Option<PathBuf>,

    /// Record every violation in this file. It takes the place of --baseline
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Baseline")]
    #[arg(conflicts_with_all = ["files", "shard", "watch", "only", "min_severity"])]
    write_baseline: Option<PathBuf>,

    /// Count a failure of an Audit rule as a warning
    #[arg(long, help_heading = "Exit code")]
    audit_warn: bool,

    /// Exit code for a run that has warnings, but no failure or error
    #[arg(long, value_name = "CODE", default_value_t = 0, help_heading = "Exit code")]
    warn_exit_code: u8,

    /// Use --warn-exit-code also when no rule passed
    #[arg(long, help_heading = "Exit code")]
    warn_no_pass: bool,

    /// Accepted for compatibility: the run always goes on to the next resource
    #[arg(long = "continue-on-fail", help_heading = "Exit code")]
    _continue_on_fail: bool,

    #[command(flatten)]
    watch: WatchFlags,

    #[arg(long, hide = true)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    unavailable: Unavailable,
}

impl Arguments {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let refusals = self.refusals();
        if !refusals.is_empty() {
            console.diagnose_all(&refusals);
            return 1;
        }
        if let Some(lifetime) = self.watch.lifetime() {
            match self.into_job(ignore) {
                Ok(job) => watch(job, lifetime, console),
                Err(refusals) => console.diagnose_all(&refusals),
            }
            return 0;
        }
        let (warn_exit_code, warn_no_pass) = (self.warn_exit_code, self.warn_no_pass);
        match apply(&self.into_options(ignore), console) {
            Tally { fail: 1.., .. } | Tally { error: 1.., .. } => 1,
            Tally { warn: 1.., .. } => warn_exit_code,
            Tally { pass: 0, .. } if warn_no_pass => {
                console.err("no rule passed, so `--warn-no-pass` applies\n");
                warn_exit_code
            }
            Tally { .. } => 0,
        }
    }

    pub(super) fn into_job(self, ignore: IgnoreRules) -> Result<Box<dyn Job>, Vec<Diagnostic>> {
        let inputs = self.inputs().into_iter().flat_map(|(_, paths)| paths).cloned().collect();
        let options = self.into_options(ignore);
        options.guard()?;
        Ok(Box::new(Watched::new(options, inputs)))
    }

    /// The paths of each kind of input, with the words that a message calls it by.
    fn inputs(&self) -> Vec<(&'static str, &[PathBuf])> {
        vec![
            ("policies", &self.policies),
            ("resources", &self.resource),
            ("cluster state", &self.cluster_state),
            ("targets", &self.target_resource),
            ("CRDs", &self.crd_paths),
            ("parameters", &self.parameter_resource),
            ("payloads", &self.json),
            ("exceptions", &self.exceptions.exception),
            ("values", self.request.values_file.as_slice()),
            ("context", self.request.context_file.as_slice()),
            ("user info", self.request.userinfo.as_slice()),
            ("Kyverno's ConfigMap", self.request.selection.kyverno_config.as_slice()),
            ("a baseline", self.baseline.as_slice()),
        ]
    }

    pub(super) fn into_options(self, ignore: IgnoreRules) -> Options {
        let syntax = self.formats.syntax();
        let shown = Shown::of(self.quiet, self.warn_exit_code != 0);
        let reports = self.formats.reports_of_results(self.policy_report || self.exceptions.generate_exceptions, shown);
        let format = match self.exceptions.format(syntax) {
            _ if self.policy_report => Format::PolicyReport(syntax),
            Some(format) => format,
            None if reports.iter().any(|report| report.file.is_none()) => Format::Replaced,
            None if self.table => Format::Table { detailed: self.detailed_results, shown },
            None => self.formats.text(shown, self.stdin || self.check),
        };
        Options {
            policies: self.policies,
            policies_within_resources: self.policies_within_resources,
            resources: self.resource,
            targets: self.targets.into_targets(),
            cluster_state: [self.crd_paths, self.cluster_state, self.target_resource, self.parameter_resource].concat(),
            payloads: self.json,
            cascade: self.cascade,
            statistics: self.stats,
            files: self.files,
            shard: self.shard,
            config: self.config,
            explain: self.explain.map(Explain),
            exceptions: self.exceptions.into_sources(),
            settings: self.request.into_sources(self.audit_warn),
            baseline: BaselineFile::of(self.baseline, self.write_baseline),
            annotate: self.annotate,
            remove_annotations: self.remove_annotation,
            format,
            reports,
            pipe_resources: self.stdin,
            output: self.output,
            fix: self.write.then_some(Fix::Write).or(self.check.then_some(Fix::Check)),
            loader: Loader::new(ignore, Threads(self.threads)),
        }
    }
}
