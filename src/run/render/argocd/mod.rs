//! Follows Argo CD's Applications from a folder.

mod chart;
mod options;
mod source;

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use source::Application;

use super::gitops::{self, Budget, Cluster, Entry, Object, Repository, Scopes, Yield, has_chart, has_kustomization};
use super::kustomize::Build;
use super::{HelmTarget, Output, Renderers, Rendering};
use crate::kube::Identity;
use crate::run::load::has_manifest_extension;
use crate::source::Diagnostic;
use crate::value::Value;

/// The key of the cluster that Argo CD runs in.
const IN_CLUSTER: &str = "";

pub(super) fn render(folder: &Path, name: &str, renderers: &Renderers) -> Vec<Rendering> {
    let (repository, folder) = match Repository::around(folder) {
        Ok(found) => found,
        Err(problem) => return vec![Output::failed(problem, vec![folder.into()]).into_rendering(name)],
    };
    let mut unentered = Vec::new();
    let mut first = Yield::of(|found| {
        unentered = read_folder(&folder, &repository, renderers, found);
        Ok(())
    });
    let mut walk = Walk { own_urls: repository.remotes.clone(), ..Walk::default() };
    walk.cluster(IN_CLUSTER).problems.append(&mut first.problems);
    first.objects.iter().for_each(|object| walk.follow(object));
    while !walk.pending.is_empty() {
        walk.advance(&repository, renderers, &mut first.objects);
    }
    unentered.retain(|folder| !walk.inputs.iter().any(|input| input.starts_with(folder)));
    let own = walk.cluster(IN_CLUSTER);
    first.objects.iter().for_each(|object| _ = own.deploy(object));
    own.problems.extend(unentered.iter().map(|folder| {
        let name = folder.display().to_string();
        Diagnostic::notice("not-rendered", format!("`{name}` is not checked: no Application deploys it")).in_file(name)
    }));
    walk.inputs.append(&mut first.inputs);
    let rendering = |(key, cluster): (String, Cluster)| {
        let name = if key == IN_CLUSTER { name.to_owned() } else { format!("{name}@{key}") };
        cluster.into_rendering(&name, walk.inputs.clone())
    };
    walk.clusters.into_iter().map(rendering).collect()
}

/// Returns the charts and kustomizations further down, which are left to the Applications that name them.
fn read_folder(folder: &Path, repository: &Repository, renderers: &Renderers, found: &mut Yield) -> Vec<PathBuf> {
    if has_kustomization(folder) {
        found.build(&Build::of(folder), None, repository, renderers);
        return Vec::new();
    }
    if has_chart(folder) {
        let chart = HelmTarget { chart: folder.into(), values: Vec::new(), release: None, namespace: None };
        found.install(&chart.install(), false, renderers);
        return Vec::new();
    }
    found.inputs.push(folder.into());
    let taken = gitops::walk(folder, repository, found, |path, is_folder| match is_folder {
        _ if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) => Entry::Skip,
        true if !has_kustomization(path) && !has_chart(path) => Entry::Enter,
        false if !has_manifest_extension(path) => Entry::Skip,
        _ => Entry::Take,
    });
    let (folders, files): (Vec<_>, Vec<_>) = taken.into_iter().partition(|path| path.is_dir());
    files.iter().for_each(|file| gitops::read_manifests(file, false, found));
    folders
}

#[derive(Default)]
struct Walk {
    clusters: BTreeMap<String, Cluster>,
    inputs: Vec<PathBuf>,
    scopes: Scopes,
    budget: Budget,
    /// The URLs that are known to name this repository.
    own_urls: Vec<String>,
    /// The name and the spec of each Application.
    followed: Vec<(String, Value)>,
    pending: Vec<Object>,
}

impl Walk {
    fn cluster(&mut self, key: &str) -> &mut Cluster {
        self.clusters.entry(key.into()).or_default()
    }

    fn follow(&mut self, object: &Object) {
        let problems = &mut self.clusters.entry(IN_CLUSTER.into()).or_default().problems;
        match object.group_and_kind() {
            ("argoproj.io", "Application") => {
                let key = (object.name().to_owned(), object.value.field("spec").clone());
                if !self.followed.contains(&key) && self.budget.allows(object, problems) {
                    self.followed.push(key);
                    self.pending.push(object.clone());
                }
            }
            ("argoproj.io", "ApplicationSet") => {
                let generators = object.root().part("spec.generators");
                problems.push(object.not_rendered(&generators, "its generators run in the cluster"));
            }
            _ => {}
        }
    }

    /// Renders the pending Applications. What they deploy of the `first` folder's objects is taken out of those.
    fn advance(&mut self, repository: &Repository, renderers: &Renderers, first: &mut Vec<Object>) {
        let pending = mem::take(&mut self.pending);
        self.own_urls.extend(pending.iter().flat_map(|object| source::urls_found_here(object, repository)));
        let rendered = gitops::in_parallel(renderers, pending, |object| {
            let spec = object.root().entry("spec");
            let application =
                Application { object: &object, spec: &spec, repository, own_urls: &self.own_urls, renderers };
            (application.render(), spec.entry("destination"), object)
        });
        rendered.iter().for_each(|(found, ..)| self.scopes.learn(&found.objects));
        for (mut found, destination, owner) in rendered {
            if let Some(namespace) = destination.entry("namespace").given() {
                self.scopes.place(&mut found.objects, &namespace);
            }
            self.inputs.append(&mut found.inputs);
            let key = cluster_key(&destination.value);
            self.cluster(key).problems.append(&mut found.problems);
            for mut object in last_of_each(found.objects) {
                first.retain(|other| !is_same_document(other, &object));
                object.descend_from(&owner);
                if self.cluster(key).deploy(&object) {
                    self.follow(&object);
                }
            }
        }
    }
}

fn cluster_key(destination: &Value) -> &str {
    match (destination.field("name").text(), destination.field("server").text().trim_end_matches('/')) {
        ("in-cluster", _) | ("", "https://kubernetes.default.svc") => IN_CLUSTER,
        ("", server) => server.trim_start_matches("https://"),
        (name, _) => name,
    }
}

/// Of an object that one Application gives twice, Argo CD applies the last.
fn last_of_each(mut objects: Vec<Object>) -> Vec<Object> {
    let mut seen = rustc_hash::FxHashSet::default();
    objects.reverse();
    objects.retain(|object| object.name().is_empty() || seen.insert(Identity::of(&object.value)));
    objects.reverse();
    objects
}

fn is_same_document(left: &Object, right: &Object) -> bool {
    let home = |object: &Object| {
        let place = object.tracer.home(&object.value);
        (place.file, place.line)
    };
    left.kind() == right.kind() && left.name() == right.name() && home(left) == home(right)
}
