//! `jp query`, `jp function` and `jp parse`.

use crate::sandbox::Sandbox;

#[test]
fn query_prints_each_result_under_its_expression() {
    let run = Sandbox::new().run_with_stdin(&["jp", "query", "@", "z[0]"], "z: ['<[\",', {}]\na: {b: []}\n");
    let whole = "{\n  \"a\": {\n    \"b\": []\n  },\n  \"z\": [\n    \"\\u003c[\\\",\",\n    {}\n  ]\n}";
    assert_eq!(run.stdout, format!("# @\n{whole}\n# z[0]\n\"\\u003c[\\\",\"\n"));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

#[test]
fn query_takes_files_and_styles() {
    let sandbox = Sandbox::new();
    sandbox.write("in.json", r#"{"a": "x"}"#).write("one", "a").write("two", "[a, a]");
    let run = sandbox.run(&["jp", "query", "-cu", "-i", "in.json", "-q", "one,two"]);
    assert_eq!(run.stdout, "# a\nx\n# [a, a]\n[\"x\",\"x\"]\n");
    assert_eq!(sandbox.run_with_stdin(&["jp", "query", "-i", "in.json"], "a").stdout, "# a\n\"x\"\n");
}

#[test]
fn query_says_when_it_leaves_documents_out() {
    let run = Sandbox::new().run_with_stdin(&["jp", "query", "a"], "---\na: 1\n---\na: 2\n");
    assert_eq!((run.code, run.stdout.as_str()), (0, "# a\n1\n"));
    assert!(run.stderr.contains("only the first document"), "{run:?}");
}

#[test]
fn faults_go_to_stderr_with_exit_1() {
    let cases: [(&[&str], &str, &str); 7] = [
        (&["query", "b"], "a: 1", "Unknown key \"b\" in path"),
        (&["query", "a.."], "a: 1", "<expression>:1:3"),
        (&["query", "a"], "a: [", "<stdin>:"),
        (&["query", "a", "-i", "gone.yaml"], "", "gone.yaml"),
        (&["query"], "", "at least one query or input object is required"),
        (&["parse", "-f", "gone"], "", "`gone` does not exist"),
        (&["function", "nope"], "", "there is no function `nope`"),
    ];
    for (args, stdin, wanted) in cases {
        let run = Sandbox::new().run_with_stdin(&[&["jp"], args].concat(), stdin);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(wanted), "{args:?}: {run:?}");
    }
}

#[test]
fn function_describes_all_or_the_named() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["jp", "function"]).stdout.matches("Name: ").count(), 51);
    assert_eq!(
        sandbox.run(&["jp", "function", "truncate"]).stdout,
        "Name: truncate\n  Signature: truncate(string, number) string\n  Note:      keeps at most so many characters\n\n"
    );
}

#[test]
fn parse_prints_the_tree() {
    let tree = "# !a\nASTNotExpression {\n  children: {\n    ASTField {\n      value: \"a\"\n    }\n}\n\n";
    assert_eq!(Sandbox::new().run(&["jp", "parse", "!a"]).stdout, tree);
    assert_eq!(Sandbox::new().run_with_stdin(&["jp", "parse"], "!a").stdout, tree);
}

#[test]
fn query_reads_json_as_yaml_which_has_no_surrogate_pairs() {
    let query = |input: &str| Sandbox::new().run_with_stdin(&["jp", "query", "-u", "a"], input);
    assert!(query(r#"{"a": "\ud834\udd1e"}"#).stderr.contains("<stdin>:1:8"));
    assert_eq!(query(r#"{"a": "\\ud834 𝄞"}"#).stdout, "# a\n\\ud834 𝄞\n");
}
