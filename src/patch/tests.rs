//! Overlays and patches against the documents that Kyverno makes of them.

use super::*;
use crate::value::{MAX_DEPTH, object};

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn pod(spec: &str) -> Value {
    yaml(&format!("{{apiVersion: v1, kind: Pod, spec: {spec}}}"))
}

/// Each case is a spec, an overlay and the merged spec, all put in place of the `@` in `frame`.
fn assert_merges(frame: &str, cases: &[(&str, &str, &str)]) {
    for (before, overlay, after) in cases {
        let overlay = object! { "spec" => yaml(&frame.replace('@', overlay)) };
        let merged = strategic_merge(&pod(&frame.replace('@', before)), &overlay).unwrap().0;
        assert_eq!(merged.to_json(), pod(&frame.replace('@', after)).to_json(), "{overlay:?} on {before}");
    }
}

#[test]
fn maps_merge_in_the_resources_order() {
    assert_merges(
        "@",
        &[
            ("{z: 1, b: {c: 1}}", "{a: 1, b: {d: 2}, z: 2}", "{z: 2, b: {c: 1, d: 2}, a: 1}"),
            ("{a: 1, b: null}", "{a: null, c: {d: null}}", "{b: null, c: {}}"),
            ("{a: x, b: 1}", "{a: 5, b: '5'}", "{a: '5', b: '5'}"),
            ("{a: {b: 1}, c: {d: 1}}", "{a: {$patch: delete}, c: {$patch: replace, e: 1}}", "{c: {e: 1}}"),
            ("{tolerations: [{key: a}]}", "{tolerations: [{key: b}]}", "{tolerations: [{key: b}]}"),
            ("{schedulingGates: [{name: a}]}", "{schedulingGates: [{name: b}]}", "{schedulingGates: [{name: b}]}"),
            ("{}", "{volumes: [{name: v, emptyDir: {}}]}", "{volumes: [{name: v}]}"),
        ],
    );
}

#[test]
fn anchors_decide_what_is_merged() {
    assert_merges(
        "@",
        &[
            ("{a: null}", "{+(a): 1, +(b): {+(c): 2}}", "{a: null, b: {c: 2}}"),
            ("{a: true}", "{(a): true, b: 1}", "{a: true, b: 1}"),
            ("{a: false}", "{(a): true, b: 1}", "{a: false}"),
            ("{}", "{c: {(a): '*'}, b: 1}", "{}"),
            ("{a: {b: 1}}", "{(a): {+(c): 2}}", "{a: {b: 1, c: 2}}"),
            ("{l: [{a: 1}, {a: 2}]}", "{l: [{<(a): 2}], b: 1}", "{l: [{a: 1}, {a: 2}], b: 1}"),
            ("{l: [{a: 1}]}", "{l: [{<(a): 2}], b: 1}", "{l: [{a: 1}]}"),
            ("{}", "{l: [{<(a): 2}], b: 1}", "{}"),
            ("{}", "{l: [{(a): 2}], b: 1}", "{b: 1}"),
            ("{l: [{name: 1, a: 2}]}", "{l: [{(a): 2, name: x}]}", "{l: [{name: '1'}]}"),
            ("{l: [{name: 1, a: 2}]}", "{l: [{(a): 2, b: x}]}", "{l: [{b: x, name: 1}]}"),
        ],
    );
}

#[test]
fn keyed_lists_put_the_overlays_items_first() {
    let two = "[{name: a, v: 1}, {name: b, v: 2}]";
    assert_merges(
        "{containers: @}",
        &[
            (two, "[{name: b, w: 1}, {name: z}]", "[{name: b, v: 2, w: 1}, {name: z}, {name: a, v: 1}]"),
            (two, "[{(v): 2, w: 1}]", "[{name: b, v: 2, w: 1}, {name: a, v: 1}]"),
            (two, "[{(name): '*', +(w): 1}]", "[{name: a, v: 1, w: 1}, {name: b, v: 2, w: 1}]"),
            (two, "[{(v): 1, $patch: delete}]", "[{name: b, v: 2}]"),
            (two, "[{$patch: replace}, {name: z}]", "[{name: z}]"),
            (two, "[{name: a, $patch: replace}]", two),
            (two, "[]", two),
            (two, "[{v: 3}]", "[]"),
            (two, "[{(v): 1, w: 1}, {(v): 2, w: 2}]", "[{w: 2, name: b}]"),
            (two, "[{(v): 8, w: 1}, {(v): 9, w: 2}]", two),
            ("[{name: a, w: 0}, {name: b}]", "[{(name): '*', +(w): 1}]", "[{name: a, w: 0}, {name: b}]"),
            ("[{v: 1}, {name: a}]", "[{name: b}]", "[{name: b}, {v: 1}, {name: a}]"),
        ],
    );
}

#[test]
fn a_long_overlay_finds_its_items_as_a_short_one_does() {
    let items = |range: std::ops::Range<usize>, rest: &str| {
        range.map(|n| format!("{{name: c{n}, {rest}}}, ")).collect::<String>()
    };
    let (old, merged) = (items(0..30, "v: 1"), |range| items(range, "v: 1, w: 2"));
    let (every, some) =
        ("[{(name): '*', w: 2}]", format!("[{}{}]", items(25..30, "w: 2"), items(30..45, "v: 1, w: 2")));
    let deleting = format!("[{}{{name: c0, $patch: delete}}, {}]", items(1..9, "w: 2"), items(9..30, "w: 2"));
    assert_merges(
        "{containers: @}",
        &[
            (&format!("[{old}]"), every, &format!("[{}]", merged(0..30))),
            (&format!("[{old}]"), &some, &format!("[{}{}]", merged(25..45), items(0..25, "v: 1"))),
            (&format!("[{old}]"), &deleting, &format!("[{}]", merged(1..30))),
        ],
    );
}

#[test]
fn ports_are_known_by_number_and_protocol() {
    let tcp = "[{containerPort: 1, protocol: TCP}]";
    assert_merges(
        "{containers: [{name: a, ports: @}]}",
        &[
            ("[{containerPort: 1}]", "[{containerPort: 1, name: x}]", "[{containerPort: 1, name: x}]"),
            (tcp, "[{containerPort: 1, protocol: TCP, name: x}]", "[{containerPort: 1, protocol: TCP, name: x}]"),
            (
                tcp,
                "[{containerPort: 1, protocol: UDP}]",
                "[{containerPort: 1, protocol: UDP}, {containerPort: 1, protocol: TCP}]",
            ),
            (tcp, "[{containerPort: 1, name: x}]", tcp),
        ],
    );
}

#[test]
fn lists_merge_only_in_known_kinds() {
    let overlay = yaml("{metadata: {finalizers: [c, b]}}");
    for (kind, expected) in [
        ("apiVersion: apps/v1, kind: Deployment", "[c, b, a]"),
        ("apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler", "[c, b]"),
        ("apiVersion: example.com/v1, kind: Pod", "[c, b]"),
    ] {
        let merged = strategic_merge(&yaml(&format!("{{{kind}, metadata: {{finalizers: [a, b]}}}}")), &overlay);
        assert_eq!(*merged.unwrap().0.field("metadata").field("finalizers"), yaml(expected), "{kind}");
    }
}

#[test]
fn items_that_go_unasked_are_losses() {
    use Cause::{KeylessItem, RepeatedKey, ReplacedList};
    let three = "{containers: [{name: a, v: 1}, {name: b, v: 2}, {name: c}]}";
    let env = "{containers: [{name: a, env: [{name: X, value: '1'}, {name: X, value: '2'}]}]}";
    let ports = "{containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]}]}";
    let args = "{containers: [{name: a}, {name: b, args: [own]}]}";
    let tolerations = "{tolerations: [{key: a}, {key: b}]}";
    for (spec, overlay, expected) in [
        (three, "{containers: [{(name): a, w: 1}, {(name): b, w: 2}]}", Some(("containers", 3, KeylessItem))),
        (three, "{containers: [{name: a, w: 1}, {w: 2}]}", Some(("containers", 2, KeylessItem))),
        ("{}", "{volumes: [{name: a}, {nfs: {path: b}}]}", Some(("volumes", 1, KeylessItem))),
        (env, "{containers: [{name: a, env: [{name: Z}]}]}", Some(("containers.env", 1, RepeatedKey))),
        (ports, "{containers: [{name: a, ports: [{containerPort: 80}]}]}", Some(("containers.ports", 1, RepeatedKey))),
        (args, "{containers: [{(name): '*', +(args): [x]}]}", Some(("containers.args", 1, ReplacedList))),
        (
            "{schedulingGates: [{name: a}]}",
            "{schedulingGates: [{name: b}]}",
            Some(("schedulingGates", 1, ReplacedList)),
        ),
        ("{steps: [{name: a, v: 1}]}", "{steps: [{(name): a, w: 1}]}", Some(("steps", 1, ReplacedList))),
        ("{steps: [{name: a}, {name: b}]}", "{steps: [{name: a, w: 1}]}", Some(("steps", 1, ReplacedList))),
        ("{a: {l: [x, x]}}", "{(a): {+(b): 1, l: [z]}}", Some(("a.l", 2, ReplacedList))),
        (three, "{containers: [{(name): '*', w: 1}, {name: z}]}", None),
        (three, "{containers: [{(v): 1, $patch: delete}]}", None),
        (three, "{containers: [{$patch: replace}, {name: z}]}", None),
        (three, "{containers: null}", None),
        (env, "{containers: [{name: a, w: 1}]}", None),
        (args, "{containers: [{(name): '*', args: [x]}]}", None),
        (tolerations, "{tolerations: [{key: c}]}", None),
        ("{steps: [{name: a, v: 1}]}", "{steps: [{(name): a, v: 2}]}", None),
    ] {
        let losses = strategic_merge(&pod(spec), &object! { "spec" => yaml(overlay) }).unwrap().1;
        let expected = expected.map(|(list, count, cause)| Loss { list: format!("spec.{list}"), count, cause });
        assert_eq!(losses, Vec::from_iter(expected), "{overlay} on {spec}");
    }
}

#[test]
fn an_overlay_that_does_not_fit_is_an_error() {
    for (overlay, expected) in [
        ("{spec: {a: [1]}}", "wrong node kind: expected MappingNode but got SequenceNode"),
        ("{spec: {a: [{(b): 1}]}}", "failed to preProcess rule: wrong node kind"),
        ("{spec: {a: [{}]}}", "failed to preProcess rule: wrong node kind"),
        ("{spec: {a: [{b: 1}], z: {(b): 1}}}", "failed to preProcess rule: wrong node kind"),
        ("{spec: {$patch: squash}}", "unknown patch strategy 'squash'"),
        ("{$patch: delete}", "filter cannot create or delete objects"),
        ("text", "failed to preProcess rule"),
    ] {
        let error = strategic_merge(&pod("{a: {b: 1}}"), &yaml(overlay)).unwrap_err();
        assert!(error.starts_with(expected), "{overlay}: {error}");
    }
}

fn patched(operations: &str, mode: Leniency) -> Result<Value, String> {
    JsonPatch::from_value(&yaml(&format!("[{operations}]")))?
        .apply(&yaml("{l: [1, 2], s: x}"), mode)
        .map_err(|cause| cause.to_string())
}

#[test]
fn json_patches_apply_and_only_kyverno_forgives_a_missing_path() {
    for (operations, expected, is_strict) in [
        ("{op: add, path: /l/0, value: 0}, {op: add, path: /l/-1, value: 3}", "{l: [0, 1, 2, 3], s: x}", true),
        ("{op: add, path: /a~1b~0, value: null}", "{l: [1, 2], s: x, a/b~: null}", true),
        ("{op: remove, path: /l/-2}, {op: replace, path: /s, value: z}", "{l: [2], s: z}", true),
        ("{op: move, from: /l/0, path: /l/-}, {op: copy, from: /s, path: /t}", "{l: [2, 1], s: x, t: x}", true),
        ("{op: test, path: /q, value: null}, {op: replace, path: '', value: {}}", "{}", true),
        ("{op: add, path: /a/b/-, value: 1}", "{l: [1, 2], s: x, a: {b: [1]}}", false),
        ("{op: add, path: /l/3/a, value: 1}", "{l: [1, 2, null, {a: 1}], s: x}", false),
        ("{op: remove, path: /q/r}, {op: remove, path: /l/7}", "{l: [1, 2], s: x}", false),
    ] {
        assert_eq!(patched(operations, Leniency::Kyverno), Ok(yaml(expected)), "{operations}");
        assert_eq!(patched(operations, Leniency::Strict).ok(), is_strict.then(|| yaml(expected)), "{operations}");
    }
}

#[test]
fn bad_json_patches_say_why() {
    let too_deep = format!("{{op: add, path: {}, value: 1}}", "/a".repeat(MAX_DEPTH + 1));
    let doubling = "{op: copy, from: /l, path: /l/-},".repeat(64);
    for (operations, expected) in [
        ("{op: jump, path: /s}", "unsupported operation"),
        ("{op: add, path: /s}", "missing value field"),
        ("{op: add, path: /l/3, value: 1}", "Unable to access invalid index: 3"),
        ("{op: add, path: /s/a, value: 1}", "invalid state detected"),
        ("{op: add, path: /a~1b/c, value: 1}", "doc is missing path"),
        ("{op: replace, path: /q, value: 1}", "replace operation does not apply: doc is missing key: /q"),
        ("{op: remove, path: /l/-}", "invalid syntax"),
        ("{op: move, from: /l, path: /l/0}", "doc is missing destination path"),
        ("{op: test, path: /s, value: z}", "testing value /s failed: test failed"),
        ("{op: add, path: /a/99999999999/b, value: 1}", "grows the resource"),
        (&doubling, "grows the resource"),
        (&too_deep, "nests the resource"),
    ] {
        let error = patched(operations, Leniency::Kyverno).unwrap_err();
        assert!(error.contains(expected), "{operations}: {error}");
    }
}

#[test]
fn diffs_are_short() {
    for (before, after, expected) in [
        ("{a: 1}", "{a: 1.0}", "[]"),
        ("{a: 1, b: 1}", "{b: 1, c/d: 2}", "[{op: remove, path: /a}, {op: add, path: /c~1d, value: 2}]"),
        ("[1, 2]", "[0, 1, 2]", "[{op: add, path: /0, value: 0}]"),
        ("[1, 2]", "[1, 2, 3]", "[{op: add, path: /2, value: 3}]"),
        ("[1, 2, 3]", "[2]", "[{op: remove, path: /0}, {op: remove, path: /1}]"),
        ("[{name: a}]", "[{name: a, v: 1}, 2]", "[{op: add, path: /0/v, value: 1}, {op: add, path: /1, value: 2}]"),
    ] {
        assert_eq!(diff(&yaml(before), &yaml(after)), yaml(expected), "{before} to {after}");
    }
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    let size = random.usize(..5);
    match random.usize(..if depth == 0 { 2 } else { 7 }) {
        0 => Value::Null,
        1 => size.into(),
        2 | 3 => (0..size).map(|_| random_value(random, depth - 1)).collect(),
        _ => {
            let keys = ["name", "a/b", "~1", "", "0"].into_iter().take(size);
            Value::Map(keys.map(|key| (key.into(), random_value(random, depth - 1))).collect())
        }
    }
}

#[test]
fn a_diff_turns_before_into_after() {
    let mut random = fastrand::Rng::with_seed(6902);
    for _ in 0..2000 {
        let [before, after] = [(); 2].map(|()| random_value(&mut random, 3));
        let patch = diff(&before, &after);
        let mut document = serde_json::to_value(&before).unwrap();
        let theirs: ::json_patch::Patch = serde_json::from_str(&patch.to_json()).unwrap();
        ::json_patch::patch(&mut document, &theirs).unwrap();
        assert_eq!(document, serde_json::to_value(&after).unwrap(), "{patch:?} on {before:?}");
        assert_eq!(JsonPatch::from_value(&patch).unwrap().apply(&before, Leniency::Strict), Ok(after));
    }
}
