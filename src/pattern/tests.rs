//! Patterns against resources, from leaves to whole verdicts.

use super::*;

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn mismatch(pattern: &str, resource: &str) -> Option<Mismatch> {
    Pattern::compile(&yaml(pattern)).check(&yaml(resource)).err()
}

#[test]
fn anchors_are_parsed() {
    for (key, expected) in [
        ("(a)", Some((Anchor::Condition, "a"))),
        (" <(a(b)) ", Some((Anchor::Global, "a(b)"))),
        ("X(a)", Some((Anchor::Negation, "a"))),
        ("+(a/b)", Some((Anchor::AddIfAbsent, "a/b"))),
        ("=(a)", Some((Anchor::Equality, "a"))),
        ("^(a)", Some((Anchor::Existence, "a"))),
        ("()", None),
        ("x(a)", None),
        ("(a)b", None),
    ] {
        assert_eq!(Anchor::parse(key), expected, "{key}");
    }
}

#[test]
fn leaves_accept_and_reject() {
    for (pattern, accepted, rejected) in [
        ("true", "[true]", "[false, 'true', null]"),
        ("'false'", "[false, 'false']", "[true, null]"),
        ("3", "[3, 3.0, '3', '+3']", "[3.5, '3.0', null]"),
        ("1.5", "[1.5, '1.50']", "[1, x]"),
        ("null", "[null, 0, 0.0, '', false]", "[1, a, {}, []]"),
        ("{a: 1}", "[{}, {b: 2}]", "[[], a]"),
        ("'?*'", "[a, 0, false, 1.5]", "['', null, {}]"),
        ("'!*:latest'", "['a:1']", "['a:latest', null]"),
        ("'a | b* & !bc'", "[a, bd, 'a | b* & !bc']", "[bc, c]"),
        ("'>= 2'", "[2, '3', 2.5, 1Ki]", "[1, 1500m, null, x, true]"),
        ("'<1Gi'", "[1023Mi, 1G, null]", "[1024Mi]"),
        ("'>90s'", "[2m, 1h]", "[1m30s, 100]"),
        ("'1h'", "[60m]", "[61m]"),
        ("'0'", "[0, null, 0s, 0Mi]", "[1, '']"),
        ("'-5--1'", "[-5, -1]", "[0, -6]"),
        ("'1Mi-1.5Gi'", "[1Mi, 1536Mi]", "[2Gi, 1]"),
        ("'10!-20'", "[9, 21]", "[10, 20, x]"),
        ("'!'", "['!']", "[a]"),
        ("'>a'", "['>a']", "[b]"),
        ("'1.5E*'", "[1.5]", "['1.5']"),
    ] {
        for (values, expected) in [(accepted, true), (rejected, false)] {
            for value in yaml(values).items() {
                assert_eq!(matches_scalar(value, &yaml(pattern)), expected, "{value:?} against {pattern}");
            }
        }
    }
}

#[test]
fn ranges_are_recognised() {
    assert!(["1-2", "-1.5Gi-+2Gi", "1s-1m"].into_iter().all(is_range));
    assert!(!["1!-2", "a-b", "1-2-3", "1 - 2", "1.-2", ">1-2", ""].into_iter().any(is_range));
}

#[test]
fn verdicts_are_a_pass_a_skip_an_error_or_a_failing_path() {
    let images = "{c: [{(image): '*:latest', pull: Always}]}";
    for (pattern, resource, expected) in [
        ("{a: {b: 1}}", "{a: {b: 1, c: 2}}", "pass"),
        ("{a: {b: 1}}", "{}", "/a/"),
        ("{a: {b: '*'}}", "{a: {b: {}}}", "pass"),
        ("{a: {b: '*'}}", "{a: {b: null}}", "/a/"),
        ("{=(a): 1}", "{}", "pass"),
        ("{=(a): 1}", "{a: null}", "/a/"),
        ("{X(a): 'null'}", "{a: null}", "/a/"),
        ("{+(a): 1}", "{a: 1}", "/+(a)/"),
        ("{a: 'x*'}", "{a: [x1, x2]}", "pass"),
        ("{a: [x, z]}", "{a: [x, z]}", "/a/"),
        ("{a: []}", "{a: []}", "/a/"),
        ("{a: [[1], [2]]}", "{a: [[1], [3]]}", "/a/1/"),
        ("{a: [[1], [2]]}", "{a: [[1]]}", "error"),
        (images, "{c: []}", "pass"),
        (images, "{c: [{image: 'a:1'}, {}]}", "skip"),
        (images, "{c: [{image: 'a:1'}, {image: 'a:latest', pull: Always}]}", "pass"),
        (images, "{c: [{}, {image: 'a:latest'}]}", "/c/1/pull/"),
        ("{(a): 1, =(b): 1}", "{a: 2, b: 2}", "skip"),
        ("{(a): 1, (b): 1}", "{a: 1, b: 2}", "skip"),
        ("{=(a): {(x): 1}, =(b): 1}", "{a: {x: 2}, b: 1}", "pass"),
        ("{=(a): {(x): 1}, =(b): 1}", "{a: {x: 2}, b: 2}", "/b/"),
        ("{=(a): {(x): 1}, =(b): 1}", "{a: {}, b: 2}", "error"),
        ("{=(a): {(x): 1}, X(b): 1}", "{a: {}, b: 2}", "/b/"),
        ("{=(a): {<(x): 1}, =(b): 1}", "{a: {x: 2}, b: 2}", "skip"),
        ("{a: 1, z: [{<(x): 1}]}", "{a: 2, z: [{x: 2}]}", "skip"),
        ("{a: 1, z: [{<(x): 1}]}", "{a: 2, z: [{x: 2}, {}]}", "/a/"),
        ("{^(c): [{a: 1}, {a: 2}]}", "{c: [{a: 2}, {a: 1}]}", "pass"),
        ("{^(c): [{a: 1}, {a: 2}]}", "{c: [{a: 1}]}", "/c/"),
        ("{^(c): [{a: 1}]}", "{}", "pass"),
        ("{^(c): [{a: 1}], b: 1}", "{}", "error"),
        ("{b: 1, a: 1}", "{}", "/a/"),
        ("{a: 1, b: {=(x): 1}, c: {=(x): 1}}", "{}", "/c/"),
        ("{metadata: {labels: {'a/*': x}}}", "{metadata: {labels: {a/1: x}}}", "pass"),
        ("{metadata: {labels: {'a/*': x}}}", "{metadata: {labels: {b: x}}}", "/metadata/labels/a/*/"),
        ("{metadata: {=(labels): {'=(a*)': x}}}", "{metadata: {labels: {a1: x, a2: z}}}", "/metadata/labels/a2/"),
        ("{metadata: {annotations: {'(a*)': x}}}", "{metadata: {annotations: {a1: z, a2: x}}}", "pass"),
        ("{metadata: {labels: {a: 1}}}", "{metadata: {labels: {}}}", "pass"),
        ("{data: {'a*': x}}", "{data: {a1: x}}", "/data/a*/"),
    ] {
        let found = mismatch(pattern, resource);
        let verdict = match &found {
            None => "pass",
            Some(found) if found.skip => "skip",
            Some(found) if found.pointer.is_empty() => "error",
            Some(found) => &found.pointer,
        };
        assert_eq!(verdict, expected, "{resource} against {pattern}");
    }
}

#[test]
fn a_mismatch_names_both_places() {
    for (pattern, resource, expected) in [
        (
            "{=(c): [{a: false}]}",
            "{c: [{a: false}, {a: true}]}",
            ["c[1].a", "=(c)[0].a", "expected `false`, found `true`"],
        ),
        ("{a: '?*'}", "{}", ["a", "a", "`a` is missing, expected `?*`"]),
        ("{a: {b: '*'}}", "{a: {}}", ["a.b", "a.b", "`b` is missing"]),
        ("{a: [x]}", "{a: [x, \"y\\nz\"]}", ["a[1]", "a", "expected `x`, found `y...`"]),
        ("{X(hostPath): 'null'}", "{hostPath: {}}", ["hostPath", "X(hostPath)", "`hostPath` is not allowed"]),
    ] {
        let found = mismatch(pattern, resource).unwrap();
        assert_eq!([found.path.to_string(), found.pattern_path.to_string(), found.label], expected);
    }
}

#[test]
fn causes_read_as_result_messages() {
    for (pattern, resource, expected) in [
        (
            "{a: 1}",
            "{a: {z: [1, null], b: 2.5e7}}",
            "resource value 'map[b:2.5e+07 z:[1 <nil>]]' does not match '1' at path /a/",
        ),
        ("{a: {b: '*'}}", "{a: {}}", "/a//b not found"),
        (
            "{c: [{(a): x}]}",
            "{c: [{a: z}, {}]}",
            "conditional anchor mismatch: resource value 'z' does not match 'x' at path /c/0/a/; \
             conditional anchor mismatch: conditional anchor key doesn't exist in the resource",
        ),
    ] {
        assert_eq!(mismatch(pattern, resource).unwrap().cause(), expected);
    }
}
