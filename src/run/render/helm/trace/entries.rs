//! Finds where in a template a document may start, without trying each of the documents that it prints.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::value::ordered;

/// To try this many costs less than to search a document for their texts.
const FEW: usize = 64;

/// The steps of a pattern at which its documents start.
#[derive(Default)]
pub(super) struct Entries {
    unfiled: Vec<usize>,
    /// Each under the rarest text that its document is certain to have.
    by_text: FxHashMap<Vec<u8>, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl Entries {
    pub(super) fn new<'a>(starts: Vec<usize>, certain_texts: &dyn Fn(usize) -> Vec<&'a str>) -> Self {
        if starts.len() <= FEW {
            return Self { unfiled: starts, ..Self::default() };
        }
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        starts.iter().flat_map(|start| certain_texts(*start)).for_each(|text| *counts.entry(text).or_default() += 1);
        let mut entries = Self::default();
        for start in starts {
            match certain_texts(start).into_iter().min_by_key(|text| counts.get(text)) {
                Some(text) => {
                    entries.lengths.insert(text.len());
                    entries.by_text.entry(text.into()).or_default().push(start);
                }
                None => entries.unfiled.push(start),
            }
        }
        entries
    }

    /// In order, those that `document` does not rule out.
    pub(super) fn possible(&self, document: &str) -> Vec<usize> {
        let windows = self.lengths.iter().flat_map(|length| document.as_bytes().windows(*length));
        let found: FxHashMap<_, _> = windows.filter_map(|window| self.by_text.get_key_value(window)).collect();
        ordered(found.into_values().flatten().chain(&self.unfiled).copied())
    }
}
