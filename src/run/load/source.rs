//! Where documents come from: a file, standard input, a pipe, text in memory, or a renderer.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::rereadable::{Spool, SpoolReader};
use crate::source::{Diagnostic, Document};
use crate::yaml::Splitter;

/// How much is read at a time. Most manifests fit, and so cost two reads and no `stat`.
pub(super) const CHUNK: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The name that is shown to the user.
    pub(crate) name: Arc<str>,
    /// Whether the user named it, as opposed to a folder that holds it.
    pub(crate) named: bool,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    File(PathBuf),
    /// A file with the text that an editor holds for it.
    Edited(PathBuf, Arc<[u8]>),
    Stdin,
    /// A named pipe or a device, which can be read only once.
    Pipe(PathBuf),
    Held(Arc<Spool>),
    Rendered(Arc<[Arc<Document>]>),
}

impl Source {
    fn new(name: &str, content: Content) -> Self {
        Self { name: name.into(), named: true, content }
    }

    pub(crate) fn file(path: &Path) -> Self {
        Self::new(&path.to_string_lossy(), Content::File(path.into()))
    }

    pub(crate) fn stdin() -> Self {
        Self::new("<stdin>", Content::Stdin)
    }

    pub(super) fn pipe(path: &Path) -> Self {
        Self::new(&path.to_string_lossy(), Content::Pipe(path.into()))
    }

    /// A file, or standard input for `-`.
    pub(crate) fn argument(path: &Path) -> Self {
        if path.as_os_str() == "-" { Self::stdin() } else { Self::file(path) }
    }

    /// Text that is read as a file of that `name` would be.
    pub(crate) fn in_memory(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self::new(name, Content::Held(Arc::new(Spool::of(text.into()))))
    }

    /// What a renderer gave for the target of that `name`.
    pub(super) fn rendered(name: &str, documents: Vec<Arc<Document>>) -> Self {
        Self::new(name, Content::Rendered(documents.into()))
    }

    /// As if it was found in a folder, where a document that is no manifest is skipped.
    pub(crate) fn unnamed(self) -> Self {
        Self { named: false, ..self }
    }

    /// This file with other text than the disk has.
    pub(crate) fn edited(&self, text: &Arc<str>) -> Self {
        let path = self.path().map(Path::to_owned).unwrap_or_default();
        Self { name: self.name.clone(), named: self.named, content: Content::Edited(path, text.clone().into()) }
    }

    pub(crate) fn is_edited(&self) -> bool {
        matches!(self.content, Content::Edited(..))
    }

    /// `None` for all but a file.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Content::File(path) | Content::Edited(path, _) = &self.content { Some(path) } else { None }
    }

    /// In bytes, if that can be told without reading.
    pub(crate) fn length(&self) -> Option<u64> {
        match &self.content {
            Content::File(path) => Some(fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len()),
            Content::Edited(_, text) => Some(text.len() as u64),
            Content::Held(spool) => Some(spool.length),
            Content::Rendered(documents) => Some(documents.iter().map(|it| it.text.len() as u64).sum()),
            Content::Stdin | Content::Pipe(_) => None,
        }
    }

    /// Drains stdin or a pipe, so that it can be read again.
    pub(super) fn hold(&mut self) -> Result<(), Diagnostic> {
        if matches!(self.content, Content::Stdin | Content::Pipe(_)) {
            let spool = self.open().and_then(Spool::drain).map_err(|error| unreadable(&self.name, &error))?;
            self.content = Content::Held(Arc::new(spool));
        }
        Ok(())
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &self.content {
            Content::File(path) | Content::Pipe(path) => Box::new(File::open(path)?),
            Content::Edited(_, text) => Box::new(io::Cursor::new(text.clone())),
            Content::Stdin => Box::new(io::stdin()),
            Content::Held(spool) => Box::new(SpoolReader { spool: spool.clone(), position: 0 }),
            Content::Rendered(_) => Box::new(io::empty()),
        })
    }

    /// All of the text as one document.
    pub(crate) fn whole(&self) -> Result<Document, Diagnostic> {
        let text = self.documents().try_fold(String::new(), |text, document| Ok(text + &document?.text));
        text.map(|text| Document::whole(&self.name, text))
    }

    /// The documents in order. Reading goes on after one that cannot be decoded, and stops at an I/O error.
    pub(crate) fn documents(&self) -> impl Iterator<Item = Result<Arc<Document>, Diagnostic>> + Send + use<> {
        let ready = if let Content::Rendered(documents) = &self.content { documents.to_vec() } else { Vec::new() };
        let read = ready.is_empty().then(|| Documents {
            splitter: Splitter::new(self.name.clone()),
            name: self.name.clone(),
            reader: Some(self.open()),
            chunk: Vec::with_capacity(CHUNK),
        });
        ready.into_iter().map(Ok).chain(read.into_iter().flatten())
    }
}

struct Documents {
    name: Arc<str>,
    /// `None` once the input has ended or failed.
    reader: Option<io::Result<Box<dyn Read + Send>>>,
    chunk: Vec<u8>,
    splitter: Splitter,
}

impl Documents {
    fn read_chunk(&mut self, mut reader: Box<dyn Read + Send>) -> io::Result<()> {
        self.chunk.clear();
        let length = reader.by_ref().take(CHUNK as u64).read_to_end(&mut self.chunk)?;
        self.splitter.push(&self.chunk);
        if length < CHUNK {
            self.splitter.finish();
        } else {
            self.reader = Some(Ok(reader));
        }
        Ok(())
    }
}

impl Iterator for Documents {
    type Item = Result<Arc<Document>, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(document) = self.splitter.next_document() {
                return Some(document.map(Arc::new));
            }
            if self.splitter.is_finished() {
                return None;
            }
            if let Err(error) = self.reader.take()?.and_then(|reader| self.read_chunk(reader)) {
                return Some(Err(unreadable(&self.name, &error)));
            }
        }
    }
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    if is_url(name) {
        return Diagnostic::error("remote-path", format!("`{name}` is a URL, and kyverno-rs never uses the network"))
            .in_file(name)
            .with_help("download or clone it and give its path, or pipe it in and give `-`");
    }
    if error.kind() == io::ErrorKind::NotFound {
        return Diagnostic::error("missing-path", format!("`{name}` does not exist")).in_file(name);
    }
    // The walk wraps the system's error in one that repeats the path.
    let mut text = error.source().unwrap_or(error).to_string();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    let cause = text.split(" (os error").next().unwrap_or_default();
    Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {cause}")).in_file(name)
}

pub(crate) fn is_url(name: &str) -> bool {
    name.starts_with("git@") || name.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '\\']))
}
