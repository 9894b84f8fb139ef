//! Upstream's logging flags, accepted and ignored so that existing scripts still run.

use clap::{Arg, ArgMatches, Args, Command, Error, FromArgMatches};

const SWITCHES: [&str; 7] = [
    "add_dir_header",
    "alsologtostderr",
    "logtostderr",
    "one_output",
    "skip_headers",
    "skip_log_headers",
    "legacy_stderr_threshold_behavior",
];
const OPTIONS: [&str; 7] = [
    "log_backtrace_at",
    "log_dir",
    "log_file",
    "log_file_max_size",
    "stderrthreshold",
    "alsologtostderrthreshold",
    "vmodule",
];

pub(super) struct Ignored;

impl Args for Ignored {
    fn augment_args(command: Command) -> Command {
        let hidden = |name: &'static str| Arg::new(name).long(name).global(true).hide(true);
        command
            .args(SWITCHES.map(|name| hidden(name).num_args(0..=1).require_equals(true)))
            .args(OPTIONS.map(hidden))
            .arg(hidden("v").short('v'))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Ignored {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), Error> {
        Ok(())
    }
}
