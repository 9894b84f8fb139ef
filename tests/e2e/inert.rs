//! Text from a manifest or a policy stays text in the output of every command.

use crate::sandbox::{Run, Sandbox, documents, pod, policy};

const TEXT: &str = "a\n::error::b ##[group]c ##vso[d]\r\x1b[2J\u{9b}\u{202e}<e>[f](g)";
/// A string that YAML could hold as a block.
const LINES: &str = "::error::b\n##[group]c\n";

fn sandbox() -> Sandbox {
    let [text, lines] = [TEXT, LINES].map(|text| serde_json::to_string(text).unwrap().replace('\u{9b}', "\\u009b"));
    let annotated = pod("web", "").replace("  labels", &format!("  annotations: {{a: {text}, b: {lines}}}\n  labels"));
    let row = format!(
        "{{policy: odd, rule: {text}, result: pass}}, {{policy: add-team, result: pass, patchedResources: want.yaml}}"
    );
    let sandbox = Sandbox::with_examples();
    sandbox
        .write("web.yaml", &annotated)
        .write("want.yaml", &annotated)
        .write("odd.yaml", policy("odd", &text, "Pod", &format!("validate: {{message: {text}, deny: {{}}}}")))
        .write(
            "kyverno-test.yaml",
            format!("policies: [odd.yaml, add-team.yaml]\nresources: [web.yaml]\nresults: [{row}]"),
        );
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn no_command_passes_on_what_a_terminal_or_a_runner_obeys() {
    let sandbox = sandbox();
    let formats =
        ["concise", "json", "sarif", "junit", "gitlab", "markdown"].map(|name| format!("--output-format {name}"));
    let flags = ["--stats", "-t --detailed-results", "--explain", "-p", "-p --output-format json", "-i", "--annotate"];
    let applies = formats.iter().map(String::as_str).chain(flags).chain(["--generate-exceptions"]);
    let tests = ["--coverage", "-o json", "-o yaml", "-o junit", "-o markdown", "--update"];
    let others = [
        "compare add-quota.yaml odd.yaml -r web.yaml",
        "compare need-app.yaml add-team.yaml -r web.yaml",
        "jp query -i web.yaml metadata",
        "jp query -u -i web.yaml metadata.annotations.a",
        "cel query -i web.yaml object.metadata",
    ];
    let lines = applies
        .map(|flag| format!("apply odd.yaml add-team.yaml -r web.yaml {flag}"))
        .chain(others.map(str::to_owned))
        .chain(tests.map(|flag| format!("test . --detailed-results {flag}")));
    for line in lines {
        let Run { stdout, stderr, .. } = run(&sandbox, &line);
        let text = stdout + &stderr;
        assert!(text.contains("group"), "{line} shows none of the text: {text}");
        let is_obeyed = ["##[", "##vso[", "\r", "\x1b", "\u{9b}", "\u{202e}"].iter().any(|part| text.contains(part));
        assert!(!is_obeyed && !text.lines().any(|it| it.trim_start().starts_with("::")), "{line}: {text}");
    }
    let table = run(&sandbox, "test . -o markdown").stdout;
    assert!(!table.contains("<e>") && !table.contains("[f]("), "{table}");
}

#[test]
fn formats_for_programs_keep_the_text() {
    let sandbox = sandbox();
    let read = |line| documents::<serde_json::Value>(&run(&sandbox, line).stdout).remove(0);
    for object in [
        read("apply add-team.yaml -r web.yaml -i"),
        read("cel query -i web.yaml object"),
        read("jp query -i web.yaml @"),
    ] {
        assert_eq!(object["metadata"]["annotations"], serde_json::json!({"a": TEXT, "b": LINES}));
    }
    for line in ["test . -o json", "test . -o yaml"] {
        assert_eq!(read(line)[0]["RULE"], TEXT);
    }
    for line in ["apply odd.yaml -r web.yaml -p", "apply odd.yaml -r web.yaml -p --output-format json"] {
        assert_eq!(read(line)["results"][0]["rule"], TEXT);
    }
}
