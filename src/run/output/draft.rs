//! An output that appears whole or not at all. Until then it has no name, so a run that is stopped leaves nothing.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use super::destination::{Stream, real};
use super::guard::Permit;
use super::replace::{self, Old};
use super::seal::Seal;

/// A longer draft goes to an unnamed temporary file.
const MEMORY_BYTES: usize = 1 << 20;

/// Dropping it leaves the target as it was.
pub(crate) struct Draft {
    content: BufWriter<SpooledTempFile>,
    target: Target,
    seal: Option<Seal>,
    /// The first failure, after which nothing more is written.
    fault: Option<io::Error>,
}

enum Target {
    File(PathBuf, Old<'static>),
    Stream(Stream),
}

impl Draft {
    /// For a file or stream that the user named. A symbolic link is followed, and folders are made.
    pub(super) fn of(permit: &Permit) -> io::Result<Self> {
        if let Some(stream) = Stream::at(permit.path()) {
            return Ok(Self::new(tempfile::spooled_tempfile(MEMORY_BYTES), Target::Stream(stream)));
        }
        let target = real(permit.path());
        replace::check(&target)?;
        fs::create_dir_all(folder_of(&target))?;
        Ok(Self::of_file(target, Old::Output))
    }

    /// For a name that we chose.
    pub(super) fn replacing(permit: &Permit) -> Self {
        Self::of_file(permit.path().to_owned(), Old::Ours)
    }

    fn of_file(target: PathBuf, old: Old<'static>) -> Self {
        Self::new(tempfile::spooled_tempfile_in(MEMORY_BYTES, folder_of(&target)), Target::File(target, old))
    }

    fn new(content: SpooledTempFile, target: Target) -> Self {
        Self { content: BufWriter::new(content), target, seal: None, fault: None }
    }

    /// Makes it end with a seal, if that is `wanted`.
    pub(super) fn sealed(self, wanted: bool) -> Self {
        Self { seal: wanted.then(Seal::default), ..self }
    }

    /// A failure is kept for `finish`.
    pub(super) fn write(&mut self, bytes: &[u8]) {
        if let Some(seal) = &mut self.seal {
            seal.cover(bytes);
        }
        if self.fault.is_none() {
            self.fault = self.content.write_all(bytes).err();
        }
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.deliver(false)
    }

    /// As `finish`, but waits for the disk.
    pub(super) fn finish_durably(self) -> io::Result<()> {
        self.deliver(true)
    }

    fn deliver(mut self, syncs: bool) -> io::Result<()> {
        if let Some(seal) = self.seal.take() {
            self.write(seal.line().as_bytes());
        }
        self.fault.map_or(Ok(()), Err)?;
        let mut content = self.content.into_inner()?;
        content.rewind()?;
        match self.target {
            Target::File(path, old) => Ok(replace::replace(&path, old, &mut content, syncs)?),
            Target::Stream(stream) => stream.send(&mut content),
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
