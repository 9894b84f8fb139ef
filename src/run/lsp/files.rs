//! Keeps the documents of each file, and what has been made of them, until their text changes.

use std::fs;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use memchr::memmem;

use crate::kube::Resource;
use crate::policy::{PolicyInfo, is_exception, is_policy};
use crate::run::load::compile::{self, Policies};
use crate::run::load::{self, Input, Objects, Source, internal_error};
use crate::run::schedule::contain;
use crate::source::{Diagnostic, Document};

/// A file that was written more recently may be written again within the same tick of its clock.
const SETTLED: Duration = Duration::from_secs(3);

pub(super) struct File {
    pub(super) source: Source,
    pub(super) parts: Vec<Arc<Part>>,
    /// The documents that cannot be read.
    pub(super) problems: Vec<Diagnostic>,
    stamp: Option<(SystemTime, u64)>,
}

pub(super) struct Part {
    pub(super) document: Arc<Document>,
    named: bool,
    objects: OnceLock<Objects>,
    compiled: OnceLock<Compiled>,
}

pub(super) struct Compiled {
    pub(super) policies: Policies,
    pub(super) refused: Vec<Arc<PolicyInfo>>,
}

impl File {
    /// Takes over all that is unchanged since `before`.
    pub(super) fn read(source: Source, before: Option<&Arc<Self>>) -> Arc<Self> {
        let before = before.filter(|it| (&it.source.name, it.source.named) == (&source.name, source.named));
        let metadata = source.path().filter(|_| !source.is_edited()).and_then(|path| fs::metadata(path).ok());
        let stamp = metadata.and_then(|it| Some((it.modified().ok()?, it.len())));
        let stamp = stamp.filter(|(time, _)| time.elapsed().is_ok_and(|age| age > SETTLED));
        if let Some(before) = before.filter(|before| stamp.is_some() && before.stamp == stamp) {
            return before.clone();
        }
        let known = before.map_or(&[][..], |before| &before.parts);
        let (mut parts, mut problems) = (Vec::new(), Vec::new());
        for document in source.documents().filter_map(|read| read.map_err(|problem| problems.push(problem)).ok()) {
            let same = known.get(known.partition_point(|part| part.document.first_line < document.first_line));
            let same =
                same.filter(|it| (it.document.first_line, &it.document.text) == (document.first_line, &document.text));
            let new = || Part { document, named: source.named, objects: OnceLock::new(), compiled: OnceLock::new() };
            parts.push(same.cloned().unwrap_or_else(|| new().into()));
        }
        Arc::new(Self { source, parts, problems, stamp })
    }

    pub(super) fn mentions(&self, needle: &str) -> bool {
        self.parts.iter().any(|part| part.mentions(needle))
    }

    /// The objects of the documents whose text holds `needle`.
    pub(super) fn search(&self, needle: &str) -> Vec<Resource> {
        let parts = self.parts.iter().filter(|part| part.mentions(needle));
        parts.flat_map(|part| &part.objects().resources).cloned().collect()
    }
}

impl Part {
    pub(super) fn mentions(&self, needle: &str) -> bool {
        memmem::find(self.document.text.as_bytes(), needle.as_bytes()).is_some()
    }

    pub(super) fn objects(&self) -> &Objects {
        self.objects.get_or_init(|| {
            let failed =
                |cause| Objects { problems: vec![internal_error(&self.document, &cause)], ..Objects::default() };
            contain(|| load::objects(&self.document, self.named)).unwrap_or_else(failed)
        })
    }

    pub(super) fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| {
            let policies = compile::policies_of(Input { document: Ok(self.document.clone()), named: self.named });
            let has_errors = policies.problems.iter().any(Diagnostic::is_error);
            let objects = if has_errors { &self.objects().resources[..] } else { &[] };
            let suspects = objects.iter().filter(|it| is_policy(&it.value) && !is_exception(&it.value));
            let refused = contain(|| suspects.map(|policy| PolicyInfo::decode(policy).0).collect());
            Compiled { policies, refused: refused.unwrap_or_default() }
        })
    }
}
