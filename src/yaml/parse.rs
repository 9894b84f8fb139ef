//! Reads one document into a `Value`, as kubectl would.

use std::sync::atomic::{AtomicBool, Ordering};
use std::vec::Drain;

use granit_parser::Span;

use super::fault::{EmbeddedFault, Fault, Kind};
use super::locate::Spot;
use super::repeat::{JsonRoot, Repeats};
use super::tree::{self, Context, Node};
use super::{count, plain, stricter};
use crate::source::{Diagnostic, Document};
use crate::value::{Map, Str, Value};

/// The value of a document. One that is empty, or holds only comments, is null.
pub(crate) fn parse(document: &Document) -> Result<Value, Diagnostic> {
    parse_noting_repeats(document).map(|(value, _)| value)
}

/// Whether the document fails to parse because it is a Go template.
pub(crate) fn is_unrendered(document: &Document) -> bool {
    from_text(&document.text).is_err_and(|fault| fault.explained(&document.text).kind == Kind::Unrendered)
}

/// The error of a document that is past a limit. Any other fault is left to the program that will read it.
pub(crate) fn past_limit(document: &Document) -> Option<Diagnostic> {
    let fault = from_text(&document.text).err()?;
    matches!(fault.kind, Kind::TooLarge | Kind::PastLimit).then(|| fault.diagnose(document))
}

/// As `parse`, with the keys that are written twice. Of JSON, only the root's are looked for.
pub(crate) fn parse_noting_repeats(document: &Document) -> Result<(Value, Repeats), Diagnostic> {
    let text = &document.text;
    let found =
        read(text, &document.is_plain).and_then(|found| stricter::check_start_of_file(document).map(|()| found));
    found.or_else(|fault| unless_object(text, fault)).map_err(|fault| fault.diagnose(document))
}

/// kubectl's own refusals hold only for an object. Other YAML, such as a workflow in the same folder, has other readers.
fn unless_object(text: &str, fault: Fault) -> Result<(Value, Repeats), Fault> {
    if fault.kind != Kind::Stricter {
        return Err(fault);
    }
    let (root, repeats) = tree::read_noting_repeats::<Value>(text, Context::File)?;
    let root = root.unwrap_or_default();
    if root.get("kind").is_some() { Err(fault) } else { Ok((root, repeats)) }
}

pub(super) fn from_text(text: &str) -> Result<Value, Fault> {
    read(text, &AtomicBool::default()).map(|(value, _)| value)
}

pub(super) fn read(text: &str, is_plain: &AtomicBool) -> Result<(Value, Repeats), Fault> {
    count::check(text)?;
    let general = || tree::read_noting_repeats::<Value>(text, Context::Input);
    let plain = || plain::read(text).inspect(|_| is_plain.store(true, Ordering::Relaxed));
    match json_root(text).or_else(|| Some(JsonRoot(plain()?, false))) {
        Some(JsonRoot(value, false)) => Ok((value, Repeats::default())),
        Some(JsonRoot(value, true)) => Ok((value, general().map(|(_, repeats)| repeats).unwrap_or_default())),
        None => general().map(|(root, repeats)| (root.unwrap_or_default(), repeats)),
    }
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
fn json_root(text: &str) -> Option<JsonRoot> {
    let text = super::without_bom(text).trim_ascii_start();
    if text.starts_with('{') { serde_json::from_str(text).ok() } else { None }
}

pub(super) fn json(text: &str) -> Option<Value> {
    json_root(text).map(|root| root.0)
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

    fn map(entries: Drain<'_, (Str, Self)>, _: Spot) -> Option<Self> {
        // The general reader tells which key is repeated.
        let (count, map) = (entries.len(), Map::from_drain(entries));
        (map.len() == count).then(|| map.into())
    }
}
