//! Holds the fast reader equal to the general parser, in values and in positions.

use std::path::Path;

use crate::value::Value;
use crate::yaml::locate::readers_agree;
use crate::yaml::tree::{self, Context};
use crate::yaml::{emit, plain};

const SAMPLE: &str = r#"--- # head
# note
kind: Pod
metadata:
  name: 'a b'   # why
  labels: {app: web, "n": 1, list: [a, "b\"c", -1], e: {}}
  empty:
spec:
  items:
  - name: é x
    port: 0644
    args:
      - --flag=a:b#c
      - yes
      - [1, 2]
      - |-
        inner
  - "k": v
  text: |
    one
      two

    # three
  folded: >-
    a
    b

    c
      d
    e
  1: 1e3
last: null
"#;

/// Returns whether the fast reader took the text.
fn check(text: &str) -> bool {
    let Some(fast) = plain::read::<Value>(text) else { return false };
    let general = tree::read::<Value>(text, Context::Input).ok().flatten();
    assert_eq!(Some(fast.to_json()), general.as_ref().map(Value::to_json), "{text}");
    assert!(readers_agree(text), "positions differ in:\n{text}");
    true
}

#[test]
fn both_readers_agree_on_damaged_documents() {
    assert!(check(SAMPLE));
    let rounds = std::env::var("YAML_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let pieces: Vec<&str> =
        " ~  ~\n~\n\n~- ~-~:~: ~#~ #~'~\"~\\~[~]~{~}~,~|~>~|\n~?~&a~*a~!~<<~---~...~.inf~\t~é~x~1".split('~').collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut taken = 0;
    for _ in 0..rounds {
        let mut text = SAMPLE.to_owned();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + [0, 0, 1, 2, 12, 900][random.usize(..6)]);
            text.replace_range(
                start..end,
                if random.bool() || text.len() < 40 { pieces[random.usize(..pieces.len())] } else { "" },
            );
            text.push_str(if text.is_empty() { "a: 1" } else { "" });
        }
        taken += usize::from(check(&text));
    }
    assert!(taken > rounds / 5, "{taken}");
}

/// `YAML_CORPUS=FOLDER` checks another collection of files.
#[test]
fn both_readers_agree_on_real_files_and_on_what_we_emit() {
    let root = std::env::var("YAML_CORPUS").map_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata"), Into::into);
    let files = walkdir::WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "yaml"));
    let mut taken = 0;
    for text in files.filter_map(|file| std::fs::read_to_string(file.path()).ok()) {
        for document in text.split("\n---\n").map(|document| format!("{document}\n")) {
            taken += usize::from(check(&document));
            let mut emitted = String::new();
            emit(&crate::yaml::parse_str(&document).unwrap_or_default(), &mut emitted);
            check(&emitted);
        }
    }
    assert!(taken > 2);
}
