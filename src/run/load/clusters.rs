//! Turns plain files and targets into clusters: sets of resources that see each other, and no others.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Discovered, Loader, Rereadable, Source, charts};
use crate::run::output::destination::real;
use crate::run::render::{Found, Renderers, Rendering, Target, find};
use crate::run::schedule::contain;
use crate::source::Diagnostic;

/// What a run is asked to render.
#[derive(Default)]
pub(crate) struct Targets {
    pub(crate) named: Vec<Target>,
    /// Whether the resources' folders are searched for more.
    pub(crate) searches: bool,
    pub(crate) allow_remote: bool,
    pub(crate) charts: Option<PathBuf>,
}

impl Targets {
    pub(crate) fn is_empty(&self) -> bool {
        self.named.is_empty() && !self.searches
    }

    pub(crate) fn renderers(&self, loader: &Loader) -> Renderers {
        Renderers { allow_remote: self.allow_remote, charts: self.charts.clone(), loader: loader.clone() }
    }

    /// Every target, each once, and the plain files. `as_written` finds those where nothing is searched for.
    pub(crate) fn discover(
        &self,
        resources: &[PathBuf],
        loader: &Loader,
        as_written: fn(&Loader, &[PathBuf]) -> Discovered,
    ) -> (Vec<Target>, Discovered) {
        let Found { targets: mut found, plain } = match self.searches {
            true => find(resources, &self.renderers(loader)),
            false => Found { targets: Vec::new(), plain: as_written(loader, resources) },
        };
        // A chart that is named with its values may well not render without them.
        let named: Vec<_> = self.named.iter().filter_map(chart_of).map(|chart| real(chart)).collect();
        found.retain(|target| chart_of(target).is_none_or(|chart| !named.contains(&real(chart))));
        let mut targets = Vec::new();
        for target in self.named.iter().cloned().chain(found) {
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        (targets, plain)
    }

    /// Renders in parallel. The clusters are in the order of `targets`.
    pub(crate) fn render(&self, targets: &[Target], loader: &Loader) -> Vec<Cluster> {
        let (renderers, mut clusters) = (self.renderers(loader), Vec::new());
        loader.threads.in_order(
            targets.iter(),
            |target| Cluster::all_of(target, &renderers),
            |own| clusters.extend(own),
        );
        clusters
    }
}

fn chart_of(target: &Target) -> Option<&PathBuf> {
    if let Target::Helm(helm) = target { Some(&helm.chart) } else { None }
}

#[derive(Clone)]
pub(crate) struct Cluster {
    /// `None` for the plain files, which together make one cluster.
    pub(crate) target: Option<Target>,
    pub(crate) name: Arc<str>,
    pub(crate) resources: Rereadable,
    pub(crate) problems: Vec<Diagnostic>,
    /// The files and folders that a renderer has read for it.
    pub(crate) inputs: Vec<PathBuf>,
}

impl Cluster {
    pub(crate) fn of_files(files: Vec<Source>, mut problems: Vec<Diagnostic>) -> Self {
        let resources = Rereadable::new(files, &mut problems);
        Self { target: None, name: "".into(), resources, problems, inputs: Vec::new() }
    }

    /// One for each cluster that `target` deploys to.
    pub(crate) fn all_of(target: &Target, renderers: &Renderers) -> Vec<Self> {
        let renderings = contain(|| target.render(renderers)).unwrap_or_else(|cause| {
            let name = target.name();
            let problem = Diagnostic::error("internal-error", format!("`{name}` could not be rendered: {cause}"));
            let problems = vec![problem.with_help("this is a bug in kyverno-rs; please report it")];
            vec![Rendering { name: name.into(), problems, ..Rendering::default() }]
        });
        renderings.into_iter().map(|rendering| Self::of_rendering(target, rendering)).collect()
    }

    fn of_rendering(target: &Target, rendering: Rendering) -> Self {
        let Rendering { name, documents, mut problems, inputs, .. } = rendering;
        if documents.is_empty() && problems.is_empty() {
            let notice = Diagnostic::notice("empty-input", format!("`{name}` renders no resource"));
            problems.push(notice.with_help("check its values, or its list of resources"));
        }
        let plain = Self::of_files(vec![Source::rendered(&name, documents)], problems);
        Self { target: Some(target.clone()), name, inputs, ..plain }
    }

    /// Puts the plain files before the `rendered` clusters. A chart among them is an error, unless it is rendered too.
    pub(crate) fn with_plain(
        mut rendered: Vec<Self>,
        mut plain: Discovered,
        resources: &[PathBuf],
        targets: &[Target],
    ) -> Vec<Self> {
        let covered = targets.iter().filter_map(chart_of).chain(rendered.iter().flat_map(|cluster| &cluster.inputs));
        plain.problems.extend(charts::set_aside(&mut plain.files, resources, covered));
        rendered.insert(0, Self::of_files(plain.files, plain.problems));
        rendered
    }

    /// Corrects what the reading of its documents has said, which takes each as a person wrote it.
    pub(crate) fn amend(&self, problems: &mut Vec<Diagnostic>) {
        let is_placeholder = |problem: &Diagnostic| problem.code == "unfilled-placeholder";
        match &self.target {
            None => {}
            Some(Target::Kustomize(_) | Target::Helm(_)) => {
                for problem in problems.iter_mut().filter(|problem| is_placeholder(problem)) {
                    problem.help = Some("if Flux fills it in, check the cluster's folder with `--flux`".into());
                }
            }
            // Nothing comes between these and the cluster.
            Some(Target::Flux(_) | Target::ArgoCd(_)) => problems.retain(|problem| !is_placeholder(problem)),
        }
    }
}
