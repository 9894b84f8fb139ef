//! Reads what a release needs from the repository: the chart, its dependencies and the values.

use std::path::{Component, Path};

use super::archives::{self, Wanted};
use super::folder::{Reader, confine, lexical, link_target, repository_of};
use super::package::{MOST_NESTING, Package, parse_all, scalar_text, shown_path};
use super::values::Given;
use super::version::Range;
use super::{Chart, Install, Values, refusal};
use crate::run::render::Renderers;
use crate::source::Diagnostic;
use crate::value::Value;

pub(super) struct Gatherer<'a> {
    install: &'a Install,
    renderers: &'a Renderers,
    pub(super) reader: Reader,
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
        Self { install, renderers, reader: Reader::new(inputs) }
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
        // A pipe, as in `<(sops -d values.yaml)`, has no real path.
        if file.is_file() {
            confine(file, repository)?;
        }
        let bytes = self.reader.read(file)?;
        Ok(Given::File { name, bytes, is_editable: true })
    }

    fn archive(&mut self, file: &Path) -> Result<Package, Diagnostic> {
        let bytes = self.reader.read(file)?;
        Package::of_archive(&bytes, &file.to_string_lossy(), &mut self.reader.allowance, 0)
    }

    fn remote(&mut self, wanted: &Wanted<'_>) -> Result<Package, Diagnostic> {
        self.reader.inputs.extend(self.renderers.charts.clone().filter(|folder| !self.reader.inputs.contains(folder)));
        archives::obtain(wanted, self.renderers, &mut self.reader.allowance)
    }

    /// The chart with the dependencies that `helm dependency build` would add.
    fn folder(&mut self, folder: &Path, repository: &Path, depth: usize) -> Result<Package, Diagnostic> {
        if depth > MOST_NESTING {
            return Err(refusal("its `file://` dependencies form a loop"));
        }
        let mut package = self.reader.chart(folder, repository)?;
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
        self.reader.inputs.push(folder.clone());
        let subchart = self.folder(&folder, repository, depth + 1)?;
        if subchart.meets(dependency) {
            return Ok(subchart);
        }
        let (found, version) = (subchart.name(), subchart.version());
        Err(refusal(format!("it needs `{name}` {range}, and `{}` holds `{found}` {version}", folder.display())))
    }
}

fn locked_version(package: &Package, name: &str, range: &str) -> Option<String> {
    let lock = package.files.get("Chart.lock").or_else(|| package.files.get("requirements.lock"))?;
    let (_, lock) = parse_all("Chart.lock", lock).ok()?.into_iter().next()?;
    let entries = lock.field("dependencies").items().iter().filter(|entry| entry.field("name").text() == name);
    let range = Range::parse(range)?;
    entries.map(|entry| scalar_text(entry.field("version"))).find(|version| range.admits(version))
}
