//! An edit changes only what differs, and keeps every comment.

use super::edit;
use crate::source::Document;
use crate::value::Value;
use crate::yaml::{parse, parse_str};

#[test]
fn only_what_differs_changes() {
    for (text, after, expected) in [
        ("---\n# top\na: 'x'  # c\n\nb: \"y\"\n", "{b: z, a: w}", "---\n# top\na: 'w'  # c\n\nb: \"z\"\n"),
        ("a:\r\n    b: 1\r\n", "{a: {b: 1, c: {d: 2}}}", "a:\r\n    b: 1\r\n    c:\r\n        d: 2\r\n"),
        ("a:\n  - 1\nb: # c\nc: {}", "{a: [1], b: [x], c: {d: 'no'}}", "a:\n  - 1\nb: # c\n  - x\nc:\n  d: \"no\""),
        ("l:\n# one\n- a # 1\n# two\n- b\n", "{l: [b, c, a]}", "l:\n# two\n- b\n- c\n# one\n- a # 1\n"),
        ("- a: 1\n  b: 2\n", "[{b: 2}]", "- b: 2\n"),
        ("a:\n  b: 1 # c\nd: 1\n", "{a: {}, d: 1}", "# c\na: {}\nd: 1\n"),
        ("a: | # c\n  x\n  # y\n\nb: 1\n", "{a: \"z\\n\", b: 1}", "a: | # c\n  z\n\nb: 1\n"),
        ("a: 1\n    # deep\nb: 1\n", "{a: \"x\\ny\", b: 1}", "a: \"x\\ny\"\n# deep\nb: 1\n"),
        (
            "a: [x, 'y'] # c\nb: { c: 1 }\n",
            "{a: ['y', 'p,q'], b: {c: 1, d: 2}}",
            "a: ['y', \"p,q\"] # c\nb: { c: 1, d: 2 }\n",
        ),
        ("{\"a\":1}", "{a: 1, b: [x]}", "{\"a\":1,\"b\":[\"x\"]}"),
        ("{\n\t\"a\": {}\n}\n", "{a: {b: x}, c: 1}", "{\n\t\"a\": {\n\t\t\"b\": \"x\"\n\t},\n\t\"c\": 1\n}\n"),
        ("a: &x {k: 1}\nb: *x\n", "{a: {k: 1}, b: {k: 2}}", "a: &x {k: 1}\nb:\n  k: 2\n"),
        ("a: &x {k: 1}\nb:\n  <<: *x\n", "{a: {k: 1}, b: {k: 2}}", "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"),
        ("\u{feff}a: !!str 1\n", "{a: 2}", "\u{feff}a: 2\n"),
        ("a: 1 # c\rb: 2\r", "{a: 3, b: 2, c: [x]}", "a: 3 # c\rb: 2\rc:\r- x\r"),
        ("# empty\n", "{a: 2}", "# empty\na: 2\n"),
    ] {
        assert_eq!(edit(&Document::whole("f", text), &parse_str(after).unwrap()).as_deref(), Ok(expected));
    }
}

#[test]
fn a_change_under_a_shared_anchor_is_refused() {
    let document = Document::whole("f", "a: &x\n  k: 1\nb: *x\n");
    let refusal = edit(&document, &parse_str("{a: {k: 2}, b: {k: 1}}").unwrap()).unwrap_err();
    assert_eq!(refusal.message, "cannot edit `b.k` in place: it is shared through an anchor");
    assert_eq!(refusal.place.unwrap().to_string(), "f:3:1");
}

const COMMENTED: &str = "\
--- # c01
# c02
kind: 'Pod' # c03
empty:
none: {} # c04

spec: # c05
    # c06
    list:
    # c07
    -   name: é # c08
        args: [a, \"b # b\", {k: v, n: }] # c09
          # c10
    - - 1
      -
      - ~ # c11
    - # c12
      text: |- # c13
        one
        # two

      folded: >
        a
        b
    flow: [ # c14
      a, # c15
      # c16
      {b: 1, # c17
       c: 2}
    ]
    long: one
      two # c18
# c19
";

fn random_value(random: &mut fastrand::Rng) -> Value {
    let pool =
        ["1", "null", "'a: b'", "\"x\\n y\\n\"", "\" x\\n\\n\"", "''", "[]", "{}", "[a, [b]]", "{p: {q: [{r: 'on'}]}}"];
    parse_str(random.choice(pool).unwrap()).unwrap()
}

fn mutate(value: &Value, random: &mut fastrand::Rng) -> Value {
    match value {
        _ if random.u8(..12) == 0 => random_value(random),
        Value::Map(map) => {
            let mut entries: Vec<_> =
                map.entries().iter().map(|(key, value)| (key.clone(), mutate(value, random))).collect();
            entries.retain(|_| random.u8(..8) > 0);
            entries.extend((random.u8(..4) == 0).then(|| ("new".into(), random_value(random))));
            Value::Map(entries.into_iter().collect())
        }
        Value::List(items) => {
            let mut items: Vec<_> = items.iter().map(|item| mutate(item, random)).collect();
            items.retain(|_| random.u8(..6) > 0);
            items.extend(random.bool().then(|| random_value(random)));
            if random.bool() {
                random.shuffle(&mut items);
            }
            items.into_iter().collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn any_edit_reads_back_and_keeps_every_comment() {
    let mut random = fastrand::Rng::with_seed(7);
    let json = serde_json::to_string_pretty(&parse_str(COMMENTED).unwrap()).unwrap();
    for text in [COMMENTED.to_owned(), COMMENTED.replace('\n', "\r\n"), json] {
        let document = Document::whole("f", &text);
        let before = parse(&document).unwrap();
        for _ in 0..400 {
            let after = mutate(&before, &mut random);
            let edited = edit(&document, &after).unwrap_or_else(|refusal| panic!("{}: {after:?}", refusal.message));
            assert_eq!(parse(&Document::whole("f", &edited)).unwrap(), after);
            for comment in (1..20).map(|number| format!("# c{number:02}")) {
                assert_eq!(edited.matches(&comment).count(), text.matches(&comment).count(), "{comment} in {edited}");
            }
            assert!(!text.contains('\r') || !edited.replace("\r\n", "").contains('\n'), "{edited:?}");
            assert!(!text.starts_with('{') || Value::from_json(&edited).is_ok(), "{edited}");
        }
    }
}
