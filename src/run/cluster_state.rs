//! Reads the objects that exist in the cluster but are not checked.

use std::path::PathBuf;

use super::input;
use super::load::{Input, inputs};
use super::schedule::Threads;
use crate::kube::Resource;
use crate::source::Diagnostic;

/// Every object under `paths`, in order, and the problems of the files that are unusable.
pub(super) fn load(paths: &[PathBuf], threads: Threads) -> (Vec<Resource>, Vec<Diagnostic>) {
    let discovered = input::discover(paths);
    let (mut objects, mut problems) = (Vec::new(), discovered.problems);
    let parse = |Input { document, named }: Input| document.map(|document| input::objects(&document, named));
    threads.in_order(inputs(&discovered.files), parse, |found| match found {
        Ok(found) => {
            objects.extend(found.resources);
            problems.extend(found.problems);
        }
        Err(problem) => problems.push(problem),
    });
    (objects, problems)
}
