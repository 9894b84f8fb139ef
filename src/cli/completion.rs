//! `completion SHELL`.

use clap::{Arg, ArgAction, Command, CommandFactory};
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
    let mut root = Cli::command();
    root.build();
    clap_complete::generate(shell, &mut without_hidden_flags(&root), NAME, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The completion generators would offer hidden flags too. They add the help and the version again.
fn without_hidden_flags(command: &Command) -> Command {
    let is_offered = |argument: &&Arg| {
        !argument.is_hide_set() && !matches!(argument.get_action(), ArgAction::Help | ArgAction::Version)
    };
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(command.get_version().map(|_| env!("CARGO_PKG_VERSION")))
        .args(command.get_arguments().filter(is_offered).cloned())
        .subcommands(command.get_subcommands().filter(|child| child.get_name() != "help").map(without_hidden_flags))
}
