//! Turns the configuration file into more words of the command line, for whatever that left unsaid.

use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Id, ValueHint};

use crate::run::load::config::{Config, each};
use crate::source::Diagnostic;
use crate::source::spelling::suggest;
use crate::value::Value;

/// For each command, its arguments that a top-level key of the file stands for.
const KEYS: [(&str, &str, &str); 12] = [
    ("apply", "policies", "policies"),
    ("apply", "resource", "resources"),
    ("apply", "exception", "exceptions"),
    ("apply", "cluster_state", "clusterState"),
    ("apply", "baseline", "baseline"),
    ("compare", "resource", "resources"),
    ("compare", "exception", "exceptions"),
    ("compare", "cluster_state", "clusterState"),
    ("lint", "paths", "policies"),
    ("lint", "paths", "exceptions"),
    ("lint", "paths", "tests"),
    ("test", "paths", "tests"),
];
const NOT_FOR_THE_FILE: [&str; 4] = ["config", "no-config", "help", "files"];
/// The flags that have a key of their own, whose paths are held to the repository.
const RENDERING: [&str; 6] = ["kustomize", "helm", "helm-values", "flux", "argocd", "charts"];

/// The words to put after the name of the subcommand. `root` is built, and the command line has turned off or emptied `cleared`.
pub(super) fn words(
    config: &Config,
    root: &Command,
    name: &str,
    given: &ArgMatches,
    cleared: &[Id],
) -> Result<Vec<OsString>, Vec<Diagnostic>> {
    let (mut words, mut problems) = (Vec::new(), Vec::new());
    for command in root.get_subcommands() {
        let is_given =
            |argument: &Arg| given.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine);
        let conflicts = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
        let is_open = |argument: &Arg| {
            let mut rivals = command
                .get_arguments()
                .filter(|other| *other == argument || conflicts(argument, other) || conflicts(other, argument));
            let is_replaced = || argument.get_id() == "resource" && super::targets::names_resources(given);
            command.get_name() == name
                && !rivals.any(is_given)
                && !cleared.contains(argument.get_id())
                && !is_replaced()
        };
        for (_, id, key) in KEYS.iter().filter(|(own, ..)| *own == command.get_name()) {
            if let Some(argument) =
                command.get_arguments().find(|argument| argument.get_id() == id && is_open(argument))
            {
                words.extend(each(config.get(key)).iter().map(|path| word(argument, rebased(path.text(), config))));
            }
        }
        let own_flags = config.get("flags").field(command.get_name());
        if config.get("asCluster").as_bool() == Some(true)
            && own_flags.get("as-cluster").is_none()
            && command.get_arguments().any(|argument| argument.get_id() == "as_cluster" && is_open(argument))
        {
            words.push("--as-cluster".into());
        }
        for (flag, value) in own_flags.entries() {
            match flag_words(command, flag, value, config) {
                Ok((argument, own)) if is_open(argument) => words.extend(own),
                Ok(_) => {}
                Err(problem) => problems.push(problem),
            }
        }
    }
    if problems.is_empty() { Ok(words) } else { Err(problems) }
}

fn flag_words<'c>(
    command: &'c Command,
    flag: &str,
    value: &Value,
    config: &Config,
) -> Result<(&'c Arg, Vec<OsString>), Diagnostic> {
    let problem = |message: &str, help: &str| config.problem(&["flags", command.get_name(), flag], message, help);
    if flag == "allow-remote" {
        return Err(problem("the configuration cannot allow the network", "pass `--allow-remote` on the command line"));
    }
    if RENDERING.contains(&flag) {
        let key = if flag == "charts" { flag } else { "render" };
        return Err(problem(
            &format!("`{flag}` cannot be set under `flags`"),
            &format!("use the top-level key `{key}`"),
        ));
    }
    let allowed = || {
        command
            .get_arguments()
            .filter(|argument| argument.get_long().is_some_and(|long| !NOT_FOR_THE_FILE.contains(&long)))
    };
    let argument = allowed().find(|argument| argument.get_long() == Some(flag)).ok_or_else(|| {
        let known: Vec<_> = allowed().filter(|argument| !argument.is_hide_set()).filter_map(Arg::get_long).collect();
        problem(&format!("unknown key `{flag}`: `{}` has no such flag", command.get_name()), &suggest(flag, &known))
    })?;
    if !argument.get_action().takes_values() {
        let is_on =
            value.as_bool().ok_or_else(|| problem(&format!("`{flag}` is a switch"), "write `true` or `false`"))?;
        return Ok((argument, is_on.then(|| format!("--{flag}").into()).into_iter().collect()));
    }
    let is_path = matches!(argument.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath);
    let one = |item: &Value| {
        let word = match item {
            Value::String(text) if is_path => word(argument, rebased(text, config)),
            // `--report` takes `FORMAT=FILE`.
            Value::String(text) if flag == "report" => match text.split_once('=') {
                Some((format, file)) => {
                    word(argument, [OsString::from(format), "=".into(), rebased(file, config)].into_iter().collect())
                }
                None => word(argument, text.as_str().into()),
            },
            Value::String(text) => word(argument, text.as_str().into()),
            Value::Int(_) | Value::Float(_) => word(argument, item.to_json().into()),
            _ => {
                return Err(problem(
                    &format!("`{flag}` takes a string, a number or a list of them"),
                    "put the value in quotes",
                ));
            }
        };
        // The flag's own parser judges the value, so that a bad one is shown in the file.
        let alone = Command::new("check")
            .no_binary_name(true)
            .arg(Arg::new("only").long(flag.to_owned()).value_parser(argument.get_value_parser().clone()));
        let refusal = alone.try_get_matches_from([&word]).err().map(|refusal| refusal.to_string());
        let cause = refusal
            .as_deref()
            .and_then(|text| text.lines().next())
            .map(|line| line.trim_start_matches("error: ").replace(" <only>", ""));
        cause.map_or(Ok(word), |cause| Err(problem(&cause, &format!("see `kyverno-rs {} --help`", command.get_name()))))
    };
    Ok((argument, each(value).iter().map(one).collect::<Result<_, _>>()?))
}

fn rebased(path: &str, config: &Config) -> OsString {
    let path = config.folder().join(path);
    // It must not read as a flag, or as stdin.
    if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path }.into()
}

fn word(argument: &Arg, value: OsString) -> OsString {
    argument.get_long().map(|long| OsString::from(format!("--{long}="))).into_iter().chain([value]).collect()
}
