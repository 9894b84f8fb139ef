//! Times the binary on input that it makes itself: start-up, reading alone, and one kind of rule at a time.
//!
//! `cargo bench --bench throughput [-- COUNT]`. The `read` row is the floor: a policy that matches nothing.

use std::error::Error;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const RUNS: usize = 11;
const MANIFEST: &str = include_str!("../testdata/example/manifests/web.yaml");
const PODS: &str = "match: {any: [{resources: {kinds: [Pod]}}]}";

fn classic(rule: &str) -> String {
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{rules: [{{name: r, {rule}}}]}}}}"
    )
}

fn policies() -> Vec<(&'static str, String)> {
    let on_pods = |body: &str| classic(&format!("{PODS}, {body}"));
    let deny = "{key: '{{ request.object.spec.containers[].image }}', operator: AnyIn, value: ['*:latest']}";
    let cel = "object.spec.containers.all(c, !c.image.endsWith(':latest'))";
    vec![
        ("read", classic("match: {any: [{resources: {kinds: [Absent]}}]}, validate: {deny: {}}")),
        ("pattern", on_pods("validate: {pattern: {spec: {containers: [{image: '*:*'}]}}}")),
        ("violation", on_pods("validate: {pattern: {spec: {containers: [{image: '*@*'}]}}}")),
        ("jmespath", on_pods(&format!("validate: {{deny: {{conditions: {{any: [{deny}]}}}}}}"))),
        ("cel", on_pods(&format!("validate: {{cel: {{expressions: [{{expression: \"{cel}\"}}]}}}}"))),
        ("podSecurity", on_pods("validate: {podSecurity: {level: baseline, version: latest}}")),
        ("mutate", on_pods("mutate: {patchStrategicMerge: {spec: {containers: [{(name): '*', tty: true}]}}}")),
    ]
}

fn main() -> Result<(), Box<dyn Error>> {
    let count: usize = env::args().find_map(|word| word.parse().ok()).unwrap_or(10_000);
    let folder = tempfile::tempdir()?;
    let copy = |index: usize| format!("---\n{}", MANIFEST.replacen("name: web", &format!("name: web-{index}"), 1));
    fs::write(folder.path().join("all.yaml"), (0..count).map(copy).collect::<String>())?;
    let time = |name: &str, arguments: &[&str]| -> Result<(), Box<dyn Error>> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kyverno-rs"));
        command.args(arguments).current_dir(folder.path()).stdout(Stdio::null());
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let started = Instant::now();
            let output = command.output()?;
            times.push(started.elapsed());
            if !output.stderr.is_empty() {
                return Err(String::from_utf8_lossy(&output.stderr).into());
            }
        }
        times.sort();
        Ok(writeln!(io::stdout(), "{name:12} {:>8.1?}", times.get(RUNS / 2).ok_or("no run")?)?)
    };
    time("start-up", &["version"])?;
    for (name, policy) in policies() {
        fs::write(folder.path().join("policy.yaml"), policy)?;
        time(name, &["apply", "policy.yaml", "-r", "all.yaml"])?;
    }
    Ok(())
}
