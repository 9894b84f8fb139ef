//! What is left, and what is said, when the system lets a run down.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Sandbox, pod};

/// Each command line, and the file of several kilobytes that it replaces.
const WRITERS: [(&str, &str); 6] = [
    ("apply add-team.yaml -r pods.yaml --write", "pods.yaml"),
    ("test . --update", "kyverno-test.yaml"),
    ("apply add-team.yaml -r pods.yaml -o out.yaml", "out.yaml"),
    ("apply add-team.yaml -r pods.yaml -o .", "p0-mutated.yaml"),
    ("apply add-team.yaml -r pods.yaml --report sarif=out.sarif", "out.sarif"),
    ("apply need-app.yaml -r pods.yaml --write-baseline known.yaml", "known.yaml"),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    let padded = |n| format!("{}  hostname: {}\n", pod(&format!("p{n}"), "tier: web"), "x".repeat(2000));
    sandbox.write("pods.yaml", (0..50).map(padded).collect::<String>());
    let test = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: t}\npolicies: [need-app.yaml]\n\
                resources: [pods.yaml]\nresults:\n- {policy: need-app, kind: Pod, resources: [p0], result: pass}\n";
    sandbox.write("kyverno-test.yaml", format!("# {}\n{test}", "x".repeat(2000)));
    sandbox
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_old_file() {
    for (line, file) in WRITERS {
        let sandbox = sandbox();
        if !sandbox.path(file).exists() {
            sandbox.write(file, "version: 1\nviolations: []\n");
        }
        let count = || fs::read_dir(sandbox.path("")).unwrap().count();
        let (old, files) = (sandbox.read(file), count());

        // A write past `ulimit -f` fails if its signal is ignored, and otherwise kills.
        let full = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 1; $0 {line}"));
        assert!(full.code == 1 && full.stderr.contains("File too large"), "{line}: {}", full.stderr);
        assert_eq!((sandbox.read(file), count()), (old.clone(), files), "{line}");
        let killed = sandbox.shell(&format!("ulimit -c 0; ulimit -f 1; $0 {line}; exit $?"));
        assert!(killed.code > 128 && sandbox.read(file) == old, "{line}: {}", killed.stderr);

        let whole = sandbox.shell(&format!("$0 {line}"));
        assert!(sandbox.read(file) != old, "{line}: {}", whole.stderr);
    }
}

#[test]
fn a_new_file_gets_the_mode_that_the_umask_gives() {
    for (line, file) in WRITERS {
        let sandbox = sandbox();
        if !sandbox.path(file).exists() {
            sandbox.shell(&format!("umask 027; $0 {line}"));
            assert_eq!(fs::metadata(sandbox.path(file)).unwrap().permissions().mode() & 0o777, 0o640, "{line}");
        }
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let sandbox = sandbox();
    for (line, code) in [
        ("apply need-app.yaml -r pods.yaml", 1),
        ("apply need-app.yaml -r pods.yaml -p", 1),
        ("apply add-team.yaml -r pods.yaml", 0),
        ("test .", 1),
        ("completion bash", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(&line.split(' ').collect::<Vec<_>>()).stdout(writer).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && !stderr.contains("pipe"), "{line}: {output:?}");
    }
}

#[test]
fn a_full_stdout_fails_the_run() {
    let run = sandbox().shell("$0 apply add-team.yaml -r pods.yaml >/dev/full");
    assert!(run.code == 1 && run.stderr.contains("cannot write to stdout: No space left"), "{run:#?}");
}

#[test]
fn odd_links_and_names_get_a_message() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("circle/pod.yaml", pod("a", "app: a")).write("latin/.keep", "");
    symlink(".", sandbox.path("circle/back")).unwrap();
    symlink("self.yaml", sandbox.path("self.yaml")).unwrap();
    fs::write(sandbox.path("latin").join(OsStr::from_bytes(b"caf\xe9.yaml")), pod("a", "app: a")).unwrap();
    for (line, code, message) in [
        ("-r circle", 0, "`circle/back` links to a folder that contains it"),
        ("-r self.yaml", 1, "cannot read `self.yaml`: too many levels of symbolic links"),
        ("-r good.yaml -o self.yaml", 1, "cannot write to `self.yaml`: Too many levels of symbolic links"),
        ("-r latin", 0, "the name of `latin/caf\u{fffd}.yaml` is not UTF-8"),
        ("-r latin/*", 0, "the name of `latin/caf\u{fffd}.yaml` is not UTF-8"),
        // Not even root can read this one.
        ("-r /proc/self/mem", 1, "cannot read `/proc/self/mem`"),
    ] {
        let run = sandbox.shell(&format!("$0 apply need-app.yaml {line}"));
        assert!(run.code == code && run.stderr.contains(message), "{line}: {run:#?}");
    }
}

#[test]
fn text_that_was_pasted_from_a_page_names_the_cause() {
    let sandbox = Sandbox::with_examples();
    let clean = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";
    for (text, cause, place) in [
        (format!("```yaml\n{clean}```\n"), "Markdown fence", "pod.yaml:1:1"),
        (clean.replace(": v1", ":\u{a0}v1"), "no-break space", "pod.yaml:1:12"),
        (clean.replace(": Pod", ":\u{a0}Pod"), "no-break space", "pod.yaml:2:6"),
    ] {
        let run = sandbox.write("pod.yaml", text).apply("need-app.yaml -r pod.yaml");
        assert!(run.code == 1 && run.stderr.contains(cause) && run.stderr.contains(place), "{run:#?}");
    }
}
