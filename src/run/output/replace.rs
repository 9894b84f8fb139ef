//! The one way in which a file changes: its new content is written under a hidden name, and then renamed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::interrupt;

/// What is at stake in the file that is replaced.
#[derive(Clone, Copy)]
pub(super) enum Old<'a> {
    /// It has a name that we chose. A link of that name is replaced, not followed out of its folder.
    Ours,
    /// The user named it as an output. It keeps its permissions, and its owner and attributes if it can.
    Output,
    /// The user's own text, which must still be these bytes. It keeps all else about it, or is left alone.
    Edited(&'a [u8]),
}

pub(super) enum Fault {
    /// Something else has written the file since it was read, or is writing it now.
    Changed,
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Changed => Self::other("it changed after it was read"),
            Fault::Io(cause) => cause,
        }
    }
}

/// Refuses what a rename would replace, where a plain write would not.
pub(super) fn check(target: &Path) -> io::Result<()> {
    match fs::metadata(target) {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound || target.is_symlink() => Err(cause),
        _ => Ok(()),
    }
}

/// With `syncs` it waits for the disk, so that not even a power cut can spoil a file that cannot be made again.
pub(super) fn replace(target: &Path, old: Old<'_>, content: &mut impl Read, syncs: bool) -> Result<(), Fault> {
    interrupt::deferred(|| {
        let folder = target.parent().unwrap_or(target);
        // Opened plainly, so that a new file gets the usual mode and not that of a private one.
        let (mut file, hidden) = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
        if !matches!(old, Old::Ours)
            && let Ok(metadata) = fs::metadata(target)
        {
            let inherited = inherit(target, &metadata, &file);
            if matches!(old, Old::Edited(_)) {
                inherited?;
            }
            file.set_permissions(metadata.permissions())?;
        }
        io::copy(content, &mut file)?;
        if syncs {
            file.sync_all()?;
        }
        drop(file);
        let _lock = match old {
            Old::Edited(read) => lock_unchanged(target, read)?,
            Old::Ours | Old::Output => None,
        };
        Ok(hidden.persist(target).map_err(io::Error::from)?)
    })
}

/// The lock keeps a second run from passing the same check before the rename.
fn lock_unchanged(target: &Path, read: &[u8]) -> Result<Option<File>, Fault> {
    // On Windows a lock would bar our own read and rename.
    let lock = cfg!(unix).then(|| File::open(target)).transpose()?;
    let is_taken = lock.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)));
    // Read by name, since the file that is locked may have been replaced just before.
    if is_taken || fs::read(target)? != read { Err(Fault::Changed) } else { Ok(lock) }
}

/// Gives `new` the owner and the extended attributes of the file at `path`. Fails if anything would be lost.
#[cfg(unix)]
fn inherit(path: &Path, old: &fs::Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let lost = |what: &str, cause: io::Error| io::Error::other(format!("its {what} cannot be kept: {cause}"));
    let own = new.metadata()?;
    if (own.uid(), own.gid()) != (old.uid(), old.gid()) {
        fchown(new, Some(old.uid()), Some(old.gid())).map_err(|cause| lost("owner or group", cause))?;
    }
    // A file system without attributes has none to lose. The new file may have taken some from its folder.
    for name in xattr::list(path).into_iter().flatten().chain(new.list_xattr().into_iter().flatten()) {
        let copy = || match (xattr::get(path, &name)?, new.get_xattr(&name)?) {
            (wanted, held) if wanted == held => Ok(()),
            (Some(wanted), _) => new.set_xattr(&name, &wanted),
            (None, _) => new.remove_xattr(&name),
        };
        copy().map_err(|cause| lost("extended attributes", cause))?;
    }
    if old.nlink() > 1 {
        return Err(io::Error::other("it has hard links, which would keep the old text"));
    }
    Ok(())
}

#[cfg(not(unix))]
fn inherit(_: &Path, _: &fs::Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
