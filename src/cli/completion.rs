//! `completion SHELL`.

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::Cli;

pub(super) const NAME: &str = "kyverno-rs";

pub(super) const EXAMPLES: &str = "\
Examples:
  kyverno-rs completion bash > ~/.local/share/bash-completion/completions/kyverno-rs
  kyverno-rs completion zsh > \"${fpath[1]}/_kyverno-rs\"
  kyverno-rs completion fish > ~/.config/fish/completions/kyverno-rs.fish
  kyverno-rs completion powershell | Out-String | Invoke-Expression";

pub(super) fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut without_hidden_flags(&Cli::command()), NAME, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The completion generators would offer hidden flags too.
fn without_hidden_flags(command: &Command) -> Command {
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(command.get_version().map(|_| env!("CARGO_PKG_VERSION")))
        .args(command.get_arguments().filter(|argument| !argument.is_hide_set()).cloned())
        .subcommands(command.get_subcommands().map(without_hidden_flags))
}
