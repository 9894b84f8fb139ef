//! Where the items of a `List` are in its document, so that each can be read alone.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use crate::value::Value;

#[derive(Debug)]
pub(crate) struct Cuts {
    /// The root, with a stand-in for its `items`.
    pub(crate) envelope: Value,
    pub(crate) items: Vec<Item>,
    /// Whether all that has been read so far is plain block YAML.
    pub(crate) is_plain: AtomicBool,
    /// Set once an item could not be read alone. The document then has to be read whole.
    pub(crate) are_wrong: AtomicBool,
    /// How far the first item indents a map, which is how far an edit does in any.
    pub(crate) map_step: OnceLock<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) span: Range<usize>,
    /// How many lines precede it, and how many characters on its own.
    pub(crate) line: usize,
    pub(crate) column: usize,
}
