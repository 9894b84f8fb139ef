//! Keeps what each target has rendered, until one of its inputs changes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::run::load::Cluster;
use crate::run::output::destination::{is_console, real};
use crate::run::render::{Renderers, Target};
use crate::run::watch::is_output;
use crate::value::ordered;

#[derive(Default)]
pub(crate) struct Renderings(Vec<Kept>);

#[derive(Clone)]
struct Kept {
    target: Target,
    clusters: Vec<Cluster>,
    inputs: Vec<PathBuf>,
    /// Of the inputs before the renderer started. `None` if they were not all known by then.
    digest: Option<u64>,
}

impl Renderings {
    /// What the run itself writes is no change, since a chart that uses `randAlphaNum` would never come to rest.
    pub(crate) fn update(&mut self, targets: &[Target], renderers: &Renderers, output: Option<&Path>) -> Vec<Cluster> {
        let output = output.map(real);
        let is_ours =
            |file: &Path| is_console(file) || output.as_ref().is_some_and(|output| is_output(&real(file), output));
        let before = std::mem::take(&mut self.0);
        let renew = |target: &Target| {
            let known = before.iter().find(|kept| kept.target == *target);
            let foreseen = target.inputs(renderers).or_else(|| Some(known?.inputs.clone())).unwrap_or_default();
            let foreseen = ordered(foreseen.into_iter().chain(known.into_iter().flat_map(|kept| kept.inputs.clone())));
            let digest = digest(&foreseen, is_ours);
            if let Some(kept) = known.filter(|kept| kept.digest == Some(digest)) {
                return kept.clone();
            }
            let clusters = Cluster::all_of(target, renderers);
            let read = clusters.iter().flat_map(|cluster| &cluster.inputs);
            let inputs = ordered(read.chain(&foreseen).cloned());
            Kept { target: target.clone(), clusters, digest: (inputs == foreseen).then_some(digest), inputs }
        };
        renderers.loader.threads.in_order(targets.iter(), renew, |kept| self.0.push(kept));
        self.0.iter().flat_map(|kept| kept.clusters.iter().cloned()).collect()
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().flat_map(|kept| kept.inputs.iter().cloned())
    }

    /// Has each target rendered again on the next run.
    pub(super) fn expire(&mut self) {
        self.0.iter_mut().for_each(|kept| kept.digest = None);
    }
}

/// Of the name and the text of every file, whatever its kind.
fn digest(inputs: &[PathBuf], is_ours: impl Fn(&Path) -> bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    for input in inputs {
        let mut walk = WalkBuilder::new(input);
        walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != ".git");
        for file in walk.build().flatten().filter(|entry| entry.path().is_file() && !is_ours(entry.path())) {
            (file.path(), fs::read(file.path()).ok()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
