//! A chart in memory: its files and its subcharts, as Helm would load them.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::refusal;
use super::version::Range;
use crate::run::load::Source;
use crate::source::{Diagnostic, Document, Origin, Place};
use crate::value::{self, Value};
use crate::yaml;

/// Helm's own limit on an unpacked chart.
const MOST_BYTES: u64 = 100 << 20;
/// What an entry weighs beside its content, so that there cannot be any number of empty ones.
const ENTRY_BYTES: u64 = 512;
pub(super) const MOST_NESTING: usize = 16;

/// By their paths within the chart, with `/` between the folders.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

pub(super) struct Package {
    /// `None` for an archive, whose files nobody edits.
    pub(super) folder: Option<PathBuf>,
    pub(super) files: Files,
    pub(super) metadata: Value,
    /// The document that lists the dependencies, and the list.
    requirements: (Arc<Document>, Value),
    pub(super) subcharts: Vec<Package>,
}

/// How much more a chart may hold, with all of its subcharts.
pub(super) struct Allowance(u64);

impl Allowance {
    pub(super) fn new() -> Self {
        Self(MOST_BYTES)
    }

    pub(super) fn read(&mut self, reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(self.0).read_to_end(&mut bytes)?;
        let left = self.0.checked_sub(bytes.len() as u64 + ENTRY_BYTES);
        self.0 = left.ok_or_else(too_large)?;
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(.."\u{feff}".len());
        }
        Ok(bytes)
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("the chart is over the limit of {} MiB", MOST_BYTES >> 20))
}

impl Package {
    /// `label` names the folder or the archive in messages.
    pub(super) fn of_files(
        files: Files,
        label: &str,
        folder: Option<PathBuf>,
        allowance: &mut Allowance,
        depth: usize,
    ) -> Result<Self, Diagnostic> {
        if depth > MOST_NESTING {
            return Err(refusal(format!("its subcharts are nested more than {MOST_NESTING} deep")));
        }
        let (mut own, mut nested, mut subcharts) = (Files::new(), BTreeMap::<String, Files>::new(), Vec::new());
        for (name, bytes) in files {
            match name.strip_prefix("charts/").map(|rest| (rest, rest.split_once('/'))) {
                None => _ = own.insert(name, bytes),
                Some((rest, _)) if rest.starts_with(['_', '.']) => {}
                Some((_, Some((entry, rest)))) => {
                    _ = nested.entry(entry.into()).or_default().insert(rest.into(), bytes)
                }
                Some((rest, None)) if rest.ends_with(".tgz") => {
                    subcharts.push(Self::of_archive(&bytes, &format!("{label}/{name}"), allowance, depth + 1)?);
                }
                Some(_) => {}
            }
        }
        for (entry, files) in nested {
            let folder = folder.as_ref().map(|folder| folder.join("charts").join(&entry));
            subcharts.push(Self::of_files(files, &format!("{label}/charts/{entry}"), folder, allowance, depth + 1)?);
        }
        let read = |name: &str| -> Result<_, Diagnostic> {
            let Some(bytes) = own.get(name) else { return Ok(None) };
            let shown = folder.as_ref().map_or_else(|| format!("{label}/{name}"), |folder| shown_path(folder, name));
            Ok(parse_all(&shown, bytes)?.into_iter().next())
        };
        let (document, metadata) =
            read("Chart.yaml")?.ok_or_else(|| refusal(format!("`{label}` has no Chart.yaml")))?;
        let listed = read("requirements.yaml")?.filter(|(_, listed)| listed.get("dependencies").is_some());
        let requirements = listed.unwrap_or_else(|| (document, metadata.clone()));
        Ok(Self { folder, files: own, metadata, requirements, subcharts })
    }

    pub(super) fn of_archive(
        bytes: &[u8],
        label: &str,
        allowance: &mut Allowance,
        depth: usize,
    ) -> Result<Self, Diagnostic> {
        let files = unpack(bytes, allowance).map_err(|cause| refusal(format!("cannot unpack `{label}`: {cause}")))?;
        Self::of_files(files, label, None, allowance, depth)
    }

    pub(super) fn name(&self) -> &str {
        self.metadata.field("name").text()
    }

    pub(super) fn version(&self) -> String {
        scalar_text(self.metadata.field("version"))
    }

    pub(super) fn dependencies(&self) -> &[Value] {
        self.requirements.1.field("dependencies").items()
    }

    pub(super) fn place_of_dependency(&self, index: usize) -> Option<Place> {
        let path = value::Path::of_keys(&["dependencies"]).child(index);
        self.folder.as_ref().map(|_| yaml::locate(&Origin::of(self.requirements.0.clone()), &path).key)
    }

    /// Whether this is a chart that the entry of `dependencies` asks for.
    pub(super) fn meets(&self, dependency: &Value) -> bool {
        let range = Range::parse(&scalar_text(dependency.field("version")));
        self.name() == dependency.field("name").text() && range.is_some_and(|range| range.admits(&self.version()))
    }

    /// Each subchart under each name that it goes by, with the index of the dependency that gives it the name.
    pub(super) fn mounts(&self) -> impl Iterator<Item = (&str, &Self, Option<usize>)> {
        self.subcharts.iter().flat_map(|subchart| {
            let wanted = self.dependencies().iter().enumerate().filter(|(_, dependency)| subchart.meets(dependency));
            let alias = |dependency| Value::field(dependency, "alias").as_str().filter(|alias| !alias.is_empty());
            let mut mounts: Vec<_> = wanted
                .map(|(index, dependency)| (alias(dependency).unwrap_or(subchart.name()), subchart, Some(index)))
                .collect();
            if mounts.is_empty() {
                mounts.push((subchart.name(), subchart, None));
            }
            mounts
        })
    }

    /// The chart and the file that Helm means by a name such as `shop/charts/cache/templates/web.yaml`.
    pub(super) fn resolve<'n>(&self, source: &'n str) -> Option<(&Self, &'n str)> {
        let (mut package, mut rest) = (self, source.strip_prefix(self.name())?.strip_prefix('/')?);
        while let Some((name, inner)) = rest.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
            (package, rest) = (package.mounts().find(|(mount, ..)| *mount == name)?.1, inner);
        }
        package.files.contains_key(rest).then_some((package, rest))
    }

    /// A file that a person can edit.
    pub(super) fn editable(&self, name: &str) -> Option<Document> {
        Some(Document::whole(&shown_path(self.folder.as_ref()?, name), String::from_utf8_lossy(self.files.get(name)?)))
    }

    /// Writes an archive with every subchart unpacked, so that Helm reads nothing that we have not.
    pub(super) fn pack(&self, out: impl Write) -> io::Result<()> {
        let mut archive = tar::Builder::new(GzEncoder::new(out, Compression::none()));
        self.append_to(&mut archive, "chart")?;
        archive.into_inner()?.finish()?.flush()
    }

    fn append_to(&self, archive: &mut tar::Builder<impl Write>, folder: &str) -> io::Result<()> {
        for (name, bytes) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, format!("{folder}/{name}"), bytes.as_slice())?;
        }
        let mut subcharts = self.subcharts.iter().enumerate();
        subcharts.try_for_each(|(index, subchart)| subchart.append_to(archive, &format!("{folder}/charts/{index}")))
    }
}

fn unpack(bytes: &[u8], allowance: &mut Allowance) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(MultiGzDecoder::new(bytes).take(MOST_BYTES)).entries()? {
        let entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let parts: Vec<_> = path.split(['/', '\\']).skip(1).filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.is_empty() || parts.contains(&"..") {
            return Err(io::Error::other(format!("`{path}` is outside the chart")));
        }
        files.insert(parts.join("/"), allowance.read(entry)?);
    }
    Ok(files)
}

pub(super) fn shown_path(folder: &Path, name: &str) -> String {
    let path = folder.join(name);
    path.strip_prefix(".").unwrap_or(&path).display().to_string()
}

/// The documents that hold something.
pub(super) fn parse_all(name: &str, bytes: &[u8]) -> Result<Vec<(Arc<Document>, Value)>, Diagnostic> {
    let documents = Source::in_memory(name, bytes).documents();
    let parsed =
        documents.map(|document| document.and_then(|document| Ok((document.clone(), yaml::parse(&document)?))));
    parsed.filter(|parsed| !matches!(parsed, Ok((_, Value::Null)))).collect()
}

/// A version such as `1.2` is a number to YAML, and a string to Helm.
pub(super) fn scalar_text(value: &Value) -> String {
    if value.is_null() { String::new() } else { value.to_text() }
}
