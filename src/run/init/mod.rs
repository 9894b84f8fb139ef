//! The `init` command: looks at the working folder, and writes a configuration for what it holds.

mod files;
mod targets;

use std::path::{Path, PathBuf};

use self::files::Files;
use self::targets::Chosen;
use super::load::config::FILE_NAME;
use super::output::console::counted;
use super::output::guard::{Content, Guard};
use super::output::rewrite::write_atomically;
use super::render::{self, Renderers, Target};
use super::{Console, Loader};
use crate::source::Diagnostic;
use crate::value::{Map, Value, object};
use crate::yaml;

pub(crate) fn run(loader: Loader, console: &mut Console) -> Result<(), Diagnostic> {
    refuse_to_overwrite()?;
    let renderers = Renderers { allow_remote: false, charts: None, loader };
    let found = render::find(&[".".into()], &renderers);
    let files = Files::read(&found.plain, &renderers.loader);
    let chosen = Chosen::among(found.targets, &files, &renderers);
    let lists = [
        ("policies", files.policies()),
        ("exceptions", files.exceptions()),
        ("resources", files.resources(|file| chosen.deploys(file))),
        ("tests", files.tests()),
    ];
    let [(_, policies), _, (_, resources), _] = &lists;
    let takes_rendered_policies = policies.is_empty() && chosen.renders_policies;

    refuse_to_overwrite()?;
    let permit = Guard::new(&renderers.loader).admit(FILE_NAME.as_ref(), Content::Created)?;
    write_atomically(&permit, text(&lists, &chosen, takes_rendered_policies).as_bytes())?;

    console.diagnose_all(&files.notices);
    console.diagnose_all(&chosen.notices);
    console.out(&summary(&lists, &chosen));
    console.out(if resources.is_empty() && chosen.targets.is_empty() {
        "\nNothing to check was found. List manifests under `resources`, or targets under `render`.\n"
    } else if policies.is_empty() && !takes_rendered_policies {
        "\nNo policy was found. There are many to start from at https://kyverno.io/policies/.\n\
         Next, save some in `policies/` and run `kyverno-rs apply policies/`, or list them under `policies`.\n"
    } else {
        "\nNext, run `kyverno-rs apply`.\n"
    });
    Ok(())
}

fn refuse_to_overwrite() -> Result<(), Diagnostic> {
    if Path::new(FILE_NAME).symlink_metadata().is_err() {
        return Ok(());
    }
    let problem = Diagnostic::error("file-exists", format!("`{FILE_NAME}` exists already")).in_file(FILE_NAME);
    Err(problem.with_help("edit it, or remove it and run `kyverno-rs init` again"))
}

fn spelt(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Its key under `render`, and its folder.
fn entry(target: &Target) -> (&'static str, &Path) {
    match target {
        Target::Kustomize(folder) => ("kustomize", folder),
        Target::Helm(helm) => ("helm", &helm.chart),
        Target::Flux(folder) => ("flux", folder),
        Target::ArgoCd(folder) => ("argocd", folder),
    }
}

fn text(lists: &[(&str, Vec<PathBuf>)], chosen: &Chosen, takes_rendered_policies: bool) -> String {
    let mut config = object! { "version" => Value::Int(1), "asCluster" => true };
    for (key, paths) in lists.iter().filter(|(key, paths)| !paths.is_empty() || *key == "policies") {
        config.set(&[key], paths.iter().map(|path| Value::from(spelt(path).as_str())).collect());
    }
    if takes_rendered_policies {
        config.set(&["flags", "apply", "policies-within-resources"], true.into());
    }
    let item = |(key, folder): (&str, &Path)| Map::from_entries([(key.into(), spelt(folder).as_str().into())]);
    if !chosen.targets.is_empty() {
        config.set(&["render"], chosen.targets.iter().map(|target| Value::from(item(entry(target)))).collect());
    }
    let mut text = "# What `kyverno-rs apply` checks. Paths start from this folder.\n".to_owned();
    yaml::emit(&config, &mut text);
    if !chosen.broken.is_empty() {
        text.push_str("# These did not render, and are not checked until they are listed under `render`:\n");
    }
    for (key, folder) in chosen.broken.iter().map(entry) {
        text.push_str(&format!("# - {key}: {}\n", Value::from(spelt(folder).as_str()).to_json()));
    }
    text
}

fn summary(lists: &[(&str, Vec<PathBuf>)], chosen: &Chosen) -> String {
    const MOST_SHOWN: usize = 4;
    let folders = |key: &str| {
        let entries = chosen.targets.iter().map(entry).filter(|(own, _)| *own == key);
        entries.map(|(_, folder)| folder.to_owned()).collect::<Vec<_>>()
    };
    let rendered = ["flux", "argocd", "kustomize", "helm"].map(|key| (key, folders(key)));
    let mut text = format!("Wrote {FILE_NAME}\n");
    for (key, paths) in lists.iter().chain(&rendered).filter(|(_, paths)| !paths.is_empty()) {
        let mut shown: Vec<_> = paths.iter().take(MOST_SHOWN).map(|path| spelt(path)).collect();
        shown.extend((paths.len() > MOST_SHOWN).then(|| format!("and {} more", paths.len() - MOST_SHOWN)));
        text.push_str(&format!("  {:<12}{}\n", format!("{key}:"), shown.join(", ")));
    }
    if !chosen.broken.is_empty() {
        let broken = counted(chosen.broken.len(), "target that does not render", "targets that do not render");
        text.push_str(&format!("  left out:   {broken}\n"));
    }
    text
}
