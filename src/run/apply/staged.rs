//! `--files`: picks, from the files that a commit hook hands over, those to check.

use std::fs;
use std::path::{Path, PathBuf};

use super::Options;
use crate::run::load::{self, Loader, Source};
use crate::source::Diagnostic;
use crate::{policy, yaml};

pub(super) struct Staged {
    /// They are read as if found in a folder, so that a document that is no manifest is skipped.
    pub(super) files: Vec<Source>,
    pub(super) skipped: usize,
    pub(super) problems: Vec<Diagnostic>,
}

/// `configured` is all the resources. Each is checked if a file that every verdict depends on is among `names`.
pub(super) fn pick(names: &[PathBuf], configured: &[Source], options: &Options) -> Staged {
    let real = |paths: &[PathBuf]| paths.iter().filter_map(|path| fs::canonicalize(path).ok()).collect::<Vec<_>>();
    let singles = options.settings.files().chain(&options.config);
    let settings = real(&singles.chain(&options.cluster_state).cloned().collect::<Vec<_>>());
    let (resources, policies) =
        (real(&options.resources), real(&[&options.policies[..], &options.exceptions.paths].concat()));
    let (mut wanted, mut skipped, mut checks_all) = (Vec::new(), 0, false);
    for name in names {
        let Ok(path) = fs::canonicalize(name) else {
            // Discovery says what is wrong with it.
            wanted.push(name.clone());
            continue;
        };
        // The closer root decides where one lies inside the other.
        let depth = |roots: &[PathBuf]| {
            roots.iter().filter(|root| path.starts_with(root)).map(|root| root.components().count()).max()
        };
        if !path.is_dir()
            && (!load::has_manifest_extension(name) || options.loader.ignore.is_configured_out(&path))
            && depth(&settings).is_none()
        {
            skipped += 1;
        } else if depth(&settings).is_some() || (depth(&policies).is_some() && may_hold_a_policy(name, &options.loader))
        {
            checks_all = true;
        } else if (!resources.is_empty() && depth(&resources).is_none())
            || (!resources.is_empty() && depth(&policies) > depth(&resources))
            || is_template(name, &path, &options.loader)
        {
            skipped += 1;
        } else {
            wanted.push(name.clone());
        }
    }
    let discovered = options.loader.discover(&wanted);
    let mut problems = discovered.problems;
    let mut files: Vec<_> = discovered.files.into_iter().map(Source::unnamed).collect();
    if checks_all && resources.is_empty() {
        let notice = Diagnostic::notice(
            "no-resources-configured",
            "a policy or a setting has changed, but only the given files are checked",
        );
        problems.push(notice.with_help("list all manifests under `resources` in `.kyverno-rs.yaml`, or with `-r`"));
    } else if checks_all {
        let is_rendered =
            |file: &&Source| file.path().is_none_or(|path| !is_in_chart(&fs::canonicalize(path).unwrap_or_default()));
        files = configured.iter().filter(is_rendered).cloned().collect();
        skipped += configured.len() - files.len();
    }
    Staged { files, skipped, problems }
}

/// A file that does not parse may be a policy that the commit breaks.
fn may_hold_a_policy(name: &Path, loader: &Loader) -> bool {
    let files = loader.discover(&[name.to_owned()]).files;
    let mut documents =
        files.iter().flat_map(Source::documents).flatten().map(|document| load::objects(&document, false));
    documents.any(|found| {
        !found.problems.is_empty() || found.resources.iter().any(|object| policy::is_policy(&object.value))
    })
}

fn is_in_chart(real: &Path) -> bool {
    real.ancestors().any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").exists())
}

fn is_template(name: &Path, real: &Path, loader: &Loader) -> bool {
    let files = loader.discover(&[name.to_owned()]).files;
    let mut documents =
        files.iter().flat_map(Source::documents).flatten().filter(|document| document.text.contains("{{"));
    is_in_chart(real) || documents.any(|document| yaml::is_unrendered(&document))
}
