//! Reads the objects that exist in the cluster but are not checked.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cluster::Existing;
use crate::kube::Resource;
use crate::run::load::{self, Input, Loader, inputs_noting_empty};
use crate::source::{Diagnostic, Document};

type Found<T> = (Vec<T>, Vec<Diagnostic>);

/// Every object under `paths`, in order, and the problems of the files that are unusable.
pub(crate) fn load(paths: &[PathBuf], loader: &Loader) -> Found<Resource> {
    read(Vec::new(), paths, loader, |document, named| {
        let found = load::objects(document, named);
        (found.resources, found.problems)
    })
}

/// As `load`, after the `given` objects. Each is checked, and then kept as text until it is needed.
pub(crate) fn index(given: Vec<Resource>, paths: &[PathBuf], loader: &Loader) -> Found<Existing> {
    read(given.into_iter().map(Existing::from).collect(), paths, loader, |document, named| {
        item_by_item(document).unwrap_or_else(|| {
            let found = load::objects(document, named);
            (found.resources.into_iter().map(Existing::of_document).collect(), found.problems)
        })
    })
}

/// Reads a `List` without ever holding all of it parsed.
fn item_by_item(document: &Arc<Document>) -> Option<Found<Existing>> {
    let (mut objects, mut problems) = (Vec::new(), Vec::new());
    let cuts = load::cut_list(document)?;
    let is_as_written = cuts.envelope.field("kind").text() == "List";
    for index in 0..cuts.items.len() {
        let found = load::objects_of_item(document, index)?;
        objects.extend(found.resources.into_iter().map(|resource| Existing::of_item(resource, is_as_written)));
        problems.extend(found.problems);
    }
    Some((objects, problems))
}

fn read<T: Send>(
    mut objects: Vec<T>,
    paths: &[PathBuf],
    loader: &Loader,
    objects_of: impl Fn(&Arc<Document>, bool) -> Found<T> + Sync,
) -> Found<T> {
    let discovered = loader.discover(paths);
    let mut problems = discovered.problems;
    let parse = |Input { document, named }: Input| document.map(|document| objects_of(&document, named));
    loader.threads.in_order(inputs_noting_empty(&discovered.files), parse, |found| match found {
        Ok((own, faults)) => {
            objects.extend(own);
            problems.extend(faults);
        }
        Err(problem) => problems.push(problem),
    });
    (objects, problems)
}
