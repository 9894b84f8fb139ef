//! Finds and reads the plain manifests of a folder, which need no renderer.

use std::path::{Path, PathBuf};

use super::{Object, Repository, Yield, written_in};
use crate::run::load::{self, Source};
use crate::source::Diagnostic;
use crate::value::{Arrange, Value};

pub(in crate::run::render) fn has_kustomization(folder: &Path) -> bool {
    load::kustomization::FILE_NAMES.iter().any(|name| folder.join(name).is_file())
}

/// The `images` of the kustomization in `folder`. If it cannot be read, its build says so.
pub(in crate::run::render) fn own_images(folder: &Path, repository: &Repository) -> Vec<Value> {
    let mut files = load::kustomization::FILE_NAMES.iter().map(|name| folder.join(name));
    let file = files.find(|file| file.is_file() && !repository.leads_outside(file));
    let kustomization = file.and_then(|file| load::single(&file, |value, _| Ok(value.clone())).ok());
    kustomization.unwrap_or_default().field("images").items().to_vec()
}

pub(in crate::run::render) fn has_chart(folder: &Path) -> bool {
    folder.join("Chart.yaml").is_file()
}

/// What a walk does with a file or a folder.
pub(in crate::run::render) enum Entry {
    Take,
    Enter,
    Skip,
}

/// What `judge` takes below `folder`, in the order of the names. It is told whether a path is a folder.
/// As in the controllers, a link to a folder is not entered, and our own ignore rules play no part.
pub(in crate::run::render) fn walk(
    folder: &Path,
    repository: &Repository,
    found: &mut Yield,
    mut judge: impl FnMut(&Path, bool) -> Entry,
) -> Vec<PathBuf> {
    let (mut taken, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        let entries = match folder.read_dir() {
            Ok(entries) => entries,
            Err(cause) => {
                let name = folder.display().to_string();
                let message = format!("cannot read `{name}`: {}", cause.kind());
                found.problems.push(Diagnostic::error("unreadable-file", message).in_file(name));
                continue;
            }
        };
        for entry in entries.flatten().filter(|entry| entry.file_name() != ".git") {
            let path = repository.shown(&repository.absolute(&entry.path()));
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            match judge(&path, is_folder) {
                Entry::Take if is_folder || path.is_file() => taken.push(path),
                Entry::Enter => pending.push(path),
                Entry::Take | Entry::Skip => {}
            }
        }
    }
    taken.arrange();
    taken.retain(|path| {
        let is_outside = repository.leads_outside(path);
        if is_outside {
            let name = path.display().to_string();
            let message = format!("`{name}` leads outside the repository");
            found.problems.push(Diagnostic::error("outside-repository", message).in_file(name));
        } else if path.is_symlink() {
            found.inputs.extend(path.canonicalize().map(|real| repository.shown(&real)));
        }
        !is_outside
    });
    taken
}

/// With `is_strict`, a document that is no manifest is an error.
pub(in crate::run::render) fn read_manifests(file: &Path, is_strict: bool, found: &mut Yield) {
    for document in Source::file(file).documents() {
        match document {
            Err(problem) => found.problems.push(problem),
            Ok(document) => {
                let read = load::objects(&document, is_strict);
                // Other notices come again when the rendering is read, unless a later step has made them untrue.
                let lasts = |problem: &Diagnostic| problem.is_error() || problem.code == "repeated-key";
                found.problems.extend(read.problems.into_iter().filter(lasts));
                let objects = read.resources.into_iter().map(|each| Object::new(each.value, written_in(each.origin)));
                found.objects.extend(objects);
            }
        }
    }
}
