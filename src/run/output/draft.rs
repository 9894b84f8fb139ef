//! A file that appears whole or not at all: it is written under a hidden name, and then renamed.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropping it leaves the target as it was.
pub(crate) struct Draft {
    file: BufWriter<File>,
    hidden: TempPath,
    target: PathBuf,
    /// The first failure, after which nothing more is written.
    fault: Option<io::Error>,
}

impl Draft {
    /// For a file that the user named. A symbolic link is followed, permissions stay, and folders are made.
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let target = match fs::canonicalize(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => std::path::absolute(path)?,
            resolved => resolved?,
        };
        let existing = fs::metadata(&target).ok();
        // A rename would replace these too, where a plain write would not.
        match &existing {
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
            Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        let draft = Self::replacing(target)?;
        if let Some(old) = existing {
            draft.file.get_ref().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    /// For a name that we chose. A link of that name is replaced, not followed out of its folder.
    pub(crate) fn replacing(target: PathBuf) -> io::Result<Self> {
        let folder = target.parent().unwrap_or(&target);
        // Opened plainly, so that a new file gets the usual mode and not that of a private one.
        let (file, hidden) = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
        Ok(Self { file: BufWriter::new(file), hidden, target, fault: None })
    }

    /// A failure is kept for `finish`.
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        if self.fault.is_none() {
            self.fault = self.file.write_all(bytes).err();
        }
    }

    /// Waits for the disk, so that not even a power cut can spoil a file that cannot be made again.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().sync_all()
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.fault.map_or(Ok(()), Err)?;
        drop(self.file.into_inner()?);
        Ok(self.hidden.persist(self.target)?)
    }
}
