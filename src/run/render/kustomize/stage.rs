//! Copies what a build loads into a temporary folder, where its kustomization can be changed.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::survey::Survey;
use crate::run::load::kustomization::FILE_NAMES;

/// It mirrors the file system from its root, links included, so that every relative path means what it did.
pub(super) struct Stage {
    _folder: TempDir,
    /// Its real path.
    pub(super) root: PathBuf,
}

impl Stage {
    pub(super) fn of(survey: &Survey) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // A generator's files may be secrets.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("kyverno-rs-").tempdir()?;
        let stage = Self { root: fs::canonicalize(folder.path())?, _folder: folder };
        let own_files = FILE_NAMES.map(|name| survey.top.join(name));
        for path in survey.folders.iter().chain(&survey.files).chain([&survey.top]) {
            if path.exists() && !own_files.contains(path) {
                stage.mirror(path)?;
            }
        }
        // No link is written through: the folder's path is a real one, and the file is new.
        let [file, ..] = own_files.map(|file| stage.place(&file));
        let mut text = String::new();
        survey.kustomizations.get(&survey.top).inspect(|own| crate::yaml::emit(&own.value(), &mut text));
        io::Write::write_all(&mut fs::File::create_new(file)?, text.as_bytes())?;
        Ok(stage)
    }

    pub(super) fn place(&self, path: &Path) -> PathBuf {
        self.root.join(path.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    fn mirror(&self, path: &Path) -> io::Result<()> {
        let mut real = PathBuf::new();
        for part in path.components() {
            real.push(part);
            if real.is_symlink() {
                let link = self.place(&real);
                real = fs::canonicalize(&real)?;
                if !link.is_symlink() {
                    link.parent().map_or(Ok(()), fs::create_dir_all)?;
                    symlink(self.place(&real), link)?;
                }
            }
        }
        let copy = self.place(&real);
        if real.is_dir() {
            return fs::create_dir_all(copy);
        }
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        if copy.exists() { Ok(()) } else { fs::copy(real, copy).map(drop) }
    }
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(not(unix))]
fn symlink(_: PathBuf, _: PathBuf) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "a link cannot be copied on this system"))
}
