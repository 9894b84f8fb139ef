//! Upstream's flags of `apply` that have no effect here. All are hidden, and each is either ignored or refused.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};

use crate::source::Diagnostic;

#[derive(Clone, Copy)]
enum Answer {
    /// It only tunes or selects a cluster connection, so an existing script may keep it.
    Ignored,
    /// It needs a network. The text is the offline way to do the same.
    Offline(&'static str),
    OutOfScope,
}

struct Flag {
    long: &'static str,
    short: Option<char>,
    takes_value: bool,
    answer: Answer,
}

const fn switch(long: &'static str, answer: Answer) -> Flag {
    Flag { long, short: None, takes_value: false, answer }
}

const fn option(long: &'static str, answer: Answer) -> Flag {
    Flag { long, short: None, takes_value: true, answer }
}

const CLUSTER: Answer =
    Answer::Offline("pipe the objects in: `kubectl get KIND -o yaml | kyverno-rs apply POLICY -r -`");
const REGISTRY: Answer =
    Answer::Offline("put the image data that the policy reads in a values file (`-f`) or a `--context-file`");
const GIT: Answer = Answer::Offline("run `git clone` first, and pass the local folder");

const FLAGS: &[Flag] = &[
    option("kubeconfig", Answer::Ignored),
    option("context", Answer::Ignored),
    option("concurrent", Answer::Ignored),
    option("batch-size", Answer::Ignored),
    switch("continue-on-error", Answer::Ignored),
    switch("show-performance", Answer::Ignored),
    switch("cluster-wide-resources", Answer::Ignored),
    Flag { short: Some('c'), ..switch("cluster", CLUSTER) },
    switch("registry", REGISTRY),
    Flag { short: Some('b'), ..option("git-branch", GIT) },
    option("username", GIT),
    option("password", GIT),
    option("http-payload", Answer::OutOfScope),
    option("envoy-payload", Answer::OutOfScope),
];

pub(super) struct Unavailable {
    given: Vec<&'static Flag>,
}

impl Unavailable {
    pub(super) fn refusals(&self) -> Vec<Diagnostic> {
        let refusal = |Flag { long, answer, .. }: &Flag| match answer {
            Answer::Ignored => None,
            Answer::Offline(help) => {
                let message = format!("`--{long}` needs the network, which kyverno-rs never uses");
                Some(Diagnostic::error("offline", message).with_help(*help))
            }
            Answer::OutOfScope => {
                let message = format!("`--{long}` is not supported: HTTP and Envoy policies are out of scope");
                Some(Diagnostic::error("unsupported", message))
            }
        };
        self.given.iter().copied().filter_map(refusal).collect()
    }
}

impl Args for Unavailable {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.iter().map(|flag| {
            let action = if flag.takes_value { ArgAction::Append } else { ArgAction::SetTrue };
            Arg::new(flag.long).long(flag.long).short(flag.short).action(action).hide(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Unavailable {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_given = |flag: &&Flag| matches.value_source(flag.long) == Some(ValueSource::CommandLine);
        Ok(Self { given: FLAGS.iter().filter(is_given).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
