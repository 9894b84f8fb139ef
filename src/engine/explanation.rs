//! `--explain`: the evaluator notes why each rule ended as it did.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use crate::plan::names_rule;
use crate::policy::RuleInfo;
use crate::value::Value;

/// A `foreach` can visit hundreds of thousands of elements.
const MOST_NOTES: usize = 200;
const MOST_VALUE_CHARS: usize = 160;

/// Which rules to explain: `POLICY` or `POLICY/RULE`, with wildcards. A rule's name covers its autogen copies.
#[derive(Clone, Debug)]
pub(crate) struct Explain(pub(crate) String);

impl Explain {
    pub(crate) fn covers(&self, rule: &RuleInfo) -> bool {
        names_rule(&self.0, rule)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub(crate) rule: Arc<RuleInfo>,
    /// In the order that they happened.
    pub(crate) notes: Vec<String>,
    /// The rule's results among the outcome's.
    pub(crate) results: Range<usize>,
}

/// Collects the notes of the rule that is running. While it is off, no note is even worded.
#[derive(Default)]
pub(super) struct Trace {
    is_on: Cell<bool>,
    notes: RefCell<Vec<String>>,
}

impl Trace {
    pub(super) fn switch(&self, is_on: bool) {
        self.is_on.set(is_on);
    }

    pub(super) fn is_on(&self) -> bool {
        self.is_on.get()
    }

    pub(super) fn note(&self, word: impl Fn() -> String) {
        if self.is_on() {
            self.keep(&word);
        }
    }

    /// The wording stays out of the evaluator's own code, which it would slow.
    #[cold]
    fn keep(&self, word: &dyn Fn() -> String) {
        let note = word();
        let mut notes = self.notes.borrow_mut();
        match notes.len() {
            ..MOST_NOTES if notes.last() != Some(&note) => notes.push(note),
            MOST_NOTES => notes.push("further steps are left out".to_owned()),
            _ => {}
        }
    }

    /// Switches off, and gives the notes if it was on.
    pub(super) fn finish(&self) -> Option<Vec<String>> {
        self.is_on.replace(false).then(|| self.notes.take())
    }
}

/// A value as JSON, cut to fit a line.
pub(super) fn shown(value: &Value) -> String {
    value.to_json_within(MOST_VALUE_CHARS)
}
