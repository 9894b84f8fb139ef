//! Keys that one map has twice. The last value counts, as for kubectl, so the others are lost.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use crate::source::{Diagnostic, Document};
use crate::value::{Map, Str, Value};

pub(super) struct Repeat {
    name: Str,
    span: Range<usize>,
    /// 1 for a key of the root.
    depth: usize,
}

impl Repeat {
    /// The first of the keys of one map that an earlier one has the name of.
    pub(super) fn among(keys: &[(Str, Range<usize>)], depth: usize) -> Option<Self> {
        let mut seen = FxHashSet::default();
        let (name, span) = keys.iter().find(|(name, _)| !seen.insert(name))?;
        Some(Self { name: name.clone(), span: span.clone(), depth })
    }
}

/// Those of one document.
#[derive(Default)]
pub(crate) struct Repeats(pub(super) Vec<Repeat>);

impl Repeats {
    pub(super) fn has_any_within(&self, depth: usize) -> bool {
        self.0.iter().any(|repeat| repeat.depth <= depth)
    }

    /// The notice for the outermost, if it is in a map that lies at most `depth` levels deep. The root is level 1.
    pub(crate) fn notice(&self, document: &Document, depth: usize) -> Option<Diagnostic> {
        let repeat = self.0.iter().min_by_key(|repeat| repeat.depth).filter(|repeat| repeat.depth <= depth)?;
        let message = format!("`{}` is given twice, and only the last counts", repeat.name);
        let help = match repeat.depth {
            1 => "if another document starts here, put a line with `---` above it",
            _ => "if another item of a list starts here, put a `-` before it; otherwise join the two",
        };
        Some(Diagnostic::notice("repeated-key", message).at(document.place(repeat.span.clone())).with_help(help))
    }
}

/// A JSON object, and whether one of its own keys is repeated.
pub(super) struct JsonRoot(pub(super) Value, pub(super) bool);

impl<'de> Deserialize<'de> for JsonRoot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RootVisitor)
    }
}

struct RootVisitor;

impl<'de> Visitor<'de> for RootVisitor {
    type Value = JsonRoot;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<JsonRoot, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = access.next_entry::<Value, Value>()? {
            entries.push((key.text().into(), value));
        }
        let (count, map) = (entries.len(), Map::from_entries(entries));
        let has_repeat = map.len() < count;
        Ok(JsonRoot(map.into(), has_repeat))
    }
}
