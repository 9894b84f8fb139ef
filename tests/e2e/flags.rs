//! The command line: flags, usage errors and exit codes.

use crate::sandbox::{Sandbox, policy};

#[test]
fn version_and_help_succeed_and_bad_usage_exits_1() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["--version"]).stdout, format!("kyverno-rs {}\n", env!("CARGO_PKG_VERSION")));
    for (args, code) in [(&["--help"][..], 0), (&[], 1), (&["--no-such-flag"], 1), (&["no-such-command"], 1)] {
        assert_eq!(sandbox.run(args).code, code, "{args:?}");
    }
}

#[test]
fn exit_codes_are_upstreams() {
    let sandbox = Sandbox::with_examples();
    for (flags, code) in [
        ("-r good.yaml", 0),
        ("-r bad.yaml", 1),
        ("-r bad.yaml --warn-exit-code 3", 1),
        ("-r bad.yaml --audit-warn", 0),
        ("-r bad.yaml --audit-warn=true --warn-exit-code=3", 3),
        ("-r bad.yaml --audit-warn=false", 1),
        ("-r good.yaml --warn-no-pass --warn-exit-code 3", 0),
        ("-r namespace.yaml --warn-no-pass --warn-exit-code 3", 3),
        ("-r namespace.yaml --warn-no-pass", 0),
        ("-r bad.yaml,absent.yaml --audit-warn --warn-exit-code 3", 1),
    ] {
        let run = sandbox.apply(&format!("need-app.yaml {flags}"));
        assert_eq!(run.code, code, "{flags}: {run:#?}");
    }
}

#[test]
fn aliases_repeats_lists_and_ignored_flags_give_the_same_run() {
    let sandbox = Sandbox::with_examples();
    let wanted = sandbox.apply("need-app.yaml -r good.yaml -r bad.yaml");
    assert!(wanted.stdout.ends_with("pass: 1, fail: 1, warn: 0, error: 0, skip: 0\n"), "{wanted:#?}");
    for line in [
        "need-app.yaml -r good.yaml,bad.yaml",
        "--resource=good.yaml --resources bad.yaml need-app.yaml",
        "need-app.yaml -r good.yaml,bad.yaml --continue-on-fail --remove-color --remove-color --output-format yaml",
        "need-app.yaml -r good.yaml,bad.yaml -v 4 --logtostderr=false --skip_headers --log_file x --kubeconfig x",
        "need-app.yaml -r good.yaml,bad.yaml --concurrent 4 --continue-on-error=false --cluster=false",
    ] {
        assert_eq!(sandbox.apply(line), wanted, "{line}");
    }
}

#[test]
fn a_refusal_says_why_and_checks_nothing() {
    let sandbox = Sandbox::with_examples();
    for (line, reason) in [
        ("need-app.yaml", "no resource to check"),
        ("-r good.yaml", "no policy to apply"),
        ("- -r -", "either policies or resources, not both"),
        ("need-app.yaml --cluster", "kubectl get"),
        ("need-app.yaml -r good.yaml --registry", "values file"),
        ("need-app.yaml -r good.yaml -b main", "git clone"),
        ("https://example.invalid/p.yaml -r good.yaml", "is a URL"),
        ("need-app.yaml -r good.yaml -p --output-format github", "cannot be used with `--policy-report`"),
        ("need-app.yaml -r good.yaml -f v.yaml -s a=b", "cannot be used with"),
        ("need-app.yaml -r good.yaml -o ./good.yaml", "would overwrite"),
    ] {
        let run = sandbox.apply(line);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(reason), "{line}: {run:#?}");
    }
}

#[test]
fn stdin_holds_policies_or_resources() {
    let sandbox = Sandbox::with_examples();
    for (args, piped) in
        [(["apply", "-", "-r", "bad.yaml"], "need-app.yaml"), (["apply", "need-app.yaml", "-r", "-"], "bad.yaml")]
    {
        let run = sandbox.run_with_stdin(&args, sandbox.read(piped));
        assert!(run.stdout.contains("fail[need-app/app]"), "{run:#?}");
    }
}

#[test]
fn values_user_and_namespace_reach_the_rules() {
    let sandbox = Sandbox::with_examples();
    let body = "validate: {message: \"{{request.operation}} {{request.userInfo.username || 'nobody'}} \
                {{request.namespace}}\", deny: {}}";
    sandbox
        .write("echo.yaml", policy("echo", "echo", "Pod", body))
        .write("values.yaml", "globalValues:\n  request.operation: DELETE\n")
        .write("user.yaml", "apiVersion: cli.kyverno.io/v1alpha1\nkind: UserInfo\nuserInfo:\n  username: ada\n");
    for (flags, message) in [
        (&[][..], "CREATE nobody default"),
        (&["-s", "a=b,request.operation=DELETE"], "DELETE nobody default"),
        (&["-f", "values.yaml", "-u", "user.yaml", "-n", "shop"], "DELETE ada shop"),
    ] {
        assert_eq!(sandbox.report(&[&["echo.yaml", "-r", "good.yaml"], flags].concat()).rows()[0].message, message);
    }
    let run = sandbox.apply("echo.yaml -r good.yaml -f absent.yaml");
    assert!(run.code == 1 && run.stderr.contains("absent.yaml") && !run.stdout.contains("fail["), "{run:#?}");
}

#[test]
fn a_policy_folder_may_hold_other_documents_but_no_near_miss() {
    let sandbox = Sandbox::with_examples();
    let policy = sandbox.read("need-app.yaml");
    sandbox
        .write("policies/policy.yaml", &policy)
        .write("policies/resource.yaml", sandbox.read("bad.yaml"))
        .write("policies/kyverno-test.yaml", "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: t}\n");
    let run = sandbox.apply("policies -r good.yaml --strict");
    assert_eq!((run.code, run.stderr.as_str()), (0, "skipped 2 documents that are not a policy\n"));

    sandbox
        .write("policies/kind.yaml", policy.replace("ClusterPolicy", "ClusterPolicies"))
        .write("policies/group.yaml", policy.replace("kyverno.io", "kyvenro.io"));
    let run = sandbox.apply("policies bad.yaml -r good.yaml");
    for file in ["policies/kind.yaml:", "policies/group.yaml:", "bad.yaml:3"] {
        assert!(run.stderr.contains(file), "{file}: {run:#?}");
    }
    assert!(run.code == 1 && run.stdout.contains("pass: 1,"), "{run:#?}");
}

#[test]
fn without_a_policy_the_run_fails_and_passes_nothing_on() {
    let run = Sandbox::with_examples().write("empty.yaml", "# nothing\n").apply("empty.yaml -r good.yaml --stdin");
    assert!(
        run.code == 1 && run.stdout.is_empty() && run.stderr.contains("no policy found in `empty.yaml`"),
        "{run:#?}"
    );
}

#[test]
fn a_notice_fails_only_under_strict() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("twin.yaml", sandbox.read("need-app.yaml"));
    for (line, notice, summary) in [
        ("need-app.yaml twin.yaml -r good.yaml", "both run", "pass: 2,"),
        ("need-app.yaml -r -", "no resource", "pass: 0,"),
    ] {
        let run = sandbox.apply(line);
        assert!(run.code == 0 && run.stderr.contains(notice) && run.stdout.contains(summary), "{run:#?}");
        assert_eq!(sandbox.apply(&format!("{line} --strict")).code, 1);
    }
}
