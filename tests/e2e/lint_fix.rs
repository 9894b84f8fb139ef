//! `lint --fix` and `fix` rewrite what is deprecated and nothing else, and a warning can be silenced.

use crate::sandbox::Sandbox;

const HEAD: &str = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: p}\n";

const OLD: &str = "spec:
  validationFailureAction: enforce
  webhookTimeoutSeconds: 20
  schemaValidation: false
  rules:
    - name: r # the rule
      match:
        # only these
        resources:
          kinds: [Pod] # no controllers
          name: 'web-*' # by name
      exclude: {resources: {namespaces: [a]}}
      validate:
        deny:
          conditions:
            - {key: '{{ request.operation }}', operator: \"NotIn\", value: [CREATE]} # why
";
const NEW: &str = "spec:
  webhookConfiguration:
    timeoutSeconds: 20
  rules:
    - name: r # the rule
      match:
        any:
          # only these
          - resources:
              kinds: [Pod] # no controllers
              names: # by name
                - web-*
      exclude: {any: [{resources: {namespaces: [a]}}]}
      validate:
        failureAction: Enforce
        deny:
          conditions:
            - {key: '{{ request.operation }}', operator: \"AnyNotIn\", value: [CREATE]} # why
";

/// The file after `lint --fix`, and what that prints.
fn fixed(text: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    let run = sandbox.write("p.yaml", text).run(&["lint", "--fix", "p.yaml"]);
    (sandbox.read("p.yaml"), run.stdout)
}

fn with_rule(settings: &str, body: &str) -> String {
    format!(
        "{HEAD}spec:\n{settings}  rules:\n  - name: r\n    match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}\n    {body}\n"
    )
}

#[test]
fn comments_styles_line_ends_and_the_byte_order_mark_stay() {
    let spellings: [fn(String) -> String; 3] =
        [|text| text, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")), |text| text.trim_end().to_owned()];
    for spell in spellings {
        let (text, stdout) = fixed(&spell(format!("{HEAD}{OLD}")));
        assert_eq!((text, stdout.as_str()), (spell(format!("{HEAD}{NEW}")), "0 errors, 0 warnings in 1 document\n"));
    }
}

#[test]
fn json_stays_json_also_in_a_list() {
    let policy: serde_json::Value = serde_yaml::from_str(&format!("{HEAD}{OLD}")).unwrap();
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": [policy]});
    let after: serde_json::Value = serde_json::from_str(&fixed(&format!("{list:#}")).0).unwrap();
    assert_eq!(after["items"][0], serde_yaml::from_str::<serde_json::Value>(&format!("{HEAD}{NEW}")).unwrap());
}

#[test]
fn a_set_operator_is_replaced_only_where_it_judges_alike() {
    for (key, value, is_replaced) in [
        ("{{ request.object.spec.nodeName || '' }}", "[a*]", true),
        ("{{ request.object.metadata.labels.app }}", "[a]", true),
        ("{{ request.name }}-{{ request.namespace }}", "[a]", true),
        ("{{ request.object.spec.containers[].name }}", "[a]", false),
        ("{{ request.object.metadata.finalizers }}", "[a]", false),
        ("{{ request.name }}", "'{{ request.namespace }}'", false),
        ("{{ request.name }}", "a", false),
    ] {
        let body = format!("validate: {{deny: {{conditions: [{{key: \"{key}\", operator: NotIn, value: {value}}}]}}}}");
        let (text, stdout) = fixed(&with_rule("", &body));
        assert_eq!(
            (text.contains("AnyNotIn"), stdout.contains("`--fix` cannot")),
            (is_replaced, !is_replaced),
            "{key}"
        );
    }
}

#[test]
fn what_would_change_its_meaning_is_left_and_told() {
    let overrides =
        "  validationFailureAction: Audit\n  validationFailureActionOverrides: [{action: Enforce, namespaces: [a]}]\n";
    let signer = "verifyImages: [{image: '*', key: k, mutateDigest: false, attestations: [{type: t}]}]";
    for (policy, told) in [
        (with_rule(overrides, "validate: {failureAction: Audit, deny: {}}"), "has an action of its own"),
        (with_rule("", signer), "ignores the old signer"),
        (format!("{HEAD}spec: {{validationFailureAction: Enforce}}\n"), "as in a patch"),
        (with_rule(overrides, "validat: {deny: {}}"), "unknown field"),
    ] {
        let (text, stdout) = fixed(&policy);
        assert!(text == policy && stdout.contains(told), "{text}{stdout}");
    }
}

#[test]
fn an_old_signer_becomes_an_attestor() {
    let (text, _) = fixed(&with_rule("", "verifyImages: [{image: 'a/*', key: k, mutateDigest: false}]"));
    let new = "[{imageReferences: ['a/*'], mutateDigest: false, attestors: [{entries: [{keys: {publicKeys: k}}]}]}]";
    let value = |text: &str| serde_yaml::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(value(&text), value(&with_rule("", &format!("verifyImages: {new}"))));
}

#[test]
fn fix_writes_only_with_save_and_only_its_own_kind() {
    let test = "# a test\nname: t # old\npolicies: [p.yaml]\nvariables: v.yaml\nresults:\n\
                - {policy: p, rule: r, kind: Pod, resource: a, status: pass}\n\
                - {policy: p, rule: r, kind: Pod, resources: [b, a], result: pass}\n\
                - {policy: p, rule: r, kind: Pod, resources: [c], result: fail}\n";
    let (sandbox, old) = (Sandbox::new(), format!("{HEAD}{OLD}"));
    sandbox.write("p.yaml", &old).write("kyverno-test.yaml", test).write("v.yaml", "globalValues: {a: b}\n");
    let shown = sandbox.run(&["fix", "policy", "."]);
    assert!(shown.code == 0 && shown.stdout.contains("+        failureAction: Enforce\n"), "{}", shown.stderr);
    assert_eq!(sandbox.run(&["fix", "test", ".", "--force"]).stderr, "`--save` would change 2 files\n");
    assert_eq!((sandbox.read("p.yaml"), sandbox.read("kyverno-test.yaml")), (old.clone(), test.to_owned()));

    assert_eq!(sandbox.run(&["fix", "test", ".", "--save", "--compress"]).code, 0);
    let new = "# a test\napiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: # old\n  name: t\n\
               policies: [p.yaml]\nvariables: v.yaml\nresults:\n\
               - {policy: p, rule: r, kind: Pod, resources: [a, b], result: pass}\n\
               - {policy: p, rule: r, kind: Pod, resources: [c], result: fail}\n";
    assert_eq!((sandbox.read("p.yaml"), sandbox.read("kyverno-test.yaml")), (old, new.to_owned()));
    assert_eq!(sandbox.read("v.yaml"), "apiVersion: cli.kyverno.io/v1alpha1\nkind: Values\nglobalValues: {a: b}\n");
    assert_eq!(sandbox.run(&["fix", "policy", ".", "--save"]).stderr, "wrote p.yaml\nchanged 1 file\n");
    assert_eq!(sandbox.run_with_stdin(&["lint", "--fix", "-"], sandbox.read("p.yaml")).code, 1);
}

#[test]
fn a_comment_silences_its_own_place_and_keeps_it_from_a_fix() {
    let settings = "  schemaValidation: true # kyverno-rs: ignore[deprecated-field] for 1.10\n  failurePolicy: Fail\n";
    let body = "# kyverno-rs: ignore[unknown-path, unknown-pth, invalid-cel]\n    validate:\n      pattern: {spc: a}\n    \
                preconditions: [{key: '{{ request.object.spe }}', operator: Equals, value: '# kyverno-rs: ignore[unknown-path]'}]";
    let (text, stdout) = fixed(&with_rule(settings, body));
    assert!(text.contains("schemaValidation") && text.contains("webhookConfiguration"), "{text}");
    for told in ["did you mean `unknown-path`?", "an error cannot be silenced", "`spe` is no field"] {
        assert!(stdout.contains(told), "{stdout}");
    }
    assert!(stdout.ends_with("0 errors, 3 warnings in 1 document; 2 warnings silenced\n"), "{stdout}");
}

#[test]
fn the_configuration_silences_warnings_and_refuses_other_ids() {
    let (sandbox, old) = (Sandbox::new(), format!("{HEAD}{OLD}"));
    sandbox.write("p.yaml", &old).write(".kyverno-rs.yaml", "silence: [deprecated-field, deprecated-operator]\n");
    assert_eq!(sandbox.run(&["lint", "--strict", "--fix", "p.yaml"]).code, 0);
    assert_eq!((sandbox.run(&["fix", "policy", "--save", "."]).code, sandbox.read("p.yaml")), (0, old));
    let run = sandbox.write(".kyverno-rs.yaml", "silence:\n- unknown-field\n").run(&["lint", "p.yaml"]);
    assert!(run.code == 1 && run.stderr.contains(".kyverno-rs.yaml:2:3"), "{}", run.stderr);
}
