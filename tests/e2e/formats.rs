//! `--output-format` and `--report`.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, pod, policy};

const FORMATS: [&str; 4] = ["concise", "json", "github", "markdown"];
const ALL: &str = "need-app.yaml add-team.yaml add-quota.yaml -r good.yaml,bad.yaml,namespace.yaml";

/// Holds the text against the published schema, and against a copy that allows no field that it does not list.
fn valid_report(text: &str) -> Value {
    let report: Value = serde_json::from_str(text).unwrap_or_else(|cause| panic!("{cause}: {text}"));
    let open = include_str!("../../schema/report-v1.json");
    let closed = open.replace(r#""properties":"#, r#""additionalProperties": false, "properties":"#);
    for schema in [open, &closed] {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:report", serde_json::from_str(schema).unwrap()).unwrap();
        let index = compiler.compile("urn:report", &mut schemas).unwrap();
        schemas.validate(&report, index).unwrap_or_else(|cause| panic!("{cause:#}: {text}"));
        assert!(schemas.validate(&json!({"version": 1}), index).is_err());
    }
    report
}

#[test]
fn a_violation_is_one_line_at_its_place() {
    let sandbox = Sandbox::with_examples();
    let sentence = "default/Pod/bad: an app is required (at metadata.labels.app: no `app` here)\n";
    for (format, start) in [
        ("concise", "bad.yaml:6:3: fail[need-app/app] "),
        ("github", "::error file=bad.yaml,line=6,endLine=6,col=3,endColumn=8,title=need-app/app::"),
    ] {
        let run = sandbox.apply(&format!("{ALL} --output-format {format}"));
        assert_eq!((run.stdout, run.code), ([start, sentence].concat(), 1));
        assert!(run.stderr.contains("fail: 1"));
    }
    assert!(sandbox.apply(&format!("{ALL} --output-format github --audit-warn")).stdout.starts_with("::warning "));
}

#[test]
fn json_holds_the_whole_run() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("broken.yaml", "a: [");
    let report =
        valid_report(&sandbox.apply(&format!("{ALL},broken.yaml,gone.yaml --annotate --output-format json")).stdout);
    let bad = &report["resources"][1];
    assert_eq!(bad["patch"], json!([{"op": "add", "path": "/metadata/labels/team", "value": "yes"}]));
    assert_eq!(bad["results"][0]["patch"], bad["patch"]);
    assert_eq!(bad["results"][1]["location"], json!({"file": "bad.yaml", "line": 6, "column": 3, "endColumn": 9}));
    assert_eq!(bad["results"][1]["ruleLocation"]["file"], "need-app.yaml");
    assert_eq!(bad["annotationPatch"][0]["op"], "add");
    let generated = &report["resources"][2]["generated"][0];
    assert_eq!((&generated["action"], &generated["object"]["kind"]), (&json!("create"), &json!("ResourceQuota")));
    assert_eq!(report["diagnostics"].as_array().unwrap().len(), 2);
    assert_eq!(report["diagnostics"][1]["location"]["file"], "broken.yaml");
    assert_eq!(report["summary"]["fail"], 1);
}

#[test]
fn a_run_that_cannot_start_still_reports_why() {
    let sandbox = Sandbox::with_examples();
    for line in ["gone.yaml -r good.yaml", "need-app.yaml -r good.yaml --baseline gone.yaml"] {
        let run = sandbox.apply(&format!("{line} --output-format json"));
        assert_eq!((&valid_report(&run.stdout)["diagnostics"][0]["severity"], run.code), (&json!("error"), 1));
    }
}

#[test]
fn paths_start_at_the_repository_and_fingerprints_ignore_lines() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".git/HEAD", "").write("app/a.yaml", pod("bad", ""));
    sandbox.write("app/b.yaml", pod("other", "") + &pod("bad", ""));
    let mut command = sandbox.command(&["apply", "../need-app.yaml", "-r", ".", "--output-format", "json"]);
    let stdout = command.current_dir(sandbox.path("app")).output().unwrap().stdout;
    let report = valid_report(&String::from_utf8(stdout).unwrap());
    let [first, other, moved] = [0, 1, 2].map(|index| &report["resources"][index]["results"][0]);
    assert_eq!(first["location"]["file"], "app/a.yaml");
    assert_eq!(first["ruleLocation"]["file"], "need-app.yaml");
    assert_eq!(first["fingerprint"], moved["fingerprint"]);
    assert_ne!(first["fingerprint"], other["fingerprint"]);
}

#[test]
fn a_report_file_equals_stdout_and_leaves_the_run_alone() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("broken.yaml", "a: [");
    let reports = FORMATS.map(|format| format!("--report {format}=out/{format}")).join(" ");
    for line in [format!("apply {ALL},broken.yaml"), "lint need-app.yaml broken.yaml".into()] {
        let run = |flags: &str| sandbox.run(&line.split(' ').chain(flags.split_whitespace()).collect::<Vec<_>>());
        assert_eq!(run(&reports), run(""));
        assert_eq!(run("--output-format yaml"), run(""));
        for format in FORMATS {
            let printed = run(&format!("--output-format {format}"));
            assert_eq!((&printed.stdout, printed.code), (&sandbox.read(&format!("out/{format}")), 1));
            assert!(printed.stdout.contains("broken.yaml"), "{printed:#?}");
        }
        valid_report(&sandbox.read("out/json"));
        assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), FORMATS.len());
    }
}

#[test]
fn flags_that_do_not_fit_are_refused() {
    let sandbox = Sandbox::with_examples();
    for (flags, wanted) in [
        ("-p --output-format concise", "cannot be used with `--policy-report`"),
        ("--generate-exceptions --output-format github", "cannot be used with `--generate-exceptions`"),
        ("-t --output-format json", "cannot be used with `--table`"),
        ("--report json", "expected FORMAT=FILE"),
        ("--report yaml=a", "expected one of the formats"),
        ("--report json=./good.yaml", "would overwrite"),
        ("--report json=a --report github=./a", "would overwrite"),
        ("--report json=good.yaml/a", "cannot write the file"),
    ] {
        let run = sandbox.apply(&format!("need-app.yaml -r good.yaml {flags}"));
        assert!(run.code == 1 && run.stderr.contains(wanted), "{flags}: {run:#?}");
    }
}

#[test]
fn markdown_fits_a_job_summary() {
    let sandbox = Sandbox::new();
    let body = format!("validate: {{message: '{}', deny: {{}}}}", "<".repeat(2000));
    sandbox.write("p.yaml", policy("p", "r", "Pod", &body)).write("r.yaml", pod("a", "").repeat(400));
    let summary = sandbox.apply("p.yaml -r r.yaml --output-format markdown").stdout;
    assert!(summary.len() < 1 << 20 && summary.contains("fail: 400"));
    assert!(summary.contains(&format!("\n{} more not shown", 400 - summary.matches("\n| fail |").count())));
}

#[test]
fn names_and_messages_stay_text() {
    const TEXT: &str = "a\n::notice::b\r##[group]\x1b[2J\u{9b}\u{202e}%0A|<b>[c](http://d)`@e";
    let (sandbox, quoted) = (Sandbox::new(), json!(TEXT).to_string().replace('\u{9b}', r"\u009b"));
    sandbox.write("p.yaml", policy("p", "r", "Pod", &format!("validate: {{message: {quoted}, deny: {{}}}}")));
    sandbox.write("r.yaml", pod(&quoted, "")).write("twice.yaml", format!("{quoted}: 1\n{quoted}: 2\n"));
    for format in FORMATS.into_iter().chain(["yaml"]) {
        let run = sandbox.apply(&format!("p.yaml -r r.yaml,twice.yaml --output-format {format}"));
        for line in run.stdout.split('\n').chain(run.stderr.split('\n')) {
            assert!(!line.contains(|character: char| character.is_control() || character == '\u{202e}'), "{line:?}");
            assert!(!line.trim_start().starts_with("::notice::") && !line.contains("##["), "{format}: {line}");
        }
        let stdout = sandbox.apply(&format!("p.yaml -r r.yaml --output-format {format}")).stdout;
        match format {
            "json" => assert_eq!(valid_report(&stdout)["resources"][0]["resource"]["name"], TEXT),
            "markdown" => {
                let row = stdout.lines().last().unwrap();
                assert!(row.matches('|').count() == 5 && !row.contains(['<', '[', '`']), "{row}");
                assert!(!row.contains("://") && !row.contains("@e"), "{row}");
            }
            "github" => assert!(stdout.lines().count() == 1 && stdout.contains("%250A"), "{stdout}"),
            "concise" => assert_eq!(stdout.lines().count(), 1),
            _ => assert!(stdout.contains("| ::notice::b"), "{stdout}"),
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("in/a,line=1::\n.yaml", pod("a", "")).write("::notice::.yaml", pod("a", ""));
    let github = sandbox.apply("need-app.yaml -r in --output-format github").stdout;
    assert!(github.starts_with("::error file=in/a%2Cline=1%3A%3A%0A.yaml,line=6,"), "{github}");
    assert!(sandbox.apply("need-app.yaml -r ::notice::.yaml --output-format concise").stdout.starts_with("./::"));
}

#[test]
fn an_output_folder_has_one_file_for_each_resource_and_none_outside() {
    let sandbox = Sandbox::with_examples();
    let absolute = sandbox.path("box/absolute").display().to_string();
    let names = ["../a", "..\\a", "___a", &absolute, "..", "a", "A", "a", "a-mutated-2", "a/b", "a_b", "a\0b"];
    sandbox.write("r.yaml", names.map(|name| pod(&json!(name).to_string(), "")).concat());
    assert_eq!(sandbox.apply("add-team.yaml -r r.yaml -o box/out").code, 0);
    assert_eq!(fs::read_dir(sandbox.path("box")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(sandbox.path("box/out")).unwrap().count(), names.len());
}

#[test]
fn a_generated_line_is_no_command_on_screen_and_exact_in_a_manifest() {
    let sandbox = Sandbox::with_examples();
    let body = r#"generate: {apiVersion: v1, kind: ConfigMap, name: a, namespace: b, data: {data: {c: "::1 d\n::notice::e\n"}}}"#;
    sandbox.write("p.yaml", policy("p", "r", "Namespace", body));
    let shown = sandbox.apply("p.yaml -r namespace.yaml").stdout;
    let piped = sandbox.apply("p.yaml -r namespace.yaml --stdin").stdout;
    for text in [&shown, &piped] {
        assert!(text.contains(r#"  c: "::1 d\n::notice::e\n""#), "{text}");
    }
    let objects: Vec<serde_json::Value> = crate::sandbox::documents(&piped);
    assert_eq!(objects[1]["data"]["c"], "::1 d\n::notice::e\n");
}
