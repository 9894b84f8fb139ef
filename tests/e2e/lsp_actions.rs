//! The language server's code actions and definitions.

use serde_json::{Value, json};

use crate::lsp_client::Editor;
use crate::sandbox::Sandbox;

const CONFIG: &str = "policies: [p]  # kept\nresources: [m]\n";
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web  # kept\nspec:\n  containers:\n    - name: app\n      image: web\n";
const NEED_TAG: &str = "validate: {failureAction: Enforce, pattern: {spec: {containers: [{image: '*:*'}]}}}";
const CEL: &str = "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: new}\nspec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  variables:
    - {name: count, expression: size(object.spec.containers)}
  validations:
    - expression: variables.count > 1\n";
const EXCEPTION: &str = "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: e}\nspec:
  exceptions: [{policyName: tag, ruleNames: [r0, autogen-r0]}]
  match: {any: [{resources: {kinds: [Pod], names: [old]}}]}\n";

fn policy(name: &str, bodies: &[&str]) -> String {
    let rule = |(index, body)| {
        format!("    - name: r{index}\n      match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}\n      {body}\n")
    };
    let rules: String = bodies.iter().enumerate().map(rule).collect();
    format!(
        "# head\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: {name}}}\nspec:\n  rules:\n{rules}"
    )
}

fn project(config: &str, policies: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p/all.yaml", policies).write("m/web.yaml", POD);
    if !config.is_empty() {
        sandbox.write(".kyverno-rs.yaml", config);
    }
    sandbox
}

fn edited(text: &str, edits: &Value) -> String {
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + at["character"].as_u64().unwrap() as usize
    };
    let mut units: Vec<u16> = text.encode_utf16().collect();
    for edit in edits.as_array().unwrap().iter().rev() {
        units.splice(
            offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
            edit["newText"].as_str().unwrap().encode_utf16(),
        );
    }
    String::from_utf16(&units).unwrap()
}

fn actions(editor: &mut Editor, name: &str, lines: [u32; 2], only: &[&str]) -> Vec<Value> {
    let range = json!({"start": {"line": lines[0], "character": 0}, "end": {"line": lines[1], "character": 0}});
    let params = json!({"textDocument": {"uri": editor.uri(name)}, "range": range, "context": {"diagnostics": [], "only": only}});
    editor.ask("textDocument/codeAction", params).as_array().unwrap().clone()
}

fn titled(actions: &[Value], title: &str) -> Value {
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
    found.unwrap_or_else(|| panic!("no `{title}` in {actions:#?}")).clone()
}

/// Opens `text`, and gives it as it is after the action with such a title.
fn after(editor: &mut Editor, name: &str, text: &str, title: &str) -> String {
    editor.open(name, text);
    let action = titled(&actions(editor, name, [0, 999], &[]), title);
    edited(text, &action["edit"]["changes"][editor.uri(name)])
}

/// Makes the edits on disk, and gives the names of the files.
fn save(sandbox: &Sandbox, editor: &Editor, action: &Value) -> Vec<String> {
    let name = |uri: &str| uri.strip_prefix(&editor.uri("")).unwrap().to_owned();
    let changes = action["edit"]["changes"].as_object().into_iter().flatten();
    let mut all: Vec<_> = changes.map(|(uri, edits)| (name(uri), edits)).collect();
    for step in action["edit"]["documentChanges"].as_array().into_iter().flatten() {
        match step["uri"].as_str() {
            Some(created) => _ = sandbox.write(&name(created), ""),
            None => all.push((name(step["textDocument"]["uri"].as_str().unwrap()), &step["edits"])),
        }
    }
    for (name, edits) in &all {
        sandbox.write(name, edited(&sandbox.read(name), edits));
    }
    all.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn mutations_are_fixes_together_and_apart() {
    let label = |key: &str| format!("mutate: {{patchStrategicMerge: {{metadata: {{labels: {{{key}: x}}}}}}}}");
    let sandbox = project(CONFIG, &policy("add", &[&label("a"), &label("b")]));
    let mut editor = Editor::new(&sandbox);
    let text =
        format!("\u{feff}apiVersion: v1\nkind: Secret\nmetadata: {{name: s}} # 😀\n---\n{POD}").replace('\n', "\r\n");
    let with = |labels: &str| text.replace("# kept\r\n", &format!("# kept\r\n  labels:\r\n{labels}"));
    assert_eq!(after(&mut editor, "m/web.yaml", &text, "Apply all"), with("    a: x\r\n    b: x\r\n"));
    assert_eq!(after(&mut editor, "m/web.yaml", &text, "Apply the mutation `add/r1`"), with("    b: x\r\n"));
    assert_eq!(actions(&mut editor, "m/web.yaml", [1, 1], &[]).len(), 0);
    assert_eq!(actions(&mut editor, "m/web.yaml", [5, 5], &["quickfix"]).len(), 3);
    assert_eq!(actions(&mut editor, "m/web.yaml", [5, 5], &["source", "quick"]).len(), 0);
}

#[test]
fn an_exception_goes_where_it_takes_effect() {
    let classic = policy("tag", &[NEED_TAG]);
    for (config, policies, creates, wanted) in [
        (format!("{CONFIG}exceptions: [e/old.yaml]"), &*classic, true, &["e/old.yaml"][..]),
        (format!("{CONFIG}exceptions: [e]"), CEL, false, &["e/old.yaml"]),
        (format!("{CONFIG}exceptions: [e]"), &classic, true, &["e/tag-r0-"]),
        (CONFIG.into(), &classic, true, &["exceptions/tag-r0-", ".kyverno-rs.yaml"]),
        (CONFIG.into(), CEL, false, &["p/all.yaml", ".kyverno-rs.yaml"]),
        (String::new(), &classic, false, &["p/all.yaml"]),
        (String::new(), CEL, true, &["exceptions/new-"]),
    ] {
        let sandbox = project(&config, policies);
        let old = format!("{EXCEPTION}# 😀 no line end").replace('\n', "\r\n");
        sandbox.write("e/old.yaml", &old);
        let editor = Editor::spawn(&sandbox, sandbox.command(&["lsp"]));
        let operations = json!({"workspace": {"workspaceEdit": {"resourceOperations": Vec::from_iter(creates.then_some("create"))}}});
        let params = json!({"rootUri": editor.uri(""), "capabilities": operations});
        let mut editor = editor.initialized_with(params);
        editor.open("m/web.yaml", POD);
        let shown = editor.until("m/web.yaml", &|found| found.len() == 1);
        let action = titled(&actions(&mut editor, "m/web.yaml", [0, 8], &[]), "Add an exception");
        assert_eq!(action["diagnostics"], json!(shown));
        let names = save(&sandbox, &editor, &action);
        assert!(
            names.len() == wanted.len() && names.iter().zip(wanted).all(|(name, own)| name.starts_with(own)),
            "{names:?}"
        );
        assert!(sandbox.read("e/old.yaml").starts_with(&old) && sandbox.read("p/all.yaml").starts_with(policies));
        editor.did("Save", "m/web.yaml");
        editor.expect("m/web.yaml", &[]);
        if !config.is_empty() {
            let run = sandbox.run(&["apply"]);
            assert!(run.code == 0 && sandbox.read(".kyverno-rs.yaml").contains("# kept"), "{run:?}");
        }
    }
}

#[test]
fn a_finding_has_the_fix_that_its_help_names() {
    let deny = "context: [{name: limit, variable: {value: 1}}]\n      validate: {message: '😀 {{ limit }} {{ to_upper(request.name) }}', deny: {}}";
    let (tag, deny) = (policy("tag", &[NEED_TAG]), policy("deny", &[deny]));
    let switched = tag.replace("spec:\n", "spec:\n  background: false\n");
    let for_role = switched.replace("[Pod]}", "[Pod]}, clusterRoles: [a]");
    let sandbox = project(CONFIG, &tag);
    let mut editor = Editor::new(&sandbox);
    for (text, right, wrong, title) in [
        (&*tag, "failureAction", "failureActoin", "Change to"),
        (&tag, "Enforce", "Enforced", "Change to"),
        (&tag, "[Pod]", "[Pdo]", "Change to"),
        (&tag, "image:", "imgae:", "Change to"),
        (&deny, "to_upper", "to_uper", "Change to"),
        (&deny, "{{ limit", "{{ limt", "Change to"),
        (&switched, "false", "'false'", "Remove the quotes"),
        (&for_role, "  background: false\n", "", "Set `spec.background"),
        (&tag.replace("r0", "\"1.0\""), "\"1.0\"", "1.0", "Put the value"),
        (CEL, "variables.count", "variables.cuont", "Change to"),
        (CEL, "variables.count", "count", "Change to"),
        (CEL, "size(", "siez(", "Change to"),
        (CEL, ".containers", ".containrs", "Change to"),
        (&EXCEPTION.replace("[Pod]", "[Job]"), ", autogen-r0", "", "Add `autogen-r0`"),
        (EXCEPTION, "Name: tag", "Name: tga", "Change to"),
    ] {
        let text = format!("{}---\n{text}", policy("first", &["validate: {deny: {}}"])).replace('\n', "\r\n");
        let (kept, own) = text.split_once("---").unwrap();
        let broken = format!("{kept}---{}", own.replace(&right.replace('\n', "\r\n"), wrong));
        assert_eq!(after(&mut editor, "p/new.yaml", &broken, title), text);
    }
    assert_eq!(after(&mut editor, "m/web.yaml", &POD.replace("Pod", "Pdo"), "Change to"), POD);
    editor.open("p/new.yaml", &tag.replace("failureAction: Enforce", "failureAction: Enforce, failureActoin: Audit"));
    assert!(actions(&mut editor, "p/new.yaml", [0, 99], &["quickfix"]).iter().all(|it| it["isPreferred"] == false));
}

#[test]
fn what_is_deprecated_is_mended_or_silenced() {
    let text = policy("old", &["validate:\n        deny: {conditions: {all: [{key: a, operator: Equals, value: b}]}}"]);
    let text = text
        .replace("spec:\n", "spec:\n  validationFailureAction: Enforce\n")
        .replace("{any: [{resources: {kinds: [Pod]}}]}", "{resources: {kinds: [Pod]}}");
    let sandbox = project(CONFIG, &text);
    let mut editor = Editor::new(&sandbox);
    for title in ["Rewrite", "Silence `deprecated-field`"] {
        let fixed = after(&mut editor, "p/all.yaml", &text, title);
        editor.expect("p/all.yaml", &["deprecated-field"; 2]);
        editor.edit("p/all.yaml", &fixed);
        editor.expect("p/all.yaml", &["deprecated-field"]);
    }
    let fixed = after(&mut editor, "p/all.yaml", &text, "Fix all");
    assert_eq!(actions(&mut editor, "p/all.yaml", [0, 0], &["source.fixAll"]).len(), 1);
    sandbox.run(&["lint", "--fix", "p"]);
    assert_eq!(fixed, sandbox.read("p/all.yaml"));

    let block = CEL.replace("variables.count > 1", ">-\n        variables.count > 1 &&\n        object.spec.absent");
    let silenced = block.replace("    - expression", "    # kyverno-rs: ignore[unknown-path]\n    - expression");
    assert_eq!(after(&mut editor, "p/all.yaml", &block, "Silence `unknown-path`"), silenced);
}

#[test]
fn a_policy_is_converted_with_its_exceptions_and_loses_no_rule() {
    let refused = "validate: {deny: {conditions: {all: [{key: \"{{ time_to_cron(request.name) }}\", operator: Equals, value: b}]}}}";
    let (text, config) = (policy("tag", &[NEED_TAG]), format!("{CONFIG}exceptions: [e.yaml]\n"));
    let sandbox = project(&config, &text);
    sandbox.write("e.yaml", EXCEPTION).write("m/old.yaml", POD.replace("name: web", "name: old"));
    let mut editor = Editor::new(&sandbox);
    editor.open("p/all.yaml", &text);
    assert_eq!(actions(&mut editor, "p/all.yaml", [7, 7], &[]).len(), 0);
    let action = titled(&actions(&mut editor, "p/all.yaml", [7, 7], &["refactor"]), "Convert to CEL");
    assert_eq!(save(&sandbox, &editor, &action), ["p/all.yaml", "e.yaml"]);
    let new = sandbox.read("p/all.yaml");
    assert!(
        new.starts_with("# head\n") && new.contains("kind: ValidatingPolicy") && !new.contains("ClusterPolicy"),
        "{new}"
    );
    let rows: Vec<_> =
        sandbox.report(&[]).rows().into_iter().map(|row| format!("{} {}", row.resource, row.result)).collect();
    assert_eq!(rows, ["old skip", "web fail"]);

    let mixed =
        after(&mut editor, "p/all.yaml", &policy("two", &[NEED_TAG, refused]), "Convert to CEL (`r1` stays classic");
    let (old, new) = mixed.split_once("---\n").unwrap();
    assert_eq!(old, policy("two", &[refused]).replace("r0", "r1"));
    assert!(new.contains("kind: ValidatingPolicy"), "{new}");
    editor.open("p/all.yaml", &policy("none", &[refused]));
    assert_eq!(titled(&actions(&mut editor, "p/all.yaml", [2, 2], &[]), "Cannot convert").get("edit"), None);
}

#[test]
fn names_lead_to_their_declarations() {
    let sandbox = project(CONFIG, &format!("{}---\n{CEL}", policy("tag", &[NEED_TAG])));
    let native =
        CEL.replace("policies.kyverno.io", "admissionregistration.k8s.io").replace("Validating", "ValidatingAdmission");
    sandbox.write("t/own.yaml", policy("tag", &[NEED_TAG; 2])).write("other/native.yaml", native);
    let mut editor = Editor::new(&sandbox);
    let test =
        "policies: [own.yaml]\nresults:\n  - {policy: tag, rule: autogen-cronjob-r1}\n  - policy: tag\n    half\n";
    let for_cel = "apiVersion: policies.kyverno.io/v1\nkind: PolicyException\nspec: {policyRefs: [{kind: ValidatingPolicy, name: new}]}";
    let binding =
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nspec: {policyName: new}";
    for (name, text, before, file, line, character) in [
        ("e.yaml", EXCEPTION, "policyName: t", "p/all.yaml", 3, 17),
        ("e.yaml", EXCEPTION, "autogen-", "p/all.yaml", 6, 12),
        ("e.yaml", for_cel, "name: ne", "p/all.yaml", 12, 17),
        ("b.yaml", binding, "Name: n", "other/native.yaml", 2, 17),
        ("t/kyverno-test.yaml", test, "cronjob", "t/own.yaml", 9, 12),
        ("t/kyverno-test.yaml", test, "- policy: t", "t/own.yaml", 3, 17),
        ("t/kyverno-test.yaml", test, "[own", "t/own.yaml", 0, 0),
        ("p/new.yaml", CEL, "variables.co", "p/new.yaml", 7, 13),
    ] {
        editor.open(name, text);
        let found = editor.ask_after("definition", name, text, before);
        let start = json!({"line": line, "character": character});
        assert_eq!((&found[0]["uri"], &found[0]["range"]["start"]), (&json!(editor.uri(file)), &start), "{before}");
    }
    editor.open("p/all.yaml", &format!("\n\n{}", policy("tag", &[NEED_TAG])));
    editor.open("e.yaml", EXCEPTION);
    assert_eq!(editor.ask_after("definition", "e.yaml", EXCEPTION, "[r")[0]["range"]["start"]["line"], 8);
    assert_eq!(editor.ask_after("definition", "e.yaml", EXCEPTION, "[Po"), Value::Null);
}
