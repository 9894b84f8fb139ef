//! Reads what a release needs from the repository: the chart, its dependencies and the values.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::archives::{self, Wanted};
use super::package::{Allowance, Files, MOST_NESTING, Package, parse_all, scalar_text, shown_path};
use super::values::Given;
use super::version::Range;
use super::{Chart, Install, Values, refusal};
use crate::run::load::is_url;
use crate::run::render::Renderers;
use crate::source::Diagnostic;
use crate::value::Value;

/// Only a loop of links makes folders this deep.
const DEEPEST_FOLDER: usize = 32;

pub(super) struct Gatherer<'a> {
    install: &'a Install,
    renderers: &'a Renderers,
    allowance: Allowance,
    pub(super) inputs: Vec<PathBuf>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(install: &'a Install, renderers: &'a Renderers) -> Self {
        let mut inputs = Vec::new();
        if let Chart::Folder(folder) = &install.chart {
            inputs.push(folder.clone());
        }
        for values in &install.values {
            if let Values::File(file) = values {
                inputs.push(file.clone());
                inputs.extend(link_target(file));
            }
        }
        Self { install, renderers, allowance: Allowance::new(), inputs }
    }

    pub(super) fn chart(&mut self) -> Result<Package, Diagnostic> {
        match &self.install.chart {
            Chart::Folder(path) if path.is_file() => {
                confine(path, &repository_of(path))?;
                self.archive(path)
            }
            Chart::Folder(folder) => self.folder(folder, &repository_of(folder), 0),
            Chart::Remote { repository, name, version } => {
                self.remote(&Wanted { repository: repository.as_deref(), name, version })
            }
        }
    }

    pub(super) fn values(&mut self, values: &Values, package: &Package) -> Result<Given, Diagnostic> {
        match values {
            Values::File(file) => self.values_file(file, &repository_of(file)),
            Values::OfChart(file) => {
                let parts = lexical(file);
                if !parts.components().all(|part| matches!(part, Component::Normal(_))) {
                    return Err(refusal(format!("the values file `{}` is outside the chart", file.display())));
                }
                let name = parts.to_string_lossy().replace('\\', "/");
                match (&package.folder, package.files.get(&name)) {
                    (Some(folder), _) => self.values_file(shown_path(folder, &name).as_ref(), &repository_of(folder)),
                    (None, Some(bytes)) => Ok(Given::File { name, bytes: bytes.clone(), is_editable: false }),
                    (None, None) => Err(refusal(format!("the chart has no values file `{name}`"))),
                }
            }
            Values::Inline(setting) => Ok(Given::Inline(setting.clone())),
            Values::Parameter { name, value, is_string } => {
                Ok(Given::Parameter { name: name.clone(), value: value.clone(), is_string: *is_string })
            }
        }
    }

    fn values_file(&mut self, file: &Path, repository: &Path) -> Result<Given, Diagnostic> {
        let name = file.display().to_string();
        if is_url(&name) {
            return Err(
                refusal(format!("the values file `{name}` is a URL")).with_help("download it and give its path")
            );
        }
        // A pipe, as in `<(sops -d values.yaml)`, has no real path.
        if file.is_file() {
            confine(file, repository)?;
        }
        let bytes = self.read(file)?;
        Ok(Given::File { name, bytes, is_editable: true })
    }

    fn read(&mut self, file: &Path) -> Result<Vec<u8>, Diagnostic> {
        File::open(file).and_then(|file| self.allowance.read(file)).map_err(|cause| unreadable(file, &cause))
    }

    fn archive(&mut self, file: &Path) -> Result<Package, Diagnostic> {
        let bytes = self.read(file)?;
        Package::of_archive(&bytes, &file.to_string_lossy(), &mut self.allowance, 0)
    }

    fn remote(&mut self, wanted: &Wanted<'_>) -> Result<Package, Diagnostic> {
        self.inputs.extend(self.renderers.charts.clone().filter(|folder| !self.inputs.contains(folder)));
        archives::obtain(wanted, self.renderers, &mut self.allowance)
    }

    /// The chart with the dependencies that `helm dependency build` would add.
    fn folder(&mut self, folder: &Path, repository: &Path, depth: usize) -> Result<Package, Diagnostic> {
        if depth > MOST_NESTING {
            return Err(refusal("its `file://` dependencies form a loop"));
        }
        confine(folder, repository)?;
        let label = folder.to_string_lossy();
        if !folder.join("Chart.yaml").exists() {
            return Err(refusal(format!("`{label}` has no Chart.yaml")));
        }
        let mut rules = String::from("templates/.?*\n");
        let ignore_file = folder.join(".helmignore");
        if ignore_file.is_file() {
            confine(&ignore_file, repository)?;
            rules += &String::from_utf8_lossy(&self.read(&ignore_file)?);
        }
        let rules: Vec<_> = rules.lines().filter_map(IgnoreRule::parse).collect();
        let mut files = Files::new();
        self.walk(folder, "", &rules, repository, &mut files)?;
        let mut package = Package::of_files(files, &label, Some(folder.into()), &mut self.allowance, 0)?;
        let vendored: Vec<_> = package.subcharts.iter().map(|subchart| subchart.name().to_owned()).collect();
        let mut first_problem = None;
        for (index, dependency) in package.dependencies().to_vec().iter().enumerate() {
            let name = dependency.field("name").text();
            if vendored.iter().any(|known| known == name) || package.subcharts.iter().any(|sub| sub.meets(dependency)) {
                continue;
            }
            // The later ones are still read, since they are inputs.
            match self.dependency(&package, folder, dependency, repository, depth) {
                Ok(subchart) => package.subcharts.push(subchart),
                Err(problem) => {
                    let place = package.place_of_dependency(index).filter(|_| problem.place.is_none());
                    first_problem.get_or_insert(place.into_iter().fold(problem, Diagnostic::at));
                }
            }
        }
        first_problem.map_or(Ok(package), Err)
    }

    fn dependency(
        &mut self,
        parent: &Package,
        folder: &Path,
        dependency: &Value,
        repository: &Path,
        depth: usize,
    ) -> Result<Package, Diagnostic> {
        let (name, url) = (dependency.field("name").text(), dependency.field("repository").as_str());
        let range = scalar_text(dependency.field("version"));
        let Some(path) = url.and_then(|url| url.strip_prefix("file://")) else {
            let version = locked_version(parent, name, &range).unwrap_or(range);
            return self.remote(&Wanted { repository: url, name, version: &version });
        };
        let folder = lexical(&folder.join(path));
        self.inputs.push(folder.clone());
        let subchart = self.folder(&folder, repository, depth + 1)?;
        if subchart.meets(dependency) {
            return Ok(subchart);
        }
        let (found, version) = (subchart.name(), subchart.version());
        Err(refusal(format!("it needs `{name}` {range}, and `{}` holds `{found}` {version}", folder.display())))
    }

    fn walk(
        &mut self,
        folder: &Path,
        prefix: &str,
        rules: &[IgnoreRule],
        repository: &Path,
        files: &mut Files,
    ) -> Result<(), Diagnostic> {
        if prefix.matches('/').count() > DEEPEST_FOLDER {
            return Err(refusal(format!("its folders are nested more than {DEEPEST_FOLDER} deep")));
        }
        let listed = self.allowance.read(io::empty()).and_then(|_| fs::read_dir(folder)?.collect::<io::Result<_>>());
        let mut entries: Vec<fs::DirEntry> = listed.map_err(|cause| unreadable(folder, &cause))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
            let is_folder = path.is_dir();
            if entry.file_name() == ".git" || rules.iter().any(|rule| rule.hides(&name, is_folder)) {
                continue;
            }
            if let Some(target) = link_target(&path) {
                confine(&path, repository)?;
                self.inputs.push(target);
            }
            if is_folder {
                self.walk(&path, &format!("{name}/"), rules, repository, files)?;
            // In an archive, Helm would take a backslash for the end of a folder's name.
            } else if path.is_file() && !name.contains('\\') {
                files.insert(name, self.read(&path)?);
            } else {
                return Err(refusal(format!("`{}` is not a regular file with a portable name", path.display())));
            }
        }
        Ok(())
    }
}

fn locked_version(package: &Package, name: &str, range: &str) -> Option<String> {
    let lock = package.files.get("Chart.lock").or_else(|| package.files.get("requirements.lock"))?;
    let (_, lock) = parse_all("Chart.lock", lock).ok()?.into_iter().next()?;
    let entries = lock.field("dependencies").items().iter().filter(|entry| entry.field("name").text() == name);
    let range = Range::parse(range)?;
    entries.map(|entry| scalar_text(entry.field("version"))).find(|version| range.admits(version))
}

/// A line of `.helmignore`, which differs from one of `.gitignore`.
struct IgnoreRule {
    glob: Gitignore,
    is_negated: bool,
    is_for_folders: bool,
}

impl IgnoreRule {
    fn parse(line: &str) -> Option<Self> {
        let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
        let glob = line.trim_start_matches('!').trim_end_matches('/').replace('{', "\\{").replace('}', "\\}");
        let glob = GitignoreBuilder::new(".").add_line(None, &glob).ok()?.build().ok()?;
        Some(Self { glob, is_negated: line.starts_with('!'), is_for_folders: line.ends_with('/') })
    }

    /// Upstream quirk: `!` hides all that does not match, and brings nothing back.
    fn hides(&self, name: &str, is_folder: bool) -> bool {
        ((is_folder || !self.is_for_folders) && self.glob.matched(name, is_folder).is_ignore()) != self.is_negated
    }
}

/// The Git repository that `path` is written to be in, or else the working folder, or else the folder above `path`.
fn repository_of(path: &Path) -> PathBuf {
    let path = lexical(&std::path::absolute(path).unwrap_or_default());
    let working = std::env::current_dir().ok().filter(|working| path.starts_with(working));
    let checkout = path.ancestors().filter(|folder| !folder.is_symlink()).find(|folder| folder.join(".git").exists());
    let root = checkout.or(working.as_deref()).or(path.parent()).unwrap_or(&path);
    root.canonicalize().unwrap_or_else(|_| root.into())
}

/// A template can print any file of its chart, so none may be from outside the repository, or be Git's own.
fn confine(path: &Path, repository: &Path) -> Result<(), Diagnostic> {
    let real = path.canonicalize().map_err(|cause| unreadable(path, &cause))?;
    match real.strip_prefix(repository) {
        Ok(inner) if !inner.iter().any(|part| part == ".git") => Ok(()),
        _ => Err(refusal(format!("`{}` leads outside the repository", path.display()))),
    }
}

fn link_target(path: &Path) -> Option<PathBuf> {
    Some(lexical(&path.parent()?.join(fs::read_link(path).ok()?)))
}

/// Without `.`, and with `..` only at the start.
fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    if plain.as_os_str().is_empty() { ".".into() } else { plain }
}

pub(super) fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    refusal(crate::run::load::unreadable(&path.to_string_lossy(), cause).message)
}
