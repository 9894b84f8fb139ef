//! Every command finds and decodes its files in the same way.

use crate::sandbox::{Sandbox, pod};

const TEST: &str = "policies: [../need-app.yaml]\nresources: [../good.yaml]\n\
                    results: [{policy: need-app, rule: app, kind: Pod, resources: [good], result: pass}]\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn test_and_lint_obey_the_ignore_rules() {
    for (rules, text) in [(".gitignore", "vendor/\n"), (".kyverno-rs.yaml", "ignore: [vendor/]\n")] {
        let sandbox = Sandbox::with_examples();
        sandbox.write(rules, text).write(".kyverno-test/kyverno-test.yaml", TEST);
        sandbox.write("vendor/.kyverno-test/kyverno-test.yaml", "results: [\n");
        for command in ["test", "lint"] {
            let run = sandbox.run(&[command, "."]);
            assert_eq!(run.code, 0, "{run:#?}");
            assert_eq!(sandbox.run(&[command, "vendor"]).code, 1);
            assert_eq!(sandbox.run(&[command, ".", "--no-gitignore", "--no-config"]).code, 1);
        }
        assert_eq!(sandbox.run(&["test", ".", "--require-tests"]).code, 0);
    }
}

#[cfg(unix)]
#[test]
fn each_link_to_a_test_file_is_a_test_and_a_link_to_a_folder_is_none() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("a/kyverno-test.yaml", TEST).write("b/.keep", "").write("deep/.keep", "");
    for (target, link) in [("../a/kyverno-test.yaml", "b/kyverno-test.yaml"), ("../a", "deep/a"), ("gone", "dangling")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let run = sandbox.run(&["test", ".", "--strict"]);
    assert!(run.code == 0 && run.stdout.contains("2 tests passed"), "{run:#?}");
}

#[test]
fn utf_16_without_a_mark_is_refused() {
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}"#;
    let texts = [pod("a", "app: a"), format!("# note\n{}", pod("a", "")), format!("\n{json}"), json.into()];
    for (text, bytes) in texts.iter().flat_map(|text| [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| (text, bytes))) {
        let sandbox = Sandbox::with_examples();
        let run = sandbox.write("m/a.yaml", utf16(text, bytes)).run(&["apply", "need-app.yaml", "-r", "m"]);
        assert!(run.code == 1 && run.stderr.contains("m/a.yaml:") && run.stderr.contains("order mark"), "{run:#?}");
    }
}

#[test]
fn a_patch_keeps_the_mark_of_its_file() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("a.yaml", "\u{feff}apiVersion: v1\nmetadata:\n  name: a\nkind: Pod\n");
    let run = sandbox.run(&["apply", "add-team.yaml", "-r", "a.yaml", "--check"]);
    assert!(run.stdout.contains("\n \u{feff}apiVersion: v1\n"), "{run:#?}");
}

#[test]
fn an_expression_file_is_decoded_as_any_other() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("query", utf16("\u{feff}metadata.name", u16::to_le_bytes));
    assert_eq!(sandbox.run(&["jp", "query", "-q", "query", "-i", "good.yaml"]).stdout, "# metadata.name\n\"good\"\n");
}

#[test]
fn a_recording_that_fails_leaves_no_folder_behind() {
    let sandbox = Sandbox::with_examples();
    let run = sandbox.run(&["create", "test", "need-app.yaml", "-r", "namespace.yaml", "-o", "new/kyverno-test.yaml"]);
    assert!(run.stderr.contains("no rule matches") && !sandbox.path("new").exists(), "{run:#?}");
}
