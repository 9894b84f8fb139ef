//! No output replaces an input or another output, and `--write` loses nothing.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::sandbox::{Sandbox, documents, pod, policy};

const OUTPUTS: [&str; 3] = ["-o ", "--report json=", "--write-baseline "];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("m/web.yaml", pod("web", ""));
    sandbox
}

fn assert_refused(sandbox: &Sandbox, line: &str, victim: &str) {
    let (before, run) = (sandbox.read(victim), sandbox.shell(&format!("$0 {line}")));
    assert!(run.code == 1 && run.stderr.contains("would overwrite"), "{line}: {run:#?}");
    assert_eq!(sandbox.read(victim), before, "{line}");
}

#[test]
fn no_spelling_of_an_input_is_written() {
    let sandbox = sandbox();
    symlink("m/web.yaml", sandbox.path("soft.yaml")).unwrap();
    symlink("m", sandbox.path("alias")).unwrap();
    fs::hard_link(sandbox.path("m/web.yaml"), sandbox.path("hard.yaml")).unwrap();
    for flag in OUTPUTS {
        for name in ["m/web.yaml", "soft.yaml", "hard.yaml", "alias/web.yaml", "new/../m/web.yaml"] {
            assert_refused(&sandbox, &format!("apply add-team.yaml -r m {flag}{name}"), "m/web.yaml");
        }
        assert_refused(&sandbox, &format!("apply add-team.yaml -r - {flag}m/web.yaml <m/web.yaml"), "m/web.yaml");
    }
}

#[test]
fn no_kind_of_input_is_written() {
    let sandbox = sandbox();
    sandbox.write("p/a.yaml", sandbox.read("need-app.yaml")).write(".kyverno-rs.yaml", "version: 1\n");
    sandbox.write("v.yaml", "globalValues: {a: b}\n").write("m/chart-values.yaml", "replicas: 2\n");
    for (input, victim) in [
        ("p", "p/a.yaml"),
        ("-e p", "p/a.yaml"),
        ("--cluster-state m", "m/web.yaml"),
        ("-r m", "m/chart-values.yaml"),
        ("--files m/web.yaml", "m/web.yaml"),
        ("-f v.yaml", "v.yaml"),
        ("", ".kyverno-rs.yaml"),
    ] {
        for flag in OUTPUTS.iter().filter(|flag| !(flag.contains("baseline") && input.contains("--files"))) {
            assert_refused(&sandbox, &format!("apply add-team.yaml {input} -r good.yaml {flag}{victim}"), victim);
        }
    }
    assert_refused(&sandbox, "apply p -r m --baseline v.yaml --write-baseline b.yaml -o v.yaml", "v.yaml");
}

#[test]
fn no_other_command_writes_an_input() {
    let sandbox = sandbox();
    let kyverno = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: kyverno, namespace: kyverno}\n";
    sandbox.write("dump/all.yaml", kyverno).write("p/a.yaml", sandbox.read("add-team.yaml"));
    sandbox.write(".kyverno-rs.yaml", "version: 1\n").write("m/web-mutated.yaml", pod("mine", ""));
    for (line, victim) in [
        ("status -r dump -o dump/all.yaml", "dump/all.yaml"),
        ("lint p --report json=p/a.yaml", "p/a.yaml"),
        ("lint p --report json=.kyverno-rs.yaml", ".kyverno-rs.yaml"),
        ("create test p -r m -o m/web.yaml --force", "m/web.yaml"),
        ("create test -p p -r m -o p/a.yaml", "p/a.yaml"),
        ("apply p -r m -o m", "m/web-mutated.yaml"),
    ] {
        assert_refused(&sandbox, line, victim);
    }
    let test = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: t}\npolicies: [p]\nresources: [m]\n\
                results: [{policy: add-team, rule: team, kind: Pod, result: pass, patchedResources: p/a.yaml}]\n";
    let run = sandbox.write("kyverno-test.yaml", test).run(&["test", ".", "--update"]);
    assert!(run.stderr.contains("also an input") && sandbox.read("p/a.yaml") == sandbox.read("add-team.yaml"));
}

#[test]
fn no_output_takes_the_place_of_another() {
    for flags in [
        "-o a.yaml --write-baseline new/../a.yaml",
        "--report json=a.yaml --write-baseline ./a.yaml",
        "-o out --report json=out/web-mutated.yaml",
        "-o a.yaml >a.yaml",
    ] {
        let run = sandbox().shell(&format!("$0 apply add-team.yaml -r m {flags}"));
        assert!(run.code == 1 && run.stderr.contains("would overwrite"), "{flags}: {run:#?}");
    }
}

#[test]
fn a_run_replaces_its_own_earlier_output_among_the_inputs() {
    for (flags, file) in [
        ("-o m/out.yaml", "m/out.yaml"),
        ("-o m", "m/web-mutated.yaml"),
        ("-o m/out", "m/out/web-mutated.yaml"),
        ("--report json=m/r.json", "m/r.json"),
        ("--report sarif=m/r.json", "m/r.json"),
        ("--report gitlab=m/r.json", "m/r.json"),
        ("--baseline m/b.yaml --write-baseline m/b.yaml", "m/b.yaml"),
    ] {
        let (sandbox, line) = (sandbox(), format!("add-team.yaml -r m {flags}"));
        let (first, text) = (sandbox.apply(&line), sandbox.read(file));
        let second = sandbox.apply(&line);
        assert_eq!((second.code, second.stdout, sandbox.read(file)), (0, first.stdout, text), "{flags}");
    }
    let sandbox = sandbox();
    sandbox.apply("add-team.yaml -r m -o m/out.yaml");
    assert_eq!(documents::<serde_json::Value>(&sandbox.read("m/out.yaml")).len(), 1);
    sandbox.write("m/out.yaml", sandbox.read("m/out.yaml").replace("web", "edited"));
    assert_refused(&sandbox, "apply add-team.yaml -r m -o m/out.yaml", "m/out.yaml");
}

#[test]
fn a_report_goes_to_a_stream() {
    let sandbox = sandbox();
    let wanted = sandbox.apply("need-app.yaml -r m --output-format json").stdout;
    for script in [
        "APPLY/dev/stdout",
        "APPLY/dev/stdout >out; cat out",
        "APPLY/dev/fd/3 3>&1 >/dev/null",
        "APPLY/dev/null --report sarif=/dev/null --output-format json",
        "mkfifo pipe; APPLYpipe >/dev/null & cat pipe; wait",
    ] {
        let run = sandbox.shell(&script.replace("APPLY", "$0 apply need-app.yaml -r m --report json="));
        assert!(run.stdout == wanted && !run.stderr.contains("error["), "{script}: {run:#?}");
    }
    assert!(sandbox.apply("need-app.yaml -r m --report json=/dev/stderr").stderr.contains(&wanted));
}

fn assert_left_alone(sandbox: &Sandbox, line: &str, said: &str) {
    let (before, run) = (sandbox.read("m/web.yaml"), sandbox.apply(&format!("{line} -r m --write")));
    assert!(run.code == 1 && run.stderr.contains(said), "{line}: {run:#?}");
    assert_eq!(sandbox.read("m/web.yaml"), before, "{line}");
}

#[test]
fn write_waits_for_every_rule() {
    let sandbox = sandbox();
    sandbox.write("broken.yaml", "a: [");
    for more in
        ["broken.yaml", "-e absent.yaml", "--cluster-state broken.yaml", "-r broken.yaml --exceptions-within-resources"]
    {
        assert_left_alone(&sandbox, &format!("add-team.yaml {more}"), "no file is changed");
    }
}

#[test]
fn write_leaves_a_file_with_an_encrypted_document_alone() {
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nsops: {mac: 'ENC[x]'}\n";
    assert_left_alone(sandbox().write("m/web.yaml", pod("web", "") + secret), "add-team.yaml", "SOPS");
}

#[test]
fn write_declines_a_merge_that_drops_items() {
    let items = "[{(name): main, tty: true}, {(name): side, stdin: true}]";
    let merge = format!("mutate: {{patchStrategicMerge: {{spec: {{containers: {items}}}}}}}");
    let sandbox = sandbox();
    sandbox.write("two.yaml", policy("two", "r", "Pod", &merge));
    sandbox.write("m/web.yaml", pod("web", "") + "  - {name: side, image: 'side:1'}\n");
    let run = sandbox.apply("two.yaml -r m");
    assert!(run.code == 0 && run.stderr.contains("`two/r` drops 2 items from `spec.containers`"), "{run:#?}");
    assert_left_alone(&sandbox, "two.yaml", "lossy-edit");
}

#[test]
fn write_keeps_owner_and_attributes_and_declines_hard_links() {
    let sandbox = sandbox();
    let file = sandbox.path("m/web.yaml");
    fs::hard_link(&file, sandbox.path("twin")).unwrap();
    assert_left_alone(&sandbox, "add-team.yaml", "hard links");
    fs::remove_file(sandbox.path("twin")).unwrap();
    // Not every user and file system can set these.
    let _ = (xattr::set(&file, "user.note", b"kept"), chown(&file, Some(12), Some(34)));
    let about = || (xattr::get(&file, "user.note").ok(), file.metadata().map(|it| (it.uid(), it.gid())).unwrap());
    let before = about();
    assert!(sandbox.apply("add-team.yaml -r m --write").stderr.contains("wrote m/web.yaml"));
    assert_eq!(about(), before);
}

#[test]
fn write_yields_to_another_writer() {
    let sandbox = sandbox();
    let held = File::open(sandbox.path("m/web.yaml")).unwrap();
    held.lock().unwrap();
    assert_left_alone(&sandbox, "add-team.yaml", "file-changed");
    drop(held);

    // The payload is read after the resources, and before any file is written.
    let script = "mkfifo pipe; $0 apply add-team.yaml -r m --json pipe --write & \
                  { printf -- '---\\n# mine\\n' >>m/web.yaml; echo '{}'; } >pipe; wait";
    assert!(sandbox.shell(script).stderr.contains("file-changed"));
    assert_eq!(sandbox.read("m/web.yaml"), pod("web", "") + "---\n# mine\n");
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    const FILES: usize = 400;
    for (signal, number) in [("-INT", 2), ("-TERM", 15)] {
        let sandbox = Sandbox::with_examples();
        // The names of the written files overfill the pipe that nobody reads, so the run cannot end by itself.
        let name = |index: usize| format!("m/{index:0>240}.yaml");
        (0..FILES).for_each(|index| _ = sandbox.write(&name(index), pod("web", "")));
        let mut command = sandbox.command(&["apply", "add-team.yaml", "-r", "m", "--write", "--report", "json=m/r"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while !sandbox.read(&name(1)).contains("team") {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(fs::read_dir(sandbox.path("m")).unwrap().count(), FILES);
    }
}
