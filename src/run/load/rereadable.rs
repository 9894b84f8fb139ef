//! Input that can be read again, so that lookups can search it while it is being checked.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use memchr::memmem::Finder;

use super::objects::{objects, objects_among, objects_of_item};
use super::parts::survey;
use super::source::{CHUNK, Source};
use crate::kube::Resource;
use crate::run::schedule::Threads;
use crate::source::Diagnostic;
use crate::yaml::Splitter;

/// What a pipe holds beyond this goes to an unnamed temporary file.
const MEMORY_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub(crate) struct Rereadable {
    files: Vec<Source>,
}

impl Rereadable {
    /// Drains stdin and any other pipe among `files`.
    pub(crate) fn new(mut files: Vec<Source>, problems: &mut Vec<Diagnostic>) -> Self {
        files.retain_mut(|file| file.hold().map_err(|problem| problems.push(problem)).is_ok());
        Self { files }
    }

    pub(crate) fn files(&self) -> &[Source] {
        &self.files
    }

    /// Every usable object, read as it is asked for.
    pub(crate) fn objects(&self) -> impl Iterator<Item = Resource> {
        let documents = self.files.iter().flat_map(|file| file.documents().flatten());
        documents.flat_map(|document| {
            let count = survey(&document, Threads(Some(NonZeroUsize::MIN))).map_or(0, |(count, _)| count);
            let whole = (count == 0).then(|| objects(&document, false));
            let items = (0..count).filter_map(move |index| objects_of_item(&document, index));
            whole.into_iter().chain(items).flat_map(|found| found.resources)
        })
    }

    /// The objects of the documents, or items of a long `List`, whose text holds `needle`. The run reports the unusable.
    pub(crate) fn search(&self, needle: &str) -> Vec<Resource> {
        let finder = Finder::new(needle);
        let documents = self.files.iter().flat_map(|file| file.documents().flatten());
        let has_needle = |text: &str| finder.find(text.as_bytes()).is_some();
        let candidates = documents.filter(|document| has_needle(&document.text));
        candidates.flat_map(|document| objects_among(&document, false, &has_needle).resources).collect()
    }
}

/// Text in memory, or all that a pipe held.
#[derive(Debug)]
pub(super) struct Spool {
    head: Vec<u8>,
    tail: Option<Mutex<File>>,
    pub(super) length: u64,
}

impl Spool {
    pub(super) fn of(head: Vec<u8>) -> Self {
        Self { length: head.len() as u64, head, tail: None }
    }

    pub(super) fn drain(mut pipe: Box<dyn Read + Send>) -> io::Result<Self> {
        let mut head = Vec::new();
        let mut length = pipe.by_ref().take(MEMORY_BYTES).read_to_end(&mut head)? as u64;
        let mut tail = None;
        if length == MEMORY_BYTES {
            let mut file = tempfile::tempfile()?;
            length += copy_rest(&head, &mut pipe, &mut file)?;
            tail = Some(Mutex::new(file));
        }
        Ok(Self { head, tail, length })
    }
}

/// Stops within a document that is too large, which the run then refuses, so that it cannot fill the disk.
fn copy_rest(head: &[u8], pipe: &mut impl Read, file: &mut File) -> io::Result<u64> {
    let mut splitter = Splitter::new("".into());
    head.chunks(CHUNK).for_each(|chunk| {
        splitter.push(chunk);
        while splitter.next_document().is_some() {}
    });
    let mut chunk = Vec::with_capacity(CHUNK);
    while !splitter.is_finished() && pipe.take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
        file.write_all(&chunk)?;
        splitter.push(&chunk);
        while splitter.next_document().is_some() {}
        chunk.clear();
    }
    file.stream_position()
}

/// One of several readers of a spool, each at its own position.
pub(super) struct SpoolReader {
    pub(super) spool: Arc<Spool>,
    pub(super) position: usize,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match (self.spool.head.get(self.position..), &self.spool.tail) {
            (Some(mut rest @ [_, ..]), _) => rest.read(buffer)?,
            (_, Some(tail)) => {
                let mut file = tail.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start((self.position - self.spool.head.len()) as u64))?;
                file.read(buffer)?
            }
            _ => 0,
        };
        self.position += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_larger_than_memory_reads_back_whole_and_twice() {
        let bytes = b"0123456789a".repeat(MEMORY_BYTES as usize / 10);
        let spool = Arc::new(Spool::drain(Box::new(io::Cursor::new(bytes.clone()))).unwrap());
        for _ in 0..2 {
            let mut copy = Vec::new();
            SpoolReader { spool: spool.clone(), position: 0 }.read_to_end(&mut copy).unwrap();
            assert!(copy == bytes);
        }
    }
}
