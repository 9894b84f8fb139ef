//! One file, or standard input, read as a stream of documents.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::rereadable::{Spool, SpoolReader};
use crate::source::{Diagnostic, Document};
use crate::yaml::Splitter;

/// How much is read at a time. Most manifests fit, and so cost two reads and no `stat`.
pub(super) const CHUNK: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Path(PathBuf),
    Stdin,
    /// A named pipe or a device, which can be read only once.
    Pipe(PathBuf),
    Spooled(Arc<Spool>),
}

impl Source {
    pub(super) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Path(path) | Self::Pipe(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
            Self::Spooled(spool) => Box::new(SpoolReader { spool: spool.clone(), position: 0 }),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct InputFile {
    /// The name that is shown to the user.
    pub(crate) name: Arc<str>,
    pub(crate) source: Source,
    /// Whether the user named it, as opposed to a folder that holds it.
    pub(crate) named: bool,
}

impl InputFile {
    /// `None` for stdin and other pipes.
    pub(crate) fn path(&self) -> Option<&std::path::Path> {
        if let Source::Path(path) = &self.source { Some(path) } else { None }
    }

    /// The documents in order. Reading goes on after one that cannot be decoded, and stops at an I/O error.
    pub(crate) fn documents(&self) -> impl Iterator<Item = Result<Arc<Document>, Diagnostic>> + Send + use<> {
        let reader = self.source.open();
        let name = self.name.clone();
        Documents {
            splitter: Splitter::new(name.clone()),
            name,
            reader: Some(reader),
            chunk: Vec::with_capacity(CHUNK),
        }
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

pub(super) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    if error.kind() == io::ErrorKind::NotFound {
        return Diagnostic::error("missing-path", format!("`{name}` does not exist")).in_file(name);
    }
    let text = error.to_string().to_lowercase();
    let cause = text.split(" (os error").next().unwrap_or_default();
    Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {cause}")).in_file(name)
}
