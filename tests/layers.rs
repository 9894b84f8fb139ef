//! Imports point down the layers, and only the top two reach outside the process. Unit tests are exempt.
#![cfg(test)]

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Lowest first. A module may use only those of a lower layer.
const LAYERS: &[&[&str]] = &[
    &["value"],
    &["source"],
    &["go"],
    &["yaml", "kube"],
    &["schema"],
    &["jmespath", "cel", "pattern", "pss", "cluster"],
    &["patch"],
    &["policy"],
    &["plan"],
    &["lint"],
    &["engine"],
    &["migrate"],
    &["editor"],
    &["report"],
    &["run"],
    &["cli", "fuzzing"],
];

/// The modules that may touch files, the clock, randomness, the environment or the terminal.
const IMPURE: &[&str] = &["run", "cli"];
const IMPURE_STD: &[&str] = &["env", "fs", "net", "os", "process"];
const IMPURE_CALLS: &str = concat!(
    r"\b(Instant|SystemTime|Timestamp|Zoned)::now\b|\bTimeZone::(try_)?system\b|\bstd(in|out|err)\(\)",
    r"|\b(e?print(ln)?|dbg)!|\bIsTerminal\b|\b(ignore|indicatif)::|\bfastrand::[a-z]|\bRng::(new|default)\b"
);

struct Source {
    /// The path below `src`.
    name: String,
    code: String,
}

impl Source {
    fn new(name: &str, text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = product.lines().filter(|line| !line.trim_start().starts_with("//"));
        Self { name: name.into(), code: lines.collect::<Vec<_>>().join("\n") }
    }

    fn module(&self) -> &str {
        self.name.split(['/', '.']).next().unwrap()
    }

    /// The first segment of every path that starts with `root`, looking into `{}` groups.
    fn names_under(&self, root: &str) -> Vec<String> {
        let mut names = Vec::new();
        for (start, _) in self.code.match_indices(root) {
            let (before, rest) = (self.code.split_at(start).0, self.code.split_at(start + root.len()).1);
            if !before.ends_with(is_word) {
                names.extend(first_segments(rest));
            }
        }
        names
    }

    fn upward_imports(&self) -> Vec<String> {
        let depth = self.name.split('/').count() - usize::from(self.name.ends_with("/mod.rs"));
        let own = layer(self.module()).unwrap_or_else(|| panic!("`{}` is in no layer", self.name));
        let mut used = [self.names_under("crate::"), self.names_under(&"super::".repeat(depth))].concat();
        used.retain(|name| name != self.module() && layer(name).is_none_or(|theirs| theirs >= own));
        used
    }

    fn impurities(&self, calls: &Regex) -> Vec<String> {
        let modules = self.names_under("std::").into_iter().filter(|name| IMPURE_STD.contains(&name.as_str()));
        // Parsing an address is pure.
        let modules = modules.filter(|name| name != "net" || self.code.contains("Tcp") || self.code.contains("Udp"));
        modules.chain(calls.find_iter(&self.code).map(|found| found.as_str().into())).collect()
    }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_segments(path: &str) -> Vec<String> {
    let word = |text: &str| text.trim_start().chars().take_while(|letter| is_word(*letter)).collect::<String>();
    let mut names = vec![word(path)];
    let mut depth = 0;
    for (place, letter) in path.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match (depth, letter) {
            (..=0, _) => break,
            (1, '{' | ',') => names.push(word(path.split_at(place + 1).1)),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        let is_test = name.ends_with("tests.rs") || name.contains("/tests/");
        if name.ends_with(".rs") && !is_test && name != "lib.rs" && name != "main.rs" {
            sources.push(Source::new(&name, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(sources.len() >= LAYERS.len());
    sources
}

fn assert_none(find: impl Fn(&Source) -> Vec<String>) {
    let describe = |source: &Source| {
        find(source).iter().map(|name| format!("src/{} uses `{name}`\n", source.name)).collect::<String>()
    };
    let faults: String = sources().iter().map(describe).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn imports_point_down() {
    assert_none(Source::upward_imports);
}

#[test]
fn only_the_top_layers_reach_outside() {
    let calls = Regex::new(IMPURE_CALLS).unwrap();
    assert_none(|source| if IMPURE.contains(&source.module()) { Vec::new() } else { source.impurities(&calls) });
}

/// The files that read the operations of a JSON patch, which is a free-form body.
const FREE_FORM_READERS: &[&str] = &["policy/check/json_patch.rs", "lint/classic.rs"];
/// The keys that they may read.
const FREE_FORM_KEYS: &[&str] = &["op", "path", "from"];

#[test]
fn only_the_model_knows_the_fields_of_a_policy() {
    let by_name = Regex::new(r#"\.(field|get)\("([^"]*)"\)|\bof_keys\(|\.child\(""#).unwrap();
    let of_written = Regex::new(r"\.written\(\)\s*\.(field|get|at)\(").unwrap();
    assert_none(|source| {
        if source.name.starts_with("policy/model/") {
            return Vec::new();
        }
        let reads_policies = ["policy", "plan", "lint"].contains(&source.module());
        let is_free_form =
            |key: &str| FREE_FORM_READERS.contains(&source.name.as_str()) && FREE_FORM_KEYS.contains(&key);
        let named = by_name.captures_iter(&source.code).filter(|_| reads_policies);
        let named = named.filter(|found| !found.get(2).is_some_and(|key| is_free_form(key.as_str())));
        named.chain(of_written.captures_iter(&source.code)).map(|found| found[0].to_owned()).collect()
    });
}

#[test]
fn faults_are_found_however_they_are_written() {
    let source = Source::new(
        "kube/a.rs",
        "use crate::{value::{Map, Str}, yaml, kube::b};\nuse super::super::plan;\nuse super::c;\n// crate::cli\n\
         use std::{fmt, fs::File};\nfn f() { crate::run::go(Instant::now()) }\n#[cfg(test)]\nmod tests { use crate::cli; }",
    );
    assert_eq!(source.upward_imports(), ["yaml", "run", "plan"]);
    assert_eq!(source.impurities(&Regex::new(IMPURE_CALLS).unwrap()), ["fs", "Instant::now"]);
}
