//! The files of one `apply`: those that it checks, and those that it writes.

use std::path::Path;

use super::staged::{self, Staged};
use super::{BaselineFile, Options, Shard};
use crate::run::load::{Cluster, Loader};
use crate::run::output::destination::is_stdout;
use crate::run::output::guard::{Content, Guard, Reading};
use crate::run::output::reports::Report;
use crate::source::Diagnostic;

pub(super) struct Gathered {
    /// The plain files come first.
    pub(super) clusters: Vec<Cluster>,
    /// How many paths the walk has left out.
    pub(super) ignored: usize,
    pub(super) staged: Option<Staged>,
    /// False if a target is left to another shard.
    pub(super) is_whole: bool,
}

impl Options {
    /// Refuses each output that would replace an input or another output.
    pub(crate) fn guard(&self) -> Result<Guard, Vec<Diagnostic>> {
        let objects = [&self.resources, &self.payloads, &self.cluster_state].into_iter().chain(&self.files).flatten();
        Guard::new(&self.loader)
            .reading(Reading::Everything, objects.chain(self.settings.files()).chain(&self.config))
            .reading(Reading::Policies, self.policies.iter().chain(&self.exceptions.paths))
            .reading(Reading::Baseline, self.baseline.as_ref().and_then(BaselineFile::given))
            .writing(self.outputs())
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = (&Path, Content)> {
        let manifests = self.output.as_deref().map(|path| (path, Content::Manifests));
        let baseline = self.baseline.as_ref().and_then(BaselineFile::written).map(|path| (path, Content::Baseline));
        manifests.into_iter().chain(baseline).chain(self.reports.iter().filter_map(Report::output))
    }

    pub(super) fn has_output_on_stdout(&self) -> bool {
        self.outputs().any(|(path, _)| is_stdout(path))
    }

    /// Finds the resources and renders the targets. The guard knows what the renderers have read.
    pub(super) fn gather(&self) -> Result<(Gathered, Guard), Vec<Diagnostic>> {
        let guard = self.guard()?;
        let as_written = if self.files.is_some() { Loader::discover } else { Loader::discover_resources };
        let (targets, mut plain) = self.targets.discover(&self.resources, &self.loader, as_written);
        guard.drop_earlier_output(&mut plain.files);
        let is_ours = |name: &str| self.shard.is_none_or(|shard| shard.has(name));
        let (ours, others): (Vec<_>, Vec<_>) =
            targets.iter().cloned().partition(|target| !Shard::takes_whole(target) || is_ours(&target.name()));
        let (ignored, is_whole) = (plain.ignored.count(), others.is_empty());
        let (mut clusters, staged) = match &self.files {
            Some(names) => {
                let (staged, mut clusters) = staged::pick(names, &mut plain, &ours, self);
                clusters.insert(0, Cluster::of_files(plain.files, plain.problems));
                (clusters, Some(staged))
            }
            None => {
                let rendered = self.targets.render(&ours, &self.loader);
                (Cluster::with_plain(rendered, plain, &self.resources, &targets), None)
            }
        };
        for cluster in &mut clusters {
            if cluster.target.as_ref().is_some_and(|target| !Shard::takes_whole(target)) && !is_ours(&cluster.name) {
                // An error stays, since this share of the cluster is incomplete too.
                cluster.problems.retain(Diagnostic::is_error);
            }
        }
        let mut inputs: Vec<_> = clusters.iter().flat_map(|cluster| &cluster.inputs).cloned().collect();
        if self.outputs().next().is_some() {
            let renderers = self.targets.renderers(&self.loader);
            let unrendered = targets.iter().filter(|it| clusters.iter().all(|own| own.target.as_ref() != Some(it)));
            inputs.extend(unrendered.filter_map(|target| target.inputs(&renderers)).flatten());
        }
        let guard = guard.rendering(inputs.iter(), self.outputs())?;
        Ok((Gathered { clusters, ignored, staged, is_whole }, guard))
    }
}
