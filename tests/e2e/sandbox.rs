//! A scratch folder to run the binary in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub(crate) struct Sandbox {
    folder: TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, set to run in this folder whatever the caller's colour settings.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kyverno-rs"));
        command.args(args).current_dir(self.folder.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.run_with_stdin(args, "")
    }

    pub(crate) fn run_with_stdin(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        Run::of(assert_cmd::Command::from_std(self.command(args)).write_stdin(stdin.as_ref()).output().unwrap())
    }

    /// Runs a shell script, in which `$0` is the binary.
    #[cfg(unix)]
    pub(crate) fn shell(&self, script: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_kyverno-rs")]).current_dir(&self.folder).env("NO_COLOR", "1");
        Run::of(shell.output().unwrap())
    }

    /// Runs `apply ARGS -p --output-format json`, for `Run::rows`.
    pub(crate) fn report(&self, args: &[&str]) -> Run {
        self.run(&[&["apply"], args, &["-p", "--output-format", "json"]].concat())
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    pub(crate) code: i32,
}

/// One result of a policy report.
#[derive(Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) policy: String,
    pub(crate) rule: String,
    /// The resource's name.
    pub(crate) resource: String,
    pub(crate) result: String,
    pub(crate) message: String,
}

impl Run {
    fn of(output: Output) -> Self {
        Self {
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            code: output.status.code().expect("the binary was killed by a signal"),
        }
    }

    /// The results of the JSON policy report on stdout, in order.
    pub(crate) fn rows(&self) -> Vec<Row> {
        let report: serde_json::Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("no report ({cause}): {self:#?}"));
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let row = |result: &serde_json::Value| Row {
            policy: text(&result["policy"]),
            rule: text(&result["rule"]),
            resource: text(&result["resources"][0]["name"]),
            result: text(&result["result"]),
            message: text(&result["message"]),
        };
        report["results"].as_array().unwrap().iter().map(row).collect()
    }
}

/// A ClusterPolicy with one rule for `kind`. `body` is the rest of the rule, in YAML's flow style.
pub(crate) fn policy(name: &str, rule: &str, kind: &str, body: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata:\n  name: {name}\nspec:\n  background: false\n  \
         rules:\n  - name: {rule}\n    match: {{any: [{{resources: {{kinds: [{kind}]}}}}]}}\n    {body}\n"
    )
}

/// A Pod. `labels` is the inside of a flow map.
pub(crate) fn pod(name: &str, labels: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\n  labels: {{{labels}}}\nspec:\n  containers:\n  \
         - name: main\n    image: nginx:latest\n"
    )
}

impl Sandbox {
    /// Holds a policy of each type (`need-app.yaml`, `add-team.yaml`, `add-quota.yaml`) and resources for them
    /// (`good.yaml`, `bad.yaml`, `namespace.yaml`).
    pub(crate) fn with_examples() -> Self {
        let validate = "validate: {message: an app is required, pattern: {metadata: {labels: {app: '?*'}}}}";
        let mutate = "mutate: {patchStrategicMerge: {metadata: {labels: {team: 'yes'}}}}";
        let generate = "generate: {apiVersion: v1, kind: ResourceQuota, name: quota, \
                        namespace: '{{request.object.metadata.name}}', data: {spec: {hard: {pods: '0644'}}}}";
        let sandbox = Self::new();
        sandbox
            .write("need-app.yaml", policy("need-app", "app", "Pod", validate))
            .write("add-team.yaml", policy("add-team", "team", "Pod", mutate))
            .write("add-quota.yaml", policy("add-quota", "quota", "Namespace", generate))
            .write("good.yaml", pod("good", "app: web"))
            .write("bad.yaml", pod("bad", "tier: web"))
            .write("namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n");
        sandbox
    }

    /// Runs `apply` with arguments that are separated by spaces.
    pub(crate) fn apply(&self, line: &str) -> Run {
        self.run(&["apply"].into_iter().chain(line.split_whitespace()).collect::<Vec<_>>())
    }
}

pub(crate) fn documents<T: serde::de::DeserializeOwned>(stream: &str) -> Vec<T> {
    serde_yaml::Deserializer::from_str(stream).map(|document| T::deserialize(document).unwrap()).collect()
}
