//! `--only`, `--min-severity`, `--kyverno-config`, `--quiet` and the grouped output.

use crate::sandbox::{Run, Sandbox, pod, policy};

const NEED_TEAM: &str = "validate: {message: a team is required, pattern: {metadata: {labels: {team: '?*'}}}}";

fn annotated(policy: &str, annotation: &str) -> String {
    policy.replacen("metadata:\n", &format!("metadata:\n  annotations: {{policies.kyverno.io/{annotation}}}\n"), 1)
}

fn rated(name: &str, severity: &str) -> String {
    annotated(&policy(name, "team", "Pod", NEED_TEAM), &format!("severity: {severity}"))
}

fn examples() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("need-team.yaml", policy("need-team", "team", "Pod", NEED_TEAM));
    sandbox.write("rated.yaml", rated("severe", "High") + &rated("mild", "low") + &rated("odd", "whatever"));
    sandbox
}

#[track_caller]
fn assert_counts(run: &Run, pass: usize, fail: usize) {
    assert!(run.stdout.contains(&format!("pass: {pass}, fail: {fail},")), "{run:#?}");
}

#[test]
fn only_picks_by_policy_or_rule_and_covers_autogen_copies() {
    let sandbox = examples();
    let template = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    sandbox.write(
        "web.yaml",
        format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: a}}, spec: {{template: {template}}}}}"),
    );
    for (only, failures) in
        [("need-app", 1), ("need-app/app", 1), ("app", 1), ("team", 3), ("sev*,mild", 2), ("*/team", 3)]
    {
        assert_counts(&sandbox.apply(&format!("need-app.yaml rated.yaml -r web.yaml --only {only}")), 0, failures);
    }
    for only in ["sevre", "sever/team", "seve"] {
        let run = sandbox.apply(&format!("rated.yaml need-app.yaml -r good.yaml --only app --only {only}"));
        assert!(run.code == 1 && run.stderr.contains("did you mean `severe"), "{run:#?}");
    }
}

#[test]
fn a_least_severity_keeps_unrated_policies_and_works_from_the_configuration() {
    let sandbox = examples();
    sandbox.write(".kyverno-rs.yaml", "flags: {apply: {min-severity: medium, quiet: true, output-format: grouped}}");
    let run = sandbox.apply("rated.yaml -r good.yaml");
    assert_counts(&run, 0, 2);
    assert!(run.stdout.contains("severe/team (high)") && run.stdout.contains("odd/team\n"), "{run:#?}");
    assert!(sandbox.apply("rated.yaml -r good.yaml --only mild --strict").stderr.contains("leaves out every rule"));
}

#[test]
fn a_mutation_that_is_left_out_still_counts_but_is_neither_shown_nor_written() {
    let sandbox = examples();
    let add_tier = "mutate: {patchStrategicMerge: {metadata: {labels: {tier: gold}}}}";
    sandbox.write("add-tier.yaml", policy("add-tier", "tier", "Pod", add_tier));
    let all = "add-team.yaml add-tier.yaml need-team.yaml -r good.yaml";
    let run = sandbox.apply(&format!("{all} --only need-team --write"));
    assert_eq!((run.code, run.stdout.as_str()), (0, "pass: 1, fail: 0, warn: 0, error: 0, skip: 0\n"));
    assert_eq!(sandbox.read("good.yaml"), pod("good", "app: web"));
    assert!(sandbox.apply(&format!("{all} --only need-team --explain")).stdout.contains("result: pass"));

    assert_counts(&sandbox.apply(&format!("{all} --only need-team,add-tier --write")), 2, 0);
    assert_eq!(sandbox.read("good.yaml"), pod("good", "app: web, tier: gold"));
}

#[test]
fn a_violation_names_the_left_out_mutation_that_caused_it() {
    let sandbox = examples();
    let validate = "validate: {pattern: {metadata: {labels: {=(team): shop}}}}";
    sandbox.write("shop.yaml", policy("shop", "shop", "Pod", validate));
    let run = sandbox.apply("add-team.yaml shop.yaml -r good.yaml --only shop");
    assert!(run.stdout.contains("`team` is set by `add-team/team`"), "{run:#?}");
}

#[test]
fn a_rule_that_is_left_out_still_ends_its_policy() {
    let sandbox = examples();
    let second = format!("  - name: second\n    match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}\n    {NEED_TEAM}\n");
    sandbox.write("one.yaml", sandbox.read("need-app.yaml").replace("spec:\n", "spec:\n  applyRules: One\n") + &second);
    assert_counts(&sandbox.apply("one.yaml -r good.yaml --only second"), 0, 0);
}

#[test]
fn exceptions_and_baseline_entries_of_left_out_rules_are_left_alone() {
    let sandbox = examples();
    let spec = "{exceptions: [{policyName: mild, ruleNames: [team]}], match: {any: [{resources: {kinds: [Pod]}}]}}";
    sandbox.write(
        "e.yaml",
        format!("{{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {{name: e}}, spec: {spec}}}"),
    );
    let run = sandbox.apply("rated.yaml need-app.yaml -r good.yaml -e e.yaml --only need-app --strict");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));

    sandbox.apply("rated.yaml -r good.yaml --write-baseline b.yaml");
    let whole = sandbox.read("b.yaml");
    sandbox.write("kyverno.yaml", config("resourceFilters: '[Pod,*,*]'"));
    for flags in ["--only severe", "--min-severity high", "--kyverno-config kyverno.yaml"] {
        let run = sandbox.apply(&format!("rated.yaml -r good.yaml --baseline b.yaml {flags}"));
        assert!(run.code == 0 && !run.stderr.contains("fixed") && run.stderr.contains("did not check"), "{run:#?}");
    }
    assert_eq!(sandbox.apply("rated.yaml -r good.yaml --write-baseline b.yaml --only severe").code, 1);
    sandbox.write(".kyverno-rs.yaml", "flags: {apply: {only: [severe]}}");
    assert_eq!(sandbox.apply("rated.yaml -r good.yaml --write-baseline b.yaml").code, 0);
    assert_eq!(sandbox.read("b.yaml"), whole);
}

#[test]
fn compare_picks_a_policy_on_both_sides() {
    let sandbox = examples();
    sandbox.write("old.yaml", rated("one", "high")).write("new.yaml", rated("one", "low") + &rated("two", "low"));
    let compare = |flag: &str| sandbox.run(&["compare", "old.yaml", "new.yaml", "-r", "good.yaml", flag]);
    assert_eq!([compare("--min-severity=high").code, compare("--only=one").code], [0, 0]);
    assert!(compare("--only=two").stdout.contains("newly failing: 1"));
}

fn config(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: kyverno}}\ndata:\n  {data}\n")
}

#[test]
fn kyvernos_configuration_leaves_resources_out() {
    let sandbox = examples();
    let named = r#"{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["default"]}"#;
    sandbox.write("user.yaml", "userInfo: {username: ci, groups: [bots]}");
    for (data, is_left_out) in [
        ("resourceFilters: '[Event,*,*] [*/*,default,*]'", true),
        ("resourceFilters: '[v1/Pod,def*,b?d]'", true),
        ("resourceFilters: '[Pod/*,*,*]'", true),
        ("resourceFilters: '[Pod/status,*,*][Pod,shop,*][Pod,*,good][apps/v1/Pod,*,*]'", false),
        ("excludeUsernames: 'a, c*'", true),
        ("excludeGroups: system:nodes", false),
        ("excludeGroups: bots\n  excludeUsernames: '!ci'", false),
        (&format!(r#"webhooks: '{{"namespaceSelector": {{"matchExpressions": [{named}]}}}}'"#), true),
        (r#"webhooks: '{"objectSelector": {"matchLabels": {"tier": "db"}}}'"#, true),
        (r#"webhooks: '{"objectSelector": {"matchLabels": {"tier": "web"}}}'"#, false),
    ] {
        let run = sandbox
            .write("k.yaml", config(data))
            .apply("need-app.yaml -r bad.yaml -u user.yaml --kyverno-config k.yaml");
        assert_eq!(run.code == 0, is_left_out, "{data}: {run:#?}");
        assert_eq!(run.stderr.contains("left out 1 resource by `--kyverno-config`"), is_left_out, "{data}: {run:#?}");
        assert!(!run.stderr.contains("notice[kyverno-config]"), "{data}: {run:#?}");
    }
    sandbox.write("k.yaml", config("resourceFilters: '[*,shop,none]'"));
    assert_counts(&sandbox.apply("add-quota.yaml -r namespace.yaml --kyverno-config k.yaml"), 0, 0);
}

#[test]
fn a_setting_that_has_no_effect_is_noticed_and_the_resource_is_checked() {
    let sandbox = examples();
    for (data, wanted) in [
        ("resourceFilters: '[Pod]'", "`[Pod]` matches no named resource"),
        ("resourceFilters: '[Pod, *, *]'", "matches no named resource"),
        ("resourceFilters: '[Pod,*,*,*]'", "matches no named resource"),
        (r#"webhooks: '[{"objectSelector": {"matchLabels": {"a": "b"}}}]'"#, "`webhooks` is not applied"),
        (r#"webhooks: '{"namespaceSelector": {"matchLabels": {"a": "b"}}}'"#, "notice[unknown-namespace]"),
        ("matchConditions: '[{}]'", "`matchConditions` is not applied"),
        ("colour: blue", "leaves no resource out"),
    ] {
        let run = sandbox.write("k.yaml", config(data)).apply("need-app.yaml -r bad.yaml --kyverno-config k.yaml");
        assert!(run.stderr.contains(wanted), "{data}: {run:#?}");
        assert_counts(&run, 0, 1);
    }
    for (text, code) in [(config("resourceFilters: [Pod]"), "wrong-type"), (pod("a", ""), "wrong-kind")] {
        let run = sandbox.write("k.yaml", text).apply("need-app.yaml -r good.yaml --kyverno-config k.yaml");
        assert!(run.code == 1 && run.stderr.contains(code), "{run:#?}");
    }
}

#[test]
fn kyvernos_configuration_is_an_input_and_binds_no_policy_of_kubernetes() {
    let sandbox = examples();
    sandbox.write("k.yaml", config("resourceFilters: '[Pod,*,good]'")).write("m/bad.yaml", pod("bad", ""));
    let run = sandbox.apply("add-team.yaml -r m --kyverno-config k.yaml -o k.yaml");
    assert!(run.stderr.contains("would-overwrite"), "{run:#?}");
    assert_counts(&sandbox.apply("need-app.yaml -r m --kyverno-config k.yaml --files k.yaml"), 0, 1);

    let rules = "[{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]";
    let spec = format!("{{matchConstraints: {{resourceRules: {rules}}}, validations: [{{expression: 'false'}}]}}");
    let head = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: never}";
    sandbox.write("vap.yaml", format!("{head}\nspec: {spec}\n"));
    assert_counts(&sandbox.apply("vap.yaml need-team.yaml -r good.yaml --kyverno-config k.yaml"), 0, 1);
}

#[test]
fn quiet_shows_what_changes_the_exit_code() {
    let sandbox = examples();
    let validate = "validate: {message: an owner would be nice, pattern: {metadata: {labels: {owner: '?*'}}}}";
    sandbox
        .write("soft.yaml", annotated(&policy("soft", "owner", "Pod", validate), "scored: 'false'"))
        .write("empty.yaml", "");
    let line = "need-app.yaml soft.yaml add-team.yaml add-quota.yaml -r bad.yaml,namespace.yaml,empty.yaml --quiet";
    for format in ["", "--table", "--output-format grouped", "--output-format concise", "--output-format github"] {
        let all = |flags: &str| {
            let run = sandbox.apply(&format!("{line} {format} {flags}"));
            run.stdout + &run.stderr
        };
        let text = all("");
        assert!(text.contains("need-app") && text.contains("pass: 2, fail: 1, warn: 1"), "{text}");
        assert!(["soft", "add-team", "add-quota", "is empty"].iter().all(|word| !text.contains(word)), "{text}");
        assert!(text.contains("`--quiet` hid 1 notice\n"), "{text}");
        assert!(all("--warn-exit-code 2").contains("soft") && all("--strict").contains("is empty"), "{format}");
    }
    let record = sandbox.apply(&format!("{line} --output-format json")).stdout;
    assert!(record.contains("soft") && record.contains("is empty"), "{record}");
}

#[test]
fn grouped_output_has_each_rule_once_with_the_most_severe_first() {
    let sandbox = examples();
    sandbox.write("m.yaml", (0..7).map(|index| pod(&format!("p{index}"), "app: web")).collect::<String>());
    let run = sandbox.apply("rated.yaml -r m.yaml --output-format grouped");
    let headings: Vec<_> = run.stdout.lines().filter(|line| line.starts_with('7')).collect();
    assert_eq!(headings, ["7 fail  severe/team (high)", "7 fail  mild/team (low)", "7 fail  odd/team"]);
    assert!(run.stdout.contains("\n  a team is required\n  m.yaml:6:3   default/Pod/p0\n"), "{run:#?}");
    assert!(
        run.stdout.ends_with("Pod/p4 (+2 elsewhere)\n\npass: 0, fail: 21, warn: 0, error: 0, skip: 0\n"),
        "{run:#?}"
    );

    let run = sandbox.write("broken.yaml", "a: [").run(&["lint", "broken.yaml", "--output-format", "grouped"]);
    assert!(run.stdout.starts_with("1 error  invalid-yaml\n") && run.stdout.contains("broken.yaml:1:"), "{run:#?}");
}

#[test]
fn among_policies_in_many_namespaces_a_resource_meets_its_own_and_the_cluster_wide_ones_in_order() {
    let namespaced = |n| {
        policy(&format!("p{n}"), "team", "Pod", NEED_TEAM).replace("ClusterPolicy", "Policy").replacen(
            "metadata:\n",
            &format!("metadata:\n  namespace: n{n}\n"),
            1,
        )
    };
    let everywhere = |name| policy(name, "team", "Pod", NEED_TEAM);
    let sandbox = Sandbox::new();
    sandbox.write("p.yaml", everywhere("first") + &(0..40).map(namespaced).collect::<String>() + &everywhere("last"));
    let pod =
        |namespace| format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: web, namespace: {namespace}}}}}\n");
    sandbox.write("r.yaml", pod("n7") + &pod("other"));
    let run = sandbox.run(&["apply", "p.yaml", "-r", "r.yaml"]);
    let failed: Vec<_> =
        run.stdout.lines().filter_map(|line| Some(line.strip_prefix("fail[")?.split_once("/team")?.0)).collect();
    assert_eq!(failed, ["first", "n7/p7", "last", "first", "last"], "{run:#?}");
}
