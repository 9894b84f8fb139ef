//! What an editor asks of a file, as pure functions of its text. The text may be half typed, and offsets are in bytes.

mod assist;
mod cursor;
pub(crate) mod fixes;
mod references;

use std::ops::Range;

pub(crate) use assist::{complete, hover};
pub(crate) use references::{declared, reference};

use crate::value::Str;

pub(crate) struct Completion {
    pub(crate) label: Str,
    pub(crate) sort: Sort,
    /// A type or a signature.
    pub(crate) detail: String,
    /// In Markdown.
    pub(crate) description: String,
    /// The text for `replaced`, which lies on one line and holds the cursor.
    pub(crate) text: String,
    pub(crate) replaced: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Sort {
    Field,
    Value,
    Kind,
    Function,
    Variable,
}

pub(crate) struct Hover {
    pub(crate) span: Range<usize>,
    pub(crate) markdown: String,
}

/// What a name stands for.
#[derive(PartialEq, Debug)]
pub(crate) enum Reference {
    /// A declaration in the same text.
    Here(Range<usize>),
    /// A policy by its name or its key, or one of its rules, perhaps by the name of an autogen copy.
    /// The kind and the rule may be empty. A test names the files to look in.
    Policy { kind: Str, name: Str, rule: Str, files: Vec<Str> },
    /// A path from the folder of the test.
    File(Str),
}
