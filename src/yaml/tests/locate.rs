//! Paths lead to the line and column where they were written.

use std::sync::Arc;

use crate::source::{Document, Origin};
use crate::value::{Path, Step};
use crate::yaml::{Outline, helm_source, locate};

fn origin(text: &str, items: &[usize]) -> Origin {
    Origin { document: Arc::new(Document::whole("a.yaml", text)), items: items.into() }
}

fn path(dotted: &str) -> Path {
    dotted.split_terminator('.').map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect()
}

/// The key's and the value's `line:column+width`.
fn shown(origin: &Origin, dotted: &str) -> String {
    let located = locate(origin, &path(dotted));
    let [key, value] = [located.key, located.value].map(|at| format!("{}:{}+{}", at.line, at.column, at.width));
    format!("{key} {value}")
}

#[test]
fn finds_keys_values_items_and_nearest_parents() {
    let text = "---\nbase: &base\n  cpu: 1\nkind: Pod\nlist:\n- é: 'two' # note\n- word\n- *base\n\
                merged:\n  <<: *base\n  80: x\n  80: y\nempty:\n";
    let origin = origin(text, &[]);
    for (path, expected) in [
        ("", "4:1+4 4:1+4"),
        ("absent.x", "4:1+4 4:1+4"),
        ("list", "5:1+4 5:1+4"),
        ("list.0", "6:3+1 6:3+1"),
        ("list.0.é", "6:3+1 6:6+5"),
        ("list.1.x", "7:3+4 7:3+4"),
        ("list.2", "8:3+5 8:3+5"),
        ("list.2.cpu", "3:3+3 3:8+1"),
        ("list.3", "5:1+4 5:1+4"),
        ("merged.cpu", "3:3+3 3:8+1"),
        ("empty", "13:1+5 13:1+5"),
    ] {
        assert_eq!(shown(&origin, path), expected, "{path}");
    }
    assert_eq!(locate(&origin, &Path::of_keys(&["merged", "80"])).value.line_text, "  80: y");
}

#[test]
fn follows_nested_lists_json_and_repaired_text() {
    assert_eq!(shown(&origin("items:\n- {}\n- items:\n  - a: 1\n    kind: Pod\n", &[1, 0]), ""), "5:5+4 5:5+4");
    assert_eq!(shown(&origin("{\r\n\t\"a\": {\r\n\t\t\"b\":\t1\r\n\t}\r\n}", &[]), "a.b"), "3:3+3 3:8+1");
    assert_eq!(shown(&origin("\u{feff}a: [-, x]#é", &[]), "a.1"), "1:8+1 1:8+1");
    assert_eq!(shown(&origin("z: 0\ra:\r  b: 12\rc: 3", &[]), "a.b"), "3:3+1 3:6+2");
    assert_eq!(shown(&origin("a: [", &[3]), "a"), "1:1+1 1:1+1");
}

#[test]
fn locates_every_item_of_a_large_list_on_one_line() {
    let list = origin(&format!("{{\"items\":[{}0]}}", "{\"a\":1},".repeat(10_000)), &[]);
    for index in 0..10_000 {
        let place = Outline::of(&Origin { items: vec![index], ..list.clone() }).locate(&path("a")).key;
        assert_eq!((place.column, place.line_text.as_str()), (12 + 8 * index, ""));
    }
}

#[test]
fn a_helm_source_stands_above_the_content() {
    for (text, source) in [
        ("---\r\n# Source: web/templates/a.yaml\r\na: 1", Some("web/templates/a.yaml")),
        ("--- # Source: b.yaml\n", Some("b.yaml")),
        ("a: |\n  # Source: c.yaml\n", None),
    ] {
        assert_eq!(helm_source(&Document::whole("a.yaml", text)), source);
    }
}
