//! Holds `man/` and `completions/` to the flag definitions. `UPDATE_GENERATED=1 cargo test generated` rewrites them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Command, CommandFactory};
use clap_complete::{Generator, Shell};

use super::Cli;
use super::completion::{NAME, script};

fn add_man_pages(command: &Command, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    let page = clap_mangen::Man::new(command.clone()).source(format!("{NAME} {}", env!("CARGO_PKG_VERSION")));
    page.render(files.entry(Path::new("man").join(page.get_filename())).or_default()).unwrap();
    command.get_subcommands().filter(|child| !child.is_hide_set()).for_each(|child| add_man_pages(child, files));
}

fn wanted_files() -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    add_man_pages(&command, &mut files);
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
        files.insert(Path::new("completions").join(shell.file_name(NAME)), script(shell).into_bytes());
    }
    files
}

#[test]
fn man_pages_and_completions_are_fresh() {
    let (root, wanted) = (Path::new(env!("CARGO_MANIFEST_DIR")), wanted_files());
    if env::var_os("UPDATE_GENERATED").is_some() {
        for (name, content) in &wanted {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), content).unwrap();
        }
    }
    for (name, content) in &wanted {
        let is_fresh = fs::read(root.join(name)).is_ok_and(|found| found == *content);
        assert!(is_fresh, "{} is stale: run `UPDATE_GENERATED=1 cargo test generated`", name.display());
    }
    for entry in ["man", "completions"].iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap()) {
        let path = entry.unwrap().path();
        assert!(wanted.contains_key(path.strip_prefix(root).unwrap()), "{} is left over: delete it", path.display());
    }
}

#[test]
fn every_command_has_an_example() {
    fn check(command: &Command) {
        let help = command.get_after_long_help().or(command.get_after_help()).map(ToString::to_string);
        assert!(command.has_subcommands() || help.is_some_and(|text| text.contains(NAME)), "{}", command.get_name());
        command.get_subcommands().for_each(check);
    }
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    check(&root);
}
