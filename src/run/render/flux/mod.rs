//! Follows Flux's Kustomizations and HelmReleases from the folder of a cluster.

mod envsubst;
mod known;
mod kustomization;
mod post_build;
mod post_render;
mod release;
mod scan;
mod sources;

use std::mem;
use std::path::{Path, PathBuf};

use known::Known;
use sources::Sources;

use super::gitops::{Budget, Cluster, Object, Repository, Scopes, Yield, in_parallel};
use super::{Output, Renderers, Rendering, Setting};
use crate::kube::Identity;
use crate::value::Value;

pub(super) fn render(folder: &Path, name: &str, renderers: &Renderers) -> Rendering {
    let (repository, folder) = match Repository::around(folder) {
        Ok(found) => found,
        Err(problem) => return Output::failed(problem, vec![folder.into()]).into_rendering(name),
    };
    let mut walk = Walk { repository: &repository, folder: &folder, renderers, state: State::default() };
    walk.start();
    while walk.advance_kustomizations() || walk.install_releases() {}
    walk.state.cluster.into_rendering(name, walk.state.inputs)
}

struct Walk<'a> {
    repository: &'a Repository,
    folder: &'a Path,
    renderers: &'a Renderers,
    state: State,
}

#[derive(Default)]
struct State {
    cluster: Cluster,
    inputs: Vec<PathBuf>,
    known: Known,
    scopes: Scopes,
    budget: Budget,
    /// Each with its spec.
    followed: Vec<(Identity, Value)>,
    /// The Kustomizations that wait for their source.
    unbuilt: Vec<Job>,
    /// Those that wait for their variables.
    built: Vec<(Job, Yield)>,
    releases: Vec<Job>,
}

/// A Kustomization or a HelmRelease.
struct Job {
    owner: Object,
    spec: Setting,
}

impl Job {
    fn of(owner: &Object) -> Self {
        Self { owner: owner.clone(), spec: owner.root().entry("spec") }
    }

    /// The ConfigMaps and Secrets that it reads variables from, and that have not been found.
    fn awaited(&self, known: &Known) -> Vec<Setting> {
        let mut references = self.spec.part("postBuild.substituteFrom").items();
        references.retain(|reference| known.find(&self.owner, reference).is_none());
        references
    }
}

fn is_kustomization(object: &Object) -> bool {
    object.group_and_kind() == ("kustomize.toolkit.fluxcd.io", "Kustomization")
}

impl Walk<'_> {
    fn sources<'a>(&'a self, known: &'a Known) -> Sources<'a> {
        Sources { repository: self.repository, cluster_folder: self.folder, known }
    }

    /// The cluster's folder usually holds the Kustomization that deploys it, whose version of it is the one to check.
    fn start(&mut self) {
        let mut found = Yield::of(|found| {
            kustomization::build_folder(self.folder, None, Vec::new(), self.repository, self.renderers, found);
            Ok(())
        });
        let mut known = Known::default();
        found.objects.iter().for_each(|object| known.learn(object));
        let own = found.objects.iter().filter(|object| is_kustomization(object)).map(Job::of).find(|job| {
            let place = self.sources(&known).locate(&job.owner, &job.spec.entry("sourceRef"), &job.spec.entry("path"));
            place.is_ok_and(|place| place == self.folder)
        });
        if let Some(job) = own {
            self.state.followed.push((Identity::of(&job.owner.value), job.spec.value.clone()));
            if kustomization::has_changes(&job.spec) {
                let mut changed = self.build(&job, &known);
                if !changed.objects.is_empty() {
                    changed.inputs.append(&mut found.inputs);
                    return self.state.built.push((job, changed));
                }
                found.problems.append(&mut changed.problems);
            }
        }
        self.state.deploy(found, None);
    }

    fn build(&self, job: &Job, known: &Known) -> Yield {
        Yield::of(|found| kustomization::build(&job.owner, &job.spec, &self.sources(known), self.renderers, found))
    }

    /// Returns whether there was anything to do. What waits for an object goes without it only when nothing else can go on.
    fn advance_kustomizations(&mut self) -> bool {
        let (known, unbuilt) = (mem::take(&mut self.state.known), mem::take(&mut self.state.unbuilt));
        let is_settled = |job: &Job| self.sources(&known).is_settled(&job.owner, &job.spec.entry("sourceRef"));
        let (mut ready, mut waiting): (Vec<_>, Vec<_>) = unbuilt.into_iter().partition(is_settled);
        let has_variables = |(job, _): &mut (Job, Yield)| job.awaited(&known).is_empty();
        let mut complete: Vec<_> = self.state.built.extract_if(.., has_variables).collect();
        if ready.is_empty() && complete.is_empty() {
            complete = self.state.take_leading(&known);
        }
        if ready.is_empty() && complete.is_empty() {
            ready = mem::take(&mut waiting);
        }
        if ready.is_empty() && complete.is_empty() {
            complete = mem::take(&mut self.state.built);
        }
        let is_busy = !ready.is_empty() || !complete.is_empty();
        let built = in_parallel(self.renderers, ready, |job| (self.build(&job, &known), job));
        self.state.built.extend(built.into_iter().map(|(found, job)| (job, found)));
        (self.state.known, self.state.unbuilt) = (known, waiting);
        for (job, mut found) in complete {
            found.objects.iter_mut().for_each(|object| object.descend_from(&job.owner));
            if !found.objects.is_empty() {
                let outcome = post_build::substitute(&job.owner, &job.spec, &self.state.known, &mut found);
                found.problems.extend(outcome.err());
            }
            kustomization::add_common_metadata(&job.spec, &mut found.objects);
            self.state.deploy(found, None);
        }
        is_busy
    }

    /// Releases come last, when every source and every ConfigMap of values has been found.
    fn install_releases(&mut self) -> bool {
        let releases = mem::take(&mut self.state.releases);
        let sources = self.sources(&self.state.known);
        let installed = in_parallel(self.renderers, releases, |job| {
            (Yield::of(|found| release::install(&job.owner, &job.spec, &sources, self.renderers, found)), job)
        });
        let is_busy = !installed.is_empty();
        installed.iter().for_each(|(found, _)| self.state.scopes.learn(&found.objects));
        for (mut found, job) in installed {
            found.objects.iter_mut().for_each(|object| object.descend_from(&job.owner));
            self.state.deploy(found, release::namespace(&job.owner, &job.spec));
        }
        is_busy
    }
}

impl State {
    /// Takes the waiting Kustomizations that give what another waits for, or else those that lead on to more.
    fn take_leading(&mut self, known: &Known) -> Vec<(Job, Yield)> {
        let awaited: Vec<_> = self.built.iter().map(|(job, _)| (job.owner.clone(), job.awaited(known))).collect();
        let is_awaited = |object: &Object| {
            awaited.iter().any(|(owner, all)| all.iter().any(|reference| known::is_named(object, owner, reference)))
        };
        let leads_on = |object: &Object| {
            is_kustomization(object) || matches!(object.kind(), "GitRepository" | "ArtifactGenerator")
        };
        let mut take = |test: &dyn Fn(&Object) -> bool| -> Vec<_> {
            self.built.extract_if(.., |(_, found)| found.objects.iter().any(test)).collect()
        };
        Some(take(&is_awaited)).filter(|taken| !taken.is_empty()).unwrap_or_else(|| take(&leads_on))
    }

    fn deploy(&mut self, mut found: Yield, namespace: Option<Setting>) {
        self.inputs.append(&mut found.inputs);
        self.cluster.problems.append(&mut found.problems);
        self.scopes.learn(&found.objects);
        if let Some(namespace) = namespace {
            self.scopes.place(&mut found.objects, &namespace);
        }
        for object in &found.objects {
            if self.cluster.deploy(object) {
                self.known.learn(object);
                self.follow(object);
            }
        }
    }

    fn follow(&mut self, object: &Object) {
        let queue = match object.group_and_kind() {
            _ if is_kustomization(object) => &mut self.unbuilt,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => &mut self.releases,
            ("fluxcd.controlplane.io", "ResourceSet") => {
                let notice = object.not_rendered(&object.root(), "the Flux Operator fills in its templates");
                return self.cluster.problems.push(notice);
            }
            _ => return,
        };
        let key = (Identity::of(&object.value), object.value.field("spec").clone());
        if !object.is_encrypted()
            && !self.followed.contains(&key)
            && self.budget.allows(object, &mut self.cluster.problems)
        {
            self.followed.push(key);
            queue.push(Job::of(object));
        }
    }
}

/// Substitutes in `text`, where `a` is unset, `b` and `c` are unknown, and any other variable is `value`.
#[cfg(fuzzing)]
pub(crate) fn substitute_all(text: &str, value: &str) -> Option<String> {
    let look_up = |name: &str| match name {
        "a" => envsubst::Variable::Unset,
        "b" | "c" => envsubst::Variable::Unknown { is_set: name == "b" },
        _ => envsubst::Variable::Set(value),
    };
    envsubst::substitute(text, &look_up).ok().map(|done| done.text)
}
