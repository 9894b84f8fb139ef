//! Renders a chart.

use std::path::PathBuf;
use std::process::Command;

use super::{Output, Renderers, Setting, process};
use crate::source::Diagnostic;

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
    /// One `--set`, or `--set-string`.
    Parameter {
        name: String,
        value: Setting,
        is_string: bool,
    },
}

impl HelmTarget {
    pub(super) fn name(&self) -> String {
        self.chart.display().to_string()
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

pub(super) fn inputs(install: &Install, _renderers: &Renderers) -> Vec<PathBuf> {
    let files =
        install.values.iter().filter_map(|values| if let Values::File(file) = values { Some(file) } else { None });
    let chart = if let Chart::Folder(folder) = &install.chart { Some(folder) } else { None };
    chart.into_iter().chain(files).cloned().collect()
}

pub(super) fn template(install: &Install, renderers: &Renderers) -> Output {
    let inputs = inputs(install, renderers);
    let (Chart::Folder(chart), [_, files @ ..]) = (&install.chart, inputs.as_slice()) else {
        return Output::failed(Diagnostic::notice("not-rendered", "the chart is not at hand"), inputs);
    };
    let mut command = Command::new("helm");
    command.arg("template").args(files.iter().map(|file| format!("--values={}", file.display()))).arg("--").arg(chart);
    match process::run(&mut command, renderers.loader.threads) {
        Ok(text) => Output { pieces: super::untraced(text, chart), problems: Vec::new(), inputs },
        Err(failure) => Output::failed(Diagnostic::error("render-failed", failure.describe("helm")), inputs),
    }
}
