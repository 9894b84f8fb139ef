//! Renders the targets that open files feed, on another thread, from what is saved.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use super::Event;
use super::project::Home;
use crate::run::apply::Renderings;
use crate::run::load::Cluster;
use crate::run::output::destination::real;
use crate::run::render::{Renderers, Target, find};
use crate::run::schedule::{big_stack_thread, contain};

pub(super) struct Job {
    pub(super) home: Home,
    pub(super) targets: Vec<Target>,
    pub(super) renderers: Renderers,
    pub(super) kept: Renderings,
    /// The real paths of the open files, each with whether it has a verdict only as part of a target.
    pub(super) files: Vec<(PathBuf, bool)>,
}

pub(super) struct Done {
    pub(super) home: Home,
    pub(super) kept: Renderings,
    /// Their `inputs` are real paths.
    pub(super) clusters: Vec<Cluster>,
    /// The text that each open file had on disk.
    pub(super) saved: Vec<(PathBuf, String)>,
}

pub(super) fn feeds(file: &Path, inputs: &[PathBuf]) -> bool {
    inputs.iter().any(|input| file.starts_with(input))
}

fn reals(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().map(|path| real(path)).collect()
}

impl Job {
    /// Says whether it has started.
    pub(super) fn start(mut self, server: Sender<Event>) -> bool {
        let work = move || {
            let read = |(file, _): &(PathBuf, bool)| Some((file.clone(), fs::read_to_string(file).ok()?));
            let saved = self.files.iter().filter(|(file, _)| file.is_file()).filter_map(read).collect();
            let clusters = contain(|| self.render()).unwrap_or_default();
            let _ = server.send(Event::Rendered(Box::new(Done { home: self.home, kept: self.kept, clusters, saved })));
        };
        big_stack_thread().spawn(work).is_ok()
    }

    fn render(&mut self) -> Vec<Cluster> {
        let (mut targets, mut read) = (Vec::new(), Vec::new());
        for target in &self.targets {
            let inputs = target.inputs(&self.renderers).as_deref().map(reals);
            if inputs.as_ref().is_none_or(|inputs| self.files.iter().any(|(file, _)| feeds(file, inputs))) {
                targets.push(target.clone());
                read.extend(inputs.unwrap_or_default());
            }
        }
        // A patch or a template that no configured target takes is shown as `--render` would find it.
        let strays: Vec<_> = self.files.iter().filter(|(file, is_part)| *is_part && !feeds(file, &read)).collect();
        let is_gitops = |target: &Target| matches!(target, Target::Flux(_) | Target::ArgoCd(_));
        if !strays.is_empty() && !targets.iter().any(is_gitops) {
            for target in find(&[self.home.shown_folder()], &self.renderers).targets {
                let inputs = reals(&target.inputs(&self.renderers).unwrap_or_default());
                if strays.iter().any(|(file, _)| feeds(file, &inputs)) {
                    targets.push(target);
                }
            }
        }
        let mut clusters = self.kept.update(&targets, &self.renderers, None);
        clusters.iter_mut().for_each(|cluster| cluster.inputs = reals(&cluster.inputs));
        clusters
    }
}
