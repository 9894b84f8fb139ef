//! The flags of `test`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::watch::{WatchFlags, watch};
use crate::report::test::{TestFormat, View};
use crate::run::test::{self, Options, Selector, Watched};
use crate::run::watch::Job;
use crate::run::{Console, IgnoreRules, Loader, Threads};
use crate::source::Diagnostic;

pub(super) const EXAMPLES: &str = "\
Examples:
  kyverno-rs test .
  kyverno-rs test policies/ --fail-only
  kyverno-rs test . -t 'policy=require-labels,resource=web-*'
  kyverno-rs test . -o junit > report.xml";

#[derive(Args)]
pub(super) struct Arguments {
    /// Folders to search for test files, or test files
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The name of the test files
    #[arg(short, long, value_name = "NAME", default_value = "kyverno-test.yaml")]
    file_name: String,

    /// Run only some results, as in `policy=a,rule=b,resource=c*`
    #[arg(short, long, value_name = "SELECTOR")]
    test_case_selector: Option<Selector>,

    /// Print the rows as one document
    #[arg(short, long, value_name = "FORMAT")]
    output_format: Option<OutputFormat>,

    /// Show only the rows that failed
    #[arg(long)]
    fail_only: bool,

    /// Show the message of each row
    #[arg(long)]
    detailed_results: bool,

    /// Judge each object as the API server hands it on: decoded, and with its defaults
    #[arg(long)]
    as_cluster: bool,

    /// Exit 1 if there is no test to run
    #[arg(long)]
    require_tests: bool,

    #[command(flatten)]
    watch: WatchFlags,

    /// Rewrite the results and expected files that differ, keeping comments
    #[arg(long, conflicts_with = "test_case_selector")]
    update: bool,

    /// List the rules and CEL validations that no test makes both pass and fail
    #[arg(long)]
    coverage: bool,

    /// Exit 1 if coverage is under this; implies --coverage
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,

    #[arg(short = 'b', long, hide = true)]
    git_branch: Option<String>,

    #[arg(long, hide = true)]
    registry: bool,

    #[arg(long, hide = true)]
    threads: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum OutputFormat {
    Json,
    Yaml,
    Markdown,
    Junit,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Arguments {
    pub(super) fn refusals(&self) -> Vec<Diagnostic> {
        let mut refusals = self.watch.refusals(
            self.paths.iter(),
            &[
                ("--output-format", self.output_format.is_some()),
                ("--update", self.update),
                ("--coverage", self.coverage || self.fail_under.is_some()),
            ],
        );
        refusals.extend(self.refusal());
        refusals.extend(self.paths.is_empty().then(|| super::no_path("tests")));
        refusals
    }

    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let refusals = self.refusals();
        if !refusals.is_empty() {
            console.diagnose_all(&refusals);
            return 1;
        }
        if let Some(lifetime) = self.watch.lifetime() {
            watch(self.into_job(ignore), lifetime, console);
            return 0;
        }
        u8::from(test::test(&self.into_options(ignore), console).failed > 0)
    }

    pub(super) fn into_job(self, ignore: IgnoreRules) -> Box<dyn Job> {
        Box::new(Watched::new(self.into_options(ignore)))
    }

    fn refusal(&self) -> Option<Diagnostic> {
        let (flag, help) = match (&self.git_branch, self.registry) {
            (Some(_), _) => ("--git-branch", "run `git clone` first, and pass the local folder"),
            (_, true) => {
                ("--registry", "put the image data that the policy reads in the test's `variables` or `context`")
            }
            _ => return None,
        };
        Some(
            Diagnostic::error("offline", format!("`{flag}` needs the network, which kyverno-rs never uses"))
                .with_help(help),
        )
    }

    fn into_options(self, ignore: IgnoreRules) -> Options {
        Options {
            paths: self.paths,
            file_name: self.file_name,
            selector: self.test_case_selector.unwrap_or_default(),
            format: self.output_format.map(|format| match format {
                OutputFormat::Json => TestFormat::Json,
                OutputFormat::Yaml => TestFormat::Yaml,
                OutputFormat::Markdown => TestFormat::Markdown,
                OutputFormat::Junit => TestFormat::Junit,
            }),
            view: View { fail_only: self.fail_only, detailed: self.detailed_results },
            require_tests: self.require_tests,
            as_cluster: self.as_cluster,
            update: self.update,
            coverage: self.coverage,
            fail_under: self.fail_under,
            loader: Loader::new(ignore, Threads(self.threads)),
        }
    }
}
