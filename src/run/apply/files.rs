//! The files of one `apply`: those that it checks, and those that it writes.

use std::path::Path;

use super::staged::{self, Staged};
use super::{BaselineFile, Options};
use crate::run::load::Discovered;
use crate::run::output::destination::is_stdout;
use crate::run::output::guard::{Content, Guard, Reading};
use crate::run::output::reports::Report;
use crate::source::Diagnostic;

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

    fn outputs(&self) -> impl Iterator<Item = (&Path, Content)> {
        let manifests = self.output.as_deref().map(|path| (path, Content::Manifests));
        let baseline = self.baseline.as_ref().and_then(BaselineFile::written).map(|path| (path, Content::Baseline));
        manifests.into_iter().chain(baseline).chain(self.reports.iter().filter_map(Report::output))
    }

    pub(super) fn has_output_on_stdout(&self) -> bool {
        self.outputs().any(|(path, _)| is_stdout(path))
    }

    /// All resources, which lookups see, and those of them that `--files` picks.
    pub(super) fn find_resources(&self, guard: &Guard) -> (Discovered, Option<Staged>) {
        let mut all = match self.files {
            Some(_) => self.loader.discover(&self.resources),
            None => self.loader.discover_resources(&self.resources),
        };
        guard.drop_earlier_output(&mut all.files);
        let staged = self.files.as_ref().map(|names| staged::pick(names, &mut all, self));
        (all, staged)
    }
}
