//! Upstream's logging flags, accepted and ignored so that existing scripts still run.

use clap::{Arg, ArgMatches, Args, Command, Error, FromArgMatches};

const SWITCHES: [&str; 6] = [
    "add_dir_header",
    "alsologtostderr",
    "one_output",
    "skip_headers",
    "skip_log_headers",
    "legacy_stderr_threshold_behavior",
];
const OPTIONS: [&str; 6] =
    ["log_backtrace_at", "log_dir", "log_file_max_size", "stderrthreshold", "alsologtostderrthreshold", "vmodule"];

pub(super) struct Ignored;

impl Args for Ignored {
    fn augment_args(command: Command) -> Command {
        let hidden = |name: &'static str| Arg::new(name).long(name).global(true).hide(true);
        // Each flag adds to the start of every run, and an alias hardly does.
        command
            .arg(hidden("logtostderr").aliases(SWITCHES).num_args(0..=1).require_equals(true))
            .arg(hidden("log_file").aliases(OPTIONS))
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
