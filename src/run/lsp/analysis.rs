//! Works out what one open file is, and all that there is to say about it.

use std::fs;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::File;
use super::project::{Project, Verdicts};
use super::rendering::feeds;
use super::workspace::Buffer;
use crate::engine::Outcome;
use crate::kube::Resource;
use crate::lint::{self, Linted};
use crate::policy::is_policy;
use crate::report::Violation;
use crate::run::lint::{Read, read_document};
use crate::run::load::kustomization::{self, Claim, Patches};
use crate::run::load::{charts, has_manifest_extension};
use crate::run::output::destination::real;
use crate::run::render::MISSING_RENDERER;
use crate::run::test::run_edited;
use crate::source::{Diagnostic, Place, Severity};
use crate::yaml;

#[derive(Default)]
pub(super) struct Analysis {
    /// The file's own resources, if it is judged as it is written.
    pub(super) outcomes: Vec<(Resource, Outcome)>,
    pub(super) violations: Vec<Shown>,
    /// Each with a place that bears on it. One without a place of its own is about the whole file.
    pub(super) problems: Vec<(Diagnostic, Option<Place>)>,
    /// The indexes of `problems`, by line and column.
    placed: FxHashMap<Option<(usize, usize)>, Vec<usize>>,
    /// Its verdict comes from a renderer that has not finished.
    pub(super) is_pending: bool,
}

pub(super) struct Shown {
    pub(super) violation: Violation,
    /// In the open file, where the violation's own place may not be.
    pub(super) place: Place,
    /// The rendered cluster that it was found in.
    pub(super) cluster: Option<usize>,
}

/// What a file is by its place, whatever it holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Whole,
    Patch,
    /// It may be a patch, but its kustomization cannot be read.
    Doubtful,
    Template,
}

impl Sort {
    pub(super) fn of(path: &Path, project: &Project) -> Self {
        if charts::is_template(path) {
            return Self::Template;
        }
        match project.patches.claimant(path).or_else(|| Patches::default().and_above([path].into_iter()).claimant(path))
        {
            Some(Claim::Patch(_)) => Self::Patch,
            Some(Claim::Unknown(_)) => Self::Doubtful,
            None => Self::Whole,
        }
    }
}

/// What `lint` reads in an open file.
pub(super) fn read_for_lint(project: &Project, file: &File) -> Read {
    let (source, silences) = (file.source.clone().unnamed(), project.setup.silences.clone());
    let mut all = Read::default();
    (all.silences, all.problems) = (silences, file.problems.clone());
    for part in &file.parts {
        let read = read_document(&source, Ok(part.document.clone()), project.loader());
        all.objects.extend(read.objects);
        all.silences.extend_with(&read.silences);
        all.problems.extend(read.problems);
    }
    all
}

/// Whether a file has a verdict only as part of a target.
pub(super) fn is_part_of_target(project: &Project, buffer: &Buffer) -> bool {
    let path = &buffer.path;
    match buffer.sort {
        Sort::Template | Sort::Patch => true,
        _ if project.policy_files.contains(path) && !project.finds_policies => false,
        _ => path.file_name().is_some_and(kustomization::is_file_name) || path.with_file_name("Chart.yaml").is_file(),
    }
}

pub(super) fn analyse(project: &Project, buffer: &Buffer) -> Analysis {
    let (mut analysis, path) = (Analysis::default(), &buffer.path);
    let is_shown = |_: &_| !buffer.is_deleted && !project.loader().ignore.is_configured_out(path);
    let Some(file) = project.files.get(path).filter(is_shown) else { return analysis };
    let is_as_saved = || fs::read_to_string(path).is_ok_and(|saved| buffer.text.is_saved_as(&saved));
    if project.home.config.as_ref() == Some(path) {
        let problems = project.setup.problems.iter().filter(|_| is_as_saved());
        problems.chain(&syntax_errors(file)).for_each(|problem| analysis.add(problem.clone(), None));
        return analysis;
    }
    let is_plain = project.plain_files.contains(path);
    let is_named = (is_plain && !project.finds_resources)
        || (!project.finds_policies && project.policy_files.contains(path))
        || project.exception_files.contains(path)
        || project.state_files.contains(path);
    let is_yaml = buffer.is_untitled || has_manifest_extension(path);
    let is_test = file.mentions("policies") && file.mentions("results");
    let is_ours = is_named || (is_yaml && (is_test || file.mentions("apiVersion")));
    if buffer.sort == Sort::Patch {
        syntax_errors(file).into_iter().for_each(|problem| analysis.add(problem, None));
    } else if is_ours && buffer.sort != Sort::Template {
        analysis.lint(project, file);
        let is_outside = buffer.is_untitled || (project.finds_resources && !path.starts_with(&project.home.folder));
        if (is_plain || is_outside) && buffer.sort != Sort::Doubtful {
            analysis.judge(project, file);
        }
    }
    let rendered = &project.rendered;
    if rendered.saved.iter().any(|(own, text)| own == path && buffer.text.is_saved_as(text)) {
        analysis.take_rendered(project, buffer, !is_plain && !file.mentions("Policy"));
    } else {
        let is_fed = !is_plain && analysis.problems.is_empty() && is_part_of_target(project, buffer);
        analysis.is_pending = rendered.is_running && is_fed && is_as_saved();
    }
    analysis
}

fn syntax_errors(file: &File) -> Vec<Diagnostic> {
    file.parts.iter().filter_map(|part| yaml::parse(&part.document).err()).chain(file.problems.clone()).collect()
}

fn start_of(problem: &Diagnostic) -> Option<(usize, usize)> {
    problem.place.as_ref().map(|place| (place.line, place.column))
}

impl Analysis {
    /// `lint`, `test` and `apply` may each find the same fault.
    fn add(&mut self, problem: Diagnostic, related: Option<Place>) {
        if !self.beside(&problem).any(|other| other.message == problem.message) {
            self.placed.entry(start_of(&problem)).or_default().push(self.problems.len());
            self.problems.push((problem, related));
        }
    }

    /// The known problems that have the place of `problem`.
    fn beside<'a>(&'a self, problem: &'a Diagnostic) -> impl Iterator<Item = &'a Diagnostic> {
        let indexes = self.placed.get(&start_of(problem)).into_iter().flatten();
        indexes.filter_map(|index| Some(&self.problems.get(*index)?.0)).filter(|other| other.place == problem.place)
    }

    fn lint(&mut self, project: &Project, file: &File) {
        let name = &file.source.name;
        let Read { mut objects, silences, problems, .. } = read_for_lint(project, file);
        let may_be_test = !objects.is_empty() && file.mentions("results");
        let mut notices = Vec::new();
        if let Some(rules) = project.rules().filter(|_| file.mentions("Exception") || file.mentions("Binding")) {
            let policies = rules.policies.iter().filter(|it| it.info.origin.document.file != *name).cloned().map(Ok);
            objects.extend(policies.chain(rules.refused.iter().cloned().map(Err)).map(Linted::beside));
            notices.extend(rules.prepared.problems.iter().filter(|it| it.code == "ignored-exception").cloned());
        }
        let is_shown = |finding: &Diagnostic| finding.file.as_ref() == Some(name) && !silences.hide(finding);
        for finding in lint::conclude(objects, &project.definitions, problems).into_iter().chain(notices) {
            if is_shown(&finding) {
                self.add(finding, None);
            }
        }
        let holds_objects = || file.parts.iter().any(|part| !part.objects().resources.is_empty());
        let Some(path) = file.source.path().filter(|_| may_be_test && !holds_objects()) else { return };
        let run = run_edited(path, &file.source, project.loader(), project.tests_as_cluster);
        run.tests.iter().flat_map(|test| test.failures()).for_each(|(failure, rule)| self.add(failure, rule));
        for problem in run.problems {
            let is_new = self.beside(&problem).next().is_none();
            if is_shown(&problem) && is_new {
                self.add(problem, None);
            } else if problem.is_error() && run.tests.is_empty() && self.problems.is_empty() {
                self.add_from_elsewhere(problem);
            }
        }
    }

    fn add_from_elsewhere(&mut self, mut problem: Diagnostic) {
        let place = problem.place.take().map(|place| *place);
        self.add(problem, place);
    }

    fn judge(&mut self, project: &Project, file: &File) {
        let mut resources = Vec::new();
        for objects in file.parts.iter().map(|part| part.objects()) {
            let is_subject = |object: &&Resource| !project.finds_resources || !is_policy(&object.value);
            resources.extend(objects.resources.iter().filter(is_subject).cloned());
            // What is wrong with a policy is for `lint` to say.
            let problems = objects.problems.iter().filter(|_| !objects.resources.iter().any(|it| is_policy(&it.value)));
            problems.for_each(|problem| self.add(problem.clone(), None));
        }
        let Verdicts { outcomes, violations, problems } = project.judge(None, &resources);
        self.outcomes = outcomes;
        for violation in violations {
            // A generated resource may be placed in its policy.
            let first = resources.first().filter(|_| violation.place.file != file.source.name);
            let place = first.map_or_else(|| violation.place.clone(), |it| yaml::start(&it.origin));
            self.violations.push(Shown { violation, place, cluster: None });
        }
        for problem in problems.into_iter().filter(|problem| problem.file.as_ref() == Some(&file.source.name)) {
            self.add(problem, None);
        }
    }

    /// `needs_target` says that a target which fails leaves the file without a verdict.
    fn take_rendered(&mut self, project: &Project, buffer: &Buffer, needs_target: bool) {
        let is_here = |name: &str| real(name.as_ref()) == buffer.path;
        let key = |violation: &Violation, place: &Place| (violation.id.clone(), place.line, place.column);
        let mut shown: FxHashSet<_> = self.violations.iter().map(|it| key(&it.violation, &it.place)).collect();
        let clusters = project.rendered.clusters.iter().enumerate();
        for (index, cluster) in clusters.filter(|(_, cluster)| feeds(&buffer.path, &cluster.inputs)) {
            for problem in &cluster.problems {
                if problem.file.as_deref().is_some_and(is_here) && problem.code != MISSING_RENDERER {
                    self.add(problem.clone(), None);
                } else if problem.is_error() && needs_target {
                    self.add_from_elsewhere(Diagnostic { severity: Severity::Warning, ..problem.clone() });
                }
            }
            for violation in project.verdicts_of_rendered(index).into_iter().flat_map(|it| &it.violations) {
                // A template has its share in a fault whose value comes from another file.
                let home = || (buffer.sort == Sort::Template).then(|| yaml::start(&violation.resource.origin));
                let marks = [&violation.place].into_iter().chain(violation.others.iter().map(|(place, _)| place));
                let own = marks.into_iter().find(|place| is_here(&place.file)).cloned();
                let Some(place) = own.or_else(|| home().filter(|place| is_here(&place.file))) else { continue };
                // One fault in a base is shown once for all of its targets.
                if shown.insert(key(violation, &place)) {
                    self.violations.push(Shown { violation: violation.clone(), place, cluster: Some(index) });
                }
            }
        }
    }
}
