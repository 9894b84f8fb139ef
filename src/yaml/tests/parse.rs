//! Expected values are those that `kubectl label --local -o json` prints for the same text.

use crate::source::{Diagnostic, Document};
use crate::value::{MAX_DEPTH, Value};
use crate::yaml::{parse, parse_str};

fn read(text: &str) -> Result<Value, Diagnostic> {
    parse(&Document::whole("a.yaml", text))
}

fn check(cases: &[(&str, &str)]) {
    for (text, json) in cases {
        assert_eq!(read(text).map(|value| value.to_json()).as_deref(), Ok(*json), "{text:?}");
    }
}

#[test]
fn scalars_have_their_yaml_1_1_types() {
    check(&[
        ("[y, N, on, OFF, oN, 'yes', ~, Null, nULL]", r#"[true,false,true,false,"oN","yes",null,null,"nULL"]"#),
        ("[0644, 0o600, 0x1F, -0x1F, 0b11, 1_000, +1, -0, 08]", "[420,384,31,-31,3,1000,1,0,8]"),
        ("[1e3, 1E-3, 1., .5, -.5e1, 0.10]", "[1000,0.001,1,0.5,-5,0.1]"),
        ("[-9223372036854775808, 9223372036854775808]", "[-9223372036854775808,9223372036854776000]"),
        ("[1:30, 2001-01-01, 1e999, 0x, _1, ._5, 1.2.3]", r#"["1:30","2001-01-01","1e999","0x","_1","._5","1.2.3"]"#),
        ("[+inf, +, =, <<, 1e, 0é, 100m]", r#"["+inf","+","=","<<","1e","0é","100m"]"#),
        ("[!!str 1, !!int '1', !!float 1, !!bool yes, !!binary aGk=, !own 1]", r#"["1",1,1,true,"hi","1"]"#),
        ("a: !!str\nb:", r#"{"a":"","b":null}"#),
    ]);
}

#[test]
fn keys_become_strings_and_the_last_one_wins() {
    check(&[
        ("{1: a, 0x10: b, yes: c, 1.50: d, 'no': e}", r#"{"1":"a","16":"b","true":"c","1.5":"d","no":"e"}"#),
        ("a: 1\nb: 2\na: 3", r#"{"a":3,"b":2}"#),
        ("&k a: &v 1\nb: *k\n*v : c", r#"{"a":1,"b":"a","1":"c"}"#),
    ]);
}

#[test]
fn merge_keys_apply_in_the_order_written() {
    check(&[
        ("{<<: {a: 1, b: 1}, a: 2}", r#"{"a":2,"b":1}"#),
        ("{a: 2, <<: {a: 1}}", r#"{"a":1}"#),
        ("- &p {a: 1}\n- &q {a: 2, b: 2}\n- <<: [*p, *q]", r#"[{"a":1},{"a":2,"b":2},{"a":1,"b":2}]"#),
        ("{'<<': {a: 1}}", r#"{"<<":{"a":1}}"#),
    ]);
}

#[test]
fn reads_json_markers_and_empty_documents() {
    check(&[
        ("{\n\t\"a\":\t\"\\ud83d\\ude00\\/\"\n}", r#"{"a":"😀/"}"#),
        ("\u{feff}%YAML 1.1\n--- {a: 1}\n...\n", r#"{"a":1}"#),
        ("---# b: 2\na: |\r\n  x\r\n  y", r#"{"a":"x\ny\n"}"#),
        ("", "null"),
        ("--- # nothing\n", "null"),
        ("a: 1\n---", r#"{"a":1}"#),
    ]);
}

#[test]
fn forgives_what_kubectl_forgives() {
    check(&[
        ("a: 'x'#é\nb: [1,#c\n  2]#d\nc: |#e\n  #f\n", r##"{"a":"x","b":[1,2],"c":"#f\n"}"##),
        ("a: [-f, -, _, -]", r#"{"a":["-f","-","_","-"]}"#),
        ("a: {\n\t\"b\": [\n\t\t1,\n\t\t2\n\t]\n}", r#"{"a":{"b":[1,2]}}"#),
        ("a:\n  b: \"x\ny\"\n  c: [1,\n2\n]", r#"{"a":{"b":"x y","c":[1,2]}}"#),
    ]);
}

#[test]
fn errors_give_a_place_and_a_cause() {
    for (text, place, cause) in [
        ("a:\n\tb: 1", "2:1", "a tab is used"),
        ("a:\n  b: x\n\tc: 1", "3:1", "a tab is used"),
        ("a: 1\nb: \"x\n", "2:4", "never closed"),
        ("a: b: c", "1:5", "`:` is not allowed"),
        ("a: 1\nb: .inf", "2:4", "infinite"),
        ("a: !!int x", "1:10", "`!!int`"),
        ("a: *", "1:4", "names no anchor"),
        ("a: &a [*a]", "1:8", "inside the value"),
        ("a: {<<: 1}", "1:5", "takes a map"),
        ("~: 1", "1:1", "a key must be"),
        ("a: 1\n\0b: 2", "2:1", "U+0000"),
        ("a: 1\r---\rb: 2", "1:10", "found a second"),
        ("{{- if .Values.on }}\na: 1\n{{- end }}", "1:1", "not been rendered"),
        ("a:\n  name: {{ .Release.Name }}-web", "2:9", "not been rendered"),
        ("key: {{ request.object }}", "1:6", "reads as a map"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", "2:1", "merge conflict"),
    ] {
        let problem = read(text).unwrap_err();
        assert!(problem.message.contains(cause), "{text:?}: {}", problem.message);
        assert_eq!(problem.place.unwrap().to_string(), format!("a.yaml:{place}"), "{text:?}");
    }
}

#[test]
fn refuses_what_kubectl_refuses_of_yaml_1_2() {
    for (text, place, cause) in [
        ("a: 1\n\t\nb: 2", "2:1", "a tab here"),
        ("a: 'x'\n  \t# c\nb: 2", "2:3", "a tab here"),
        ("a:\n  \tx", "2:3", "a tab here"),
        ("a: # - c\n-\tx", "2:2", "a tab here"),
        ("a: [x\n\t]", "2:1", "a tab here"),
        ("a: |\n  \tx", "2:3", "start of a block"),
        ("a: [x, http://h/?q]", "1:17", "unquoted value in brackets"),
        ("a: {b: ?*}", "1:8", "unquoted value in brackets"),
        ("a: [::1]", "1:5", "unquoted value in brackets"),
        ("a: {b\n  c: 1}", "2:4", "on one line"),
        ("a: {'b' # c\n  : 1}", "2:3", "on one line"),
        ("a: &b: 1", "1:6", "name of an anchor"),
        ("a: &b.c 1", "1:6", "name of an anchor"),
        ("a: \"\\\\\\/\"", "1:7", "only in JSON"),
        ("--- !!map\na: 1", "1:4", "only a comment"),
        ("a: 1\n---b: 2", "2:4", "only a comment"),
        ("# c\n%YAML 1.1\n---\na: 1", "2:1", "a directive"),
    ] {
        let problem = read(&format!("{text}\nkind: A\n")).unwrap_err();
        assert!(problem.message.contains(cause) && problem.help.is_some(), "{text:?}: {}", problem.message);
        assert_eq!(problem.place.unwrap().to_string(), format!("a.yaml:{place}"), "{text:?}");
    }
    assert!(read("---\n{\"kind\": \"\\/\"}").unwrap_err().message.contains("only in JSON"));
    check(&[
        ("kind: 1\n \t\nb:\t2\t# \t\nc: ['x',\n\t]", r#"{"kind":1,"b":2,"c":["x"]}"#),
        ("kind: |2\n  \tx\nb: |\n  x\n  \ty\n", r#"{"kind":"\tx\n","b":"x\n\ty\n"}"#),
        ("kind: &b-1 {? c\n  : d\n  e, f: 'g?'}\nh: i?", r#"{"kind":{"c":"d e","f":"g?"},"h":"i?"}"#),
        ("--- # c\r\nkind: |\r\n  --- b\r\n", r#"{"kind":"--- b\n"}"#),
        ("{\"kind\"\n: \"\\/\u{9d}\"}", "{\"kind\":\"/\u{9d}\"}"),
    ]);
}

#[test]
fn only_an_object_is_held_to_what_kubectl_reads() {
    check(&[("%YAML 1.2\n--- !!map\npaths: [a?.yaml]\n", r#"{"paths":["a?.yaml"]}"#)]);
}

#[test]
fn nesting_is_limited_also_through_aliases() {
    let nested = |depth: usize, inside: &str| format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(read(&nested(MAX_DEPTH, "")).is_ok());
    let through_alias = format!("- &a {}\n- {}", nested(150, ""), nested(50, "*a"));
    for text in [nested(MAX_DEPTH + 1, ""), nested(100_000, ""), "- ".repeat(100_000), through_alias] {
        assert!(read(&text).unwrap_err().message.contains("levels deep"));
    }
}

#[test]
fn aliases_cannot_multiply_without_end() {
    let levels = |first: &str, count: usize| {
        let level = |n: usize| format!("- &a{} [{}]\n", n + 1, format!("*a{n}, ").repeat(10));
        format!("- &a0 {first}\n{}", (0..count).map(level).collect::<String>())
    };
    assert!(read(&levels("x", 4)).is_ok());
    for text in [levels("x", 30), levels(&"x".repeat(100_000), 4)] {
        assert!(read(&text).unwrap_err().message.contains("aliases expand"));
    }
}

#[test]
fn embedded_yaml_is_its_first_document() {
    assert_eq!(parse_str("a: |\n  x").unwrap().to_json(), r#"{"a":"x"}"#);
    assert_eq!(parse_str("- on\n---\n[").unwrap().to_json(), "[true]");
    assert_eq!(parse_str("a: 1\nb: 'x").unwrap_err().to_string(), "line 2: this quote is never closed");
}

#[test]
fn any_text_is_read_or_refused_with_a_place() {
    let pieces: Vec<&str> =
        "a|é|: |- |-|\n|\r|  |\t|[|]|{|}|{{|,|#|&x |*x|<<|'|\"|>|? |!|---|...|\u{feff}".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(read(&text).err().is_none_or(|problem| problem.place.is_some()), "{text:?}");
    }
}
