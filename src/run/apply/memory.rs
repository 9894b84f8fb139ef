//! What `--watch` keeps of each document. Files are read on every run, and told apart by their text, not their dates.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::Options;
use crate::engine::Record;
use crate::kube::Resource;
use crate::run::load::compile::{self, Policies};
use crate::run::load::exceptions::{Exceptions, Sources};
use crate::run::load::{self, Input, Loader, Sought, Source, internal_error};
use crate::run::schedule::{Threads, contain};
use crate::run::watch::Memo;
use crate::source::{Diagnostic, Document, Origin};

/// A document's file, first line and text, and whether the user named the file.
type Placed = (Arc<str>, usize, String, bool);

#[derive(Default)]
pub(crate) struct Memory {
    /// By target and text alone, so that a manifest keeps its record when the lines above it move.
    manifests: Memo<(Option<Arc<str>>, String, bool), Parsed>,
    policies: Memo<Placed, Policies>,
    exceptions: Memo<Vec<Placed>, Arc<Exceptions>>,
}

#[derive(Clone)]
pub(super) struct Parsed {
    pub(super) document: Arc<Document>,
    pub(super) resources: Vec<Resource>,
    /// One for each resource.
    pub(super) records: Arc<[Mutex<Record>]>,
    pub(super) problems: Vec<Diagnostic>,
}

impl Parsed {
    fn of(document: &Arc<Document>, named: bool) -> Self {
        let (resources, problems) = match contain(|| load::objects(document, named)) {
            Ok(objects) => (objects.resources, objects.problems),
            Err(cause) => (Vec::new(), vec![internal_error(document, &cause)]),
        };
        let records = resources.iter().map(|_| Mutex::default()).collect();
        Self { document: document.clone(), resources, records, problems }
    }
}

impl Memory {
    /// Every document of `files`, or the reason that it cannot be read.
    pub(super) fn manifests(&self, files: &[Source], threads: Threads) -> Vec<Result<Parsed, Diagnostic>> {
        let mut all = Vec::new();
        let parse = |Input { document, named }| Ok(self.manifest(document?, named));
        threads.in_order(load::inputs_noting_gaps(files), parse, |parsed| all.push(parsed));
        all
    }

    fn manifest(&self, document: Arc<Document>, named: bool) -> Parsed {
        let target = document.rendered.as_ref().map(|rendered| rendered.target.clone());
        let mut known = self.manifests.get((target, document.text.clone(), named), || Parsed::of(&document, named));
        let is_in_place = (&known.document.file, known.document.first_line) == (&document.file, document.first_line);
        // The same rendered text may now come from other lines.
        if Arc::ptr_eq(&known.document, &document) || (is_in_place && document.rendered.is_none()) {
            return known;
        }
        if !known.problems.is_empty() {
            return Parsed { records: known.records, ..Parsed::of(&document, named) };
        }
        for Resource { origin: Origin { document: own, .. }, .. } in &mut known.resources {
            *own = document.clone();
        }
        Parsed { document, ..known }
    }

    pub(super) fn policies(&self, options: &Options) -> Policies {
        compile::policies_by(&options.policies, &options.loader, |input| match &input.document {
            Ok(document) => self.policies.get(placed(document, input.named), || compile::policies_of(input)),
            Err(_) => compile::policies_of(input),
        })
    }

    /// They are compiled together, since whether one counts may depend on the flags and the clock.
    pub(super) fn exceptions(&self, sources: &Sources, options: &Options, found: &[&Resource]) -> Exceptions {
        let load = || Arc::new(sources.load(found.iter().copied(), &options.settings.namespace, &options.loader));
        let loaded = match lasting_texts(&sources.paths, found, &options.loader) {
            Some(texts) => self.exceptions.get(texts, load),
            None => load(),
        };
        Exceptions { compiled: loaded.compiled.clone(), problems: loaded.problems.clone() }
    }

    /// Ends a run: drops the documents that it did not meet, and their records.
    pub(crate) fn sweep(&mut self) {
        self.manifests.sweep();
        self.policies.sweep();
        self.exceptions.sweep();
    }
}

fn placed(document: &Document, named: bool) -> Placed {
    (document.file.clone(), document.first_line, document.text.clone(), named)
}

/// The documents of the exceptions, unless one cannot be read or may expire.
fn lasting_texts(paths: &[PathBuf], found: &[&Resource], loader: &Loader) -> Option<Vec<Placed>> {
    let discovered = loader.seek(Sought::Exception, paths);
    let read = load::inputs(&discovered.files).map(|input| Some(placed(&*input.document.ok()?, input.named)));
    let texts: Vec<_> =
        read.chain(found.iter().map(|it| Some(placed(&it.origin.document, false)))).collect::<Option<_>>()?;
    (discovered.problems.is_empty() && !texts.iter().any(|(_, _, text, _)| text.contains("expiresAt"))).then_some(texts)
}
