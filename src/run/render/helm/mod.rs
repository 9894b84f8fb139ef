//! Renders a chart. Helm sees only a checked copy of the chart and its values, in a folder of its own.

mod archives;
mod command;
mod folder;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod gather;
mod package;
mod piped;
mod schema;
mod stream;
mod trace;
mod values;
mod version;

use std::path::PathBuf;
use std::sync::Arc;

use super::{Output, Piece, Renderers, Setting};
use crate::kube::names;
use crate::source::{Diagnostic, Place};
use crate::yaml;
use gather::Gatherer;
pub(crate) use piped::traced_by_source;
use trace::Release;

/// What Helm calls a release that has no name.
const UNNAMED_RELEASE: &str = "release-name";

/// A chart in the repository, as the command line or the configuration names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HelmTarget {
    pub(crate) chart: PathBuf,
    pub(crate) values: Vec<PathBuf>,
    pub(crate) release: Option<String>,
    pub(crate) namespace: Option<String>,
}

pub(super) struct Install {
    pub(super) chart: Chart,
    /// Weakest first.
    pub(super) values: Vec<Values>,
    pub(super) release: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) includes_crds: bool,
    /// The HelmRelease or the Application's source, where a finding in a chart from elsewhere is placed.
    pub(super) declared_at: Option<Setting>,
}

pub(super) enum Chart {
    Folder(PathBuf),
    /// `repository` is an `https://` or `oci://` URL, if it is known. `version` may be a range.
    Remote {
        repository: Option<String>,
        name: String,
        version: String,
    },
}

pub(super) enum Values {
    File(PathBuf),
    /// A file of the chart itself, by its path within it.
    OfChart(PathBuf),
    /// A map.
    Inline(Setting),
    /// One `--set`, or `--set-string`. The name and the value are in that flag's syntax, escapes included.
    Parameter {
        name: String,
        value: Setting,
        is_string: bool,
    },
}

impl HelmTarget {
    /// The chart, and what sets this release of it apart: `charts/shop (prod.yaml, namespace shop)`.
    pub(super) fn name(&self) -> String {
        let files = self.values.iter().map(|file| file.display().to_string());
        let release = self.release.iter().map(|release| format!("release {release}"));
        let namespace = self.namespace.iter().map(|namespace| format!("namespace {namespace}"));
        let details: Vec<_> = files.chain(release).chain(namespace).collect();
        let chart = self.chart.display();
        if details.is_empty() { chart.to_string() } else { format!("{chart} ({})", details.join(", ")) }
    }

    pub(super) fn install(&self) -> Install {
        Install {
            chart: Chart::Folder(self.chart.clone()),
            values: self.values.iter().cloned().map(Values::File).collect(),
            release: self.release.clone(),
            namespace: self.namespace.clone(),
            includes_crds: true,
            declared_at: None,
        }
    }
}

impl Install {
    fn release_name(&self) -> &str {
        self.release.as_deref().unwrap_or(UNNAMED_RELEASE)
    }

    fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|namespace| !namespace.is_empty())
    }

    fn declaration(&self) -> Option<Place> {
        self.declared_at.as_ref().map(|setting| yaml::locate(&setting.origin, &setting.path).key)
    }

    /// How a message refers to it.
    fn title(&self) -> String {
        let chart = match &self.chart {
            Chart::Folder(folder) => format!("the chart `{}`", folder.display()),
            Chart::Remote { name, .. } => format!("the chart `{name}`"),
        };
        self.release.as_ref().map_or_else(|| chart.clone(), |release| format!("the release `{release}` of {chart}"))
    }

    fn check_names(&self) -> Result<(), Diagnostic> {
        let help = "use lower-case letters, digits and `-`, and start and end with a letter or a digit";
        if !names::is_dns_subdomain(self.release_name()) {
            return Err(refusal(format!("`{}` is not a valid release name", self.release_name())).with_help(help));
        }
        match self.namespace().filter(|name| !names::is_dns_word(name) || name.len() > names::MAX_LABEL) {
            Some(name) => Err(refusal(format!("`{name}` is not a valid namespace")).with_help(help)),
            None => Ok(()),
        }
    }

    /// Says which release a problem stopped, and places it there unless it has a place of its own.
    fn stopped_by(&self, mut problem: Diagnostic) -> Diagnostic {
        problem.message = format!("{} is not rendered: {}", self.title(), problem.message);
        match (self.declaration(), &self.chart) {
            _ if problem.place.is_some() => problem,
            (Some(place), _) => problem.at(place),
            (None, Chart::Folder(folder)) if problem.file.is_none() => problem.in_file(folder.to_string_lossy()),
            (None, _) => problem,
        }
    }
}

pub(super) fn inputs(install: &Install, renderers: &Renderers) -> Vec<PathBuf> {
    let offline = Renderers { allow_remote: false, ..renderers.clone() };
    let mut gatherer = Gatherer::new(install, &offline);
    // What cannot be read is reported when the chart is rendered.
    _ = gatherer.chart();
    gatherer.reader.inputs
}

pub(super) fn template(install: &Install, renderers: &Renderers) -> Output {
    let mut gatherer = Gatherer::new(install, renderers);
    match render(install, renderers, &mut gatherer) {
        Ok(pieces) => Output { pieces, problems: Vec::new(), inputs: gatherer.reader.inputs },
        Err(problem) => Output::failed(install.stopped_by(problem), gatherer.reader.inputs),
    }
}

fn render(install: &Install, renderers: &Renderers, gatherer: &mut Gatherer<'_>) -> Result<Vec<Piece>, Diagnostic> {
    let mut package = gatherer.chart()?;
    install.check_names()?;
    schema::check(&mut package, renderers.allow_remote)?;
    let given = install.values.iter().map(|values| gatherer.values(values, &package)).collect::<Result<Vec<_>, _>>()?;
    let documents = stream::documents(command::template(install, &package, &given, renderers.loader.threads)?)?;
    let release = Arc::new(Release::new(package, given, &documents, install.declaration()));
    // Flux and Argo CD fill in the namespace themselves, since they know the CRDs of the whole cluster.
    Ok(stream::pieces(documents, &release, install.namespace().filter(|_| install.declared_at.is_none())))
}

fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("render-failed", message)
}
