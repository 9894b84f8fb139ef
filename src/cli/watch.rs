//! The flags that keep a command running.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::spelling::Line;
use super::{Command, configured, is_stream};
use crate::go::duration;
use crate::run::Console;
use crate::run::load::config::Config;
use crate::run::watch::{self, Job, Setup};
use crate::source::Diagnostic;

#[derive(Args)]
pub(super) struct WatchFlags {
    /// Run again whenever an input changes, and show what is different
    #[arg(long, help_heading = "Watch")]
    watch: bool,

    /// How often --watch drops the results that it keeps, and runs afresh
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = positive_duration)]
    #[arg(requires = "watch", help_heading = "Watch")]
    cache_rebuild: Duration,
}

impl WatchFlags {
    /// How long results are kept, if the command is to watch.
    pub(super) fn lifetime(&self) -> Option<Duration> {
        self.watch.then_some(self.cache_rebuild)
    }

    /// `conflicts` are the flags that make sense for a single run only, each with whether it is set.
    pub(super) fn refusals<'a>(
        &self,
        inputs: impl Iterator<Item = &'a PathBuf>,
        conflicts: &[(&str, bool)],
    ) -> Vec<Diagnostic> {
        if !self.watch {
            return Vec::new();
        }
        let streams = inputs.filter(|path| is_stream(path)).map(|path| {
            let message = format!("`--watch` cannot read `{}` again: it is stdin or a pipe", path.display());
            Diagnostic::error("usage", message).with_help("put the input in a file")
        });
        let flags = conflicts.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| {
            Diagnostic::error("usage", format!("`{flag}` is for a single run")).with_help("drop either it or `--watch`")
        });
        streams.chain(flags).collect()
    }
}

/// Keeps `job` running, and makes it anew from the command line whenever the configuration changes.
pub(super) fn watch(job: Box<dyn Job>, lifetime: Duration, console: &mut Console) {
    let files = match &Line::typed().parse() {
        Ok(typed) if typed.get_flag("no_config") => Vec::new(),
        Ok(typed) if let Some(file) = typed.get_one::<PathBuf>("config") => vec![file.clone()],
        _ => Config::places(),
    };
    watch::watch(job, &Setup { files, job: configured_job }, lifetime, console);
}

fn configured_job(console: &mut Console) -> Option<Box<dyn Job>> {
    let (cli, ignore) = configured(&mut Line::typed()).map_err(|it| console.err(&it.to_string())).ok()?;
    console.diagnose_all(&cli.notices);
    let ignore = ignore.map_err(|problems| console.diagnose_all(&problems)).ok()?;
    let (refusals, job) = match cli.command {
        Command::Apply(arguments) => (arguments.refusals(), arguments.into_job(ignore)),
        Command::Test(arguments) => (arguments.refusals(), Ok(arguments.into_job(ignore))),
        _ => return None,
    };
    let job = if refusals.is_empty() { job } else { Err(refusals) };
    job.map_err(|refusals| console.diagnose_all(&refusals)).ok()
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    let nanoseconds = duration::parse(text).and_then(|count| u64::try_from(count).ok()).filter(|count| *count > 0);
    nanoseconds.map(Duration::from_nanos).ok_or("expected a duration above zero, such as `90s` or `1h30m`")
}
