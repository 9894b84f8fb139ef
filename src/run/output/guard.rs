//! Keeps each output from replacing an input or another output, however their paths are spelt.
//!
//! A `Draft` of an output needs a `Permit`, and only a `Guard` gives one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::destination::{FileId, Stream, real};
use super::seal;
use crate::run::load::{self, Loader, Source, Wanted};
use crate::source::Diagnostic;
use crate::value::{Value, ordered};
use crate::{policy, yaml};

/// What a run wants from an input.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Everything,
    /// Policies and exceptions. Other objects in their folders are passed over.
    Policies,
    /// Known violations, which a new baseline may replace.
    Baseline,
}

/// What an output holds, by which an earlier run's is known in a folder of inputs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Manifests,
    Report,
    Baseline,
    /// A test, or another file that `create` makes.
    Created,
}

/// Leave to replace one file.
pub(crate) struct Permit(PathBuf);

impl Permit {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

pub(crate) struct Guard {
    loader: Loader,
    inputs: Vec<(Reading, PathBuf)>,
    /// Listed only once an output turns out to exist, so that a new file costs no second walk.
    files: OnceLock<FxHashMap<FileId, Vec<(Reading, Source)>>>,
    /// The real folders that renderers read.
    rendered: Vec<PathBuf>,
    /// The real path of each output.
    reserved: Vec<(PathBuf, Content)>,
}

impl Guard {
    pub(crate) fn new(loader: &Loader) -> Self {
        let (inputs, files, rendered, reserved) = Default::default();
        Self { loader: loader.clone(), inputs, files, rendered, reserved }
    }

    /// Adds files and folders to protect. `-` is the file that stdin is redirected from, if any.
    pub(crate) fn reading(mut self, reading: Reading, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| (reading, path.as_ref().to_owned())));
        self
    }

    /// Announces all the outputs of a run before it starts, so that none can take another's place.
    pub(crate) fn writing<'a>(
        mut self,
        outputs: impl IntoIterator<Item = (&'a Path, Content)>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut refusals = Vec::new();
        for (path, content) in outputs {
            refusals.extend(self.admit_unannounced(path, content).err());
            if Stream::at(path).is_none() {
                self.reserved.push((real(path), content));
            }
        }
        if refusals.is_empty() { Ok(self) } else { Err(refusals) }
    }

    /// Adds what renderers have read, and refuses each of the announced `outputs` that would replace some of it.
    pub(crate) fn rendering<'a>(
        mut self,
        inputs: impl Iterator<Item = &'a PathBuf>,
        outputs: impl Iterator<Item = (&'a Path, Content)>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let inputs = ordered(inputs);
        if inputs.is_empty() {
            return Ok(self);
        }
        self.rendered = inputs.iter().filter(|input| input.is_dir()).map(|folder| real(folder)).collect();
        self.files = OnceLock::new();
        let guard = self.reading(Reading::Everything, inputs);
        let refusals: Vec<_> = outputs.filter_map(|(path, content)| guard.admit(path, content).err()).collect();
        if refusals.is_empty() { Ok(guard) } else { Err(refusals) }
    }

    /// For an output that was announced, or that is the only one.
    pub(crate) fn admit(&self, path: &Path, content: Content) -> Result<Permit, Diagnostic> {
        let place = real(path);
        // Helm reads every file there, whatever its name, so a new one would become an input too.
        if self.rendered.iter().any(|folder| place.starts_with(folder)) && load::charts::is_rendered(&place) {
            return Err(refusal(path, "a part of a chart that is rendered").with_help("write outside the chart"));
        }
        let Some(id) = FileId::of(&place) else { return Ok(Permit(path.to_owned())) };
        let mut inputs = self.files().get(&id).into_iter().flatten();
        if let Some((_, input)) = inputs.find(|(reading, file)| !is_expendable(file, *reading, content)) {
            let help = if input.named { "write to another file" } else { "write outside the folders that are read" };
            return Err(refusal(path, &format!("the input `{}`", input.name)).with_help(help));
        }
        if Stream::at(path).is_none() && FileId::of_console().contains(&Some(id)) {
            return Err(refusal(path, "what this run prints").with_help("redirect the run to another file"));
        }
        Ok(Permit(path.to_owned()))
    }

    /// For a file whose name comes up during the run.
    pub(super) fn admit_unannounced(&self, path: &Path, content: Content) -> Result<Permit, Diagnostic> {
        let place = real(path);
        let id = FileId::of(&place);
        let is_same = |other: &Path| other == place || (id.is_some() && FileId::of(other) == id);
        if self.reserved.iter().any(|(other, _)| is_same(other)) {
            return Err(refusal(path, "another output of this run").with_help("give each output a file of its own"));
        }
        self.admit(path, content)
    }

    /// Whether the next run would find manifests that are written to `path`, and take them for its own input.
    pub(super) fn would_read(&self, path: &Path) -> bool {
        let place = real(path);
        let mut folders =
            self.inputs.iter().filter(|(reading, input)| *reading == Reading::Everything && input.is_dir());
        folders.any(|(_, folder)| place.starts_with(real(folder)))
    }

    /// Leaves out the manifests that an earlier run wrote to this run's output, which would otherwise pile up there.
    pub(crate) fn drop_earlier_output(&self, files: &mut Vec<Source>) {
        let outputs = self.reserved.iter().filter(|(place, content)| *content == Content::Manifests && place.exists());
        for (place, _) in outputs.filter(|(place, _)| self.would_read(place)) {
            let is_ours = |path: &Path| {
                let found = real(path);
                (found == *place || found.parent() == Some(place)) && seal::is_intact(path)
            };
            files.retain(|file| file.named || !file.path().is_some_and(is_ours));
        }
    }

    fn files(&self) -> &FxHashMap<FileId, Vec<(Reading, Source)>> {
        self.files.get_or_init(|| {
            let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (reading, path) in &self.inputs {
                let found = self.loader.discover_all(Wanted::ManifestsAndTests, std::slice::from_ref(path));
                for file in found.files.into_iter().chain(found.kustomizations.iter().map(|path| Source::file(path))) {
                    let id = if path == "-" { FileId::of_stdin() } else { file.path().and_then(FileId::of) };
                    if let Some(id) = id {
                        files.entry(id).or_default().push((*reading, file));
                    }
                }
            }
            files
        })
    }
}

fn refusal(path: &Path, victim: &str) -> Diagnostic {
    Diagnostic::error("would-overwrite", format!("writing `{}` would overwrite {victim}", path.display()))
}

/// Whether nothing that the run reads is lost if `file` is replaced with `content`.
fn is_expendable(file: &Source, reading: Reading, content: Content) -> bool {
    let Some(path) = file.path() else { return false };
    if file.named {
        return reading == Reading::Baseline && content == Content::Baseline;
    }
    let is_all = |is_ours: fn(&Value) -> bool| {
        file.documents().all(|document| document.and_then(|it| yaml::parse(&it)).is_ok_and(|it| is_ours(&it)))
    };
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0)
        || match content {
            Content::Manifests => seal::is_intact(path) || (reading == Reading::Policies && holds_only_resources(file)),
            Content::Report => is_all(is_report),
            Content::Baseline => is_all(|value| has_keys(value, &["version", "violations"])),
            Content::Created => is_all(|value| value.field("kind").text() == "Test" && has_keys(value, &["policies"])),
        }
}

fn holds_only_resources(file: &Source) -> bool {
    file.documents().all(|document| {
        document.map(|document| load::objects(&document, true)).is_ok_and(|found| {
            !found.problems.iter().any(Diagnostic::is_error)
                && !found.resources.iter().any(|object| policy::is_policy(&object.value))
        })
    })
}

/// Knows the JSON report, SARIF and GitLab's list. A walk finds no file of the other formats.
fn is_report(value: &Value) -> bool {
    has_keys(value, &["version", "diagnostics", "summary"])
        || has_keys(value, &["$schema", "runs"])
        || value.as_list().is_some_and(|items| items.iter().all(|item| has_keys(item, &["fingerprint", "check_name"])))
}

fn has_keys(value: &Value, keys: &[&str]) -> bool {
    keys.iter().all(|key| value.get(key).is_some())
}
