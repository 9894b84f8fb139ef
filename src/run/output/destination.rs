//! Tells what a path leads to: which file, or which stream.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{self, Component, Path, PathBuf};

/// The absolute path without links or `..`, as it will be once the missing folders are made.
pub(crate) fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let mut real = PathBuf::new();
        for component in path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into()).components() {
            match component {
                Component::ParentDir => _ = real.pop(),
                Component::Normal(name) => {
                    real.push(name);
                    real = fs::canonicalize(&real).unwrap_or(real);
                }
                start => real.push(start),
            }
        }
        real
    })
}

/// One spelling for `./a/`, `a/.` and `a`.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let tidy: PathBuf = path.components().filter(|step| *step != Component::CurDir).collect();
    if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
}

/// The way from `folder` to `path`, with `/`. Both are real paths.
pub(crate) fn relative_path(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(left, right)| left == right).count();
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    let steps: Vec<_> = steps.map(|step| step.as_os_str().to_string_lossy()).collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}

/// The same for every name of one regular file.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

#[cfg(unix)]
impl FileId {
    pub(super) fn of(path: &Path) -> Option<Self> {
        Self::of_metadata(&fs::metadata(path).ok()?)
    }

    pub(super) fn of_stdin() -> Option<Self> {
        Self::of_descriptor(io::stdin())
    }

    /// The files that stdout and stderr are redirected to.
    pub(super) fn of_console() -> [Option<Self>; 2] {
        [Self::of_descriptor(io::stdout()), Self::of_descriptor(io::stderr())]
    }

    fn of_descriptor(stream: impl std::os::fd::AsFd) -> Option<Self> {
        Self::of_metadata(&File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }

    fn of_metadata(metadata: &fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self((metadata.dev(), metadata.ino())))
    }
}

/// Windows itself refuses to replace a file that the shell holds open for a redirection.
#[cfg(not(unix))]
impl FileId {
    pub(super) fn of(path: &Path) -> Option<Self> {
        fs::canonicalize(path).ok().filter(|real| real.is_file()).map(Self)
    }

    pub(super) fn of_stdin() -> Option<Self> {
        None
    }

    pub(super) fn of_console() -> [Option<Self>; 2] {
        [None, None]
    }
}

/// An output that is added to, since it cannot be replaced.
pub(crate) enum Stream {
    Stdout,
    Stderr,
    /// A pipe, a device such as `/dev/null`, or a descriptor that the shell opened.
    Other(PathBuf),
}

impl Stream {
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let is_special = || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
        Self::named(path)
            .or_else(|| Self::named(&fs::read_link(path).ok()?))
            .or_else(|| is_special().then(|| Self::Other(path.into())))
    }

    /// Told by name, since the descriptor may lead to a regular file.
    fn named(path: &Path) -> Option<Self> {
        let descriptor = ["/dev/fd", "/proc/self/fd"].iter().find_map(|folder| path.strip_prefix(folder).ok());
        match descriptor.unwrap_or(path).to_str()? {
            "/dev/stdout" => Some(Self::Stdout),
            "/dev/stderr" => Some(Self::Stderr),
            _ if descriptor.is_none() => None,
            "1" => Some(Self::Stdout),
            "2" => Some(Self::Stderr),
            _ => Some(Self::Other(path.into())),
        }
    }

    /// A reader that has gone is no failure, as on stdout.
    pub(super) fn send(&self, content: &mut impl Read) -> io::Result<()> {
        let sent = match self {
            Self::Stdout => io::copy(content, &mut io::stdout()),
            Self::Stderr => io::copy(content, &mut io::stderr()),
            Self::Other(path) => io::copy(content, &mut File::options().append(true).open(path)?),
        };
        match sent {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause),
            _ => Ok(()),
        }
    }
}

/// Whether stdout or stderr is redirected to this file.
pub(crate) fn is_console(path: &Path) -> bool {
    FileId::of(path).is_some_and(|id| FileId::of_console().contains(&Some(id)))
}

/// Costs no system call.
pub(crate) fn is_stdout(path: &Path) -> bool {
    matches!(Stream::named(path), Some(Stream::Stdout))
}
