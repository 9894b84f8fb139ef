//! The protocol's positions, and those of its numbers that we use.

use serde_json::{Value as Json, json};

/// Both count from 0, and `character` in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) character: u32,
}

impl Position {
    pub(super) fn new(line: u32, character: u32) -> Self {
        Self { line, character }
    }
}

pub(super) fn range(start: Position, end: Position) -> Json {
    let [start, end] = [start, end].map(|Position { line, character }| json!({"line": line, "character": character}));
    Json::from_iter([("start", start), ("end", end)])
}

/// The value of `TextDocumentSyncKind` for changes that come as edits.
pub(super) const INCREMENTAL_SYNC: u8 = 2;
/// The value of `FileChangeType` for a file that is gone.
pub(super) const FILE_DELETED: u8 = 3;

#[derive(Clone, Copy)]
pub(super) enum DiagnosticSeverity {
    Error = 1,
    Warning = 2,
    Information = 3,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MessageType {
    Warning = 2,
    Log = 4,
}

#[derive(Clone, Copy)]
pub(super) enum CompletionItemKind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Class = 7,
    EnumMember = 20,
}
