//! Reads one document into a `Value`, as kubectl would.

use std::vec::Drain;

use granit_parser::Span;

use super::fault::{EmbeddedFault, Fault, Kind};
use super::locate::Spot;
use super::tree::{self, Context, Node};
use super::{BOM, count, plain};
use crate::source::{Diagnostic, Document};
use crate::value::{Map, Str, Value};

/// The value of a document. One that is empty, or holds only comments, is null.
pub(crate) fn parse(document: &Document) -> Result<Value, Diagnostic> {
    from_text(&document.text).map_err(|fault| fault.diagnose(document))
}

/// Whether the document fails to parse because it is a Go template.
pub(crate) fn is_unrendered(document: &Document) -> bool {
    from_text(&document.text).is_err_and(|fault| fault.explained(&document.text).kind == Kind::Unrendered)
}

pub(super) fn from_text(text: &str) -> Result<Value, Fault> {
    count::check(text)?;
    if let Some(value) = json(text).or_else(|| plain::read(text)) {
        return Ok(value);
    }
    tree::read(text, Context::File).map(Option::unwrap_or_default)
}

/// The value of one document of a GeneratingPolicy's template.
pub(crate) fn parse_template(document: &Document) -> Result<Value, Diagnostic> {
    tree::read(&document.text, Context::Template)
        .map(Option::unwrap_or_default)
        .map_err(|fault| fault.diagnose(document))
}

/// The value of YAML that is embedded in a string. As upstream, all but the first document is ignored.
pub(crate) fn parse_str(text: &str) -> Result<Value, EmbeddedFault> {
    count::check(text).map_err(|fault| fault.embedded_in(text))?;
    if let Some(value) = plain::read(text) {
        return Ok(value);
    }
    tree::read(text, Context::Embedded).map(Option::unwrap_or_default).map_err(|fault| fault.embedded_in(text))
}

/// A JSON parser is several times faster. What it refuses may still be YAML, whose errors also say more.
pub(super) fn json(text: &str) -> Option<Value> {
    let text = text.trim_start_matches(BOM).trim_ascii_start();
    if text.starts_with('{') { Value::from_json(text).ok() } else { None }
}

impl Node for Value {
    type Key = Str;

    fn key(name: Str, _: &Span) -> Str {
        name
    }

    fn scalar(value: Value, _: &Span) -> Self {
        value
    }

    fn list(items: Drain<'_, Self>, _: &Span) -> Self {
        items.collect()
    }

    fn map(entries: Drain<'_, (Str, Self)>, _: &Span) -> Self {
        Map::from_drain(entries).into()
    }

    fn alias(&self, _: &Span) -> Self {
        self.clone()
    }

    fn as_items(&self) -> Option<&[Self]> {
        self.as_list()
    }

    fn as_entries(&self) -> Option<&[(Str, Self)]> {
        self.as_map().map(Map::entries)
    }
}

impl plain::Build for Value {
    type Key = Str;

    fn key(name: Str, _: Spot) -> Str {
        name
    }

    fn scalar(value: Value, _: Spot) -> Self {
        value
    }

    fn list(items: Drain<'_, Self>, _: Spot) -> Self {
        items.collect()
    }

    fn map(entries: Drain<'_, (Str, Self)>, _: Spot) -> Self {
        Map::from_drain(entries).into()
    }
}
