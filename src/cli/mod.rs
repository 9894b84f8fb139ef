//! Flags, exit codes, man pages and completions.

mod apply;
mod cel;
mod create;
mod exceptions;
#[cfg(test)]
mod generated;
mod jp;
mod lint;
mod logging;
mod status;
mod test;
mod unavailable;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use clap::{Parser, Subcommand};

use crate::run::{self, Console};
use crate::source::Diagnostic;

/// Apply Kyverno policies to Kubernetes manifests, offline and fast
#[derive(Parser)]
#[command(name = "kyverno-rs", version, max_term_width = 100, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Exit 1 on any notice or warning about the input
    #[arg(long, global = true, display_order = 900)]
    strict: bool,

    /// Print without colour, as when NO_COLOR is set
    #[arg(long, global = true, display_order = 900)]
    remove_color: bool,

    #[command(flatten)]
    logging: logging::Ignored,
}

#[derive(Subcommand)]
enum Command {
    /// Apply policies to manifests
    ///
    /// Prints each violation at its line, each mutation as a diff, and each generated resource. All mutation comes
    /// before all validation. Folders are read recursively, and the network is never used.
    #[command(after_long_help = apply::EXAMPLES)]
    Apply(Box<apply::Arguments>),
    /// Try out CEL expressions, with the libraries of Kubernetes and Kyverno
    #[command(subcommand)]
    Cel(cel::Cel),
    /// Write a test, a values file, a user info file or an exception
    #[command(subcommand)]
    Create(Box<create::Create>),
    /// Try out JMESPath expressions, in Kyverno's dialect
    #[command(subcommand)]
    Jp(jp::Jp),
    /// Check policies, exceptions and tests, with no resources
    ///
    /// Errors are what a cluster would refuse, and exit 1. Warnings are about what loads but cannot do what was
    /// meant, and exit 1 only under --strict.
    Lint(lint::Arguments),
    /// Report or set the webhook status on Kyverno's Deployment
    ///
    /// Reads a dump and prints the JSON patch for `kubectl patch --type json`. Without --set, exits 0 only if the
    /// webhook is recorded as active, and the patch raises the counter that makes a live webhook fire.
    #[command(after_long_help = status::EXAMPLES)]
    Status(status::Arguments),
    /// Run the tests of policies
    ///
    /// Finds each kyverno-test.yaml, applies its policies to its resources, and holds the results against those that
    /// it expects. Exits 1 if any differs.
    #[command(after_long_help = test::EXAMPLES)]
    Test(test::Arguments),
}

impl Command {
    /// Returns the exit code that the results call for. Errors told to the console override it with 1.
    fn run(self, console: &mut Console) -> u8 {
        match self {
            Self::Apply(arguments) => arguments.run(console),
            Self::Cel(command) => command.run(console),
            Self::Create(command) => command.run(console),
            Self::Jp(command) => command.run(console),
            Self::Lint(arguments) => arguments.run(console),
            Self::Status(arguments) => arguments.run(console),
            Self::Test(arguments) => arguments.run(console),
        }
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    // Evaluation recurses over its input, within limits that the main thread's stack may not hold.
    let code = match run::big_stack_thread().spawn(run_command_line) {
        Ok(thread) => thread.join().unwrap_or(1),
        Err(cause) => {
            let mut console = Console::new(false);
            console.diagnose(&Diagnostic::error("no-thread", format!("cannot start a thread: {cause}")));
            console.finish(1, false)
        }
    };
    ExitCode::from(code)
}

fn run_command_line() -> u8 {
    let cli = match parse(std::env::args_os().collect()) {
        Ok(cli) => cli,
        Err(refusal) => {
            // Nothing can be said about a failure to print this.
            let _ = refusal.print();
            // Bad usage exits 1, as upstream, where clap would exit 2.
            return u8::from(refusal.use_stderr());
        }
    };
    let mut console = Console::new(cli.remove_color);
    let code = cli.command.run(&mut console);
    console.finish(code, cli.strict)
}

/// Upstream's switches take a value, as in `--audit-warn=false`. Each that clap trips over is respelt without it.
fn parse(mut words: Vec<OsString>) -> Result<Cli, clap::Error> {
    loop {
        let refusal = match Cli::try_parse_from(&words) {
            Err(refusal) if refusal.kind() == ErrorKind::TooManyValues => refusal,
            parsed => return parsed,
        };
        let [switch, value] = [ContextKind::InvalidArg, ContextKind::InvalidValue]
            .map(|kind| refusal.get(kind).map(ToString::to_string).unwrap_or_default());
        let typed = format!("{switch}={value}");
        let Some(index) = words.iter().position(|word| *word == *typed) else { return Err(refusal) };
        let respelt = match value.to_ascii_lowercase().as_str() {
            "true" | "t" | "1" => Some(switch.into()),
            "false" | "f" | "0" => None,
            _ => return Err(refusal),
        };
        words.splice(index..=index, respelt);
    }
}
