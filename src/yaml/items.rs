//! Cuts a `List`, as kubectl writes it, into items that can be parsed one at a time.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use memchr::{memchr_iter, memmem};
use serde::de::IgnoredAny;

use super::parse::{json, read};
use super::{count, stricter};
use crate::source::{Cuts, Document, Item};
use crate::value::{MAX_DEPTH, Value};

/// Cuts out the root's `items`, if `is_list` takes the rest. The caller must then give every item to `parse_item`, since
/// a cut that falls inside a value shows only as an open quote or bracket. After any `None`, parse the document whole.
pub(crate) fn list_items<'d>(document: &'d Document, is_list: &dyn Fn(&Value) -> bool) -> Option<&'d Cuts> {
    if let Some(cuts) = document.cuts.get() {
        return document.item(0).and(Some(cuts));
    }
    let text = document.text.as_str();
    let is_json = text.trim_ascii_start().starts_with('{');
    let (all, spans) = if is_json { json_items(text) } else { block_items(text) }?;
    let (head, tail) = (text.get(..all.start)?, text.get(all.end..)?);
    // A lone carriage return ends a line that we do not count. A directive or an alias ties the items to the rest.
    let has_lone_return = memchr_iter(b'\r', text.as_bytes()).any(|at| text.as_bytes().get(at + 1) != Some(&b'\n'));
    if has_lone_return || (!is_json && (head.contains("%TAG") || (head.contains('&') && tail.contains('*')))) {
        return None;
    }
    count::check(text).ok()?;
    stricter::check_start_of_file(document).ok()?;
    // A stand-in shows that what was cut out is the value of the root's `items`.
    let (rest, is_plain) = (format!("{head} {}\n{tail}", text.len()), AtomicBool::default());
    let (envelope, repeats) = read(&rest, &is_plain).ok()?;
    let is_exact = *envelope.field("items") == text.len().into() && repeats.0.is_empty();
    if !is_exact || (is_json && json(&rest).is_none()) || !is_list(&envelope) {
        return None;
    }
    let (mut counted, mut line, mut column) = (0, 0, 0);
    let item = |span: Range<usize>| {
        let passed = text.get(counted..span.start)?;
        line += memchr_iter(b'\n', passed.as_bytes()).count();
        column = passed.rsplit_once('\n').map_or_else(|| column + passed.chars().count(), |it| it.1.chars().count());
        counted = span.start;
        Some(Item { span, line, column })
    };
    let items = spans.into_iter().map(item).collect::<Option<_>>()?;
    let cuts = Cuts { envelope, items, is_plain, are_wrong: false.into(), map_step: OnceLock::new() };
    Some(document.cuts.get_or_init(|| cuts.into()))
}

/// `None` if the item cannot be read alone, as when it has an alias to another.
pub(crate) fn parse_item(document: &Document, index: usize) -> Option<Value> {
    let (cuts, text) = (document.cuts.get()?, document.item(index)?.1);
    let value = if text.starts_with('{') { json(text) } else { block_item(text, cuts) };
    if value.is_none() {
        cuts.are_wrong.store(true, Ordering::Relaxed);
    }
    value
}

/// Only a reading of the whole tells of a key that the item itself has twice, and holds it to the document's limits.
fn block_item(text: &str, cuts: &Cuts) -> Option<Value> {
    const ITEM_DEPTH: usize = 2;
    let is_plain = AtomicBool::default();
    let (list, repeats) = read(text, &is_plain).ok()?;
    if !is_plain.into_inner() {
        cuts.is_plain.store(false, Ordering::Relaxed);
        room_after(&list, text.len(), MAX_DEPTH - 1).filter(|_| !repeats.has_any_within(ITEM_DEPTH))?;
    }
    if let [item] = list.items() { Some(item.clone()) } else { None }
}

/// `None` if `value` is deeper than `levels`, or if aliases have made it larger than `room` bytes of text could be.
fn room_after(value: &Value, room: usize, levels: usize) -> Option<usize> {
    let room = room.checked_sub(1 + value.text().len() / 4)?;
    let is_collection = value.as_list().is_some() || value.as_map().is_some();
    let levels = levels.checked_sub(is_collection.into())?;
    let room = value.items().iter().try_fold(room, |room, item| room_after(item, room, levels))?;
    let mut entries = value.entries().iter();
    entries.try_fold(room, |room, (key, child)| room_after(child, room.checked_sub(key.len() / 4)?, levels))
}

/// The span of the value of `items`, and that of each item.
type Spans = (Range<usize>, Vec<Range<usize>>);

fn block_items(text: &str) -> Option<Spans> {
    let key = if text.starts_with("items:") { 0 } else { memmem::find(text.as_bytes(), b"\nitems:")? + 1 };
    let start = key + "items:".len();
    let mut lines = text.get(start..)?.split_inclusive('\n');
    let mut at = start + lines.next().filter(|rest| rest.trim_ascii().is_empty())?.len();
    let (mut items, mut column) = (Vec::<Range<usize>>::new(), None);
    for line in lines {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if !content.starts_with(['#', '\r', '\n']) {
            let is_first = column.is_none();
            let column = *column.get_or_insert(indent);
            if indent == column && matches!(content.as_bytes(), [b'-', b' ' | b'\r' | b'\n', ..]) {
                // The comments above the first item are read with it.
                let from = if is_first { start + text.get(start..)?.find('\n')? + 1 } else { at };
                items.push(from..at);
            } else if indent <= column {
                break;
            }
        }
        at += line.len();
        if let Some(item) = items.last_mut() {
            item.end = at;
        }
    }
    (!items.is_empty()).then_some((start..at, items))
}

fn json_items(text: &str) -> Option<Spans> {
    let offset = |rest: &str| text.len() - rest.len();
    let after_key = text.split_once("\"items\"")?.1.trim_ascii_start().strip_prefix(':')?;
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
    use crate::source::Origin;
    use crate::value::Path;
    use crate::yaml::locate;
    use crate::yaml::parse::from_text;

    fn items_of(document: &Document) -> Option<Value> {
        (0..list_items(document, &|_| true)?.items.len()).map(|index| parse_item(document, index)).collect()
    }

    #[test]
    fn a_list_after_a_directive_is_left_to_the_whole_reading() {
        let items = |head: &str| items_of(&Document::whole("a", format!("{head}---\nkind: List\nitems:\n- a: 1\n")));
        assert!(items("").is_some() && items("%YAML 1.1\n").is_none());
    }

    #[test]
    fn an_item_that_is_read_alone_keeps_its_places() {
        let json = |items: &str| format!("{{\"kind\": \"List\", \"items\" : [{items}]}}");
        for text in [
            "kind: List\nitems:\n# first\n- a: [1]\n\n- b: 2\n  a:\n  - |\n    c\n".to_owned(),
            "items:\n  - a: 'b\n      c'\n  -\n    a:\n    - |\n      c\n  - {a: [é]}\n".to_owned(),
            json("\r\n  {\"a\": 1},\r\n  {\r\n    \"a\": [2]\r\n  }\r\n"),
            json("\n{\"é\": 1}, {\"a\": 2}\n"),
            json(&vec!["{\"é\": 1, \"a\": [\"名\"]}"; 800].join(",")),
        ] {
            let [cut, whole] = [(); 2].map(|()| Arc::new(Document { first_line: 7, ..Document::whole("a", &text) }));
            for index in 0..items_of(&cut).unwrap().items().len() {
                for path in [Path::root(), Path::of_keys(&["a"]), Path::of_keys(&["a"]).child(0)] {
                    let places = |document: &Arc<Document>| {
                        let found = locate(&Origin { document: document.clone(), items: vec![index] }, &path);
                        (found.key, found.value)
                    };
                    assert_eq!(places(&cut), places(&whole), "{path} of item {index}");
                }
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
            (list("- a: 1\n").replace("List", "PodList"), true),
            (list("- a: &x [1]\n  b: *x\n  c: {d: 1, d: 2}\n"), true),
            (list("- a: &x [1,1,1,1,1,1]\n  b: &y [*x,*x,*x,*x,*x]\n  c: [*y,*y,*y,*y,*y]\n"), false),
            (list(&format!("- {}{}\n", "[".repeat(MAX_DEPTH - 1), "]".repeat(MAX_DEPTH - 1))), false),
            (list("- a: 1\n  a: 2\n"), false),
            (list("- a: 1\r  b: 2\n"), false),
            (list("- a: 1\nkind: Pod\n"), false),
            ("apiVersion: v1\nkind: List\nnote: '\nitems:\n- a: 1\nb'\n".to_owned(), false),
            (r#"{"apiVersion": "v1", "a": {"items": [{}]}, "kind": "List"}"#.to_owned(), false),
        ] {
            let document = Document::whole("a.yaml", &text);
            let items = items_of(&document);
            assert_eq!(items, is_cut.then(|| from_text(&text).unwrap().field("items").clone()), "{text}");
        }
    }
}
