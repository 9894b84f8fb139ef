//! Finds a remote chart among pulled archives, and has Helm pull one that is missing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::folder::unreadable;
use super::package::{Allowance, Package};
use super::version::{self, Range};
use super::{command, refusal};
use crate::run::render::Renderers;
use crate::source::Diagnostic;

pub(super) struct Wanted<'a> {
    pub(super) repository: Option<&'a str>,
    /// In a registry, it may have folders before it.
    pub(super) name: &'a str,
    pub(super) version: &'a str,
}

pub(super) fn obtain(
    wanted: &Wanted<'_>,
    renderers: &Renderers,
    allowance: &mut Allowance,
) -> Result<Package, Diagnostic> {
    let Wanted { name, version, .. } = *wanted;
    if !name.split('/').all(is_chart_name) {
        return Err(refusal(format!("`{name}` is not a valid chart name")));
    }
    let range = Range::parse(version).ok_or_else(|| refusal(format!("`{version}` is not a version or a range")))?;
    let stem = name.rsplit('/').next().unwrap_or(name);
    if let Some(file) = renderers.charts.as_deref().and_then(|folder| newest(folder, stem, &range)) {
        let bytes =
            File::open(&file).and_then(|file| allowance.read(file)).map_err(|cause| unreadable(&file, &cause))?;
        return Package::of_archive(&bytes, &file.to_string_lossy(), allowance, 0);
    }
    let is_pullable = |url: &&str| ["https://", "http://", "oci://"].iter().any(|scheme| url.starts_with(scheme));
    let Some(repository) = wanted.repository.filter(is_pullable).filter(|_| renderers.allow_remote) else {
        let version = if version.is_empty() { "*" } else { version };
        let help = if renderers.allow_remote {
            "`--allow-remote` pulls only from an `https://`, `http://` or `oci://` repository; \
             put the archive in the folder that `--charts` names"
        } else {
            "put the archive from `helm pull` in a folder and name it with `--charts`, or add `--allow-remote`"
        };
        return Err(Diagnostic::notice("not-rendered", format!("`{name}` {version} is not at hand")).with_help(help));
    };
    let bytes = command::pull(repository, name, version, renderers.loader.threads)?;
    let package = Package::of_archive(&bytes, name, allowance, 0)?;
    let pulled = package.version();
    if version::parse(&pulled).is_none() {
        return Err(refusal(format!("the archive of `{name}` has the invalid version `{pulled}`")));
    }
    if let Some(folder) = &renderers.charts {
        keep(&bytes, folder, &format!("{stem}-{pulled}.tgz"))
            .map_err(|cause| refusal(format!("cannot write to `{}`: {cause}", folder.display())))?;
    }
    Ok(package)
}

fn is_chart_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

/// Goes by the names that `helm pull` and `helm package` give.
fn newest(folder: &Path, name: &str, range: &Range) -> Option<PathBuf> {
    let fitting = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| {
        let file = entry.file_name().into_string().ok()?;
        // A registry's tags have `_` for `+`.
        let written = file.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".tgz")?.replace('_', "+");
        // `shop-2-1.0.0.tgz` is not a pre-release of version 2 of `shop`.
        let is_dotted = written.split('-').next()?.contains('.');
        (is_dotted && range.admits(&written) && entry.path().is_file())
            .then(|| (version::parse(&written), entry.path()))
    });
    fitting.max().map(|(_, file)| file)
}

/// Other targets look into the folder meanwhile, so the archive appears whole.
fn keep(bytes: &[u8], folder: &Path, name: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(folder.join(name)).map(drop).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_archive_that_fits_is_chosen() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a-1.2.0", "a-1.10.0", "a-v2.0.0", "a-3.0.0-rc.1", "a-b-9.0.0", "a-9-1.0.0"] {
            fs::write(folder.path().join(format!("{name}.tgz")), "").unwrap();
        }
        let chosen = |range| newest(folder.path(), "a", &Range::parse(range).unwrap());
        for (range, name) in [("1.x", "a-1.10.0"), ("", "a-v2.0.0"), ("1.2.0", "a-1.2.0"), (">0.0.0-0", "a-3.0.0-rc.1")]
        {
            assert_eq!(chosen(range), Some(folder.path().join(format!("{name}.tgz"))), "{range}");
        }
        assert_eq!(chosen("4"), None);
    }

    #[test]
    fn a_name_is_neither_a_flag_nor_a_way_out() {
        assert!(is_chart_name("kube-state_metrics.v2"));
        assert!(!["", "..", "--untar", "a b", "a:b", "a\\b"].into_iter().any(is_chart_name));
    }
}
