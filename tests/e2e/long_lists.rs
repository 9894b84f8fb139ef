//! A long `List` is read item by item, and a long listing is shared among triggers. Neither may show in the output.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, pod, policy};

const COUNT: usize = 80;

/// Every tenth lacks the label `app`. Together they are long enough to be read by item.
fn pods() -> Vec<Value> {
    let pod = |index: usize| {
        let labels = if index % 10 == 3 { json!({"tier": "é"}) } else { json!({"app": "web"}) };
        let metadata =
            json!({"name": format!("web-{index}"), "annotations": {"a": "名".repeat(300)}, "labels": labels});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata})
    };
    (0..COUNT).map(pod).collect()
}

/// As block YAML, pretty JSON and JSON on one line.
fn layouts(items: &[Value]) -> [String; 3] {
    let list = json!({"apiVersion": "v1", "items": items, "kind": "List"});
    [serde_yaml::to_string(&list).unwrap(), format!("{list:#}\n"), format!("{list}\n")]
}

/// A lone carriage return makes the document be read whole, and at the end it moves nothing.
fn read_whole(text: &str) -> String {
    format!("{text}\r \n")
}

#[test]
fn every_format_shows_what_a_reading_of_the_whole_shows() {
    let (sandbox, mut items) = (Sandbox::with_examples(), pods());
    items[50]["metadata"]["name"] = json!(5);
    items[60] = json!({"apiVersion": "v1", "kind": "List", "items": [items[3], items[4]]});
    let reports = ["json", "sarif", "junit", "github", "gitlab", "markdown", "concise"];
    let flags = reports.map(|format| format!("--report {format}={format}.txt")).join(" ");
    for text in layouts(&items) {
        let [by_item, whole] = [text.clone(), read_whole(&text)].map(|text| {
            let run = sandbox.write("list.yaml", text).apply(&format!("need-app.yaml -r list.yaml {flags}"));
            (run, reports.map(|format| sandbox.read(&format!("{format}.txt"))))
        });
        assert!(by_item.0.stdout.contains("pass: 71, fail: 9,"), "{:#?}", by_item.0);
        assert!(by_item.0.stderr.contains("`metadata.name` must be a string"));
        assert_eq!(by_item, whole);
    }
}

#[test]
fn the_fixes_of_sarif_and_the_order_on_stderr_are_those_of_the_whole() {
    let (sandbox, mut items) = (Sandbox::with_examples(), pods());
    items[70]["kind"] = json!("Namespace");
    items[71] = items[70].clone();
    items[71]["metadata"]["name"] = json!("web-71");
    let quota = sandbox.read("add-quota.yaml").replace("'{{request.object.metadata.name}}'", "shop");
    sandbox.write("add-quota.yaml", quota.replace("'0644'", "'{{request.object.metadata.name}}'"));
    let [text, ..] = layouts(&items);
    let run = sandbox.write("list.yaml", &text).apply("need-app.yaml add-quota.yaml -r list.yaml --stdin");
    assert!(run.stderr.starts_with("notice[conflicting-target]"), "{}", run.stderr);

    let log: Value =
        serde_json::from_str(&sandbox.apply("add-team.yaml -r list.yaml --output-format sarif").stdout).unwrap();
    let change = &log["runs"][0]["results"][5]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    let line = text.lines().enumerate().filter(|(_, line)| line.ends_with("labels:")).nth(5).unwrap().0 + 3;
    assert_eq!(change["deletedRegion"]["startLine"], line, "{change}");
    assert!(change["insertedContent"]["text"].as_str().unwrap().starts_with("      team: "));
}

#[test]
fn a_place_on_a_long_line_counts_characters() {
    let [.., text] = layouts(&pods());
    let run = Sandbox::with_examples().run_with_stdin(&["apply", "need-app.yaml", "-r", "-"], &text);
    let column = text.rsplit_once(r#""labels":{"tier""#).unwrap().0.chars().count() + 1;
    assert!(run.stdout.contains(&format!(":1:{column}\n")), "{column} {run:#?}");
}

#[test]
fn no_item_is_judged_if_the_list_does_not_parse() {
    let [text, ..] = layouts(&pods());
    let broken = text.replace("name: web-79", "name: web: 79");
    let run = Sandbox::with_examples().write("list.yaml", &broken).apply("need-app.yaml -r list.yaml");
    let line = broken.lines().position(|line| line.contains("web: 79")).unwrap() + 1;
    assert!(run.stderr.contains(&format!("list.yaml:{line}:")), "{run:#?}");
    assert!(run.stdout.contains("pass: 0, fail: 0,"));
}

#[test]
fn a_rewrite_changes_only_the_bytes_that_it_must() {
    let sandbox = Sandbox::new();
    let patch = "mutate: {patchStrategicMerge: {metadata: {labels: {+(app): web}}}}";
    sandbox.write("add-app.yaml", policy("add-app", "app", "Pod", patch));
    let [block, pretty, one_line] = layouts(&pods());
    let block = format!("# all\n{}# end", block.replace("\n- ", "\n\n# next\n- "));
    for (text, old, new) in [
        (block.replace('\n', "\r\n"), "tier: é\r\n", "tier: é\r\n      app: web\r\n"),
        (block, "tier: é\n", "tier: é\n      app: web\n"),
        (pretty, "\"é\"\n", "\"é\",\n          \"app\": \"web\"\n"),
        (one_line, "\"é\"", "\"é\",\"app\":\"web\""),
    ] {
        let run = sandbox.write("list.yaml", &text).apply("add-app.yaml -r list.yaml --write");
        assert!(run.stderr.contains("changed 1 file"), "{run:#?}");
        assert_eq!(sandbox.read("list.yaml"), text.replace(old, new));
    }
}

#[test]
fn a_rewrite_that_one_item_refuses_leaves_the_list_alone() {
    let [text, ..] = layouts(&pods());
    let text = text.replacen("labels:\n      tier: é\n", "labels: &own\n      tier: é\n    other: *own\n", 1);
    let sandbox = Sandbox::with_examples();
    let [by_item, whole] = [text.clone(), read_whole(&text)].map(|text| {
        let run = sandbox.write("list.yaml", &text).apply("add-team.yaml -r list.yaml --write --quiet");
        assert_eq!(sandbox.read("list.yaml"), text);
        run
    });
    assert!(by_item.stderr.contains("it is shared through an anchor"), "{by_item:#?}");
    assert_eq!(by_item, whole);
}

/// The message that each of two Pods gets, with what `query` makes of 200 Services.
fn answers(query: &str) -> Vec<String> {
    let service =
        |index: usize| json!({"metadata": {"name": format!("web-{index}"), "annotations": {"a": "b".repeat(400)}}});
    let services = json!({"apiVersion": "v1", "kind": "ServiceList", "items": Vec::from_iter((0..200).map(service))});
    let body = format!(
        "context: [{{name: found, apiCall: {{urlPath: /api/v1/services, jmesPath: \"{query}\"}}}}]\n    \
         validate: {{message: 'found {{{{ found }}}}', deny: {{}}}}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", policy("p", "r", "Pod", &body));
    sandbox.write("r.yaml", format!("{services}\n{}{}", pod("web-19", ""), pod("web-7", "")));
    sandbox.report(&["p.yaml", "-r", "r.yaml"]).rows().into_iter().map(|row| row.message).collect()
}

#[test]
fn a_query_on_a_long_listing_is_shared_only_if_it_must_give_the_same() {
    assert_eq!(answers("length(items)"), ["found 200"; 2]);
    let own = "items[?metadata.name == '{{request.object.metadata.name}}'] | [0].metadata.name";
    assert_eq!(answers(own), ["found web-19", "found web-7"]);
    let drawn = answers("random('[a-z]{24}')");
    assert_ne!(drawn[0], drawn[1]);
}
