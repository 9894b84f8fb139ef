//! Starts Helm in an empty folder, with no plugin and no cluster, and words its failures.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::process::Command;

use tempfile::TempDir;

use super::package::{Package, scalar_text};
use super::values::Given;
use super::{Install, refusal};
use crate::run::Threads;
use crate::run::render::process::{self, Failure};
use crate::source::{Diagnostic, Document, Place};
use crate::yaml;

const ARCHIVE: &str = "./chart.tgz";

/// Helm's settings that hold the user's logins to registries. All others are dropped.
const KEPT_SETTINGS: [&str; 2] = ["HELM_CONFIG_HOME", "HELM_REGISTRY_CONFIG"];

fn helm(subcommand: &str) -> Result<(Command, TempDir), Diagnostic> {
    let folder = tempfile::Builder::new().prefix("kyverno-rs-").tempdir().map_err(|cause| unwritable(&cause))?;
    let mut command = Command::new("helm");
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("HELM_") && !KEPT_SETTINGS.contains(&name.as_str()) {
            command.env_remove(name);
        }
    }
    for name in ["HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_DATA_HOME", "KUBECONFIG"] {
        command.env(name, folder.path().join(name));
    }
    // With these, Kubernetes' client takes the cluster that it runs in.
    command.env_remove("KUBERNETES_SERVICE_HOST").env_remove("KUBERNETES_SERVICE_PORT");
    command.env("HELM_NO_PLUGINS", "1").current_dir(folder.path()).arg(subcommand);
    Ok((command, folder))
}

pub(super) fn template(
    install: &Install,
    package: &Package,
    values: &[Given],
    threads: Threads,
) -> Result<Vec<u8>, Diagnostic> {
    let (mut command, folder) = helm("template")?;
    let packed = File::create(folder.path().join(ARCHIVE)).and_then(|file| package.pack(BufWriter::new(file)));
    packed.map_err(|cause| unwritable(&cause))?;
    command.arg(format!("--namespace={}", install.namespace().unwrap_or("default")));
    command.args(install.includes_crds.then_some("--include-crds"));
    for (index, given) in values.iter().enumerate() {
        let copy = folder.path().join(copy_name(index));
        let written = match given {
            Given::File { bytes, .. } => fs::write(copy, bytes),
            Given::Inline(setting) => {
                let mut text = String::new();
                yaml::emit(&setting.value, &mut text);
                fs::write(copy, text)
            }
            Given::Parameter { name, value, is_string } => {
                let flag = if *is_string { "--set-string" } else { "--set" };
                command.arg(format!("{flag}={name}={}", scalar_text(&value.value)));
                continue;
            }
        };
        written.map_err(|cause| unwritable(&cause))?;
        command.arg(format!("--values={}", copy_name(index)));
    }
    command.args(["--", install.release_name(), ARCHIVE]);
    process::run(&mut command, threads).map_err(|failure| {
        let mut message = describe(&failure);
        for (index, given) in values.iter().enumerate() {
            let name = if let Given::File { name, .. } = given { name } else { "the release's values" };
            message = message.replace(&copy_name(index), name);
        }
        place_in_template(Diagnostic::error(failure.code(), message), package)
    })
}

/// Gives the archive. The name and the version have been checked.
pub(super) fn pull(repository: &str, name: &str, version: &str, threads: Threads) -> Result<Vec<u8>, Diagnostic> {
    let (mut command, folder) = helm("pull")?;
    if !version.trim().is_empty() {
        command.arg(format!("--version={version}"));
    }
    if repository.starts_with("oci://") {
        command.arg("--").arg(format!("{}/{name}", repository.trim_end_matches('/')));
    } else {
        command.arg(format!("--repo={repository}")).args(["--", name]);
    }
    process::run(&mut command, threads)
        .map_err(|failure| refusal(format!("cannot pull `{name}`: {}", describe(&failure))))?;
    let mut files = fs::read_dir(folder.path()).into_iter().flatten().flatten().map(|entry| entry.path());
    let archive = files.find(|file| file.is_file()).and_then(|file| fs::read(file).ok());
    archive.ok_or_else(|| refusal(format!("`helm pull` gave no archive of `{name}`")))
}

fn copy_name(index: usize) -> String {
    format!("given-values-{index}.yaml")
}

fn unwritable(cause: &io::Error) -> Diagnostic {
    refusal(format!("cannot write a temporary copy for `helm`: {cause}"))
}

/// On one line, without Helm's warnings and its advice on flags that we do not have.
fn describe(failure: &Failure) -> String {
    let Failure::Refused(said) = failure else { return failure.describe("helm") };
    let error = said.split_once("Error: ").map_or(said.as_str(), |(_, error)| error);
    let lines = error.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("Use --debug"));
    Failure::Refused(lines.collect::<Vec<_>>().join(" ")).describe("helm")
}

/// At the innermost `chart/templates/file:line` that the message names.
fn place_in_template(problem: Diagnostic, package: &Package) -> Diagnostic {
    // Lines of a string that `tpl` renders are counted from that string, but may bear the template's name.
    let own = problem.message.split("error calling tpl").next().unwrap_or_default();
    let mentions = own.split([' ', '(', ')']).filter_map(|word| {
        let mut parts = word.split(':');
        let (chart, name) = package.resolve(parts.next()?)?;
        Some((chart.editable(name)?, parts.next().and_then(|line| line.parse::<usize>().ok())))
    });
    match mentions.max_by_key(|(_, line)| line.is_some()) {
        Some((document, Some(line))) => problem.at(whole_line(&document, line)),
        Some((document, None)) => problem.in_file(document.file),
        None => problem,
    }
}

fn whole_line(document: &Document, line: usize) -> Place {
    let mut lines = document.text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
    let indent = lines.next().map_or(0, |line| line.len() - line.trim_start_matches([' ', '\t']).len());
    document.place(start + indent..document.text.len())
}
