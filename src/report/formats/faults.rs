//! Joins the findings of several targets that come of one fault in a source that they share.
//!
//! Only findings in targets are held, so plain files stream past.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::Assembler;
use crate::report::Tally;
use crate::report::finding::Finding;
use crate::report::reach::{Fault, Reach};
use crate::source::Diagnostic;

/// What a format keeps of each fault until the end. Workers add to it in any order, and clones share it.
pub(super) struct Faults<T>(Arc<Mutex<BTreeMap<Fault, (T, Reach)>>>);

impl<T> Default for Faults<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Send + 'static> Faults<T> {
    /// What is shown is the finding that sorts first, whichever came first.
    pub(super) fn add(&self, fault: Fault, reach: Reach, shown: T) {
        let mut faults = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let joined = match faults.remove(&fault) {
            Some((known, others)) if others.leads(&reach) => (known, others.join(reach)),
            Some((_, others)) => (shown, others.join(reach)),
            None => (shown, reach),
        };
        faults.insert(fault, joined);
    }

    /// An assembler that hands `inner` a piece for each fault after all others, in the order of files and lines.
    pub(super) fn after(
        &self,
        inner: impl Assembler + 'static,
        piece: impl Fn(T, Reach) -> String + Send + 'static,
    ) -> Box<dyn Assembler> {
        let faults = self.0.clone();
        let pieces = move || {
            let faults = std::mem::take(&mut *faults.lock().unwrap_or_else(PoisonError::into_inner));
            faults.into_values().map(|(shown, reach)| piece(shown, reach)).collect()
        };
        Box::new(Joining { inner: Box::new(inner), pieces: Box::new(pieces), unwritten: String::new() })
    }
}

impl Faults<Finding<'static>> {
    /// Keeps a finding in a target for the end, and gives any other back.
    pub(super) fn hold<'a>(&self, finding: Finding<'a>) -> Option<Finding<'a>> {
        let Some((fault, reach)) = finding.fault() else { return Some(finding) };
        self.add(fault, reach, finding.into_owned());
        None
    }

    pub(super) fn as_findings(
        &self,
        inner: impl Assembler + 'static,
        piece: fn(&Finding<'_>) -> String,
    ) -> Box<dyn Assembler> {
        self.after(inner, move |finding, reach| piece(&finding.reaching(reach)))
    }
}

struct Joining {
    inner: Box<dyn Assembler>,
    /// Takes the faults so far.
    pieces: Box<dyn Fn() -> String + Send>,
    unwritten: String,
}

impl Joining {
    fn release(&mut self) {
        let pieces = (self.pieces)();
        if !pieces.is_empty() {
            self.unwritten += &self.inner.push(&pieces);
        }
    }
}

impl Assembler for Joining {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        self.inner.push(pieces)
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        let text = self.inner.diagnose(finding);
        std::mem::take(&mut self.unwritten) + &text
    }

    fn cut(&mut self) -> Option<Diagnostic> {
        self.release();
        self.inner.cut()
    }

    fn finish(mut self: Box<Self>, tally: Tally) -> String {
        self.release();
        self.unwritten + &self.inner.finish(tally)
    }
}
