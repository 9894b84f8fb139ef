//! What a run writes to status annotations.

use std::sync::Arc;

use super::*;
use crate::engine::{Change, Detail, Status};
use crate::kube::Identity;
use crate::kube::names::is_qualified_name;
use crate::policy::{Phase, PolicyInfo, RuleInfo};
use crate::source::{Document, Origin};

const KEY: &str = "policies.kyverno.io/p";

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn origin(value: &Value) -> Origin {
    Origin::of(Arc::new(Document::whole("test.yaml", value.to_json())))
}

fn result(policy: &str, name: &str, phase: Phase, status: Status) -> RuleResult {
    let mut value =
        yaml("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, spec: {rules: [{name: unmatched, mutate: {}}]}}");
    value.set(&["metadata", "name"], policy.into());
    let (policy, _) = PolicyInfo::decode(&crate::kube::Resource { origin: origin(&value), value });
    let rule = RuleInfo { policy, name: name.into(), phase, path: Path::root() };
    RuleResult { rule: Arc::new(rule), status, message: "why".into(), detail: None }
}

/// Runs a rule that sets one field of `object`.
fn mutate(policy: &str, object: &mut Value, keys: &[&str], value: Value) -> RuleResult {
    let before = object.clone();
    object.set(keys, value);
    let status = if before == *object { Status::Skip } else { Status::Pass };
    let detail = Detail { change: Some(Change { before, after: object.clone() }), ..Detail::default() };
    RuleResult { detail: Some(Box::new(detail)), ..result(policy, keys.last().unwrap(), Phase::Mutate, status) }
}

fn run_with(written: &Value, mutated: &Value, results: Vec<RuleResult>, remove: &[String]) -> Annotated {
    let outcome = Outcome { identity: Identity::of(written), results, ..Outcome::default() };
    annotate(&Resource { value: written.clone(), origin: origin(written) }, mutated, &outcome, true, remove)
}

fn run(written: &Value, results: Vec<RuleResult>) -> Annotated {
    run_with(written, written, results, &[])
}

fn annotated_with(key: &str, text: &str) -> Value {
    object! { "metadata" => object! { "annotations" => object! { key => text } } }
}

fn recorded(annotated: &Annotated) -> &str {
    annotations(&annotated.object).field(KEY).text()
}

fn operations(annotated: &Annotated) -> Vec<String> {
    annotated.patch.iter().map(|step| format!("{} {}", step.field("op").text(), step.field("path").text())).collect()
}

fn codes(annotated: &Annotated) -> Vec<&str> {
    annotated.notices.iter().map(|notice| notice.code).collect()
}

fn patched(object: &Value, patch: &[Value]) -> Value {
    let patch: json_patch::Patch = serde_json::from_value(serde_json::to_value(patch).unwrap()).unwrap();
    let mut document = serde_json::to_value(object).unwrap();
    json_patch::patch(&mut document, &patch).unwrap();
    serde_json::from_value(document).unwrap()
}

#[test]
fn a_record_lists_each_type_of_rule_and_leaves_out_skips() {
    let written = yaml("metadata: {name: a}");
    let mut mutated = written.clone();
    let results = vec![
        mutate("p", &mut mutated, &["team"], "x".into()),
        result("p", "soft", Phase::Validate, Status::Warn),
        result("p", "skipped", Phase::Validate, Status::Skip),
        result("p", "copy", Phase::Generate, Status::Pass),
        result("idle", "skipped", Phase::Validate, Status::Skip),
    ];
    let annotated = run_with(&written, &mutated, results, &[]);
    let expected = concat!(
        r#"{"status":"Failure","mutationrules":{"team":{"status":"Success","#,
        r#""changes":"[{\"op\":\"add\",\"path\":\"/team\",\"value\":\"x\"}]"}},"#,
        r#""validationrules":{"soft":{"status":"Failure","message":"why"}},"#,
        r#""generationrules":{"copy":{"status":"Success"}}}"#
    );
    assert_eq!(recorded(&annotated), expected);
    assert_eq!(
        operations(&annotated),
        ["add /metadata/annotations", "add /metadata/annotations/policies.kyverno.io~1p"]
    );
}

#[test]
fn an_existing_record_is_updated_by_type_of_rule() {
    let kept = "{status: Success, changes: '[]'}";
    for (earlier, (name, phase, status), expected) in [
        (
            "{status: Failure, validationrules: {a: {status: Failure}}, generationrules: {g: {status: Success}}}"
                .into(),
            ("b", Phase::Validate, Status::Pass),
            "{status: Success, validationrules: {b: {status: Success}}, generationrules: {g: {status: Success}}}"
                .into(),
        ),
        (
            "{status: Failure, generationrules: {g: {status: Failure}}}".into(),
            ("a", Phase::Validate, Status::Pass),
            "{status: Failure, validationrules: {a: {status: Success}}, generationrules: {g: {status: Failure}}}"
                .into(),
        ),
        (
            format!("{{status: Success, mutationrules: {{a: {kept}, deleted: {kept}, autogen-unmatched: {kept}}}}}"),
            ("a", Phase::Mutate, Status::Skip),
            format!("{{status: Success, mutationrules: {{a: {kept}, autogen-unmatched: {kept}}}}}"),
        ),
        (
            "{status: Failure, mutationrules: {a: {status: Failure}}}".into(),
            ("a", Phase::Mutate, Status::Skip),
            "{status: Success}".into(),
        ),
    ] {
        let annotated = run(&annotated_with(KEY, &yaml(&earlier).to_json()), vec![result("p", name, phase, status)]);
        assert_eq!(yaml(recorded(&annotated)), yaml(&expected));
        assert_eq!(operations(&annotated), ["replace /metadata/annotations/policies.kyverno.io~1p"]);
        assert!(annotated.notices.is_empty());
    }
}

#[test]
fn a_record_that_differs_only_in_layout_is_left_alone() {
    let written = annotated_with(KEY, r#"{ "validationrules": {"a": {"status": "Success"}}, "status": "Success" }"#);
    let annotated = run(&written, vec![result("p", "a", Phase::Validate, Status::Pass)]);
    assert_eq!((annotated.patch, annotated.object), (vec![], written));
}

#[test]
fn an_unreadable_record_is_replaced_with_a_notice() {
    for text in ["", "{", "[]", r#"{"status":"ok"}"#, r#"{"status":"Success","mutationrules":{"a":1}}"#] {
        let annotated = run(&annotated_with(KEY, text), vec![result("p", "a", Phase::Validate, Status::Pass)]);
        assert_eq!(recorded(&annotated), r#"{"status":"Success","validationrules":{"a":{"status":"Success"}}}"#);
        assert_eq!(codes(&annotated), ["unreadable-annotation"], "{text}");
    }
}

#[test]
fn annotations_that_are_no_map_are_not_overwritten() {
    let written = yaml("metadata: {annotations: [a]}");
    let annotated = run(&written, vec![result("p", "a", Phase::Validate, Status::Pass)]);
    assert_eq!(codes(&annotated), ["annotations-not-a-map"]);
    assert_eq!((annotated.patch, annotated.object), (vec![], written));
}

#[test]
fn a_failure_wins_among_policies_that_share_a_name() {
    let results = [Status::Pass, Status::Error, Status::Pass].map(|status| result("p", "a", Phase::Validate, status));
    let annotated = run(&yaml("metadata: {}"), results.into());
    assert_eq!(
        recorded(&annotated),
        r#"{"status":"Failure","validationrules":{"a":{"status":"Failure","message":"why"}}}"#
    );
}

#[test]
fn removal_wins_over_recording_and_ignores_an_absent_key() {
    let written = annotated_with(KEY, "x");
    let remove = ["team/p", "p", "absent"].map(String::from);
    let annotated = run_with(&written, &written, vec![result("p", "a", Phase::Validate, Status::Fail)], &remove);
    assert_eq!(operations(&annotated), ["remove /metadata/annotations/policies.kyverno.io~1p"]);
    assert_eq!(annotated.object, yaml("metadata: {annotations: {}}"));
}

#[test]
fn every_name_gets_its_own_valid_key() {
    let names = ["a".repeat(63), "a".repeat(64), "a".repeat(65), "a~b".into(), "a:b".into(), "é".into(), String::new()];
    let keys: std::collections::BTreeSet<Str> = names.iter().map(|name| key::for_policy(name)).collect();
    assert_eq!(keys.len(), names.len());
    assert!(keys.iter().all(|key| is_qualified_name(key)), "{keys:?}");
    assert_eq!(key::for_policy(&names[1]), format!("{}{}-ffe054fe7a", key::PREFIX, "a".repeat(52)));
}

#[test]
fn details_give_way_to_the_size_limit() {
    let failure = RuleResult { message: "m".repeat(500).into(), ..result("p", "a", Phase::Validate, Status::Fail) };
    for (room, expected) in [
        (300, r#"{"status":"Failure","validationrules":{"a":{"status":"Failure"}}}"#),
        (41, r#"{"status":"Failure"}"#),
        (40, ""),
    ] {
        let annotated = run(&annotated_with("x", &"x".repeat(size::LIMIT - 1 - room)), vec![failure.clone()]);
        assert_eq!((recorded(&annotated), codes(&annotated)), (expected, vec!["annotations-too-large"]));
    }
}

/// Random rules on `written`. The same seed runs the same rules.
fn random_run(written: &Value, seed: u64) -> (Value, Annotated) {
    let mut random = fastrand::Rng::with_seed(seed);
    let names = ["p".to_owned(), "q~r".to_owned(), "long".repeat(30)];
    let mut mutated = written.clone();
    let mut results = Vec::new();
    let changes: [(&[&str], Value); 3] = [
        (&["spec", "text"], "é\"".repeat(random.usize(..200)).into()),
        (&["metadata", "labels", "a/b"], "c".into()),
        if random.bool() {
            (&["metadata", "annotations", "owner"], "me".into())
        } else {
            (&["metadata", "annotations"], object! { "only" => "this" })
        },
    ];
    for (keys, value) in changes {
        if random.bool() {
            results.push(mutate(random.choice(&names).unwrap(), &mut mutated, keys, value));
        }
    }
    for _ in 0..random.usize(..6) {
        let phase = random.choice([Phase::Validate, Phase::Generate]).unwrap();
        let status = random.choice([Status::Pass, Status::Fail, Status::Warn, Status::Error, Status::Skip]).unwrap();
        results.push(result(random.choice(&names).unwrap(), random.choice(["a", "b"]).unwrap(), phase, status));
    }
    let annotated = run_with(written, &mutated, results, &[]);
    (mutated, annotated)
}

#[test]
fn every_patch_applies_and_a_second_run_prints_none() {
    let resources = [
        yaml("kind: Pod"),
        yaml("metadata: null"),
        yaml("metadata: {name: a}"),
        yaml("metadata: {annotations: null}"),
        yaml("metadata: {annotations: {}}"),
        yaml("metadata: {annotations: {a: b, policies.kyverno.io/p: null}}"),
        annotated_with(KEY, r#"{"status":"Failure","generationrules":{"old":{"status":"Failure"}}}"#),
        annotated_with("large", &"x".repeat(size::LIMIT - 400)),
    ];
    for (seed, written) in (0..400).zip(resources.iter().cycle()) {
        let (mutated, first) = random_run(written, seed);
        let as_written = patched(written, &first.patch);
        if mutated == *written {
            assert!(as_written == first.object, "seed {seed}");
        }
        for step in first.patch.iter().filter(|step| step.field("value").as_str().is_some()) {
            let key = step.field("path").text().rsplit('/').next().unwrap().replace("~1", "/");
            assert_eq!(annotations(&first.object).field(&key), step.field("value"), "seed {seed}");
        }
        for (key, value) in annotations(&mutated).entries().iter().filter(|(key, _)| !key.starts_with(key::PREFIX)) {
            assert!(annotations(&first.object).field(key) == value, "seed {seed}");
        }
        for entries in [&as_written, &first.object].map(|object| annotations(object).entries()) {
            assert!(entries.iter().all(|(key, _)| is_qualified_name(key)), "seed {seed}");
            assert!(entries.iter().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() <= size::LIMIT);
        }
        // A mutation that frees room lets a shortened record grow.
        if !codes(&first).contains(&"annotations-too-large") || annotations(&mutated).get("large").is_some() {
            assert_eq!(random_run(&first.object, seed).1.patch, [], "seed {seed}");
        }
    }
}
