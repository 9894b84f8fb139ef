//! Measures the time from a save to the last line of its result, under `apply --watch`.
//!
//! `cargo bench --bench watch` makes its own input. `cargo bench --bench watch -- RESOURCE POLICY apply ARGUMENTS...`
//! runs that command, edits the two files, and puts them back.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

type Fallible<T> = Result<T, Box<dyn Error>>;

const SAVES: usize = 21;
const LIMIT: Duration = Duration::from_millis(50);

fn main() -> Fallible<()> {
    let folder = tempfile::tempdir()?;
    let mut words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    if words.is_empty() {
        words = write_input(folder.path())?;
    }
    let [resource, policy, arguments @ ..] = words.as_slice() else {
        return Err("expected RESOURCE POLICY apply ARGUMENTS...".into());
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_kyverno-rs"));
    let mut child = command.args(arguments).arg("--watch").stdout(Stdio::piped()).spawn()?;
    let mut output = BufReader::new(child.stdout.take().ok_or("no stdout")?);
    let medians = await_run(&mut output)
        .and_then(|_| Ok([measure("resource", resource, &mut output)?, measure("policy", policy, &mut output)?]));
    child.kill()?;
    child.wait()?;
    if medians?.iter().all(|median| *median < LIMIT) { Ok(()) } else { Err(format!("slower than {LIMIT:?}").into()) }
}

/// Renames the file's first object on each save, so that all of its results change. Returns the median.
fn measure(label: &str, file: &str, output: &mut impl BufRead) -> Fallible<Duration> {
    let original = fs::read_to_string(file)?;
    if !original.contains("\n  name: ") {
        return Err(format!("`{file}` has no `metadata.name` on a line of its own").into());
    }
    let mut times = Vec::new();
    let saved = (0..SAVES).try_for_each(|save| -> Fallible<()> {
        thread::sleep(Duration::from_millis(100));
        let edited = original.replacen("\n  name: ", &format!("\n  name: v{save}-"), 1);
        let started = Instant::now();
        fs::write(file, edited)?;
        let text = await_run(output)?;
        times.push(started.elapsed());
        if text.contains(&format!("v{save}-")) {
            Ok(())
        } else {
            Err(format!("the edit changed no result: {text}").into())
        }
    });
    fs::write(file, original)?;
    saved?;
    await_run(output)?;
    times.sort();
    let (median, slowest) = times.get(SAVES / 2).zip(times.last()).ok_or("no save")?;
    writeln!(io::stdout(), "{label} edit: median {median:.1?}, slowest {slowest:.1?}, of {SAVES} saves")?;
    Ok(*median)
}

fn await_run(output: &mut impl BufRead) -> Fallible<String> {
    let mut text = String::new();
    while !text.ends_with("watching for changes\n") {
        if output.read_line(&mut text)? == 0 {
            return Err("the watch has ended".into());
        }
    }
    Ok(text)
}

/// 30 policies, and 1,000 Pods in 250 files.
fn write_input(root: &Path) -> Fallible<Vec<String>> {
    let path = |name: &str| root.join(name).display().to_string();
    fs::create_dir(path("policies"))?;
    fs::create_dir(path("pods"))?;
    for index in 0..30 {
        let text = format!(
            "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata:\n  name: p{index}\nspec:\n  rules:\n  \
             - name: tag\n    match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}\n    \
             validate: {{pattern: {{spec: {{containers: [{{image: '!*:{index}'}}]}}}}}}\n"
        );
        fs::write(path(&format!("policies/{index}.yaml")), text)?;
    }
    for file in 0..250 {
        let pod = |index| {
            format!(
                "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: pod-{file}-{index}\nspec:\n  containers:\n  \
                 - {{name: main, image: 'app:{file}'}}\n"
            )
        };
        fs::write(path(&format!("pods/{file}.yaml")), (0..4).map(pod).collect::<String>())?;
    }
    Ok(vec![path("pods/0.yaml"), path("policies/0.yaml"), "apply".into(), path("policies"), "-r".into(), path("pods")])
}
