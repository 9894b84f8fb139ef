//! Finds and reads `.kyverno-rs.yaml`.

use std::env;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use crate::lint::{self, Silences};
use crate::run::load;
use crate::source::spelling::suggest;
use crate::source::{Diagnostic, Origin};
use crate::value::Value;
use crate::{value, yaml};

pub(crate) const FILE_NAME: &str = ".kyverno-rs.yaml";
const VERSION: i64 = 1;
/// The keys that take a string or a list of them.
const LISTS: [&str; 8] =
    ["policies", "resources", "exceptions", "clusterState", "baseline", "tests", "ignore", "silence"];
const COMMANDS: [&str; 4] = ["apply", "compare", "test", "lint"];

pub(crate) struct Config {
    pub(crate) path: PathBuf,
    pub(crate) notices: Vec<Diagnostic>,
    value: Value,
    origin: Origin,
}

impl Config {
    /// The nearest one. Its path is relative.
    pub(crate) fn find() -> Option<PathBuf> {
        Self::places().into_iter().find(|path| path.exists())
    }

    /// Where one is looked for, from the working folder up to the root of its repository.
    pub(crate) fn places() -> Vec<PathBuf> {
        // Outside a repository, a file further up may be anyone's.
        let depth = env::current_dir().ok().and_then(|folder| folder.ancestors().position(is_repository_root));
        (0..=depth.unwrap_or(0)).map(|steps| repeat_n("..", steps).chain([FILE_NAME]).collect()).collect()
    }

    pub(crate) fn load(path: &Path) -> Result<Self, Vec<Diagnostic>> {
        let mut notices = Vec::new();
        let (value, origin) =
            load::single_noting(path, &mut notices, |value, origin| Ok((value.clone(), origin.clone())))?;
        let config = Self { path: path.to_owned(), notices, value, origin };
        let problems = config.problems();
        if problems.is_empty() { Ok(config) } else { Err(problems) }
    }

    fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        if self.value.as_map().is_none() {
            problems.push(self.problem(&[], "the configuration must be a map", "start with `policies: [policies/]`"));
        }
        for (key, value) in
            self.value.entries().iter().filter(|(key, value)| !value.is_null() || !LISTS.contains(&key.as_str()))
        {
            let is_text = |value: &Value| !value.text().is_empty();
            match key.as_str() {
                "version" if value.as_i64() == Some(VERSION) => {}
                "version" => {
                    problems.push(self.problem(&[key], "this release reads only `version: 1`", "upgrade kyverno-rs"))
                }
                "asCluster" if value.as_bool().is_some() => {}
                "asCluster" => {
                    problems.push(self.problem(&[key], "`asCluster` is a switch", "write `true` or `false`"))
                }
                "flags" => problems.extend(self.flag_problems(value)),
                "render" => problems.extend(self.targets().err().into_iter().flatten()),
                "charts" => problems.extend(self.charts().err()),
                "baseline" if !is_text(value) => {
                    problems.push(self.problem(&[key], "`baseline` must be a path", "name one file"))
                }
                _ if !LISTS.contains(&key.as_str()) => {
                    let known = [&LISTS[..], &["asCluster", "render", "charts", "flags", "version"]].concat();
                    problems.push(self.problem(&[key], &format!("unknown key `{key}`"), &suggest(key, &known)));
                }
                _ if is_text(value) || value.as_list().is_some_and(|items| items.iter().all(is_text)) => {}
                _ => problems.push(self.problem(
                    &[key],
                    &format!("`{key}` must be a string or a list of them"),
                    "put each in quotes",
                )),
            }
        }
        for (index, id) in each(self.get("silence")).iter().enumerate() {
            if let Some(Err((message, help))) = id.as_str().map(lint::check_id) {
                problems.push(self.problem_at(&value::Path::of_keys(&["silence"]).child(index), &message, &help));
            }
        }
        problems
    }

    pub(crate) fn silences(&self) -> Silences {
        Silences::everywhere(each(self.get("silence")).iter().map(|id| id.text().into()).collect())
    }

    fn flag_problems(&self, flags: &Value) -> Vec<Diagnostic> {
        const SHAPE: &str = "give the flags by command, as in `flags: {apply: {audit-warn: true}}`";
        if !flags.is_null() && flags.as_map().is_none() {
            return vec![self.problem(&["flags"], "`flags` must be a map", SHAPE)];
        }
        let fault = |(command, own): &(value::Str, Value)| match COMMANDS.contains(&command.as_str()) {
            false => Some(self.problem(&["flags", command], &format!("unknown key `{command}` in `flags`"), SHAPE)),
            true if own.is_null() || own.as_map().is_some() => None,
            true => Some(self.problem(&["flags", command], &format!("`flags.{command}` must be a map"), SHAPE)),
        };
        flags.entries().iter().filter_map(fault).collect()
    }

    pub(crate) fn problem(&self, keys: &[&str], message: &str, help: &str) -> Diagnostic {
        self.problem_at(&value::Path::of_keys(keys), message, help)
    }

    pub(super) fn problem_at(&self, path: &value::Path, message: &str, help: &str) -> Diagnostic {
        let place = yaml::locate(&self.origin, path).key;
        Diagnostic::error("invalid-config", message).at(place).with_help(help)
    }

    /// What a relative path in the file starts from.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        self.value.field(key)
    }
}

pub(crate) fn is_repository_root(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The items of a list, or a lone value as a list of one.
pub(crate) fn each(value: &Value) -> &[Value] {
    if value.is_null() { &[] } else { value.as_list().unwrap_or(std::slice::from_ref(value)) }
}
