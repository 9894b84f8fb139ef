//! Looks into what a folder walk left out, for files that the user would expect to be read.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::ignored::Ignored;
use super::source::CHUNK;
use super::walk::{has_manifest_extension, resolved};
use super::{IgnoreRules, Source, objects};
use crate::kube::Resource;
use crate::policy::{is_exception, is_policy};
use crate::source::Diagnostic;
use crate::value::Arrange;

/// How many entries of one folder that was left out are looked at, the outermost first. It may be a `node_modules`.
const MOST_ENTRIES: usize = 1000;

#[derive(Clone, Copy)]
pub(crate) enum Sought<'a> {
    Manifest,
    Policy,
    Exception,
    /// With the name that test files have.
    Test(&'a str),
}

impl Ignored {
    /// A notice for each path that was left out although it holds what is sought. The files in `read` do not count.
    pub(crate) fn notices<'a>(
        &self,
        sought: Sought<'_>,
        read: impl Iterator<Item = &'a Path>,
        rules: &IgnoreRules,
    ) -> Vec<Diagnostic> {
        let read = std::cell::LazyCell::new(|| read.map(resolved).collect::<rustc_hash::FxHashSet<_>>());
        let is_missed = |file: &Path| sought.is_in(file) && !read.contains(&resolved(file));
        // Rendered manifests are ignored on purpose, and `apply` counts them.
        let by_gitignore = self.by_gitignore.iter().filter(|_| !matches!(sought, Sought::Manifest));
        let paths = by_gitignore.map(|path| (path, true)).chain(self.by_name.iter().map(|path| (path, false)));
        let notice = |(path, is_gitignored): (&PathBuf, bool)| {
            let file = first_file(path, rules, is_missed)?;
            let cause = match sought {
                _ if is_gitignored => "`.gitignore` covers it".to_owned(),
                _ if file != *path => "it is in a dot-folder".to_owned(),
                Sought::Test(name) => format!("it is not called `{name}`"),
                _ => "its name does not end in `.yaml`, `.yml` or `.json`".to_owned(),
            };
            let message = format!("`{}` holds {}, but is not read: {cause}", file.display(), sought.noun());
            let help = format!("name `{}` too, or list it under `ignore` in `.kyverno-rs.yaml`", path.display());
            Some(Diagnostic::notice("unread-file", message).in_file(file.to_string_lossy()).with_help(help))
        };
        paths.filter_map(notice).collect()
    }
}

impl Sought<'_> {
    fn noun(self) -> &'static str {
        match self {
            Self::Manifest => "a manifest",
            Self::Policy => "a policy",
            Self::Exception => "an exception",
            Self::Test(_) => "a test",
        }
    }

    /// Goes by the start of the file alone.
    fn is_in(self, file: &Path) -> bool {
        let (word, is_wanted): (_, fn(&Resource) -> bool) = match self {
            Self::Test(name) => {
                let has_results =
                    |head: String| head.lines().any(|line| line.trim_start_matches([' ', '"']).starts_with("results"));
                return is_called_like(file, name) && head(file).is_some_and(has_results);
            }
            Self::Manifest => ("apiVersion", |_| true),
            Self::Policy => ("Policy", |object| is_policy(&object.value)),
            Self::Exception => ("PolicyException", |object| is_exception(&object.value)),
        };
        let may_hold_objects = has_manifest_extension(file) || has_doubtful_extension(file);
        let Some(head) = may_hold_objects.then(|| head(file)).flatten().filter(|head| head.contains(word)) else {
            return false;
        };
        let mut documents = Source::in_memory("", head).documents().flatten();
        documents.any(|document| objects(&document, false).resources.iter().any(is_wanted))
    }
}

fn head(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(CHUNK as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn first_file(root: &Path, rules: &IgnoreRules, is_missed: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let (mut queue, mut room) = (VecDeque::from([root.to_owned()]), MOST_ENTRIES);
    while let Some(path) = queue.pop_front() {
        if path.is_file() {
            if is_missed(&path) && !rules.is_configured_out(&resolved(&path)) {
                return Some(path);
            }
        } else if let Ok(entries) = fs::read_dir(&path) {
            let mut inside: Vec<_> = entries.flatten().take(room).map(|entry| entry.path()).collect();
            room -= inside.len();
            inside.arrange();
            queue.extend(inside.into_iter().filter(|path| !path.ends_with(".git")));
        }
    }
    None
}

/// Whether a file of this name may be meant as a manifest. A backup, a template or a page of a manual is not.
pub(super) fn has_doubtful_extension(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_slip = |right| extension.starts_with('y') && strsim::osa_distance(&extension, right) == 1;
    matches!(&*extension, "" | "txt" | "manifest" | "k8s" | "kyaml")
        || (extension.chars().all(char::is_alphabetic) && ["yaml", "yml"].into_iter().any(is_slip))
}

/// Whether the file has the name of a test file, but for its extension, its letter case and one slip.
pub(crate) fn is_called_like(file: &Path, name: &str) -> bool {
    let [own, right] =
        [file, name.as_ref()].map(|it| it.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
    // Numbered files are picked one at a time, with `--file-name`.
    let is_slip = || !own.ends_with(char::is_numeric) && strsim::osa_distance(&own, &right) == 1;
    (file.ends_with(name) || has_manifest_extension(file) || has_doubtful_extension(file))
        && (own == right || (own.len().abs_diff(right.len()) <= 1 && is_slip()))
}
