//! `init` writes a configuration that works.

use crate::sandbox::{Sandbox, pod, policy};

const NEED_APP: &str = "validate: {pattern: {metadata: {labels: {app: '?*'}}}}";

fn written(sandbox: &Sandbox) -> String {
    serde_yaml::from_str::<serde_json::Value>(&sandbox.read(".kyverno-rs.yaml")).unwrap().to_string()
}

#[test]
fn policies_and_manifests_are_named_by_their_outermost_folders() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rules/a/app.yaml", policy("app", "app", "Pod", NEED_APP))
        .write("rules/a/test/kyverno-test.yaml", "name: t")
        .write("rules/a/test/bad.yaml", pod("bad", ""))
        .write("twin/app.yaml", policy("app", "app", "Pod", NEED_APP))
        .write("deploy/web/pod.yaml", pod("web", "app: a"))
        .write("deploy/notes.yaml", "not: a manifest")
        .write("other/broken.yaml", "a: [")
        .write("other/pod.yaml", pod("other", "app: a"));
    let run = sandbox.run(&["init"]);
    assert!(run.code == 0 && run.stdout.contains("Next, run `kyverno-rs apply`"), "{run:#?}");
    assert!(
        ["`other/broken.yaml` is left out", "`twin/app.yaml` is left out"].iter().all(|it| run.stderr.contains(it))
    );
    let wanted = r#"{"version":1,"asCluster":true,"policies":["rules/a/app.yaml"],"resources":["deploy","other/pod.yaml"],"tests":["rules"]}"#;
    assert_eq!(written(&sandbox), wanted);
    let run = sandbox.run(&["apply"]);
    assert!(run.code == 0 && run.stdout.contains("pass: 2, fail: 0"), "{run:#?}");
}

#[test]
fn without_a_policy_it_says_what_to_do_and_it_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("pod.yaml", pod("web", "app: a"));
    assert!(sandbox.run(&["init"]).stdout.contains("No policy was found"));
    sandbox.write("policies/app.yaml", policy("app", "app", "Pod", NEED_APP));
    assert!(sandbox.apply("policies/").stdout.contains("pass: 1, fail: 0"));
    let (before, again) = (sandbox.read(".kyverno-rs.yaml"), sandbox.run(&["init"]));
    assert!(again.code == 1 && again.stderr.contains("exists already"));
    assert_eq!(sandbox.read(".kyverno-rs.yaml"), before);
}

#[cfg(unix)]
#[test]
fn a_target_that_cannot_render_is_left_out_but_not_for_want_of_a_tool() {
    let sandbox = Sandbox::new();
    sandbox
        .write("local/kustomization.yaml", "resources: []")
        .write("remote/kustomization.yaml", "resources: ['https://example.invalid/a']")
        .write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
    let run = crate::kustomize_guards::run(&sandbox, "init");
    assert!(
        run.code == 0 && run.stderr.contains("on the PATH") && run.stderr.contains("`remote` is left out"),
        "{run:#?}"
    );
    assert_eq!(
        written(&sandbox),
        r#"{"version":1,"asCluster":true,"policies":[],"render":[{"kustomize":"local"},{"helm":"chart"}]}"#
    );
    assert!(sandbox.read(".kyverno-rs.yaml").ends_with("# - kustomize: \"remote\"\n"));
}

#[cfg(unix)]
#[test]
fn applications_take_the_place_of_what_they_deploy() {
    let sandbox = crate::kustomize_guards::with_stand_in(Sandbox::new(), "kustomize");
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  \
                       source: {repoURL: 'https://example.invalid/a.git', path: shop}\n  destination: {name: in-cluster}\n";
    sandbox
        .write("apps/shop.yaml", application)
        .write("shop/kustomization.yaml", "resources: []")
        .write("spare/kustomization.yaml", "resources: []");
    assert_eq!(crate::kustomize_guards::run(&sandbox, "init").code, 0);
    assert_eq!(
        written(&sandbox),
        r#"{"version":1,"asCluster":true,"policies":[],"render":[{"argocd":"apps"},{"kustomize":"spare"}]}"#
    );
}
