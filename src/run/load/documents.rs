//! Reads the documents of sources: as a stream, or the only one.

use std::path::Path;
use std::sync::Arc;

use super::Source;
use crate::run::Console;
use crate::run::schedule::Panic;
use crate::source::{Diagnostic, Document, Origin, Place};
use crate::value::Value;
use crate::{value, yaml};

/// One document of the input, or the reason that it cannot be read.
pub(crate) struct Input {
    pub(crate) document: Result<Arc<Document>, Diagnostic>,
    /// Whether the user named its file, as opposed to a folder above it.
    pub(crate) named: bool,
}

/// Every document of every file, read as it is asked for.
pub(crate) fn inputs(files: &[Source]) -> impl Iterator<Item = Input> + Send {
    files.iter().flat_map(|file| file.documents().map(|document| Input { document, named: file.named }))
}

/// As `inputs`, with a notice in place of a file that the user named, and that holds nothing.
pub(crate) fn inputs_noting_empty(files: &[Source]) -> impl Iterator<Item = Input> + Send {
    files.iter().flat_map(|file| {
        let (mut documents, mut is_empty) = (file.documents().fuse(), file.named);
        std::iter::from_fn(move || {
            let document = documents.next().or_else(|| is_empty.then(|| Err(empty(file))))?;
            is_empty = is_empty && document.as_ref().is_ok_and(|document| is_blank(document));
            Some(Input { document, named: file.named })
        })
    })
}

/// For a caller that says so itself when all of its input is empty, which a file can hide only among others.
pub(crate) fn inputs_noting_gaps(files: &[Source]) -> impl Iterator<Item = Input> + Send {
    let (alone, several) = files.split_at(usize::from(files.len() == 1));
    inputs(alone).chain(inputs_noting_empty(several))
}

fn is_blank(document: &Document) -> bool {
    let mut lines = document.text.lines().map(|line| line.trim_start_matches(['\u{feff}', '-', '.']).trim_start());
    lines.all(|line| line.is_empty() || line.starts_with('#'))
}

fn empty(file: &Source) -> Diagnostic {
    let notice = Diagnostic::notice("empty-input", format!("`{}` is empty", file.name)).in_file(file.name.clone());
    notice.with_help("if a command writes it, check that the command has succeeded")
}

pub(crate) fn place_of(origin: &Origin, keys: &[&str]) -> Place {
    yaml::locate(origin, &value::Path::of_keys(keys)).value
}

/// Decodes a file that holds one document, such as a values file.
pub(crate) fn single<T>(
    path: &Path,
    decode: impl FnOnce(&Value, &Origin) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    single_noting(path, &mut Vec::new(), decode)
}

/// As `single`. A key that is written twice adds to `notices`.
pub(crate) fn single_noting<T>(
    path: &Path,
    notices: &mut Vec<Diagnostic>,
    decode: impl FnOnce(&Value, &Origin) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    only_document(path, notices).and_then(|(value, origin)| decode(&value, &origin))
}

fn only_document(path: &Path, notices: &mut Vec<Diagnostic>) -> Result<(Value, Origin), Vec<Diagnostic>> {
    let refusal = |message| vec![Diagnostic::error("not-one-document", message).in_file(path.display().to_string())];
    if path.is_dir() {
        return Err(refusal("expected a file, found a folder".to_owned()));
    }
    let mut documents = Vec::new();
    for document in Source::argument(path).documents() {
        let document = document.map_err(|problem| vec![problem])?;
        let (value, repeats) = yaml::parse_noting_repeats(&document).map_err(|problem| vec![problem])?;
        notices.extend(repeats.notice(&document, usize::MAX));
        if !value.is_null() {
            documents.push((value, Origin::of(document)));
        }
    }
    match documents.as_slice() {
        [only] => Ok(only.clone()),
        others => Err(refusal(format!("expected one document, found {}", others.len()))),
    }
}

/// What is said of a document whose handling panicked.
pub(crate) fn internal_error(document: &Document, cause: &Panic) -> Diagnostic {
    Diagnostic::error("internal-error", format!("this document could not be checked: {cause}"))
        .at(document.place(0..document.text.len()))
        .with_help("this is a bug in kyverno-rs; please report it with the document")
}

/// The first document that is not empty, or null.
pub(crate) fn first_document(
    file: Source,
    parse: fn(&Document) -> Result<Value, Diagnostic>,
    console: &mut Console,
) -> Result<Value, Diagnostic> {
    let mut values =
        file.documents().map(|document| parse(&*document?)).filter(|value| !matches!(value, Ok(Value::Null)));
    let first = values.next().transpose()?.unwrap_or_default();
    if values.next().is_some() {
        console
            .diagnose(&Diagnostic::notice("extra-documents", "only the first document is queried").in_file(file.name));
    }
    Ok(first)
}
