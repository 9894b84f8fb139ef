//! The `lsp` command, which takes its options from the configuration as `apply` does.

use std::ffi::OsString;
use std::path::Path;

use super::spelling::Line;
use super::{Command, Globals, configured};
use crate::run::IgnoreRules;
use crate::run::lsp::{self, Choice, Setup};
use crate::run::output::destination::real;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Accepted for the editors that pass it: the server always uses stdin and stdout
    #[arg(long = "stdio")]
    _stdio: bool,

    #[arg(long = "clientProcessId", hide = true)]
    _client_process: Option<String>,

    #[arg(skip)]
    pub(super) globals: Globals,
}

impl Arguments {
    pub(super) fn run(self) -> u8 {
        let Globals { config, no_config, no_gitignore, .. } = self.globals;
        let choice =
            config.map_or(if no_config { Choice::None } else { Choice::Nearest }, |it| Choice::File(real(&it)));
        lsp::serve(choice, &|config| setup(config, no_gitignore))
    }
}

/// What `apply` would do with this configuration, and no flag.
fn setup(config: Option<&Path>, no_gitignore: bool) -> Option<Setup> {
    let chosen =
        config.map_or("--no-config".into(), |path| OsString::from_iter(["--config=".as_ref(), path.as_os_str()]));
    let mut words = vec!["kyverno-rs".into(), "apply".into(), chosen];
    words.extend(no_gitignore.then(|| "--no-gitignore".into()));
    let (cli, ignore) = match configured(&mut Line { words, cleared: Vec::new() }) {
        Ok(parsed) => parsed,
        Err(refusal) => {
            let cause = refusal.to_string();
            let cause = cause.lines().next().unwrap_or_default().trim_start_matches("error: ");
            let problems = vec![Diagnostic::error("invalid-config", cause).in_file(config?.to_string_lossy())];
            return Some(Setup { problems, ..setup(None, no_gitignore)? });
        }
    };
    let Command::Apply(arguments) = cli.command else { return None };
    let mut problems = cli.notices;
    let ignore = ignore.map_err(|own| problems.extend(own)).unwrap_or_else(|()| IgnoreRules::default());
    Some(Setup { options: arguments.into_options(ignore), silences: cli.silences, problems })
}
