//! The life cycle of generated objects, and what follows from them.

use crate::sandbox::{Sandbox, pod, policy};

fn config_map(name: &str, data: &str) -> String {
    format!("apiVersion: v1, kind: ConfigMap, namespace: shop, name: '{name}', data: {{data: {{{data}}}}}")
}

#[test]
fn life_cycle() {
    crate::language::check_file("generate_life_cycle");
}

#[test]
fn conflicting_versions_of_a_target_get_a_notice() {
    let generate = format!("generate: {{{}}}", config_map("last", "by: '{{request.object.metadata.name}}'"));
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policy("p", "r", "Pod", &generate)).write("pods.yaml", pod("a", "") + &pod("b", ""));
    for flag in ["--stdin", "-o out.yaml", "-o out"] {
        let run = sandbox.apply(&format!("policy.yaml -r pods.yaml {flag}"));
        assert!(run.stderr.contains("`shop/ConfigMap/last` is written in more than one version"), "{run:#?}");
    }
}

#[test]
fn a_runaway_loop_ends_in_an_error_with_its_chain() {
    let child = |data| config_map("{{request.object.metadata.name}}{{element}}", data);
    let chain = "32 generations: default/ConfigMap/s -> [p/r] shop/ConfigMap/sa -> [p/r] shop/ConfigMap/saa -> ";
    for (list, data, wanted) in [
        ("['a']", "", chain),
        ("['a', 'b', 'c']", "", chain),
        ("['a']", "a: '{{[request.object, request.object, request.object, request.object]}}'", "limit"),
    ] {
        let generate = format!("generate: {{foreach: [{{list: \"{list}\", {}}}]}}", child(data));
        let sandbox = Sandbox::new();
        sandbox.write("policy.yaml", policy("p", "r", "ConfigMap", &generate));
        sandbox.write("seed.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: s}}");
        let run = sandbox.report(&["policy.yaml", "-r", "seed.yaml", "--cascade"]);
        let errors: Vec<_> = run.rows().into_iter().filter(|row| row.result == "error").collect();
        assert!(run.code == 1 && errors.len() == 1 && errors[0].message.contains(wanted), "{list}: {errors:#?}");
    }
}

#[test]
fn one_thread_and_many_give_the_same_bytes() {
    let generate =
        |name| format!("generate: {{synchronize: true, generateExisting: true, {}}}", config_map(name, "a: b"));
    let policies = policy("own", "r", "Pod", &generate("{{request.object.metadata.name}}"))
        + &policy("shared", "r", "Pod", &generate("shared"))
        + &policy("label", "r", "ConfigMap", "mutate: {patchStrategicMerge: {data: {c: d}}}");
    let pods = |prefix: &str| (0..150).map(|number| pod(&format!("{prefix}{number}"), "")).collect::<String>();
    let sandbox = Sandbox::new();
    sandbox.write("policy.yaml", policies).write("new.yaml", pods("new")).write("old.yaml", pods("old"));
    let [one, many] = [1, 8].map(|threads| {
        sandbox
            .apply(&format!("policy.yaml -r new.yaml --cluster-state old.yaml --cascade --stdin --threads {threads}"))
    });
    assert_eq!(one.stdout.matches("kind: ConfigMap").count(), 301, "{}", one.stderr);
    assert_eq!(one.stderr.matches("action: create").count(), 600);
    assert!(one == many);
}
