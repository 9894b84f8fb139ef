//! `--watch`: the real binary, driven by edits and awaited by its output.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::sandbox::{Sandbox, pod, policy};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(sandbox: &Sandbox, line: &str) -> Self {
        let words: Vec<_> = line.split(' ').chain(["--watch"]).collect();
        Self::of(sandbox.command(&words))
    }

    pub(crate) fn of(mut command: Command) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    /// The output up to the end of the first run that prints `wanted`.
    pub(crate) fn until(&self, wanted: &str) -> String {
        let mut text = String::new();
        while !(text.contains(wanted) && text.ends_with("watching for changes\n")) {
            let line = self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no `{wanted}` in:\n{text}"));
            text.extend([&line, "\n"]);
        }
        text
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// As an editor saves: by renaming a new file over the old.
fn replace(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write(".draft", text);
    fs::rename(sandbox.path(".draft"), sandbox.path(name)).unwrap();
}

#[test]
fn each_kind_of_save_shows_what_has_changed() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("deep/pods/a.yaml", pod("a", "app: web"));
    let watch = Watch::start(&sandbox, "apply need-app.yaml -r bad.yaml -r deep/pods");
    assert!(watch.until("pass: 1, fail: 1").contains("fail[need-app/app]: an app is required"));

    replace(&sandbox, "deep/pods/b.yaml", &pod("b", ""));
    let text = watch.until("new: fail [need-app/app] default/Pod/b");
    assert!(text.contains("--> deep/pods/b.yaml:") && !text.contains("bad.yaml"), "{text}");

    replace(&sandbox, "bad.yaml", &pod("bad", "app: web"));
    assert!(watch.until("changed: fail -> pass [need-app/app]").contains("pass: 2, fail: 1"));

    sandbox.write("bad.yaml", "kind: [Pod");
    assert!(watch.until("--> bad.yaml:").contains("the input has 1 error"));
    sandbox.write("bad.yaml", pod("bad", "app: web"));
    watch.until("pass: 2, fail: 1");

    fs::remove_file(sandbox.path("deep/pods/b.yaml")).unwrap();
    watch.until("gone: fail [need-app/app]");
    fs::remove_dir_all(sandbox.path("deep")).unwrap();
    watch.until("`deep/pods` does not exist");
    sandbox.write("deep/pods/c.yaml", pod("c", ""));
    watch.until("pass: 1, fail: 1");
    sandbox.write("deep/pods/c.yaml", pod("c", "app: web"));
    watch.until("pass: 2, fail: 0");

    replace(&sandbox, "need-app.yaml", &sandbox.read("need-app.yaml").replace("{app:", "{team:"));
    watch.until("pass: 0, fail: 2");
}

#[test]
fn a_test_runs_again_when_a_file_that_it_names_changes() {
    let sandbox = Sandbox::with_examples();
    let test = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: app}\n\
                policies: [../../need-app.yaml]\nresources: [../../good.yaml]\n\
                results: [{policy: need-app, rule: app, kind: Pod, resources: [good], result: pass}]\n";
    sandbox.write("tests/a/kyverno-test.yaml", test);
    let watch = Watch::start(&sandbox, "test tests");
    watch.until("1 tests passed and 0 tests failed");

    replace(&sandbox, "good.yaml", &pod("good", "team: web"));
    assert!(watch.until("changed: passed -> failed [need-app/app] good").contains("an app is required"));
    replace(&sandbox, "need-app.yaml", &sandbox.read("need-app.yaml").replace("{app:", "{team:"));
    watch.until("changed: failed -> passed");
    sandbox.write("tests/b/kyverno-test.yaml", "results: [");
    watch.until("--> tests/b/kyverno-test.yaml:");
    sandbox.write("tests/b/kyverno-test.yaml", test);
    watch.until("2 tests passed");
    fs::remove_dir_all(sandbox.path("tests/a")).unwrap();
    assert!(watch.until("gone: passed [need-app/app] good in tests/a").contains("1 tests passed"));
}

#[test]
fn the_configuration_is_followed_as_it_comes_breaks_and_goes() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("pods/a.yaml", pod("a", "app: web")).write("pods/b.yaml", pod("b", ""));
    let watch = Watch::start(&sandbox, "apply need-app.yaml -r pods");
    watch.until("pass: 1, fail: 1");
    replace(&sandbox, ".kyverno-rs.yaml", "ignore: [b.yaml]");
    watch.until("pass: 1, fail: 0");
    replace(&sandbox, ".kyverno-rs.yaml", "ignor: [b.yaml]");
    assert!(watch.until("unknown key `ignor`").contains("nothing is checked"));
    replace(&sandbox, ".kyverno-rs.yaml", "flags: {apply: {audit-warn: true}}");
    watch.until("pass: 1, fail: 0, warn: 1");
    fs::remove_file(sandbox.path(".kyverno-rs.yaml")).unwrap();
    watch.until("pass: 1, fail: 1");
}

#[test]
fn the_paths_of_a_named_configuration_are_watched_anew() {
    let sandbox = Sandbox::with_examples();
    let test = "policies: [../need-app.yaml]\nresources: [../good.yaml]\nresults: [{policy: need-app, result: pass}]";
    sandbox.write("a/kyverno-test.yaml", test).write("b/kyverno-test.yaml", test).write("ci/c.yaml", "tests: ../a");
    let watch = Watch::start(&sandbox, "test --config ci/c.yaml");
    watch.until("1 tests passed");
    replace(&sandbox, "ci/c.yaml", "tests: [../a, ../b]");
    watch.until("2 tests passed");
    replace(&sandbox, "b/kyverno-test.yaml", &test.replace("pass", "fail"));
    watch.until("1 tests passed and 1 tests failed");
}

#[test]
fn an_ignore_file_above_the_input_is_followed() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("deep/pods/a.yaml", pod("a", "app: web")).write("deep/pods/b.yaml", pod("b", ""));
    let watch = Watch::start(&sandbox, "apply need-app.yaml -r deep/pods");
    watch.until("pass: 1, fail: 1");
    replace(&sandbox, ".gitignore", "b.yaml\n");
    watch.until("pass: 1, fail: 0");
    replace(&sandbox, "deep/.gitignore", "!b.yaml\n");
    watch.until("pass: 1, fail: 1");
}

#[test]
fn the_output_is_rewritten_and_starts_no_run() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("pods/a.yaml", pod("a", ""));
    let watch = Watch::start(&sandbox, "apply add-team.yaml -r pods -o pods/out.yaml");
    watch.until("pass: 1");
    replace(&sandbox, "pods/a.yaml", &pod("b", ""));
    let text = watch.until("gone: pass");
    assert_eq!(text.matches("watching for changes").count(), 1, "{text}");
    assert!(sandbox.read("pods/out.yaml").contains("name: b"));
}

#[test]
fn a_rebuild_needs_no_save() {
    let sandbox = Sandbox::with_examples();
    let body = "validate: {message: \"{{ random('[a-z]{12}') }}\", deny: {}}";
    sandbox.write("dice.yaml", policy("dice", "roll", "Pod", body));
    Watch::start(&sandbox, "apply dice.yaml -r good.yaml --cache-rebuild 20ms").until("changed: fail [dice/roll]");
}

#[test]
fn a_closed_stdout_ends_the_watch() {
    let sandbox = Sandbox::with_examples();
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(&["apply", "need-app.yaml", "-r", "good.yaml", "--watch"]);
    let mut child = command.stdout(writer).stderr(Stdio::null()).spawn().unwrap();
    // A process that another test is starting may hold the pipe open for a moment.
    while child.try_wait().unwrap().is_none() {
        sandbox.write("good.yaml", pod("good", "app: web"));
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn what_cannot_be_repeated_is_refused() {
    for (flags, cause) in [
        ("-r - --watch", "cannot read `-` again"),
        ("-r good.yaml --watch -p", "`--policy-report` is for a single run"),
        ("-r good.yaml --watch --cache-rebuild 5", "expected a duration"),
        ("-r good.yaml --cache-rebuild 5m", "--watch"),
    ] {
        let run = Sandbox::with_examples().apply(&format!("need-app.yaml {flags}"));
        assert!(run.code == 1 && run.stderr.contains(cause), "{run:#?}");
    }
}
