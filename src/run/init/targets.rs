//! Chooses the targets of a configuration by rendering them: what Flux or Argo CD deploys is checked through those.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::entry;
use super::files::{Controller, Files};
use crate::policy::{is_exception, is_policy};
use crate::run::load::kustomization::FILE_NAMES;
use crate::run::output::destination::{real, tidy};
use crate::run::render::{MISSING_RENDERER, Renderers, Target};
use crate::source::{Diagnostic, Severity};
use crate::value::Arrange;
use crate::yaml;

#[derive(Default)]
pub(super) struct Chosen {
    pub(super) targets: Vec<Target>,
    /// Those that gave only errors.
    pub(super) broken: Vec<Target>,
    pub(super) renders_policies: bool,
    pub(super) notices: Vec<Diagnostic>,
    /// The real paths that the Flux and Argo CD targets read.
    deployed: FxHashSet<PathBuf>,
}

/// What a target gave.
struct Trial {
    target: Target,
    inputs: FxHashSet<PathBuf>,
    errors: Vec<Diagnostic>,
    is_empty: bool,
    has_policy: bool,
    has_application: bool,
}

impl Trial {
    fn of(target: Target, renderers: &Renderers) -> Self {
        let renderings = target.render(renderers);
        let documents = renderings.iter().flat_map(|rendering| &rendering.documents);
        let objects: Vec<_> = documents.filter_map(|document| yaml::parse(document).ok()).collect();
        let problems = renderings.iter().flat_map(|rendering| &rendering.problems);
        Self {
            target,
            inputs: renderings.iter().flat_map(|rendering| &rendering.inputs).map(|input| real(input)).collect(),
            errors: problems.filter(|problem| problem.is_error()).cloned().collect(),
            is_empty: objects.is_empty(),
            has_policy: objects.iter().any(|object| is_policy(object) && !is_exception(object)),
            has_application: objects.iter().any(|object| Controller::of(object) == Some(Controller::ArgoCd)),
        }
    }

    /// A renderer that is missing on this machine says nothing about the target.
    fn is_broken(&self) -> bool {
        self.is_empty && self.errors.iter().any(|error| error.code != MISSING_RENDERER)
    }
}

impl Chosen {
    pub(super) fn among(found: Vec<Target>, files: &Files, renderers: &Renderers) -> Self {
        let mut chosen = Self::default();
        let clusters =
            files.with(Controller::Flux).map(|(file, is_plain)| (!is_plain, cluster_folder(file), real(file)));
        chosen.add_outermost(clusters.map(|(later, folder, file)| (later, Target::Flux(folder), file)), renderers);

        let mut trials = Vec::new();
        let undeployed = found.into_iter().filter(|target| !reads(&chosen.deployed, target)).collect::<Vec<_>>();
        let threads = renderers.loader.threads;
        threads.in_order(undeployed.into_iter(), |target| Trial::of(target, renderers), |trial| trials.push(trial));

        let (rendered, mut trials): (Vec<_>, Vec<_>) = trials.into_iter().partition(|trial| trial.has_application);
        let rendered = rendered.iter().map(|trial| entry(&trial.target).1).map(|it| (it.to_owned(), real(it)));
        let plain = files.with(Controller::ArgoCd).filter(|(_, is_plain)| *is_plain);
        let folders = plain.map(|(file, _)| (tidy(file.parent().unwrap_or(file)), real(file))).chain(rendered);
        chosen.add_outermost(folders.map(|(folder, source)| (false, Target::ArgoCd(folder), source)), renderers);

        trials.retain(|trial| !reads(&chosen.deployed, &trial.target));
        trials.into_iter().for_each(|trial| chosen.add(trial));
        chosen
    }

    pub(super) fn deploys(&self, file: &Path) -> bool {
        holds(&self.deployed, &real(file))
    }

    /// Adds those that no other leads to. Each comes with whether to try it late, and the real path that suggested it.
    fn add_outermost(&mut self, candidates: impl Iterator<Item = (bool, Target, PathBuf)>, renderers: &Renderers) {
        let mut candidates: Vec<_> = candidates.collect();
        candidates.arrange_by_key(|(is_late, target, _)| (*is_late, entry(target).1.iter().count()));
        let mut trials: Vec<(Trial, PathBuf)> = Vec::new();
        for (_, target, source) in candidates {
            let covers = |(trial, _): &(Trial, PathBuf)| trial.target == target || holds(&trial.inputs, &source);
            if !holds(&self.deployed, &source) && !trials.iter().any(covers) {
                let trial = Trial::of(target, renderers);
                trials.retain(|(_, earlier)| trial.is_broken() || !holds(&trial.inputs, earlier));
                trials.push((trial, source));
            }
        }
        for (mut trial, _) in trials {
            if !trial.is_broken() {
                self.deployed.extend(trial.inputs.drain());
            }
            self.add(trial);
        }
    }

    fn add(&mut self, trial: Trial) {
        self.renders_policies |= trial.has_policy;
        if trial.is_broken() {
            let first = trial.errors.into_iter().next();
            self.notices.extend(first.map(|error| left_out(entry(&trial.target).1, error)));
            return self.broken.push(trial.target);
        }
        for error in trial.errors {
            let notice = Diagnostic { severity: Severity::Notice, ..error };
            let is_said = |said: &Diagnostic| *said == notice || [said.code, notice.code] == [MISSING_RENDERER; 2];
            if !self.notices.iter().any(is_said) {
                self.notices.push(notice);
            }
        }
        self.targets.push(trial.target);
    }
}

fn holds(inputs: &FxHashSet<PathBuf>, real: &Path) -> bool {
    real.ancestors().any(|path| inputs.contains(path))
}

/// Whether a kustomization or a chart is itself among `inputs`. A folder above it may be read without entering it.
fn reads(inputs: &FxHashSet<PathBuf>, target: &Target) -> bool {
    let folder = real(entry(target).1);
    match target {
        Target::Helm(_) => inputs.contains(&folder) || inputs.contains(&folder.join("Chart.yaml")),
        _ => FILE_NAMES.iter().any(|name| inputs.contains(&folder.join(name))),
    }
}

/// The folder that Flux would be pointed at, for a file with one of its Kustomizations.
fn cluster_folder(file: &Path) -> PathBuf {
    let is_bootstrapped = |folder: &&Path| folder.join("flux-system/gotk-sync.yaml").is_file();
    let own = file.parent().unwrap_or(file);
    // In `clusters/prod/flux-system/`, say, of a cluster that was set up in another way.
    let above = own.parent().filter(|_| own.ends_with("flux-system"));
    tidy(own.ancestors().find(is_bootstrapped).or(above).unwrap_or(own))
}

pub(super) fn left_out(path: &Path, cause: Diagnostic) -> Diagnostic {
    let message = format!("`{}` is left out: {}", path.display(), cause.message);
    let file = cause.file.or_else(|| Some(path.to_string_lossy().into()));
    Diagnostic { severity: Severity::Notice, code: "left-out", message, file, ..cause }
}
