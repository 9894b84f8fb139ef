//! The command line: parses it, adds the configuration's defaults, and runs the command for its exit code.

mod admit;
mod apply;
mod cel;
mod compare;
mod completion;
mod create;
mod defaults;
mod exceptions;
mod expected;
mod fix;
mod formats;
#[cfg(test)]
mod generated;
mod init;
mod jp;
mod lacking;
mod lint;
mod logging;
mod lsp;
mod migrate;
mod request;
mod schema;
mod selection;
mod spelling;
mod status;
mod targets;
mod test;
mod unavailable;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use crate::lint::Silences;
use crate::run;
use crate::run::load::config::{Config, FILE_NAME};
use crate::run::{Console, IgnoreRules};
use crate::source::Diagnostic;
use spelling::Line;

const HELP_WIDTH: usize = 100;

/// Apply Kyverno policies to Kubernetes manifests, offline and fast
#[derive(Parser)]
#[command(name = "kyverno-rs", version, max_term_width = HELP_WIDTH, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    globals: Globals,

    #[command(flatten)]
    logging: logging::Ignored,

    /// About the configuration file.
    #[arg(skip)]
    notices: Vec<Diagnostic>,

    #[arg(skip)]
    silences: Silences,
}

#[derive(Args, Clone, Default)]
struct Globals {
    /// Exit 1 on any notice or warning about the input
    #[arg(long, global = true, display_order = 900)]
    strict: bool,

    /// Print without colour, as when NO_COLOR is set
    #[arg(long, global = true, display_order = 900)]
    remove_color: bool,

    /// Read this configuration, in place of the nearest .kyverno-rs.yaml
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath, display_order = 900)]
    config: Option<PathBuf>,

    /// Read no configuration
    #[arg(long, global = true, conflicts_with = "config", display_order = 900)]
    no_config: bool,

    /// Also read what .gitignore leaves out of folders
    #[arg(long, global = true, display_order = 900)]
    no_gitignore: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print manifests as a cluster's first webhook would see them
    ///
    /// Decodes each object as the API server of Kubernetes 1.34 does, fills in its defaults, and prints a JSON array.
    /// A field that the server would drop is a notice, and a value of the wrong type is an error.
    #[command(after_long_help = admit::EXAMPLES)]
    Admit(admit::Arguments),
    /// Apply policies to manifests
    ///
    /// Prints each violation at its line, each mutation as a diff, and each generated resource. All mutation comes
    /// before all validation. Folders are read recursively, and the network is used only under --allow-remote.
    #[command(after_long_help = apply::EXAMPLES)]
    Apply(Box<apply::Arguments>),
    /// Try out CEL expressions, with the libraries of Kubernetes and Kyverno
    #[command(subcommand)]
    Cel(cel::Cel),
    /// Show what a change of policies would do to manifests
    ///
    /// Prints what newly fails, what newly passes, and each mutation or generated resource that differs. Rules and
    /// policies that both sides have are compared by name, and the others by their overall verdict.
    #[command(after_long_help = compare::EXAMPLES)]
    Compare(Box<compare::Arguments>),
    /// Write a test, a values file, a user info file or an exception
    #[command(subcommand)]
    Create(Box<create::Create>),
    /// Rewrite what is deprecated in policies or tests
    #[command(subcommand)]
    Fix(fix::Fix),
    /// Write a .kyverno-rs.yaml for this repository
    ///
    /// Finds the policies, the plain manifests, and what kustomize, Helm, Flux or Argo CD deploy. It renders each
    /// target once, without the network, and never replaces a configuration.
    #[command(after_long_help = init::EXAMPLES)]
    Init(init::Arguments),
    /// Try out JMESPath expressions, in Kyverno's dialect
    #[command(subcommand)]
    Jp(jp::Jp),
    /// Check policies, exceptions and tests, with no resources
    ///
    /// Errors are what a cluster would refuse, and exit 1. Warnings are about what loads but cannot do what was
    /// meant, and exit 1 only under --strict.
    #[command(after_long_help = "Examples:\n  kyverno-rs lint policies/\n  kyverno-rs lint --fix --strict policy.yaml")]
    Lint(lint::Arguments),
    /// Run the language server, for an editor
    ///
    /// Speaks the Language Server Protocol on stdin and stdout. It judges manifests, and checks policies, exceptions
    /// and tests, as they are typed.
    #[command(after_long_help = "Examples:\n  kyverno-rs lsp")]
    Lsp(lsp::Arguments),
    /// Convert ClusterPolicies to the CEL kinds, and prove that nothing changed
    ///
    /// Runs old and new on probes that it builds from each rule, and refuses a rule on which they differ. Exceptions
    /// and tests are converted too. Exits 1 if a rule is refused.
    #[command(after_long_help = migrate::EXAMPLES)]
    Migrate(migrate::Arguments),
    /// Print a JSON Schema of policies, tests or the configuration
    ///
    /// It is meant for yaml-language-server. Without an argument, the schema picks by each document's `kind` among
    /// the policies, exceptions, bindings and tests, and lets any other object pass.
    #[command(after_long_help = schema::EXAMPLES)]
    Schema(schema::Arguments),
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
    /// Print a shell's completion script
    #[command(after_long_help = completion::EXAMPLES)]
    Completion { shell: clap_complete::Shell },
    /// Print the version, and the Kyverno version that it follows
    #[command(after_long_help = "Examples:\n  kyverno-rs version")]
    Version,
}

impl Command {
    /// Returns the exit code that the results call for. Errors told to the console override it with 1.
    fn run(self, ignore: IgnoreRules, silences: Silences, console: &mut Console) -> u8 {
        match self {
            Self::Admit(arguments) => arguments.run(ignore, console),
            Self::Apply(arguments) => arguments.run(ignore, console),
            Self::Completion { shell } => {
                console.out(&completion::script(shell));
                0
            }
            Self::Version => {
                console.out(concat!("Version: ", env!("CARGO_PKG_VERSION"), "\nFollows: Kyverno 1.19\n"));
                0
            }
            Self::Cel(command) => command.run(console),
            Self::Compare(arguments) => arguments.run(ignore, console),
            Self::Create(command) => command.run(ignore, console),
            Self::Fix(command) => command.run(ignore, &silences, console),
            Self::Init(arguments) => arguments.run(ignore, console),
            Self::Jp(command) => command.run(console),
            Self::Lint(arguments) => arguments.run(ignore, silences, console),
            Self::Lsp(arguments) => arguments.run(),
            Self::Migrate(arguments) => arguments.run(ignore, console),
            Self::Schema(arguments) => arguments.run(console),
            Self::Status(arguments) => arguments.run(ignore, console),
            Self::Test(arguments) => arguments.run(ignore, console),
        }
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    ExitCode::from(run::on_big_stack(run_command_line).unwrap_or_else(|cause| {
        let mut console = Console::new(false);
        console.diagnose(&Diagnostic::error("no-thread", format!("cannot start a thread: {cause}")));
        console.finish(1, false)
    }))
}

fn run_command_line() -> u8 {
    let mut line = Line::typed();
    let (cli, ignore) = match configured(&mut line) {
        Ok(parsed) => parsed,
        Err(refusal) if let Some(problem) = lacking::explain(&refusal, &line.words) => {
            let mut console = Console::new(line.words.iter().any(|word| word == "--remove-color"));
            console.diagnose(&problem);
            return console.finish(1, false);
        }
        Err(refusal) => {
            // Nothing can be said about a failure to print this.
            let _ = refusal.print();
            // Bad usage exits 1, as upstream, where clap would exit 2.
            return u8::from(refusal.use_stderr());
        }
    };
    drop(line);
    let mut console = Console::new(cli.globals.remove_color);
    console.hides_notices = matches!(&cli.command, Command::Apply(apply) if apply.quiet) && !cli.globals.strict;
    console.diagnose_all(&cli.notices);
    let code = match ignore {
        Ok(ignore) => cli.command.run(ignore, cli.silences, &mut console),
        Err(problems) => {
            console.diagnose_all(&problems);
            1
        }
    };
    console.finish(code, cli.globals.strict)
}

/// The command line with the configuration's defaults, and its ignore rules or what is wrong with that file.
fn configured(line: &mut Line) -> Result<(Cli, Result<IgnoreRules, Vec<Diagnostic>>), clap::Error> {
    let mut matches = line.parse()?;
    let config = match add_defaults(line, &matches) {
        Ok(config) => config,
        Err(problems) => return Ok((Cli::from_arg_matches_mut(&mut matches)?, Err(problems))),
    };
    let typed = matches.subcommand().filter(|(name, _)| matches!(*name, "apply" | "compare"));
    let typed = typed.map(|(name, own)| (name.to_owned(), own.clone()));
    if config.is_some() {
        // The first parse named the file. Flags that need or exclude each other can only be judged together with its words.
        matches = line.parse()?;
    }
    let mut cli = Cli::from_arg_matches_mut(&mut matches)?;
    let path = config.as_ref().map(|config| config.path.clone());
    match &mut cli.command {
        Command::Apply(arguments) => arguments.config = path,
        Command::Init(arguments) => arguments.config = cli.globals.config.clone(),
        Command::Lint(arguments) => arguments.config = path,
        Command::Lsp(arguments) => arguments.globals = cli.globals.clone(),
        _ => {}
    }
    let resolved = match (&mut cli.command, &typed) {
        (Command::Apply(arguments), Some(typed)) => arguments.targets.resolve(typed, config.as_ref()),
        (Command::Compare(arguments), Some(typed)) => arguments.targets.resolve(typed, config.as_ref()),
        _ => Ok(()),
    };
    let ignore = IgnoreRules::new(config.as_ref(), !cli.globals.no_gitignore);
    cli.silences = config.as_ref().map(Config::silences).unwrap_or_default();
    cli.notices = config.map(|config| config.notices).unwrap_or_default();
    Ok((cli, resolved.and(ignore.map_err(|problem| vec![problem]))))
}

/// Adds to `words` what the configuration says and they do not, if the command reads one.
fn add_defaults(Line { words, cleared }: &mut Line, matches: &ArgMatches) -> Result<Option<Config>, Vec<Diagnostic>> {
    let Some((name @ ("apply" | "test" | "lint" | "fix" | "compare"), given)) = matches.subcommand() else {
        return Ok(None);
    };
    let find = || matches.get_one::<PathBuf>("config").cloned().or_else(Config::find);
    let Some(path) = (!matches.get_flag("no_config")).then(find).flatten() else { return Ok(None) };
    let config = Config::load(&path)?;
    let mut root = Cli::command();
    root.build();
    let more = defaults::words(&config, &root, name, given, cleared)?;
    let after_name = words.iter().position(|word| word == name).map_or(words.len(), |place| place + 1);
    words.splice(after_name..after_name, more);
    Ok(Some(config))
}

fn no_path(key: &str) -> Diagnostic {
    Diagnostic::error("usage", "no path given")
        .with_help(format!("name a file or folder, or list `{key}` in `{FILE_NAME}`"))
}

/// Whether `path` is stdin, a pipe or a device, which can be read only once.
fn is_stream(path: &Path) -> bool {
    path == "-" || (path.exists() && !path.is_file() && !path.is_dir())
}
