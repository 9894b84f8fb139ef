//! `--write-baseline` and `--baseline`.

use crate::sandbox::{Sandbox, pod, policy};

/// Every release must open these files as they are. Release 0.1.0 wrote the first.
const VERSION_1: &str = include_str!("../../testdata/baseline/version-1.yaml");
const VERSION_2: &str = include_str!("../../testdata/baseline/version-2.yaml");

/// Each container is `name:tag`.
fn deployment(containers: &str) -> String {
    let container = |image: &str| format!("{{name: {}, image: '{image}'}}", image.split(':').next().unwrap());
    let containers = containers.split(' ').map(container).collect::<Vec<_>>().join(", ");
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\n\
         spec: {{template: {{spec: {{containers: [{containers}]}}}}}}\n"
    )
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    let validate = "validate: {pattern: {spec: {containers: [{image: '!*:latest'}]}}}";
    sandbox.write("pinned.yaml", policy("pinned", "tag", "Pod", validate));
    sandbox.write("web.yaml", deployment("b:latest ok:1 a:latest")).write("known.yaml", VERSION_1);
    sandbox
}

#[test]
fn writing_records_every_offending_item_in_order() {
    let sandbox = sandbox();
    let run = sandbox.apply("pinned.yaml -r web.yaml --write-baseline new.yaml");
    assert_eq!(run.code, 0, "{run:#?}");
    assert_eq!(sandbox.read("new.yaml"), VERSION_2);
}

#[test]
fn only_new_violations_fail() {
    for (containers, code, said) in [
        ("a:latest b:latest", 0, "1 known violation skipped"),
        ("new:1 b:latest a:latest", 0, "1 known violation skipped"),
        ("a:latest b:latest c:latest", 1, "0 known violations skipped"),
        ("a:1 b:latest", 0, "fixed[pinned/autogen-tag]: default/Deployment.apps/web at spec.template"),
        ("a:1 b:1", 0, "2 entries fixed"),
    ] {
        let run = sandbox()
            .write("moved.yaml", deployment(containers))
            .apply("pinned.yaml -r moved.yaml --baseline known.yaml");
        assert!(run.code == code && run.stderr.contains(said), "{containers}: {run:#?}");
    }
}

#[test]
fn reports_show_a_skip_and_annotations_the_truth() {
    let sandbox = sandbox();
    let rows = sandbox.report(&["pinned.yaml", "-r", "web.yaml", "--baseline", "known.yaml"]).rows();
    assert!(rows[0].result == "skip" && rows[0].message.starts_with("known violation"), "{rows:#?}");
    let annotated = |flags: &str| sandbox.apply(&format!("pinned.yaml -r web.yaml --annotate --stdin {flags}")).stdout;
    assert!(annotated("").contains("policies.kyverno.io/pinned"));
    assert_eq!(annotated("--baseline known.yaml"), annotated(""));
}

#[test]
fn what_was_not_checked_is_not_fixed() {
    for inputs in ["need-app.yaml -r web.yaml", "pinned.yaml -r good.yaml"] {
        let run = sandbox().apply(&format!("{inputs} --baseline known.yaml"));
        assert!(
            run.stderr.contains("2 entries for resources or policies") && !run.stderr.contains("fixed"),
            "{run:#?}"
        );
    }
}

#[test]
fn a_partial_run_writes_nothing() {
    let sandbox = sandbox();
    sandbox.write("broken.yaml", "a: [");
    for more in ["-r broken.yaml", "-r absent.yaml", "broken.yaml", "--shard 1/2", "--cluster-state known.yaml"] {
        let run = sandbox.apply(&format!("need-app.yaml {more} -r bad.yaml --write-baseline known.yaml"));
        assert_eq!((run.code, sandbox.read("known.yaml").as_str()), (1, VERSION_1), "{more}");
    }
}

#[test]
fn an_entry_waives_one_resource_but_one_of_version_1_all_of_its_name() {
    let sandbox = sandbox();
    sandbox.write("m/dev.yaml", deployment("a:latest")).write("m/prod.yaml", deployment("a:1"));
    sandbox.apply("pinned.yaml -r m --write-baseline ci/new.yaml");
    sandbox.write(
        "m/dev.yaml",
        format!("# moved\n{}---\n{}", pod("first", "").replace("latest", "1"), deployment("a:latest")),
    );
    let mut elsewhere = sandbox.command(&["apply", "../pinned.yaml", "-r", ".", "--baseline", "../ci/new.yaml"]);
    assert!(elsewhere.current_dir(sandbox.path("m")).output().unwrap().status.success());

    sandbox.write("m/prod.yaml", deployment("a:latest"));
    let run = sandbox.apply("pinned.yaml -r m --baseline ci/new.yaml");
    assert!(run.code == 1 && run.stdout.contains("m/prod.yaml") && !run.stdout.contains("m/dev.yaml"), "{run:#?}");
    assert_eq!(sandbox.apply("pinned.yaml -r m --baseline known.yaml").code, 0);
}

#[test]
fn namesakes_in_one_stream_are_counted() {
    let sandbox = sandbox();
    let run = |flag, count| {
        let stream = format!("---\n{}", deployment("a:latest")).repeat(count);
        sandbox.run_with_stdin(&["apply", "pinned.yaml", "-r", "-", flag, "new.yaml"], stream)
    };
    run("--write-baseline", 2);
    assert_eq!([1, 2, 3].map(|count| run("--baseline", count).code), [0, 0, 1]);
    assert!(run("--baseline", 3).stderr.contains("3 resources have a violation that the baseline waives for 2"));

    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(include_str!("../../schema/baseline-v2.json")).unwrap();
    compiler.add_resource("urn:baseline", schema).unwrap();
    let index = compiler.compile("urn:baseline", &mut schemas).unwrap();
    let is_valid = |text: &str| schemas.validate(&serde_yaml::from_str(text).unwrap(), index).is_ok();
    assert_eq!([&sandbox.read("new.yaml"), VERSION_2, VERSION_1].map(is_valid), [true, true, false]);
}

#[test]
fn an_empty_input_wipes_nothing() {
    let sandbox = sandbox();
    sandbox.write("web.yaml", "# the render failed\n").write("none/values.yaml", "a: 1\n");
    for old in [VERSION_1, VERSION_2] {
        for input in ["-", "none", "namespace.yaml", "web.yaml,good.yaml"] {
            let run =
                sandbox.write("known.yaml", old).apply(&format!("pinned.yaml -r {input} --write-baseline known.yaml"));
            assert_eq!((run.code, sandbox.read("known.yaml").as_str()), (1, old), "{input}");
        }
    }
    sandbox.write("web.yaml", deployment("a:1")).apply("pinned.yaml -r web.yaml --write-baseline known.yaml");
    assert!(sandbox.read("known.yaml").ends_with("violations: []\n"));
}

#[test]
fn a_bad_file_is_a_located_error() {
    for (text, said, line) in [
        ("\nversion: 3\n", "unknown baseline version `3`", 2),
        ("version: 1\nviolations:\n- file: a\n", "unknown key `file`", 3),
        ("version: 2\nviolations:\n- count: 0\n", "`count` must be", 3),
        ("violations: []\n", "no `version`", 1),
        ("version: 1\nviolations: 3\n", "must be a list", 2),
        ("version: 1\nviolations:\n- policy: a\n", "no `resource`", 3),
        ("version: 1\nviolations:\n- policy: a\n  line: 3\n", "unknown key `line`", 4),
    ] {
        let run = sandbox().write("known.yaml", text).apply("need-app.yaml -r good.yaml --baseline known.yaml");
        let is_located = run.stderr.contains(&format!("known.yaml:{line}:"));
        assert!(run.code == 1 && run.stderr.contains(said) && is_located, "{run:#?}");
    }
}

/// The lines of the baseline that `policies` give for a Pod with these containers.
fn recorded(policies: &str, containers: &str) -> String {
    let sandbox = Sandbox::new();
    let pod = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{containers: [{containers}]}}}}");
    let run = sandbox.write("p.yaml", policies).write("r.yaml", pod).apply("p.yaml -r r.yaml --write-baseline b.yaml");
    assert_eq!(run.code, 0, "{run:#?}");
    sandbox.read("b.yaml")
}

#[test]
fn rules_that_share_some_offenders_each_record_their_own() {
    let refuse = |name: &str, images: &str| {
        policy(name, "r", "Pod", &format!("validate: {{pattern: {{spec: {{containers: [{{image: '{images}'}}]}}}}}}"))
    };
    let policies = [refuse("one", "!a & !b"), refuse("two", "!a & !c"), refuse("zed", "!c")];
    let containers = "{name: a, image: a}, {name: b, image: b}, {name: c, image: c}";
    let together = recorded(&policies.concat(), containers);
    assert_eq!(together.matches("].image").count(), 5, "{together}");
    for (policy, count) in policies.iter().zip([2, 2, 1]) {
        let alone = recorded(policy, containers);
        assert_eq!(alone.matches("].image").count(), count, "{alone}");
        assert!(together.contains(alone.split_once("violations:\n").unwrap().1), "{together}{alone}");
    }
}

#[test]
fn a_bad_seccomp_profile_hides_no_missing_one() {
    let restricted = policy("p", "r", "Pod", "validate: {podSecurity: {level: restricted, version: latest}}");
    let bad = "{name: a, image: a, securityContext: {seccompProfile: {type: Unconfined}}}";
    let baseline = recorded(&restricted, &format!("{bad}, {{name: b, image: b}}"));
    assert_eq!(baseline.matches("seccompProfile.type").count(), 2, "{baseline}");
    assert_eq!(baseline.matches("runAsNonRoot").count(), 2, "{baseline}");
}
