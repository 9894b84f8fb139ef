//! Reads a chart's folder as Helm does, but never beyond the repository.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::package::{Allowance, Files, Package};
use super::refusal;
use crate::source::Diagnostic;
use crate::value::Arrange;

/// Only a loop of links makes folders this deep.
const DEEPEST_FOLDER: usize = 32;

pub(super) struct Reader {
    pub(super) allowance: Allowance,
    /// It adds where the links lead.
    pub(super) inputs: Vec<PathBuf>,
}

impl Reader {
    pub(super) fn new(inputs: Vec<PathBuf>) -> Self {
        Self { allowance: Allowance::new(), inputs }
    }

    pub(super) fn read(&mut self, file: &Path) -> Result<Vec<u8>, Diagnostic> {
        File::open(file).and_then(|file| self.allowance.read(file)).map_err(|cause| unreadable(file, &cause))
    }

    /// The chart with the subcharts that lie in it.
    pub(super) fn chart(&mut self, folder: &Path, repository: &Path) -> Result<Package, Diagnostic> {
        confine(folder, repository)?;
        let label = folder.to_string_lossy();
        if !folder.join("Chart.yaml").exists() {
            return Err(refusal(format!("`{label}` has no Chart.yaml")));
        }
        let mut rules = String::from("templates/.?*\n");
        let ignore_file = folder.join(".helmignore");
        if ignore_file.is_file() {
            confine(&ignore_file, repository)?;
            rules += &String::from_utf8_lossy(&self.read(&ignore_file)?);
        }
        let rules: Vec<_> = rules.lines().filter_map(IgnoreRule::parse).collect();
        let mut files = Files::new();
        self.walk(folder, "", &rules, repository, &mut files)?;
        Package::of_files(files, &label, Some(folder.into()), &mut self.allowance, 0)
    }

    fn walk(
        &mut self,
        folder: &Path,
        prefix: &str,
        rules: &[IgnoreRule],
        repository: &Path,
        files: &mut Files,
    ) -> Result<(), Diagnostic> {
        if prefix.matches('/').count() > DEEPEST_FOLDER {
            return Err(refusal(format!("its folders are nested more than {DEEPEST_FOLDER} deep")));
        }
        let listed = self.allowance.read(io::empty()).and_then(|_| fs::read_dir(folder)?.collect::<io::Result<_>>());
        let mut entries: Vec<fs::DirEntry> = listed.map_err(|cause| unreadable(folder, &cause))?;
        entries.arrange_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
            let is_folder = path.is_dir();
            if entry.file_name() == ".git" || rules.iter().any(|rule| rule.hides(&name, is_folder)) {
                continue;
            }
            if let Some(target) = link_target(&path) {
                confine(&path, repository)?;
                self.inputs.push(target);
            }
            if is_folder {
                self.walk(&path, &format!("{name}/"), rules, repository, files)?;
            // In an archive, Helm would take a backslash for the end of a folder's name.
            } else if path.is_file() && !name.contains('\\') {
                files.insert(name, self.read(&path)?);
            } else {
                return Err(refusal(format!("`{}` is not a regular file with a portable name", path.display())));
            }
        }
        Ok(())
    }
}

/// A line of `.helmignore`, which differs from one of `.gitignore`.
struct IgnoreRule {
    glob: Gitignore,
    is_negated: bool,
    is_for_folders: bool,
}

impl IgnoreRule {
    fn parse(line: &str) -> Option<Self> {
        let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
        let glob = line.trim_start_matches('!').trim_end_matches('/').replace('{', "\\{").replace('}', "\\}");
        let glob = GitignoreBuilder::new(".").add_line(None, &glob).ok()?.build().ok()?;
        Some(Self { glob, is_negated: line.starts_with('!'), is_for_folders: line.ends_with('/') })
    }

    /// Upstream quirk: `!` hides all that does not match, and brings nothing back.
    fn hides(&self, name: &str, is_folder: bool) -> bool {
        ((is_folder || !self.is_for_folders) && self.glob.matched(name, is_folder).is_ignore()) != self.is_negated
    }
}

/// The Git repository that `path` is written to be in, or else the working folder, or else the folder above `path`.
pub(super) fn repository_of(path: &Path) -> PathBuf {
    let path = lexical(&std::path::absolute(path).unwrap_or_default());
    let working = std::env::current_dir().ok().filter(|working| path.starts_with(working));
    let checkout = path.ancestors().filter(|folder| !folder.is_symlink()).find(|folder| folder.join(".git").exists());
    let root = checkout.or(working.as_deref()).or(path.parent()).unwrap_or(&path);
    root.canonicalize().unwrap_or_else(|_| root.into())
}

/// A template can print any file of its chart, so none may be from outside the repository, or be Git's own.
pub(super) fn confine(path: &Path, repository: &Path) -> Result<(), Diagnostic> {
    let real = path.canonicalize().map_err(|cause| unreadable(path, &cause))?;
    match real.strip_prefix(repository) {
        Ok(inner) if !inner.iter().any(|part| part == ".git") => Ok(()),
        _ => Err(refusal(format!("`{}` leads outside the repository", path.display()))),
    }
}

pub(super) fn link_target(path: &Path) -> Option<PathBuf> {
    Some(lexical(&path.parent()?.join(fs::read_link(path).ok()?)))
}

/// Without `.`, and with `..` only at the start.
pub(super) fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    if plain.as_os_str().is_empty() { ".".into() } else { plain }
}

pub(super) fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    refusal(crate::run::load::unreadable(&path.to_string_lossy(), cause).message)
}
