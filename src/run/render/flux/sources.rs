//! Tells whether a Flux source is this checkout, and where a path in it leads.

use std::path::{Path, PathBuf};

use super::known::{self, Known};
use crate::run::render::Setting;
use crate::run::render::gitops::{Object, Repository, same_repository};
use crate::source::Diagnostic;
use crate::value::{Value, object};

/// What `flux bootstrap` calls the source of a cluster.
const BOOTSTRAP: &str = "flux-system";

pub(super) struct Sources<'a> {
    pub(super) repository: &'a Repository,
    pub(super) cluster_folder: &'a Path,
    pub(super) known: &'a Known,
}

enum Kinship {
    This,
    /// It is this checkout if the path is here.
    Perhaps,
    Other(String),
}

impl Sources<'_> {
    /// Whether nothing that is found later can change what `reference` means.
    pub(super) fn is_settled(&self, owner: &Object, reference: &Setting) -> bool {
        self.known.find(owner, reference).is_some()
            || self.is_bootstrap(owner, reference)
            || self.artifact(owner, reference).is_some()
    }

    /// The place in this checkout of `path` in the source that `reference` names.
    pub(super) fn locate(&self, owner: &Object, reference: &Setting, path: &Setting) -> Result<PathBuf, Diagnostic> {
        let elsewhere = |why: &str| owner.not_rendered(&reference.entry("name"), why);
        if let Some(unknown) = owner.unknowns.iter().find(|unknown| path.text().contains(unknown.as_str())) {
            return Err(owner.not_rendered(path, &format!("only the cluster has the value of `{unknown}`")));
        }
        let (kinship, path) = match self.artifact(owner, reference) {
            None => (self.kinship(owner, reference), path.clone()),
            Some((generator, artifact)) => {
                let why = format!("{} puts this folder together from several", generator.title());
                let (alias, original) = copied_from(&artifact, path.text()).ok_or_else(|| elsewhere(&why))?;
                let sources = generator.root().part("spec.sources").items();
                let source = sources.iter().find(|source| source.value.field("alias").text() == alias);
                let source =
                    source.ok_or_else(|| artifact.error("invalid-source", format!("no source is `{alias}`")))?;
                (self.kinship(generator, source), path.holding(original))
            }
        };
        let root = self.repository.root();
        match kinship {
            Kinship::This => self.repository.resolve(&root, &path),
            Kinship::Other(why) => Err(elsewhere(&why)),
            Kinship::Perhaps => {
                let place = self.repository.resolve(&root, &path)?;
                let why = format!("{} does not seem to be this repository", known::title(reference));
                if place != root && place.exists() { Ok(place) } else { Err(elsewhere(&why)) }
            }
        }
    }

    fn kinship(&self, owner: &Object, reference: &Setting) -> Kinship {
        if self.is_bootstrap(owner, reference) {
            return Kinship::This;
        }
        let other = |what: &str| Kinship::Other(format!("{} is {what}", known::title(reference)));
        if reference.value.field("kind").text() != "GitRepository" {
            return other("not this repository");
        }
        let Some(source) = self.known.find(owner, reference) else { return Kinship::Perhaps };
        let spec = source.value.field("spec");
        let is_same = |url: &str| same_repository(url, spec.field("url").text());
        let own: Vec<_> = self.own_specs().collect();
        if let Some(own) = own.iter().find(|own| is_same(own.field("url").text())) {
            let is_checked_out = revision(own.field("ref")) == revision(spec.field("ref"));
            return if is_checked_out { Kinship::This } else { other("another revision of this repository") };
        }
        let uses_bootstrap =
            |each: &Object| each.value.field("spec").field("sourceRef").field("name").text() == BOOTSTRAP;
        let has_rival = !own.is_empty()
            || !self.repository.remotes.is_empty()
            || self.known.all("Kustomization").any(uses_bootstrap);
        if self.repository.remotes.iter().any(|remote| is_same(remote)) || !has_rival {
            return Kinship::Perhaps;
        }
        other("another repository")
    }

    /// Whether it is the source that the cluster's folder itself comes from.
    fn is_bootstrap(&self, owner: &Object, reference: &Setting) -> bool {
        let field = |key| reference.value.field(key).text();
        self.is_own_source(field("kind"), known::namespace(owner, reference), field("name"))
    }

    fn is_own_source(&self, kind: &str, namespace: &str, name: &str) -> bool {
        let syncs_cluster = |each: &Object| {
            let source = each.value.field("spec").field("sourceRef");
            (source.field("kind").text(), source.field("name").text()) == (kind, name)
                && source.field("namespace").as_str().unwrap_or_else(|| each.namespace()) == namespace
                && self.syncs_cluster(each)
        };
        let is_instance = |each: &Object| {
            let sync = each.value.field("spec").field("sync");
            sync.field("kind").text() == kind && sync.field("name").as_str().unwrap_or_else(|| each.namespace()) == name
        };
        (kind == "GitRepository" && name == BOOTSTRAP)
            || (matches!(kind, "GitRepository" | "OCIRepository" | "Bucket")
                && (self.known.all("Kustomization").any(syncs_cluster)
                    || self.known.all("FluxInstance").any(is_instance)))
    }

    /// Whether the Kustomization's path is the cluster's folder. Any repository has a root, so that tells nothing.
    fn syncs_cluster(&self, kustomization: &Object) -> bool {
        let path = kustomization.value.field("spec").field("path").text().trim_start_matches('/');
        let (root, absolute) = (self.repository.root(), |path: &Path| self.repository.absolute(path));
        self.cluster_folder != root && absolute(&root.join(path)) == absolute(self.cluster_folder)
    }

    /// The `url` and `ref` of each source that is known to be this checkout.
    fn own_specs(&self) -> impl Iterator<Item = Value> {
        let is_own = |each: &&Object| self.is_own_source(each.kind(), each.namespace(), each.name());
        let sources = self.known.all("GitRepository").filter(is_own).map(|each| each.value.field("spec").clone());
        sources.chain(self.known.all("FluxInstance").map(|each| {
            let sync = each.value.field("spec").field("sync");
            object! { "url" => sync.field("url").clone(), "ref" => object! { "name" => sync.field("ref").clone() } }
        }))
    }

    /// The ArtifactGenerator that makes the ExternalArtifact, and its entry for it.
    fn artifact(&self, owner: &Object, reference: &Setting) -> Option<(&Object, Setting)> {
        let generators = self.known.all("ArtifactGenerator");
        let is_external = reference.value.field("kind").text() == "ExternalArtifact";
        generators.filter(|each| is_external && each.namespace() == known::namespace(owner, reference)).find_map(
            |each| {
                let mut artifacts = each.root().part("spec.artifacts").items().into_iter();
                Some((each, artifacts.find(|artifact| artifact.value.field("name") == reference.value.field("name"))?))
            },
        )
    }
}

/// The strongest field of a GitRepository's `ref`.
fn revision(reference: &Value) -> &str {
    let written =
        ["commit", "name", "semver", "tag", "branch"].into_iter().find_map(|key| reference.field(key).as_str());
    written.unwrap_or("master").trim_start_matches("refs/heads/").trim_start_matches("refs/tags/")
}

/// The alias of the source and the path in it that `path` of an artifact is a copy of, if there is just one.
fn copied_from(artifact: &Setting, path: &str) -> Option<(String, String)> {
    let parts = |path: &str| -> Vec<String> {
        path.split('/').filter(|part| !matches!(*part, "" | ".")).map(str::to_owned).collect()
    };
    let mut originals = Vec::new();
    for copy in artifact.value.field("copy").items() {
        let (from, to) = (copy.field("from").text().strip_prefix('@')?, copy.field("to").text());
        let (mut from, mut into) = (parts(from), parts(to.strip_prefix("@artifact")?));
        let is_glob = |part: &String| part.contains(['*', '?', '[', '{']);
        // A glob copies what a folder holds, and a plain path is copied into a folder under its own name.
        if from.pop_if(|last| last == "**").is_none() && to.ends_with('/') && !from.iter().any(is_glob) {
            into.extend(from.get(1..)?.last().cloned());
        }
        let wanted = parts(path);
        let rest = wanted.strip_prefix(into.as_slice());
        let original = match rest {
            Some(_) if from.iter().any(is_glob) => return None,
            Some(rest) => [from.as_slice(), rest].concat(),
            None if into.starts_with(&wanted) => from.strip_suffix(into.get(wanted.len()..)?)?.to_vec(),
            None => continue,
        };
        originals.push((original, rest.is_some()));
    }
    let (first, _) = originals.iter().find(|(_, is_whole)| *is_whole)?;
    let (alias, path) = first.split_first()?;
    originals.iter().all(|(other, _)| other == first).then(|| (alias.clone(), path.join("/")))
}
