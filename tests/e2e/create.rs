//! The `create` command.

use crate::sandbox::{Run, Sandbox, policy};
use crate::test_tools::project;

const GENERATES: &str = "generate: {apiVersion: v1, kind: ConfigMap, name: owner, namespace: default, \
                         data: {data: {pod: '{{request.object.metadata.name}}'}}}";

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

fn succeed(sandbox: &Sandbox, line: &str) -> String {
    let run = run(sandbox, line);
    assert_eq!(run.code, 0, "{line}: {run:#?}");
    run.stdout
}

#[test]
fn a_recorded_test_passes_and_is_replaced_only_by_force() {
    let sandbox = project();
    sandbox.write("owner.yaml", policy("owner", "note", "Pod", GENERATES));
    let line = "create test team.yaml tier.yaml cel.yaml owner.yaml -r pods.yaml -o t/kyverno-test.yaml";
    succeed(&sandbox, line);
    assert!(sandbox.read("t/kyverno-test.yaml").contains("- ../pods.yaml\n"));
    assert!(sandbox.read("t/patched/tier.yaml").contains("tier: gold"));
    assert!(sandbox.read("t/generated/owner-note-pod-default-bad.yaml").contains("pod: bad"));
    assert!(succeed(&sandbox, "test t").contains("8 tests passed and 0 tests failed"));

    sandbox.write("t/patched/tier.yaml", "# mine\n");
    assert!(run(&sandbox, line).stderr.contains("exists already"));
    assert_eq!(sandbox.read("t/patched/tier.yaml"), "# mine\n");
    succeed(&sandbox, &format!("{line} --force"));
    succeed(&sandbox, "test t");
}

#[test]
fn nothing_is_recorded_without_results() {
    let sandbox = project();
    for resources in ["missing.yaml", "cel.yaml"] {
        assert_eq!(run(&sandbox, &format!("create test team.yaml -r {resources}")).code, 1);
        assert!(!sandbox.path("kyverno-test.yaml").exists());
    }
}

#[test]
fn documents_made_from_flags_can_be_used() {
    let sandbox = project();
    succeed(&sandbox, "create values -g a=1,b=x -n prod,env=p --rule team,check,c=d --resource team,bad,e=f -o v.yaml");
    assert!(sandbox.read("v.yaml").contains("globalValues:\n  a: 1\n  b: x\n"));
    succeed(&sandbox, "create user-info -u ann -g dev,ops -c admin -o u.yaml");
    succeed(&sandbox, "create exception e --policy-rules team,check --any kind=Pod,name=bad -b=false -o e.yaml");
    let applied = succeed(&sandbox, "apply team.yaml -r pods.yaml -f v.yaml -u u.yaml -e e.yaml");
    assert!(applied.contains("skip: 1"), "{applied}");
    let test = succeed(&sandbox, "create test -p team.yaml -r pods.yaml -f v.yaml --fail team,check,bad,default,Pod");
    sandbox.write("kyverno-test.yaml", test);
    assert!(succeed(&sandbox, "test .").contains("1 tests passed"));
    assert_eq!(run(&sandbox, "create test --pass team,check").code, 1);
}
