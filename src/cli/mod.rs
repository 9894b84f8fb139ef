//! Flags, exit codes, man pages and completions.

mod logging;

use std::process::ExitCode;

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
enum Command {}

impl Command {
    /// Returns the exit code that the results call for. Errors told to the console override it with 1.
    fn run(self, console: &mut Console) -> u8 {
        match self {}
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
    let cli = match Cli::try_parse() {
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
