//! The flags that name what to render, and the configuration's part in them.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, ValueHint};

use crate::run::load::Targets;
use crate::run::load::config::Config;
use crate::run::output::destination::tidy;
use crate::run::render::{HelmTarget, Target};
use crate::source::Diagnostic;
use crate::value::Arrange;

const TARGETS: [&str; 4] = ["kustomize", "helm", "flux", "argocd"];
const OUTPUTS: [&str; 3] = ["output", "report", "write-baseline"];

// The targets are read from the matches, which know their order.
#[derive(Args)]
pub(super) struct TargetFlags {
    /// Check what `kustomize build` gives for this folder. Repeat it for more
    #[arg(long, id = "kustomize", value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Rendering")]
    _kustomize: Vec<PathBuf>,

    /// Check what `helm template` gives for this chart. Repeat it for more
    #[arg(long, id = "helm", value_name = "CHART", value_hint = ValueHint::AnyPath, help_heading = "Rendering")]
    _helm: Vec<PathBuf>,

    /// A values file for the --helm before it. Repeat it for more; the last one wins
    #[arg(long = "helm-values", id = "helm_values", value_name = "FILE")]
    #[arg(value_hint = ValueHint::FilePath, help_heading = "Rendering")]
    _helm_values: Vec<PathBuf>,

    /// Check what Flux deploys from this cluster's folder. Repeat it for more
    #[arg(long, id = "flux", value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Rendering")]
    _flux: Vec<PathBuf>,

    /// Check what the Argo CD Applications in this folder deploy. Repeat it for more
    #[arg(long, id = "argocd", value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Rendering")]
    _argocd: Vec<PathBuf>,

    /// Render the root kustomizations and the charts in the folders of --resource
    #[arg(long, help_heading = "Rendering")]
    render: bool,

    /// A folder of pulled chart archives, for the releases of remote charts
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Rendering")]
    charts: Option<PathBuf>,

    /// Let kustomize fetch remote bases, and Helm pull missing charts into --charts
    #[arg(long, help_heading = "Rendering")]
    allow_remote: bool,

    #[arg(skip)]
    pub(super) named: Vec<Target>,
}

impl TargetFlags {
    /// `typed` is the command line alone, without the configuration's words.
    pub(super) fn resolve(
        &mut self,
        (command, typed): &(String, ArgMatches),
        config: Option<&Config>,
    ) -> Result<(), Vec<Diagnostic>> {
        self.named = in_order(typed).map_err(|problem| vec![problem])?;
        let Some(config) = config else { return Ok(()) };
        self.charts = self.charts.take().or(config.charts().map_err(|problem| vec![problem])?);
        let mut in_force = Vec::new();
        if !names_resources(typed) {
            self.named = config.targets()?;
            in_force.extend([vec!["resources"], vec!["flags", command, "resource"]]);
        }
        if command == "apply" {
            let outputs = OUTPUTS.into_iter().filter(|flag| !is_typed(typed, &flag.replace('-', "_")));
            in_force.extend(outputs.map(|flag| vec!["flags", command, flag]));
        }
        if self.named.is_empty() && !self.render {
            return Ok(());
        }
        let escapes: Vec<_> = in_force.iter().flat_map(|keys| config.escapes(keys)).collect();
        if escapes.is_empty() { Ok(()) } else { Err(escapes) }
    }

    /// For a run without `--resource`.
    pub(super) fn has_nowhere_to_search(&self) -> bool {
        self.render && self.named.is_empty()
    }

    pub(super) fn into_targets(self) -> Targets {
        Targets { named: self.named, searches: self.render, allow_remote: self.allow_remote, charts: self.charts }
    }
}

/// Whether the command line says what to check. That replaces both `resources` and `render` of the configuration.
pub(super) fn names_resources(typed: &ArgMatches) -> bool {
    TARGETS.into_iter().chain(["resource"]).any(|id| is_typed(typed, id))
}

fn is_typed(typed: &ArgMatches, id: &str) -> bool {
    typed.value_source(id) == Some(ValueSource::CommandLine)
}

fn in_order(typed: &ArgMatches) -> Result<Vec<Target>, Diagnostic> {
    let of_flag = |id| {
        let paths = typed.get_many::<PathBuf>(id).into_iter().flatten().map(|path| tidy(path));
        typed.indices_of(id).into_iter().flatten().zip(paths).map(move |(index, path)| (index, id, path))
    };
    let mut flags: Vec<_> = TARGETS.into_iter().chain(["helm_values"]).flat_map(of_flag).collect();
    flags.arrange();
    let mut targets = Vec::new();
    for (_, id, path) in flags {
        match id {
            "kustomize" => targets.push(Target::Kustomize(path)),
            "flux" => targets.push(Target::Flux(path)),
            "argocd" => targets.push(Target::ArgoCd(path)),
            "helm" => {
                targets.push(Target::Helm(HelmTarget {
                    chart: path,
                    values: Vec::new(),
                    release: None,
                    namespace: None,
                }));
            }
            _ => {
                let last =
                    targets.iter_mut().rev().find_map(|it| if let Target::Helm(it) = it { Some(it) } else { None });
                let stray = || {
                    Diagnostic::error("usage", "`--helm-values` has no `--helm` before it")
                        .with_help("name the chart first, as in `--helm CHART --helm-values FILE`")
                };
                last.ok_or_else(stray)?.values.push(path);
            }
        }
    }
    Ok(targets)
}
