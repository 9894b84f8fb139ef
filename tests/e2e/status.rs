//! The `status` command.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents};

const ACTIVE: &str = "/metadata/annotations/kyverno.io~1webhookActive";
const COUNTER: &str = "/metadata/annotations/kyverno.io~1generationCounter";

/// `annotations` is a flow map, or empty.
fn deployment(id: &str, annotations: &str) -> String {
    let (namespace, name) = id.split_once('/').unwrap();
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\n  namespace: {namespace}\n  uid: u1\n  \
         annotations: {annotations}\nspec: {{replicas: 3}}\n"
    )
}

/// The run, and the objects that `-o` wrote.
fn status(dump: &str, flags: &[&str]) -> (Run, Vec<Value>) {
    let sandbox = Sandbox::new();
    let run = sandbox.write("dump.yaml", dump).run(&[&["status", "-r", "dump.yaml", "-o", "out.yaml"], flags].concat());
    let Ok(text) = std::fs::read_to_string(sandbox.path("out.yaml")) else { return (run, Vec::new()) };
    (run, documents(&text))
}

fn patch(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|cause| panic!("no patch ({cause}): {run:#?}"))
}

#[test]
fn a_probe_reports_the_status_and_raises_the_counter() {
    for (annotations, code, operation, next) in [
        ("{kyverno.io/webhookActive: 'true', kyverno.io/generationCounter: '41'}", 0, "replace", "42"),
        ("{kyverno.io/webhookActive: 'true'}", 0, "add", "1"),
        ("{kyverno.io/webhookActive: 'false', kyverno.io/generationCounter: ''}", 1, "replace", "1"),
        ("{kyverno.io/webhookActive: 'True'}", 1, "add", "1"),
        ("{other: x}", 1, "add", "1"),
    ] {
        let (run, written) = status(&deployment("kyverno/kyverno", annotations), &[]);
        assert_eq!((run.code, patch(&run)), (code, json!([{"op": operation, "path": COUNTER, "value": next}])));
        assert!(run.stderr.contains(if code == 0 { "webhook is active" } else { "webhook is inactive" }), "{run:?}");
        assert_eq!((written.len(), written[0].pointer(COUNTER)), (1, Some(&json!(next))));
    }
}

#[test]
fn a_counter_that_cannot_be_raised_is_an_error_at_its_line() {
    for counter in ["many", "1.5", "9223372036854775807"] {
        let dump = deployment("kyverno/kyverno", &format!("{{kyverno.io/generationCounter: '{counter}'}}"));
        let (run, written) = status(&dump, &[]);
        assert_eq!((run.code, run.stdout.as_str(), written.len()), (1, "", 0));
        assert!(run.stderr.contains("error[invalid-counter]") && run.stderr.contains("dump.yaml:8:"), "{run:?}");
    }
}

#[test]
fn a_change_of_status_emits_an_event() {
    for (flag, old, new) in [("active", "false", "true"), ("inactive", "true", "false")] {
        let dump = deployment("kyverno/kyverno", &format!("{{kyverno.io/webhookActive: '{old}'}}"));
        let (run, written) = status(&dump, &["--set", flag]);
        assert_eq!((run.code, patch(&run)), (0, json!([{"op": "replace", "path": ACTIVE, "value": new}])));
        let [updated, event] = written.as_slice() else { panic!("{written:?}") };
        assert_eq!((updated.pointer(ACTIVE), &updated["spec"]), (Some(&json!(new)), &json!({"replicas": 3})));
        let message = format!("admission control webhook active status changed to {new}");
        let found = [&event["kind"], &event["metadata"]["namespace"], &event["reason"], &event["message"]];
        assert_eq!(found, ["Event", "kyverno", "Update", &message]);
        let about = json!({"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "kyverno", "name": "kyverno", "uid": "u1"});
        assert_eq!(event["involvedObject"], about);
        assert!(run.stderr.contains(&message), "{run:?}");
    }
}

#[test]
fn setting_the_recorded_status_changes_nothing() {
    let dump = deployment("kyverno/kyverno", "{kyverno.io/webhookActive: 'false'}");
    let (run, written) = status(&dump, &["--set", "inactive"]);
    assert_eq!((run.code, patch(&run), written.len()), (0, json!([]), 1));
    assert!(!run.stderr.contains("event"), "{run:?}");
}

#[test]
fn a_deployment_without_annotations_gets_them() {
    let null = deployment("kyverno/kyverno", "");
    for dump in [null.replace("  annotations: \n", ""), null] {
        let (run, written) = status(&dump, &["--set", "active"]);
        let added =
            json!([{"op": "add", "path": "/metadata/annotations", "value": {"kyverno.io/webhookActive": "true"}}]);
        assert_eq!((run.code, patch(&run), written.len()), (0, added, 2));
    }
}

#[test]
fn the_deployment_is_the_named_one_or_the_first_default() {
    let all = ["ops/kyverno", "kyverno/kyverno-admission-controller", "kyverno/kyverno"];
    for (count, flags, expected) in [
        (3, &[][..], "kyverno/Deployment/kyverno:"),
        (2, &[], "kyverno/Deployment/kyverno-admission-controller:"),
        (3, &["--deployment", "ops/kyverno"], "ops/Deployment/kyverno:"),
        (1, &[], "error[no-deployment]"),
        (3, &["--deployment", "ops/other"], "error[no-deployment]"),
        (3, &["--deployment", "kyverno"], "error: invalid value"),
    ] {
        let dump: String = all[..count].iter().map(|id| deployment(id, "{kyverno.io/webhookActive: 'true'}")).collect();
        let (run, _) = status(&dump, flags);
        let fails = expected.starts_with("error");
        assert!(run.stderr.starts_with(expected), "{run:?}");
        assert_eq!((run.code, run.stdout.is_empty()), (i32::from(fails), fails));
    }
}

#[test]
fn an_unreadable_dump_gives_no_patch() {
    let (run, written) = status(&(deployment("kyverno/kyverno", "") + "---\na: [\n"), &["--set", "active"]);
    assert_eq!((run.code, run.stdout.as_str(), written.len()), (1, "", 0));
}
