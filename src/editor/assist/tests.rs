use super::*;

const CRD: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: a.io, \
    names: {kind: Widget, plural: widgets}, versions: [{name: v7, schema: {openAPIV3Schema: {type: object, properties: \
    {spec: {type: object, properties: {size: {type: string, enum: [big], description: How large.}}}}}}}]}}";

fn definitions() -> Definitions {
    let mut definitions = Definitions::default();
    assert!(definitions.add(&crate::yaml::parse_str(CRD).unwrap()));
    definitions
}

fn indented(text: &str, by: usize) -> String {
    text.replace('\n', &format!("\n{}", " ".repeat(by)))
}

fn rule_for(kind: &str, body: &str) -> String {
    format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: é😀}}\nspec:\n  rules:\n  - name: r\n    {}\n    \
         match: {{any: [{{resources: {{kinds: [{kind}]}}}}]}}\n",
        indented(body, 4)
    )
}

fn rule(body: &str) -> String {
    rule_for("Pod", body)
}

fn cel_of(header: &str, rule: &str, expression: &str) -> String {
    format!(
        "{header}\nspec:\n  variables:\n  - {{name: all, expression: object.spec.containers}}\n  validations:\n  - expression: {}\n  \
         matchConstraints:\n    resourceRules:\n    - {rule}\n",
        indented(expression, 6)
    )
}

const KYVERNO: &str = "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy";
const NATIVE: &str = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy";
const PODS: &str = "{apiGroups: [''], apiVersions: [v1], resources: [pods]}";

fn cel(expression: &str) -> String {
    cel_of(KYVERNO, PODS, expression)
}

fn unmarked(marked: &str) -> (String, usize) {
    (marked.replace('§', ""), marked.find('§').unwrap())
}

/// Each case has the labels that must be offered at `§`, and after a `!` those that must not.
fn assert_offers(cases: &[(String, &str)]) {
    let mut faults = String::new();
    for (marked, expected) in cases {
        for marked in [marked.clone(), format!("a: [\n---\n{marked}").replace('\n', "\r\n")] {
            let (text, offset) = unmarked(&marked);
            let labels = Vec::from_iter(complete(&text, offset, &definitions()).into_iter().map(|one| one.label));
            let is_met = |word: &&str| labels.contains(&word.trim_start_matches('!').into()) != word.starts_with('!');
            if let Some(word) = expected.split(' ').find(|word| !is_met(word)) {
                faults += &format!("{word} in {marked:?}: {:?}\n", labels.iter().take(12).collect::<Vec<_>>());
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn completes_fields_and_values() {
    assert_offers(&[
        ("§".into(), "apiVersion kind"),
        ("kind: Policy\napiVersion: §".into(), "kyverno.io/v1 !policies.kyverno.io/v1"),
        ("apiVersion: policies.kyverno.io/v1\nkind: V§".into(), "ValidatingPolicy !ClusterPolicy"),
        ("apiVersion: v1\nkind: Pod\n§".into(), "!spec"),
        (rule("validate:\n  mes§\n  pattern: {}"), "message !pattern"),
        (rule("validate:\n  §"), "message pattern"),
        (rule("§"), "validate !name !match"),
        (rule("validate: {failureAction: §}"), "Audit Enforce"),
        (rule("skipBackgroundRequests: §"), "true false"),
        (rule("preconditions:\n  all:\n  - key: a\n    operator: §"), "AnyIn"),
        (rule("validate:\n  deny:\n    conditions:\n    - op§"), "operator"),
        (rule("validate:\n  foreach:\n  - foreach:\n    - §"), "list pattern"),
        (rule("generate: {apiVersion: v1, kind: Service, data: {spec: {§}}}"), "ports"),
        (rule_for("apps/v1/De§", ""), "Deployment Widget"),
        (cel_of(KYVERNO, "{apiGroups: [apps], resources: [§]}", "a"), "deployments !pods"),
        (cel_of(KYVERNO, "{apiGroups: [a.io], apiVersions: [§]}", "a"), "v7 !v1"),
        (cel_of(KYVERNO, "apiGroups: [§", "a"), "apps a.io \"\""),
        (cel_of(KYVERNO, "operations:\n      - §", "a"), "CREATE"),
        ("apiVersion: kyverno.io/v2\nkind: PolicyException\nspec:\n  exceptions:\n  - §".into(), "policyName"),
        ("policies: [p.yaml]\nresults:\n- result: §".into(), "pass fail"),
        ("apiVersion: cli.kyverno.io/v1alpha1\nkind: Values\n§".into(), "globalValues !kind"),
    ]);
}

#[test]
fn completes_patterns_and_jmespath() {
    let each =
        |body: &str| rule(&format!("validate:\n  foreach:\n  - list: request.object.spec.containers\n    {body}"));
    assert_offers(&[
        (rule("validate:\n  pattern:\n    spec:\n      =(ini§"), "initContainers"),
        (rule("validate:\n  anyPattern:\n  - spec:\n      =(containers):\n      - name: a\n        §"), "image !name"),
        (rule("mutate:\n  patchStrategicMerge:\n    §"), "metadata spec"),
        (rule("validate: {pattern: {spec: {hostPID: §}}}"), "false"),
        (rule_for("Widget", "validate: {pattern: {spec: {size: §}}}"), "big"),
        (each("pattern:\n      sec§"), "securityContext !spec"),
        (each("deny: {conditions: {all: [{key: '{{ element.§ }}'}]}}"), "image"),
        (rule("validate:\n  message: \"é {{ §"), "request to_upper images !element !target"),
        (rule("validate:\n  message: a {{ request.§ }}"), "object operation !to_upper"),
        (rule("validate:\n  message: a {{ request.userInfo.§ }}"), "username"),
        (rule("validate:\n  message: '{{ a }} b§'"), "!request"),
        (rule("validate:\n  message: a {{ length(request.object.spec.containers[?na§"), "name"),
        (rule("validate:\n  foreach:\n  - list: request.object.spec.[containers, initContainers][].§"), "ports"),
        (rule("context:\n- name: cm\n  configMap: {name: a}\n- name: v\n  variable:\n    jmesPath: §"), "cm keys !v"),
        (
            rule("context:\n- {name: v, variable: {jmesPath: request.object.spec}}\nvalidate:\n  message: a {{v.§"),
            "volumes",
        ),
        (rule("context:\n- name: v\n  apiCall: {jmesPath: le§}"), "length !request"),
        (rule_for("Widget", "validate:\n  message: a {{ request.object.spec.§"), "size"),
    ]);
}

#[test]
fn completes_cel() {
    assert_offers(&[
        (cel("§"), "object variables has size math.abs"),
        (cel("object.spec.containers.all(c, c.secu§)"), "securityContext"),
        (cel(">-\ntrue &&\nobject.spec.containers.exists(c,\n  has(c.§"), "image"),
        (cel("|\nvariables.all.all(i, c, c.ports.all(p, §"), "i c p object"),
        (cel("variables.all.all(c, true) && §"), "object !c"),
        (cel("variables.§"), "all !size"),
        (cel("\"variables.all[0].image.§"), "startsWith !filter"),
        (cel("object.spec.containers.§"), "all size !startsWith !image"),
        (cel("object.?spec.?§"), "containers orValue"),
        (cel("request.userInfo.§"), "username"),
        (cel("|\nObject{spec: Object.spec{containers: [Object.spec.containers{name: f(a, b), §"), "image !object"),
        (cel("Object{spec: Object.§"), "spec"),
        (cel("|\nObject{spec: §"), "object !spec"),
        (cel("|\n[JSONPatch{§"), "op path"),
        (cel("object.metadata.labels[?'a'].§"), "orValue"),
        (cel("math.§"), "abs !size"),
        (cel("object.kind == 'a§"), "!object"),
        (cel_of(NATIVE, PODS, "§"), "params !math.abs !cel.bind"),
        (cel_of(KYVERNO, "{apiGroups: [a.io], apiVersions: [v7], resources: [widgets]}", "object.spec.§"), "size"),
        (rule("validate:\n  cel:\n    expressions:\n    - expression: object.spec.§"), "containers"),
    ]);
}

#[test]
fn a_completion_replaces_the_word() {
    for (marked, label, expected) in [
        (rule("validate:\n  mes§"), "message", rule("validate:\n  message: ")),
        (rule("validate:\n  m§es: a"), "message", rule("validate:\n  message: a")),
        (cel_of(KYVERNO, "operations: [§]", "a"), "*", cel_of(KYVERNO, "operations: [\"*\"]", "a")),
        (cel("'''é'' + object.sp§'"), "spec", cel("'''é'' + object.spec'")),
    ] {
        let (mut text, offset) = unmarked(&marked);
        let found = complete(&text, offset, &definitions()).into_iter().find(|one| one.label == label).unwrap();
        text.replace_range(found.replaced, &found.text);
        assert_eq!(text, expected);
    }
}

#[test]
fn hover_tells_of_the_word() {
    for (marked, word, expected) in [
        (rule("validate:\n  failure§Action: Audit"), "failureAction", "Values: `Audit`, `Enforce`."),
        (rule("validate:\n  message: a {{ regex§_match('a', 'b') }}"), "regex_match", "regex_match("),
        (rule("validate:\n  message: a {{ request.op§eration }}"), "operation", "`CREATE`"),
        (rule("validate: {pattern: {spec: {=(§hostPID): false}}}"), "hostPID", "hostPID: boolean"),
        (rule_for("Widget", "validate: {pattern: {spec: {si§ze: a}}}"), "size", "How large."),
        (rule_for("Deploy§ment", ""), "Deployment", "apps/v1"),
        (cel("ma§th.abs(1) > 0"), "math.abs", "math.abs("),
        (cel("variables.a§ll.all(c, true)"), "all", "list<Container>"),
        (cel("variables.all.a§ll(c, true)"), "all", "every item"),
        (cel("variables.all.all(c, §c.name != '')"), "c", "c: Container"),
    ] {
        let (text, offset) = unmarked(&marked);
        let Hover { span, markdown } = hover(&text, offset, &definitions()).expect(&marked);
        assert_eq!(text.get(span), Some(word));
        assert!(markdown.contains(expected), "{markdown}");
    }
}

#[test]
fn half_typed_text_gives_sound_spans() {
    let (mut random, definitions) = (fastrand::Rng::with_seed(16), definitions());
    let check = |text: &str, offset: usize| {
        for Completion { replaced, .. } in complete(text, offset, &definitions).into_iter().take(1) {
            assert!(!text.get(replaced.clone()).unwrap().contains('\n'), "{text:?}");
            assert!((replaced.start..=replaced.end).contains(&text.floor_char_boundary(offset)), "{offset} {text:?}");
        }
        assert!(hover(text, offset, &definitions).is_none_or(|found| text.get(found.span).is_some()), "{text:?}");
    };
    let classic = rule(
        "validate: &a\n  message: \"\\u00e9\\\n    {{ to_upper('😀') }}\"\n  pattern:\n    =(spec): [*a, {é: 'a''b'}]",
    );
    for text in [classic, cel(">-\nvariables.all.all(c,\n\n  c.name != 'é')").replace('\n', "\r\n")] {
        for end in (0..=text.len()).filter(|end| text.is_char_boundary(*end)) {
            let (prefix, rest) = text.split_at(end);
            check(prefix, end);
            check(prefix, random.usize(..=end + 1));
            let slip = random
                .choice(["", "\n", "- ", ": ", "[", "{", "}", "\"", "'", "#", "\\", "\r", "\t", "|", "&"])
                .unwrap();
            let slipped = [prefix, slip, rest].concat();
            check(&slipped, end + slip.len());
            check(&slipped, random.usize(..text.len()));
        }
    }
    for piece in ["[", "- ", "{a: ", "a: &a [*a, *a]\n"] {
        check(&format!("a:\n {}", piece.repeat(2000)), 9);
    }
}
