//! Holds `man/` and `completions/` to the flag definitions. `UPDATE_GENERATED=1 cargo test generated` rewrites them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Command, CommandFactory};
use clap_complete::{Generator, Shell};

use super::Cli;

const NAME: &str = "kyverno-rs";

fn add_man_pages(command: &Command, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    let page = clap_mangen::Man::new(command.clone()).source(format!("{NAME} {}", env!("CARGO_PKG_VERSION")));
    page.render(files.entry(Path::new("man").join(page.get_filename())).or_default()).unwrap();
    command.get_subcommands().filter(|child| !child.is_hide_set()).for_each(|child| add_man_pages(child, files));
}

/// The completion generators would offer hidden flags too.
fn without_hidden_flags(command: &Command) -> Command {
    Command::new(&*command.get_name().to_owned().leak())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(command.get_version().map(|_| env!("CARGO_PKG_VERSION")))
        .args(command.get_arguments().filter(|argument| !argument.is_hide_set()).cloned())
        .subcommands(command.get_subcommands().map(without_hidden_flags))
}

fn wanted_files() -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    add_man_pages(&command, &mut files);
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
        let script = files.entry(Path::new("completions").join(shell.file_name(NAME))).or_default();
        clap_complete::generate(shell, &mut without_hidden_flags(&Cli::command()), NAME, script);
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
