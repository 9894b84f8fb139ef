//! Cuts a `List`, as kubectl writes it, into items that can be parsed one at a time.

use std::ops::Range;

use memchr::{memchr_iter, memmem};
use serde::de::IgnoredAny;

use super::parse::{from_text, json};
use super::{count, helm_source};
use crate::source::{Document, Origin};
use crate::value::Value;

/// Where an item of a `List` is in its document.
#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) span: Range<usize>,
    /// How many lines precede it.
    line: usize,
}

/// Where the items of a `v1` `List` are. The cuts are right if `parse_item` takes every item: one that falls inside a
/// value leaves a quote or a bracket open. Otherwise, and for `None`, the document has to be parsed whole.
pub(crate) fn list_items(document: &Document) -> Option<Vec<Item>> {
    let text = document.text.as_str();
    let (all, spans) = block_items(text).or_else(|| json_items(text))?;
    count::check(text).ok()?;
    // A stand-in shows that what was cut out is the value of the root's `items`.
    let rest = from_text(&format!("{} {}\n{}", text.get(..all.start)?, text.len(), text.get(all.end..)?)).ok()?;
    let is_list = rest.field("apiVersion").text() == "v1" && rest.field("kind").text() == "List";
    let (mut counted, mut line) = (0, 0);
    let item = |span: Range<usize>| {
        line += memchr_iter(b'\n', text.get(counted..span.start)?.as_bytes()).count();
        counted = span.start;
        Some(Item { span, line })
    };
    (is_list && *rest.field("items") == text.len().into()).then_some(spans)?.into_iter().map(item).collect()
}

/// `None` if the item cannot be read alone, as when it has an alias to another.
pub(crate) fn parse_item(document: &Document, item: &Item) -> Option<Value> {
    let text = document.text.get(item.span.clone())?;
    if text.starts_with('{') {
        return json(text);
    }
    if let [item] = from_text(text).ok()?.items() { Some(item.clone()) } else { None }
}

/// A `List` of this item alone, on the same lines, so that a path in it is located without reading all the others.
/// `None` if the item shares a line with another.
pub(crate) fn isolate_item(document: &Document, item: &Item) -> Option<Origin> {
    let (text, Range { start, end }) = (document.text.as_str(), item.span.clone());
    let own = text.get(start..end).filter(|_| document.rendered.is_none() && helm_source(document).is_none())?;
    let text = if own.starts_with('{') {
        let before = text.get(..start)?.trim_end_matches([' ', '\t']);
        let comma = if text.get(end..)?.starts_with(',') { "," } else { "" };
        let has_own_lines = before.ends_with('\n') && text.get(end + comma.len()..)?.starts_with(['\r', '\n']);
        format!("{{\"items\": [\n{}{comma}\n]}}", text.get(before.len()..end).filter(|_| has_own_lines)?)
    } else {
        format!("items:\n{own}")
    };
    let alone = Document {
        file: document.file.clone(),
        text,
        first_line: document.first_line + item.line - 1,
        rendered: None,
        is_plain: false.into(),
    };
    Some(Origin { document: alone.into(), items: vec![0] })
}

/// The span of the value of `items`, and that of each item.
type Cuts = (Range<usize>, Vec<Range<usize>>);

fn block_items(text: &str) -> Option<Cuts> {
    let start = memmem::find(text.as_bytes(), b"\nitems:")? + "\nitems:".len();
    let mut lines = text.get(start..)?.split_inclusive('\n');
    let mut at = start + lines.next().filter(|rest| rest.trim_ascii().is_empty())?.len();
    let (mut items, mut column) = (Vec::<Range<usize>>::new(), None);
    for line in lines {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let column = *column.get_or_insert(indent);
        if indent == column && content.starts_with("- ") {
            items.push(at..at);
        } else if indent <= column && !content.starts_with(['#', '\r', '\n']) {
            break;
        }
        at += line.len();
        items.last_mut()?.end = at;
    }
    (!items.is_empty()).then_some((start..at, items))
}

fn json_items(text: &str) -> Option<Cuts> {
    let offset = |rest: &str| text.len() - rest.len();
    let after_key = text.trim_ascii_start().strip_prefix('{')?.split_once("\"items\":")?.1;
    let mut rest = after_key.trim_ascii_start().strip_prefix('[')?;
    let mut items = Vec::new();
    loop {
        let item = Some(rest.trim_ascii_start()).filter(|item| item.starts_with('{'))?;
        let mut values = serde_json::Deserializer::from_str(item).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        rest = item.get(values.byte_offset()..)?;
        items.push(offset(item)..offset(rest));
        match rest.trim_ascii_start().split_at_checked(1)? {
            (",", more) => rest = more,
            ("]", end) => return Some((offset(after_key)..offset(end), items)),
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::value::Path;
    use crate::yaml::locate;

    #[test]
    fn an_isolated_item_keeps_its_places() {
        let json = |items: &str| format!("{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [{items}]}}");
        for (text, is_isolated) in [
            ("apiVersion: v1\nkind: List\nitems:\n- a: 1\n\n- b: 2\n  a: 3\n".to_owned(), true),
            (json("\n  {\"a\": 1},\n  {\n    \"a\": 2\n  }\n"), true),
            (json("\n{\"a\": 1}, {\"a\": 2}\n"), false),
        ] {
            let document = Arc::new(Document { first_line: 7, ..Document::whole("a.yaml", &text) });
            for (index, item) in list_items(&document).unwrap().iter().enumerate() {
                let place = |origin: Origin| locate(&origin, &Path::of_keys(&["a"])).value;
                let within = Origin { document: document.clone(), items: vec![index] };
                assert_eq!(isolate_item(&document, item).map(place), is_isolated.then(|| place(within)), "{text}");
            }
        }
    }

    #[test]
    fn items_read_alone_equal_those_of_the_whole_or_are_not_taken() {
        let list = |items: &str| format!("apiVersion: v1\nitems:\n{items}kind: List\n");
        for (text, is_cut) in [
            (list("- a: 1\n  items:\n  - b\n# note\n- c: |+\n    - d\n\n- e: 'f\n    g'\n"), true),
            (list("  - a: 1\n  - b: 2.0\n").replace('\n', "\r\n"), true),
            ("---\nkind: List\napiVersion: v1\nitems:\n- a: |\n    b".to_owned(), true),
            (r#"{"apiVersion": "v1", "items": [ {"a": "}]"}, {"items": [1]} ], "kind": "List"}"#.to_owned(), true),
            (list(""), false),
            (list("- a: &x 1\n- b: *x\n"), false),
            (list("- a: \"b\n- c\"\n"), false),
            (list("- a: [b,\nc]\n"), false),
            (list("- a: 1\nitems: []\n"), false),
            (list("  - a: 1\n b: 2\n"), false),
            (list("- a: 1\n").replace("List", "PodList"), false),
            ("apiVersion: v1\nkind: List\nnote: '\nitems:\n- a: 1\nb'\n".to_owned(), false),
            (r#"{"apiVersion": "v1", "a": {"items": [{}]}, "kind": "List"}"#.to_owned(), false),
        ] {
            let document = Document::whole("a.yaml", &text);
            let alone = |items: Vec<_>| items.iter().map(|item| parse_item(&document, item)).collect();
            let items: Option<Value> = list_items(&document).and_then(alone);
            assert_eq!(items, is_cut.then(|| from_text(&text).unwrap().field("items").clone()), "{text}");
        }
    }
}
