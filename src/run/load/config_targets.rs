//! Reads the keys `render` and `charts` of the configuration, which may come from a stranger's pull request.

use std::env;
use std::path::{Path, PathBuf};

use super::config::{Config, each, is_repository_root};
use crate::kube::names;
use crate::run::output::destination::{Stream, real, tidy};
use crate::run::render::{HelmTarget, Target};
use crate::source::Diagnostic;
use crate::source::spelling::suggest;
use crate::value::{self, Value};

const KINDS: [&str; 4] = ["kustomize", "helm", "flux", "argocd"];
const HELM_KEYS: [&str; 3] = ["values", "release", "namespace"];
const SHAPE: &str = "list the targets, as in `render: [{kustomize: overlays/prod}, {helm: chart}]`";

impl Config {
    pub(crate) fn targets(&self) -> Result<Vec<Target>, Vec<Diagnostic>> {
        let (list, at) = (self.get("render"), value::Path::of_keys(&["render"]));
        if !list.is_null() && list.as_list().is_none() {
            return Err(vec![self.problem_at(&at, "`render` must be a list", SHAPE)]);
        }
        let mut problems = Vec::new();
        let decoded = list.items().iter().enumerate().map(|(index, entry)| self.target(entry, &at.child(index)));
        let targets = decoded.filter_map(|target| target.map_err(|problem| problems.push(problem)).ok()).collect();
        if problems.is_empty() { Ok(targets) } else { Err(problems) }
    }

    pub(crate) fn charts(&self) -> Result<Option<PathBuf>, Diagnostic> {
        let folder = Some(self.get("charts")).filter(|folder| !folder.is_null());
        folder.map(|folder| self.inner_path(folder, &value::Path::of_keys(&["charts"]))).transpose()
    }

    /// An error for each path under `keys` that leads out of the repository.
    pub(crate) fn escapes(&self, keys: &[&str]) -> Vec<Diagnostic> {
        let Some((first, rest)) = keys.split_first() else { return Vec::new() };
        let texts = each(rest.iter().fold(self.get(first), |node, key| node.field(key))).iter().map(Value::text);
        let paths: Vec<_> = match rest.last() {
            Some(&"report") => texts.filter_map(|text| Some(text.split_once('=')?.1)).collect(),
            Some(&"output" | &"write-baseline") => texts.collect(),
            // `--resource` would part it, and start the rest from the working folder.
            _ if texts.clone().any(|text| text.contains(',')) => {
                return vec![self.problem(keys, "a path holds a comma", "give several paths as a list")];
            }
            _ => texts.collect(),
        };
        let is_console = |path: &str| matches!(Stream::at(path.as_ref()), Some(Stream::Stdout | Stream::Stderr));
        let files = paths.into_iter().filter(|path| !is_console(path));
        files.filter_map(|path| self.inner_path(&path.into(), &value::Path::of_keys(keys)).err()).collect()
    }

    fn target(&self, entry: &Value, at: &value::Path) -> Result<Target, Diagnostic> {
        let known = [&KINDS[..], &HELM_KEYS].concat();
        if let Some((key, _)) = entry.entries().iter().find(|(key, _)| !known.contains(&key.as_str())) {
            return Err(self.problem_at(&at.child(key), &format!("unknown key `{key}`"), &suggest(key, &known)));
        }
        let kinds: Vec<_> = KINDS.into_iter().filter(|kind| entry.get(kind).is_some()).collect();
        let [kind] = kinds[..] else {
            return Err(self.problem_at(at, "a target has one of `kustomize`, `helm`, `flux` and `argocd`", SHAPE));
        };
        if let Some(key) = HELM_KEYS.into_iter().find(|key| kind != "helm" && entry.get(key).is_some()) {
            return Err(self.problem_at(&at.child(key), &format!("`{key}` goes only with `helm`"), "remove it"));
        }
        let folder = self.inner_path(entry.field(kind), &at.child(kind))?;
        Ok(match kind {
            "kustomize" => Target::Kustomize(folder),
            "flux" => Target::Flux(folder),
            "argocd" => Target::ArgoCd(folder),
            _ => {
                let values = each(entry.field("values")).iter().enumerate();
                let values = values.map(|(index, file)| self.inner_path(file, &at.child("values").child(index)));
                Target::Helm(HelmTarget {
                    chart: folder,
                    values: values.collect::<Result<_, _>>()?,
                    release: self.name(entry, at, "release")?,
                    namespace: self.name(entry, at, "namespace")?,
                })
            }
        })
    }

    /// Such a name cannot read as a flag.
    fn name(&self, entry: &Value, at: &value::Path, key: &str) -> Result<Option<String>, Diagnostic> {
        match entry.field(key) {
            Value::Null => Ok(None),
            Value::String(name) if names::is_dns_subdomain(name) => Ok(Some(name.to_string())),
            _ => {
                let help = "use lower-case letters, digits and `-`, and start and end with a letter or a digit";
                Err(self.problem_at(&at.child(key), &format!("`{key}` must be a Kubernetes name"), help))
            }
        }
    }

    /// The path from the working folder, unless it leads out of the repository, be it through a link.
    fn inner_path(&self, written: &Value, at: &value::Path) -> Result<PathBuf, Diagnostic> {
        let Some(text) = written.as_str().filter(|text| !text.is_empty()) else {
            return Err(self.problem_at(at, "expected a path", "name one file or folder, in quotes"));
        };
        let path = tidy(&self.folder().join(text));
        // `--config` may name a file that is kept apart from the repository that it is for.
        let homes = [Some(real(self.folder())), env::current_dir().ok().map(|folder| real(&folder))];
        let place = real(&path);
        if homes.iter().flatten().any(|home| place.starts_with(repository_of(home))) {
            return Ok(path);
        }
        let help = "in a run that renders, only the command line can name a path outside it";
        Err(self.problem_at(at, &format!("`{text}` leads out of the repository"), help))
    }
}

fn repository_of(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| is_repository_root(folder)).unwrap_or(folder)
}
