//! The language server: its protocol, its workspace and its diagnostics.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::lsp_client::Editor;
use crate::sandbox::{Sandbox, policy};

const CONFIG: &str = "policies: [p]\nresources: [m]\n";
const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: app\n    image: web\n";
const WEB: &str = "m/web.yaml";
const TAG: &[&str] = &["tag/r"];
const EXCEPTION: &str = "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: e}\nspec:\n  \
    exceptions: [{policyName: tag, ruleNames: [r]}]\n  match: {any: [{resources: {kinds: [Pod]}}]}\n";

fn tag_policy(pattern: &str) -> String {
    let body =
        format!("validate: {{message: needs a tag, pattern: {{spec: {{containers: [{{image: '{pattern}'}}]}}}}}}");
    policy("tag", "r", "Pod", &body)
}

fn repository(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "").write("p/tag.yaml", tag_policy("*:*")).write(WEB, POD);
    if !config.is_empty() {
        sandbox.write(".kyverno-rs.yaml", config);
    }
    sandbox
}

fn with_violation(sandbox: &Sandbox) -> Editor {
    let mut editor = Editor::new(sandbox);
    editor.open(WEB, POD);
    editor.expect(WEB, TAG);
    editor
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn the_life_cycle_follows_the_specification() {
    let sandbox = repository(CONFIG);
    let code = |editor: &mut Editor, method| editor.request(method, json!({}))["error"]["code"].clone();
    let mut editor = Editor::spawn(&sandbox, sandbox.command(&["lsp"]));
    assert_eq!(code(&mut editor, "shutdown"), -32002);
    editor = editor.initialized();
    for (method, wanted) in [("initialize", -32600), ("$/other", -32601), ("textDocument/hover", -32602)] {
        assert_eq!(code(&mut editor, method), wanted);
    }
    editor.send(&["{".into()]);
    assert!(editor.receive().to_string().contains("-32700"));
    editor.notify("textDocument/didOpen", json!({}));
    assert_eq!(editor.ask_after("hover", WEB, POD, "kind"), Value::Null);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(code(&mut editor, "textDocument/hover"), -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::new(&sandbox).exit(), Some(1));
}

#[test]
fn a_violation_has_its_range_its_rule_and_its_reason() {
    let sandbox = repository(CONFIG);
    let mut editor = with_violation(&sandbox);
    let found = &editor.expect(WEB, TAG)[0];
    assert_eq!((&found["range"], &found["severity"]), (&range(7, 11, 14), &json!(1)));
    assert_eq!(found["relatedInformation"][0]["location"]["uri"], editor.uri("p/tag.yaml"));
    let hover = editor.ask_after("hover", WEB, POD, "image: w").to_string();
    assert!(hover.contains("needs a tag") && hover.contains("*:*") && hover.contains("result: fail"), "{hover}");
    editor.change(WEB, json!([{"range": range(7, 14, 14), "text": ":"}, {"range": range(7, 15, 99), "text": "1"}]));
    editor.expect(WEB, &[]);
    editor.edit(WEB, &POD.replace("web\nspec", "[web\nspec"));
    editor.expect(WEB, &["invalid-yaml"]);
    editor.did("Close", WEB);
    editor.expect(WEB, &[]);
}

#[test]
fn positions_hold_with_crlf_a_byte_order_mark_and_wide_characters() {
    let sandbox = repository(CONFIG);
    let mut editor = with_violation(&sandbox);
    editor.edit(WEB, &POD.replace('\n', "\r\n"));
    assert_eq!(editor.expect(WEB, TAG)[0]["range"], range(7, 11, 14));
    editor.edit(
        WEB,
        "\u{feff}spec: {containers: [{name: 😀, image: web}]}\nkind: Pod\napiVersion: v1\nmetadata: {name: a}",
    );
    assert_eq!(editor.expect(WEB, TAG)[0]["range"], range(0, 39, 42));
}

#[test]
fn unsaved_policies_and_exceptions_judge_the_open_manifests() {
    let sandbox = repository(&format!("{CONFIG}exceptions: [e]"));
    fs::create_dir(sandbox.path("e")).unwrap();
    let mut editor = with_violation(&sandbox);
    editor.open("p/tag.yaml", &tag_policy("?*"));
    editor.expect(WEB, &[]);
    editor.did("Close", "p/tag.yaml");
    editor.expect(WEB, TAG);
    editor.open("e/new.yaml", EXCEPTION);
    editor.expect(WEB, &[]);
    editor.edit("e/new.yaml", &EXCEPTION.replace("tag,", "tog,"));
    editor.expect("e/new.yaml", &["unknown-rule"]);
    editor.expect(WEB, TAG);
}

#[test]
fn a_lookup_sees_unsaved_text() {
    let sandbox = repository(CONFIG);
    let body = "context: [{name: c, configMap: {name: c, namespace: default}}]\n    \
                validate: {deny: {conditions: {all: [{key: '{{c.data.open}}', operator: Equals, value: shut}]}}}";
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {open: shut}\n";
    sandbox.write("p/tag.yaml", policy("tag", "r", "Pod", body)).write("m/map.yaml", map);
    let mut editor = with_violation(&sandbox);
    editor.open("m/map.yaml", &map.replace("shut", "wide"));
    editor.expect(WEB, &[]);
}

#[test]
fn changes_on_disk_are_followed_without_a_word_from_the_client() {
    let sandbox = repository(CONFIG);
    let mut editor = with_violation(&sandbox);
    sandbox.write("p/tag.yaml", tag_policy("?*"));
    editor.expect(WEB, &[]);
    sandbox.write("q/tag.yaml", tag_policy("*:*"));
    sandbox.write(".kyverno-rs.yaml", "policies: [q]\nresources: [m]\nflags: {apply: {audit-warn: true}}");
    assert_eq!(editor.expect(WEB, TAG)[0]["severity"], 2);
    fs::remove_file(sandbox.path(WEB)).unwrap();
    editor.expect(WEB, &[]);
    sandbox.write(WEB, POD);
    editor.expect(WEB, TAG);
}

#[test]
fn the_configuration_decides_as_for_apply() {
    let sandbox = repository(&format!("{CONFIG}baseline: known.yaml\nignore: [m/old]\nsilence: [unknown-kind]"));
    sandbox.apply("--write-baseline known.yaml");
    sandbox.write("m/old/web.yaml", POD).write("other/web.yaml", POD);
    let mut editor = Editor::new(&sandbox);
    let odd_kind = tag_policy("*").replace("[Pod]", "[Podd]");
    for (name, text) in
        [(WEB, POD), ("m/old/web.yaml", POD), ("other/web.yaml", POD), ("m/a.yaml", "a: 1"), ("p/b.yaml", &odd_kind)]
    {
        editor.open(name, text);
        assert_eq!(editor.until(name, &|_| true), [] as [Value; 0], "{name}");
    }
    editor.edit(WEB, &POD.replace("name: web", "name: new"));
    editor.expect(WEB, TAG);
    sandbox.write(".kyverno-rs.yaml", "polices: [p]");
    editor.open(".kyverno-rs.yaml", "polices: [p]");
    editor.expect(".kyverno-rs.yaml", &["invalid-config"]);
}

#[test]
fn policies_are_found_in_any_kind_of_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("a b/.git/HEAD", "").write("a b/rules/tag.yaml", tag_policy("*:*"));
    symlink("a b", sandbox.path("link")).unwrap();
    for (folder, is_named) in [("a b", true), ("link", true), ("a b", false)] {
        let editor = Editor::spawn(&sandbox, sandbox.command(&["lsp"]));
        let folders = is_named.then(|| json!([{"uri": editor.uri(folder), "name": "w"}]));
        let mut editor = editor.initialized_with(json!({"rootUri": null, "workspaceFolders": folders}));
        let [web, other] = ["web.yaml", "compose.yaml"].map(|name| format!("{folder}/{name}"));
        editor.open(&web, POD);
        let rule = editor.uri(&format!("{folder}/rules/tag.yaml"));
        assert_eq!(editor.expect(&web, TAG)[0]["relatedInformation"][0]["location"]["uri"], rule);
        editor.open(&other, "kind: pipeline\nsteps: [");
        editor.expect(&other, &[]);
    }
}

#[test]
fn a_failing_row_of_a_test_is_a_diagnostic() {
    let (sandbox, name) = (repository(CONFIG), "t/kyverno-test.yaml");
    let test = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: t}\npolicies: [../p/tag.yaml]\n\
                resources: [../m/web.yaml]\nresults:\n- {policy: tag, rule: r, kind: Pod, resources: [web], result: pass}\n";
    sandbox.write(name, test);
    let mut editor = Editor::new(&sandbox);
    editor.open(name, test);
    let found = &editor.expect(name, &["failed-test"])[0];
    assert!(found["range"]["start"]["line"] == 6 && found.to_string().contains("want pass, got fail"), "{found}");
    editor.open("p/tag.yaml", &tag_policy("?*"));
    editor.expect(name, &[]);
}

#[test]
fn a_template_gets_the_findings_of_what_is_saved() {
    let (sandbox, name) = (repository("policies: [p]\nrender: [{helm: c}]"), "c/templates/pod.yaml");
    let template = POD.replace("name: web", "name: {{ .Release.Name }}");
    sandbox.write("c/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n").write(name, &template);
    let helm = "#!/bin/sh\necho ---; echo '# Source: shop/templates/pod.yaml'\n\
                tar -xzOf chart.tgz chart/templates/pod.yaml | sed 's/{{.*}}/web/'\n";
    fs::set_permissions(sandbox.write("bin/helm", helm).path("bin/helm"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(&["lsp"]);
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    let mut editor = Editor::spawn(&sandbox, command).initialized();
    editor.open(name, &template);
    assert_eq!(editor.expect(name, TAG)[0]["range"]["start"]["line"], 7);
    let edited = format!("# A note.\n{template}");
    editor.edit(name, &edited);
    editor.expect(name, &[]);
    sandbox.write(name, edited);
    editor.did("Save", name);
    assert_eq!(editor.expect(name, TAG)[0]["range"]["start"]["line"], 8);
}

#[test]
fn a_patch_is_not_judged_as_a_manifest() {
    let sandbox = repository(CONFIG);
    sandbox.write("m/kustomization.yaml", "patches: [{path: web.yaml}]");
    let mut editor = Editor::new(&sandbox);
    editor.open(WEB, &format!("{POD}# Unsaved.\n"));
    assert_eq!(editor.until(WEB, &|_| true), [] as [Value; 0]);
    editor.edit(WEB, "spec: [");
    editor.expect(WEB, &["invalid-yaml"]);
}

#[test]
fn outdated_edits_and_cancelled_requests_are_dropped() {
    let sandbox = repository(CONFIG);
    let mut editor = with_violation(&sandbox);
    let (uri, mut bodies) = (editor.uri(WEB), Vec::new());
    let hover = json!({"textDocument": {"uri": uri}, "position": {"line": 7, "character": 12}});
    let change = |version| {
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": POD}]});
        json!({"method": "textDocument/didChange", "params": params})
    };
    // The first request keeps the server busy while the rest arrives.
    let many = json!({"uri": editor.uri("m/many.yaml"), "text": format!("{POD}---\n").repeat(1000)});
    bodies.push(json!({"method": "textDocument/didOpen", "params": {"textDocument": many}}));
    bodies.push(json!({"id": "a", "method": "textDocument/hover", "params": {"textDocument": {"uri": many["uri"]}, "position": hover["position"]}}));
    bodies.extend((1..=20).map(change));
    bodies.push(json!({"id": "b", "method": "textDocument/hover", "params": hover}));
    bodies.push(json!({"method": "$/cancelRequest", "params": {"id": "b"}}));
    editor.send(&bodies.iter().map(Value::to_string).collect::<Vec<_>>());
    let mut seen = Vec::new();
    while editor.published[&uri]["version"] != 20 {
        seen.push(editor.receive());
    }
    assert!(seen.iter().filter(|message| message["params"]["uri"] == uri).count() < 20);
    assert!(seen.iter().any(|message| message["id"] == "b" && message["error"]["code"] == -32800));
}

#[test]
fn half_typed_text_ends_nothing() {
    let (sandbox, text) = (repository(CONFIG), tag_policy("*:*"));
    let mut editor = with_violation(&sandbox);
    editor.open("p/tag.yaml", "");
    for typed in (0..text.len()).step_by(3).map(|length| text.split_at(length).0) {
        editor.edit("p/tag.yaml", typed);
        assert!(editor.ask_after("completion", "p/tag.yaml", typed, typed).is_array());
    }
    editor.edit("p/tag.yaml", &text.replace("message", "mesage"));
    editor.expect("p/tag.yaml", &["unknown-field", "missed-init-containers"]);
}
