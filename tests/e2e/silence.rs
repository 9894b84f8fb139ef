//! A run that checks less than it seems to says so, and one that does not stays quiet.

use crate::sandbox::{Run, Sandbox, pod, policy};

const NEED_APP: &str = "validate: {pattern: {metadata: {labels: {app: '?*'}}}}";
const PRODUCTION: &str = "namespaceSelector: {matchLabels: {env: prod}}";
const ROW: &str = "{policy: need-app, rule: app, kind: Pod, result: pass}";

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

/// The run passes, but says `words` once under `code`, and so fails under `--strict`.
#[track_caller]
fn noticed(sandbox: &Sandbox, line: &str, code: &str, words: &str) {
    let plain = run(sandbox, line);
    let text = format!("{}{}", plain.stdout, plain.stderr);
    let told = text.lines().filter(|it| it.contains(&format!("[{code}]")) && it.contains(words)).count();
    assert_eq!((plain.code, told), (0, 1), "{line}: {text}");
    assert_eq!(run(sandbox, &format!("{line} --strict")).code, 1, "{line}");
}

#[track_caller]
fn quiet(sandbox: &Sandbox, line: &str) {
    let strict = run(sandbox, &format!("{line} --strict"));
    assert_eq!(strict.code, 0, "{line}: {strict:#?}");
}

/// A test that lies one folder down.
fn test_of(policy: &str, resources: &str, rows: &str) -> String {
    format!("policies: [../{policy}]\nresources: [../{resources}]\nresults: [{rows}]\n")
}

fn cel(name: &str, constraint: &str, expression: &str) -> String {
    format!(
        "---\napiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {{name: {name}}}\nspec:\n  \
         matchConstraints:\n    {constraint}\n    \
         resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]\n  \
         validations: [{{expression: \"{expression}\"}}]\n"
    )
}

fn selective(selector: &str) -> String {
    policy("selective", "app", "Pod", NEED_APP).replace("[Pod]", &format!("[Pod], {selector}"))
}

#[test]
fn a_run_without_a_result() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("t/kyverno-test.yaml", test_of("need-app.yaml", "namespace.yaml", ROW));
    for line in [
        "apply need-app.yaml -r namespace.yaml",
        "apply need-app.yaml -r namespace.yaml --shard 1/2",
        "apply need-app.yaml -r namespace.yaml --shard 2/2",
        "compare need-app.yaml add-quota.yaml -r good.yaml",
        "test t",
    ] {
        noticed(&sandbox, line, "no-result", "");
    }
    for part in ["--shard 1/2", "--shard 2/2", "--files namespace.yaml"] {
        quiet(&sandbox, &format!("apply need-app.yaml -r good.yaml,namespace.yaml {part}"));
    }
}

#[test]
fn an_empty_input() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("m/none.yaml", "---\n# Source: chart/a.yaml\n").write("m/good.yaml", pod("good", "app: a"));
    noticed(&sandbox, "apply need-app.yaml -r - --shard 2/3", "no-resource", "");
    for line in [
        "apply need-app.yaml -r good.yaml,m/none.yaml",
        "apply need-app.yaml m/none.yaml -r good.yaml",
        "apply need-app.yaml -r good.yaml --cluster-state m/none.yaml",
        "compare need-app.yaml need-app.yaml -r good.yaml,m/none.yaml",
        "lint need-app.yaml m/none.yaml",
    ] {
        noticed(&sandbox, line, "empty-input", "m/none.yaml");
    }
    quiet(&sandbox, "apply need-app.yaml -r m");
}

#[test]
fn what_gitignore_hides() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".git/HEAD", "").write(".gitignore", "secret*\nnode_modules/\n");
    sandbox.write("p/app.yaml", sandbox.read("need-app.yaml")).write("p/node_modules/a/package.json", "{}");
    sandbox.write("p/kyverno-test.yaml", test_of("need-app.yaml", "good.yaml", ROW));
    let lines = ["apply p -r good.yaml", "compare p p -r good.yaml", "lint p"];
    lines.iter().for_each(|line| quiet(&sandbox, line));

    sandbox.write("p/secrets/deep/team.yaml", sandbox.read("add-team.yaml"));
    lines.iter().for_each(|line| noticed(&sandbox, line, "unread-file", "team.yaml` holds a policy"));
    quiet(&sandbox, "apply p p/secrets -r good.yaml");
    quiet(&sandbox, "test p");
    sandbox.write("p/secrets/kyverno-test.yaml", sandbox.read("p/kyverno-test.yaml"));
    noticed(&sandbox, "test p", "unread-file", "holds a test");

    let exception = "create exception e --policy-rules need-app,app --any kind=Pod,name=bad";
    sandbox.write("e/a.yaml", run(&sandbox, exception).stdout).write("e/secret.yaml", sandbox.read("e/a.yaml"));
    noticed(&sandbox, "apply need-app.yaml -r good.yaml -e e", "unread-file", "holds an exception");
    sandbox.write(".kyverno-rs.yaml", "ignore: [secrets/]");
    lines.iter().chain(&["test p"]).for_each(|line| quiet(&sandbox, line));
}

#[test]
fn a_manifest_that_a_walk_passes_over_by_its_name() {
    for (name, is_noticed) in [
        (".k8s/a.yaml", true),
        ("a.yam", true),
        ("a", true),
        ("a.yaml.bak", false),
        ("README.md", false),
        (".kyverno-test/a.yaml", false),
    ] {
        let sandbox = Sandbox::with_examples();
        sandbox.write("m/good.yaml", pod("good", "app: a")).write("m/LICENSE", "free").write("m/.vscode/a.json", "{}");
        sandbox.write(&format!("m/{name}"), pod("bad", ""));
        let line = "apply need-app.yaml -r m";
        if is_noticed { noticed(&sandbox, line, "unread-file", "holds a manifest") } else { quiet(&sandbox, line) }
    }
}

#[test]
fn a_repeated_key() {
    let sandbox = Sandbox::with_examples();
    let joined = |first: &str, second: &str| sandbox.read(first) + &sandbox.read(second).replace("---\n", "");
    let json =
        r#"{"apiVersion": "v1", "kind": "Node", "kind": "Pod", "metadata": {"name": "a", "labels": {"app": "a"}}}"#;
    let pods = joined("bad.yaml", "good.yaml");
    let list = format!("kind: List\nitems:\n- {}", pods.replace("---\n", "").replace('\n', "\n  "));
    for text in [&pods, &pods.replace('\n', "\r\n"), json, &list] {
        noticed(sandbox.write("m/two.yaml", text), "apply need-app.yaml -r m", "repeated-key", "is given twice");
    }
    sandbox.write("p/two.yaml", joined("add-team.yaml", "need-app.yaml"));
    sandbox.write("deep.yaml", policy("deep", "a", "Pod", &format!("validate: {{deny: {{}}}}\n    {NEED_APP}")));
    sandbox.write("t/kyverno-test.yaml", format!("results: []\n{}", test_of("need-app.yaml", "good.yaml", ROW)));
    sandbox.write("values.yaml", "globalValues: {}\nglobalValues: {}").write("c.yaml", "tests: t\ntests: t");
    for line in [
        "apply p -r good.yaml",
        "apply deep.yaml -r good.yaml",
        "apply need-app.yaml -r good.yaml -f values.yaml",
        "apply need-app.yaml -r good.yaml --config c.yaml",
        "compare p p -r good.yaml",
        "lint p",
        "lint t",
        "test t",
    ] {
        noticed(&sandbox, line, "repeated-key", "is given twice");
    }
    sandbox.write("m/two.yaml", format!("{}<<: {{kind: Pod}}\n", pod("a", "app: a, app: b")));
    quiet(&sandbox, "apply need-app.yaml -r m");
}

#[test]
fn a_type_that_does_not_exist_and_a_placeholder() {
    let sandbox = Sandbox::with_examples();
    let line = "apply need-app.yaml -r good.yaml,odd.yaml";
    sandbox.write("odd.yaml", pod("a", "app: a").replace("v1", "apps/v1"));
    noticed(&sandbox, line, "unknown-kind", "`apps/v1` has no kind `Pod`");
    sandbox.write("odd.yaml", pod("a", "app: a").replace("latest", "${TAG}"));
    noticed(&sandbox, line, "unfilled-placeholder", "spec.containers[0].image");
    noticed(
        sandbox.write("odd.yaml", pod("a", "app: '{{ .Values.app }}'")),
        line,
        "unfilled-placeholder",
        "labels.app",
    );
    quiet(sandbox.write("odd.yaml", pod("a", "app: a") + "    args: ['echo ${HOME}']\n"), line);
}

#[test]
fn a_namespace_whose_labels_are_not_known() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("two.yaml", pod("a", "app: a") + &pod("b", "app: b"));
    sandbox.write("values.yaml", "namespaceSelector: [{name: shop, labels: {env: test}}]");
    let admission = cel("admit", "", "true")
        .replace("policies.kyverno.io", "admissionregistration.k8s.io")
        .replace("ValidatingPolicy", "ValidatingAdmissionPolicy");
    let binding = format!(
        "---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {{name: b}}\n\
         spec: {{policyName: admit, validationActions: [Deny], matchResources: {{{PRODUCTION}}}}}\n"
    );
    let exception = format!(
        "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {{name: e}}\nspec:\n  \
         exceptions: [{{policyName: need-app, ruleNames: [app]}}]\n  match: {{any: [{{resources: {{kinds: [Pod], {PRODUCTION}}}}}]}}\n"
    );
    let line = "apply need-app.yaml p.yaml --exceptions-within-policies -n shop -r two.yaml";
    for text in [
        selective(PRODUCTION) + &cel("other", PRODUCTION, "true"),
        cel("cel", PRODUCTION, "true"),
        cel("reads", "", "namespaceObject == null || namespaceObject.metadata.?labels.?env.orValue('') != 'prod'"),
        admission + &binding,
        exception,
    ] {
        noticed(sandbox.write("p.yaml", text), line, "unknown-namespace", "`shop`");
        for known in [",namespace.yaml", " --cluster-state namespace.yaml", " -f values.yaml"] {
            quiet(&sandbox, &format!("{line}{known}"));
        }
    }
    let by_name = selective("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}");
    let elsewhere = selective("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lab, env: prod}}");
    for text in [by_name, elsewhere, selective(PRODUCTION).replace("[Pod]", "[Service]")] {
        quiet(sandbox.write("p.yaml", text), line);
    }
}

#[test]
fn values_that_reach_nothing() {
    let sandbox = Sandbox::with_examples();
    let line = "apply need-app.yaml -r good.yaml";
    sandbox.write("t/kyverno-test.yaml", test_of("need-app.yaml", "good.yaml", ROW) + "variables: ../v.yaml");
    for (values, words) in [
        ("policies: [{name: need-ap}]", "no policy is named `need-ap`"),
        ("policies: [{name: need-app, rules: [{name: ap}]}]", "has no rule `ap`"),
        ("policies: [{name: need-app, resources: [{name: god}]}]", "no resource is named `god`"),
        ("globalValues: {request.operation: update}", "`update` is no operation"),
    ] {
        for command in
            [&format!("{line} -f v.yaml"), "test t", "compare need-app.yaml need-app.yaml -r good.yaml -f v.yaml"]
        {
            noticed(sandbox.write("v.yaml", values), command, "unused-value", words);
        }
    }
    noticed(&sandbox, &format!("{line} -s request.operaton=UPDATE"), "unused-value", "no request has");
    noticed(&sandbox, &format!("{line} -s limits.cpu=1"), "unused-value", "no policy reads `limits`");
    sandbox.write("v.yaml", "policies: [{name: need-app, rules: [{name: app}], resources: [{name: good}]}]");
    for rest in ["-f v.yaml --shard 1/2", "-f v.yaml --shard 2/2", "-s request.operation=UPDATE"] {
        quiet(&sandbox, &format!("{line} {rest}"));
    }
}

#[test]
fn a_registry_lookup_that_a_classic_rule_absorbs() {
    let sandbox = Sandbox::with_examples();
    let body = "validate: {cel: {expressions: [{expression: \"image.GetMetadata('a').config.b == 1 || true\"}]}}";
    sandbox.write("p.yaml", policy("p", "r", "Pod", body));
    noticed(&sandbox, "apply p.yaml -r good.yaml", "needs-registry", "`p/r` is skipped");
}

#[test]
fn a_test_that_does_not_run() {
    let sandbox = Sandbox::with_examples();
    let test = test_of("need-app.yaml", "good.yaml", ROW);
    let workflow = "name: test\non: push\njobs: {}\n";
    sandbox.write("t/kyverno-test.yaml", &test);
    sandbox
        .write(".github/workflows/kyverno-test.yaml", workflow)
        .write(".github/workflows/kyverno-test.yml", workflow);
    quiet(&sandbox, "test .");
    noticed(&sandbox, "test t .github", "no-tests", "`.github` holds no");
    noticed(&sandbox, "test t -t policy=other", "no-tests", "");

    sandbox.write("u/kyverno-test.yml", &test);
    noticed(&sandbox, "test .", "unread-file", "kyverno-test.yml");
    noticed(&sandbox, "lint u", "unread-file", "is not called `kyverno-test.yaml`");
    quiet(&sandbox, "test . u/kyverno-test.yml");
    sandbox.write("v/kyverno-test.yaml", test_of("need-app.yaml", "good.yaml", ""));
    noticed(&sandbox, "test t v", "no-tests", "no entry in `results`");
}

#[test]
fn a_test_names_a_resource_that_has_only_a_generated_name() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("job.yaml", pod("job-", "app: a").replace("name: job-", "generateName: job-\n  namespace: shop"));
    for (name, code) in [("shop/", 0), ("''", 0), ("job-", 0), ("shop/job-", 0), ("lab/", 1)] {
        let row = ROW.replace("kind: Pod", &format!("resources: [{name}]"));
        sandbox.write("t/kyverno-test.yaml", test_of("need-app.yaml", "job.yaml", &row));
        assert_eq!(run(&sandbox, "test t --strict").code, code, "{name}");
    }
}

#[test]
fn a_missing_policy_is_explained_once() {
    let sandbox = Sandbox::with_examples();
    let row = ROW.replace("kind: Pod", "resources: [a, b]");
    sandbox.write("t/kyverno-test.yaml", test_of("add-team.yaml", "good.yaml", &format!("{row}, {row}")));
    let stdout = run(&sandbox, "test t").stdout;
    assert!(stdout.matches("has no policy").count() == 1 && stdout.contains("4 tests failed"), "{stdout}");
}

#[test]
fn one_failing_policy_hides_no_change_in_another() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("old.yaml", sandbox.read("need-app.yaml") + &policy("never", "r", "Pod", "validate: {deny: {}}"));
    for (eased, kept, scope) in
        [("need-app", "never", "need-app"), ("need-app-cel", "cel-never", "need-app"), ("a", "b", "overall")]
    {
        sandbox.write("new.yaml", cel(eased, "", "true") + &cel(kept, "", "false"));
        for (sides, change) in [("old.yaml new.yaml", "passing"), ("new.yaml old.yaml", "failing")] {
            let stdout = run(&sandbox, &format!("compare {sides} -r bad.yaml")).stdout;
            let shown: Vec<_> = stdout.lines().filter(|line| line.starts_with("newly")).collect();
            assert_eq!(shown, [format!("newly {change}[{scope}]: default/Pod/bad")]);
        }
        sandbox.write("new.yaml", cel(eased, "", "false") + &cel(kept, "", "false"));
        quiet(&sandbox, "compare old.yaml new.yaml -r bad.yaml");
    }
}

#[test]
fn a_recorded_test_has_the_lookups_of_apply() {
    let count = "context: [{name: count, apiCall: {urlPath: /api/v1/namespaces, jmesPath: length(items)}}]\n    \
                 validate: {deny: {conditions: {all: [{key: '{{ count }}', operator: Equals, value: 0}]}}}";
    let by_label = selective("namespaceSelector: {matchLabels: {env: prod}}");
    for (text, has_cluster) in [(policy("p", "r", "Pod", count), true), (by_label, true), (cel("p", "", "true"), false)]
    {
        let sandbox = Sandbox::with_examples();
        let namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: prod}}}\n";
        sandbox.write("p.yaml", text).write("m.yaml", pod("a", "app: a") + namespace);
        quiet(&sandbox, "create test p.yaml -r m.yaml -o t/kyverno-test.yaml");
        assert!(sandbox.read("t/kyverno-test.yaml").contains("result: pass"));
        assert_eq!(sandbox.path("t/cluster-resources.yaml").exists(), has_cluster);
        quiet(&sandbox, "test t");
    }
}
