//! What `--files` checks when a staged file is a link, or bears on every result.

use crate::sandbox::{Sandbox, pod};

fn fails(sandbox: &Sandbox, flags: &str) -> bool {
    sandbox.apply(&format!("-r m {flags}")).stdout.contains("fail: 1")
}

#[cfg(unix)]
#[test]
fn a_linked_file_counts_under_either_name() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::with_examples();
    sandbox.write("m/ok.yaml", pod("ok", "app: a")).write("far/web.yaml", pod("web", "")).write("p/.keep", "");
    symlink("../need-app.yaml", sandbox.path("p/link.yaml")).unwrap();
    for (target, link, name) in [("../far/web.yaml", "m/a.yaml", "m/a.yaml"), ("../far", "m/sub", "m/sub/web.yaml")] {
        symlink(target, sandbox.path(link)).unwrap();
        for staged in [name, "far/web.yaml", "p/link.yaml", "need-app.yaml"] {
            assert!(fails(&sandbox, &format!("p --files {staged}")), "{link}: {staged}");
        }
        assert!(!fails(&sandbox, "p --files bad.yaml m/ok.yaml"));
        std::fs::remove_file(sandbox.path(link)).unwrap();
    }
}

#[test]
fn a_file_that_bears_on_every_result_checks_everything() {
    let exception = "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: e}\nspec:\n  \
                     exceptions: [{policyName: other, ruleNames: [r]}]\n  match: {any: [{resources: {kinds: [Pod]}}]}\n";
    let sandbox = Sandbox::with_examples();
    sandbox.write("m/web.yaml", pod("web", "")).write("m/e.yaml", exception).write("e/gone.yaml", "# withdrawn\n");
    sandbox.write("known", "{version: 2, violations: []}").write(".gitignore", "");
    sandbox.write("rules.txt", sandbox.read("add-quota.yaml"));
    for flags in [
        "--baseline known --files known",
        "-e e --files e/gone.yaml",
        "--exceptions-within-resources --files m/e.yaml",
        "rules.txt --files rules.txt",
        "--files .gitignore",
    ] {
        assert!(fails(&sandbox, &format!("need-app.yaml {flags}")), "{flags}");
    }
    assert!(!fails(&sandbox, "need-app.yaml --baseline known --files m/e.yaml"));
}
