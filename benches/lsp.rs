//! Measures the time from an edit to its diagnostics in the language server, and its memory over many edits.
//!
//! `cargo bench --bench lsp` makes 310 policies. `cargo bench --bench lsp -- FOLDER [EDITS]` takes those of a folder.

use std::error::Error;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

type Fallible<T> = Result<T, Box<dyn Error>>;

const POLICIES: usize = 310;
const EDITS: usize = 10_000;
const LIMIT: Duration = Duration::from_millis(20);
/// How much the memory may grow after the first tenth of the edits.
const MOST_GROWTH_KIB: u64 = 4096;

fn main() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let edits = words.get(1).map_or(Ok(EDITS), |count| count.parse())?;
    let root = folder.path().canonicalize()?;
    write_input(&root, words.first())?;
    let mut editor = Editor::start(&root)?;
    let uris = ["m/web.yaml", "p/edited.yaml"].map(|name| format!("file://{}/{name}", root.display()));
    let [manifest, edited] = &uris;
    let started = Instant::now();
    for (uri, text) in [(edited, policy("edited", 0)), (manifest, deployment(0))] {
        editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri, "version": 0, "text": text}}))?;
    }
    let violations = editor.await_diagnostics(manifest, "app0:")?;
    writeln!(io::stdout(), "first verdict: {:.1?}, with {violations} violations", started.elapsed())?;

    // Each edit is timed until the manifest's diagnostics show it.
    let (mut of_manifest, mut of_policy, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    for version in 1..=edits / 2 {
        for (uri, text, sign, times) in [
            (manifest, deployment(version), format!("app{version}:"), &mut of_manifest),
            (edited, policy("edited", version), format!("number {version} "), &mut of_policy),
        ] {
            let change = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
            let started = Instant::now();
            editor.notify("textDocument/didChange", change)?;
            editor.await_diagnostics(manifest, &sign)?;
            times.push(started.elapsed());
        }
        if version % (edits / 20).max(1) == 0 {
            memory.extend(editor.resident_kib());
        }
    }
    editor.server.kill()?;
    editor.server.wait()?;
    let slower = report("manifest", &mut of_manifest)?.max(report("policy", &mut of_policy)?);
    writeln!(io::stdout(), "KiB in memory after each tenth of {edits} edits: {memory:?}")?;
    match memory.first().zip(memory.last()) {
        _ if slower >= LIMIT => Err(format!("slower than {LIMIT:?}").into()),
        Some((first, last)) if *last > first + MOST_GROWTH_KIB => Err("the memory grows".into()),
        _ => Ok(()),
    }
}

/// Returns the median.
fn report(label: &str, times: &mut [Duration]) -> Fallible<Duration> {
    times.sort();
    let (median, slowest) = times.get(times.len() / 2).zip(times.last()).ok_or("no edit")?;
    writeln!(io::stdout(), "{label} edit: median {median:.1?}, slowest {slowest:.1?}, of {} edits", times.len())?;
    Ok(*median)
}

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn start(root: &Path) -> Fallible<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kyverno-rs"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut editor = Self { output: BufReader::new(server.stdout.take().ok_or("no stdout")?), server };
        let params = json!({"rootUri": format!("file://{}", root.display()), "capabilities": {}});
        editor.send(Request { id: 1.into(), method: "initialize".into(), params }.into())?;
        Message::read(&mut editor.output)?;
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    fn send(&mut self, message: Message) -> Fallible<()> {
        Ok(message.write(self.server.stdin.as_mut().ok_or("no stdin")?)?)
    }

    fn notify(&mut self, method: &str, params: Value) -> Fallible<()> {
        self.send(Notification { method: method.into(), params }.into())
    }

    /// Waits for a diagnostic whose message holds `sign`, and returns how many the file has.
    fn await_diagnostics(&mut self, uri: &str, sign: &str) -> Fallible<usize> {
        let shows = |found: &Value| found.get("message").and_then(Value::as_str).is_some_and(|it| it.contains(sign));
        loop {
            if let Message::Notification(it) = Message::read(&mut self.output)?.ok_or("the server has ended")?
                && it.params.get("uri").is_some_and(|own| own == uri)
                && let Some(found) = it.params.get("diagnostics").and_then(Value::as_array)
                && found.iter().any(shows)
            {
                return Ok(found.len());
            }
        }
    }

    /// Only Linux tells.
    fn resident_kib(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id())).ok()?;
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok())
    }
}

/// It refuses the tag 0, and its message shows both `number` and the image.
fn policy(name: &str, number: usize) -> String {
    format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata:\n  name: {name}\nspec:\n  rules:\n  \
         - name: tag\n    match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}\n    validate:\n      \
         message: 'number {number} refuses {{{{request.object.spec.containers[0].image}}}}'\n      \
         pattern: {{spec: {{containers: [{{image: '!*:0'}}]}}}}\n"
    )
}

fn deployment(number: usize) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  selector: {{matchLabels: {{app: web}}}}\n  \
         template:\n    metadata: {{labels: {{app: web}}}}\n    spec:\n      containers:\n      \
         - name: main\n        image: app{number}:0\n        ports: [{{containerPort: 8080}}]\n"
    )
}

/// One in five of the policies that it makes fails.
fn write_input(root: &Path, given: Option<&String>) -> Fallible<()> {
    fs::create_dir(root.join("p"))?;
    fs::create_dir(root.join("m"))?;
    let policies: Vec<_> = given.map(fs::canonicalize).transpose()?.into_iter().chain(["p".into()]).collect();
    fs::write(root.join(".kyverno-rs.yaml"), json!({"policies": policies, "resources": ["m"]}).to_string())?;
    fs::write(root.join("m/web.yaml"), deployment(0))?;
    fs::write(root.join("p/edited.yaml"), policy("edited", 0))?;
    for index in (1..POLICIES).filter(|_| given.is_none()) {
        let text = policy(&format!("p{index}"), 0).replace("!*:0", &format!("!*:{}", index % 5));
        fs::write(root.join(format!("p/{index}.yaml")), text)?;
    }
    Ok(())
}
