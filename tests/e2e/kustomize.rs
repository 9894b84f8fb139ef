//! A kustomize patch is neither judged nor written as a resource.

use crate::sandbox::{Sandbox, pod};

const PATCH: &str = "m/prod/parts/patch.yaml";

/// Where a kustomization lies, and how it names the patch.
const OWNERS: [(&str, &str); 9] = [
    ("m/prod/kustomization.yaml", "patches: [{path: parts/patch.yaml}, {patch: 'kind: Pod'}]"),
    ("m/prod/kustomization.yml", "patchesStrategicMerge: [./parts/patch.yaml]"),
    ("m/prod/Kustomization", "patchesJson6902: [{path: parts/patch.yaml}]"),
    ("m/prod/parts/kustomization.yaml", "Patches: [{Path: patch.yaml}]"),
    (
        "m/prod/kustomization.yaml",
        "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{path: parts/patch.yaml}]}",
    ),
    ("m/prod/kustomization.yaml", "transformers: ['{kind: PatchTransformer, path: parts/patch.yaml}']"),
    (
        "m/prod/kustomization.yaml",
        "transformers: ['{kind: PatchStrategicMergeTransformer, paths: [parts/patch.yaml]}']",
    ),
    ("m/other/kustomization.yaml", "patches: [{path: ../prod/parts/patch.yaml}]"),
    ("kustomization.yaml", "patches: [{path: m/prod/parts/patch.yaml}]"),
];

fn repository(owner: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write(".git/HEAD", "").write("m/base/web.yaml", pod("web", "app: web, team: 'yes'"));
    sandbox.write(PATCH, pod("web", "")).write(owner, text);
    sandbox
}

#[test]
fn a_patch_gets_a_notice_and_no_verdict() {
    for (owner, text) in OWNERS {
        let sandbox = repository(owner, text);
        let staged = format!("--files m/base/web.yaml {PATCH}");
        for input in ["-r m", &staged, &format!("-r m {staged}"), "-r m --files need-app.yaml"] {
            let run = sandbox.apply(&format!("need-app.yaml {input}"));
            assert!(run.code == 0 && run.stdout.contains("pass: 1, fail: 0"), "{text}, {input}: {run:#?}");
            assert!(run.stderr.contains(&format!("`{PATCH}` is a kustomize patch")), "{text}, {input}: {run:#?}");
        }
        assert_eq!(sandbox.apply("need-app.yaml -r m --files m/base/web.yaml --strict").code, 0);
        assert!(
            sandbox.run(&["compare", "need-app.yaml", "add-team.yaml", "-r", "m"]).stdout.contains("resources: 1,")
        );
    }
}

#[test]
fn a_patch_is_never_written() {
    for (owner, text) in OWNERS.into_iter().chain([("m/prod/Kustomization", "patches: [")]) {
        let sandbox = repository(owner, text);
        for input in ["-r m", "-r m/prod/parts", &format!("-r {PATCH}"), &format!("--files {PATCH}")] {
            let run = sandbox.apply(&format!("add-team.yaml --write {input}"));
            assert!(run.stderr.contains("kustomize patch"), "{text}, {input}: {run:#?}");
            assert_eq!(sandbox.read(PATCH), pod("web", ""));
        }
    }
}

#[test]
fn a_patch_that_is_named_or_also_a_resource_is_judged() {
    let sandbox = repository(OWNERS[0].0, OWNERS[0].1);
    assert_eq!(sandbox.apply(&format!("need-app.yaml -r {PATCH}")).code, 1);
    sandbox.write("m/kustomization.yaml", "resources: [prod/parts/patch.yaml]");
    assert!(sandbox.apply("need-app.yaml -r m").stdout.contains("pass: 1, fail: 1"));
}
