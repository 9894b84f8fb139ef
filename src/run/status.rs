//! The `status` command: the annotations on Kyverno's Deployment that say whether its webhook is live.

use std::path::PathBuf;

use jiff::Timestamp;

use super::load::cluster_state;
use super::output::guard::{Guard, Reading};
use super::output::manifests::{Manifest, Output, Role};
use super::{Console, Loader};
use crate::cluster::{Client, Snapshot};
use crate::kube::Identity;
use crate::source::Diagnostic;
use crate::source::inert;
use crate::value::{Map, Str, Value, object};
use crate::{cluster, patch, value, yaml};

const ACTIVE: &str = "kyverno.io/webhookActive";
const COUNTER: &str = "kyverno.io/generationCounter";

const DEFAULT_NAMESPACE: &str = "kyverno";
const DEFAULT_NAMES: [&str; 2] = ["kyverno", "kyverno-admission-controller"];

pub(crate) struct Options {
    pub(crate) resources: Vec<PathBuf>,
    pub(crate) deployment: Option<DeploymentName>,
    /// Whether to record the webhook as active. `None` reports and probes.
    pub(crate) set: Option<bool>,
    pub(crate) output: Option<PathBuf>,
    pub(crate) loader: Loader,
}

#[derive(Clone)]
pub(crate) struct DeploymentName {
    pub(crate) namespace: Str,
    pub(crate) name: Str,
}

/// One annotation to write, and what comes of it.
struct Entry {
    key: &'static str,
    text: String,
    /// The message of the Event to emit.
    event: Option<String>,
    report: String,
    exit_code: u8,
}

/// Prints the JSON patch on stdout and the report on stderr, and returns the exit code. An error prints no patch.
pub(crate) fn run(options: &Options, console: &mut Console) -> Result<u8, Vec<Diagnostic>> {
    let (objects, problems) = cluster_state::load(&options.resources, &options.loader);
    if !problems.is_empty() {
        return Err(problems);
    }
    let existing =
        objects.into_iter().filter(|it| it.value.field("kind").text() == "Deployment").map(Into::into).collect();
    let snapshot = Snapshot::new(existing, &|_| Vec::new(), "default".into());
    keep_record(&Client::new(&snapshot), options, console).map_err(|problem| vec![problem])
}

fn keep_record(client: &Client<'_>, options: &Options, console: &mut Console) -> Result<u8, Diagnostic> {
    let before = find(client, options.deployment.as_ref())?;
    let id = Identity::of(&before);
    let annotations = before.field("metadata").field("annotations");
    let entry = match options.set {
        Some(active) => set(annotations, active),
        None => probe(annotations).map_err(|problem| at_counter(problem, client.snapshot(), &id))?,
    };

    let refused = |error: cluster::Error| Diagnostic::error("refused-write", error.to_string());
    let mut after = before.clone();
    after.set(&["metadata", "annotations", entry.key], entry.text.into());
    let after = client.update(&after).map_err(refused)?;
    let event = entry.event.as_ref().map(|message| client.create(&event(&after, message, Timestamp::now())));
    let event = event.transpose().map_err(refused)?;
    if let Some(path) = &options.output {
        let guard = Guard::new(&options.loader).reading(Reading::Everything, &options.resources);
        write(Output::create(path, &guard)?, &id.name, &after, event.as_ref())?;
    }

    console.err(&format!("{id}: {}\n", entry.report));
    if let Some(message) = entry.event {
        console.err(&format!("{id}: event Update: {message}\n"));
    }
    console.out(&format!("{}\n", inert::json(&patch::diff(&before, &after).to_json())));
    Ok(entry.exit_code)
}

fn find(client: &Client<'_>, chosen: Option<&DeploymentName>) -> Result<Value, Diagnostic> {
    let defaults = DEFAULT_NAMES.map(|name| DeploymentName { namespace: DEFAULT_NAMESPACE.into(), name: name.into() });
    let candidates = chosen.map_or(defaults.as_slice(), std::slice::from_ref);
    let get = |DeploymentName { namespace, name }| {
        client.get(&Identity { api_version: "apps/v1".into(), kind: "Deployment".into(), namespace, name }).ok()
    };
    candidates.iter().cloned().find_map(get).ok_or_else(|| {
        let names: Vec<_> = candidates.iter().map(|it| format!("`{}/{}`", it.namespace, it.name)).collect();
        Diagnostic::error("no-deployment", format!("the input holds no Deployment {}", names.join(" or "))).with_help(
            "pass the output of `kubectl get deployments -A -o yaml`, and name Kyverno's with `--deployment`",
        )
    })
}

/// Any write to the Deployment passes through the webhook, so raising a counter makes a live one fire.
fn probe(annotations: &Value) -> Result<Entry, Diagnostic> {
    let written = annotations.field(COUNTER).text();
    let count = if written.is_empty() { Some(0) } else { written.parse::<i64>().ok() };
    let next = count.and_then(|count| count.checked_add(1)).ok_or_else(|| {
        Diagnostic::error("invalid-counter", format!("`{COUNTER}` is `{written}`, not a number that can be raised"))
            .with_help("set it to \"0\", or remove it")
    })?;
    let is_active = annotations.field(ACTIVE).text() == "true";
    let recorded = annotations.get(ACTIVE).map_or_else(|| "not set".into(), Value::to_json);
    let report = format!("webhook is {} ({ACTIVE} is {recorded}); {COUNTER} raised to {next}", state(is_active));
    Ok(Entry { key: COUNTER, text: next.to_string(), event: None, report, exit_code: u8::from(!is_active) })
}

fn set(annotations: &Value, active: bool) -> Entry {
    let text = active.to_string();
    let changes = annotations.field(ACTIVE).text() != text;
    let event = changes.then(|| format!("admission control webhook active status changed to {active}"));
    let report = format!("webhook {} {}", if changes { "marked" } else { "is already marked" }, state(active));
    Entry { key: ACTIVE, text, event, report, exit_code: 0 }
}

fn state(active: bool) -> &'static str {
    if active { "active" } else { "inactive" }
}

fn at_counter(problem: Diagnostic, snapshot: &Snapshot<'_>, id: &Identity) -> Diagnostic {
    let path = value::Path::of_keys(&["metadata", "annotations", COUNTER]);
    match snapshot.position(id).and_then(|position| snapshot.existing().get(position)) {
        Some(resource) => problem.at(yaml::locate(&resource.origin, &path).value),
        None => problem,
    }
}

/// Named as Kubernetes' own recorder names events, so that one does not replace another.
fn event(deployment: &Value, message: &str, now: Timestamp) -> Value {
    let (id, metadata) = (Identity::of(deployment), deployment.field("metadata"));
    let of_type = ["apiVersion", "kind"].map(|key| (key, deployment.get(key)));
    let of_metadata = ["namespace", "name", "uid", "resourceVersion"].map(|key| (key, metadata.get(key)));
    let reference =
        of_type.into_iter().chain(of_metadata).filter_map(|(key, value)| Some((key.into(), value?.clone())));
    let time = format!("{now:.0}");
    object! {
        "apiVersion" => "v1",
        "kind" => "Event",
        "metadata" => object! { "name" => format!("{}.{:x}", id.name, now.as_nanosecond()), "namespace" => id.namespace },
        "involvedObject" => Map::from_entries(reference),
        "type" => "Normal",
        "reason" => "Update",
        "message" => message,
        "source" => object! { "component" => "kyverno-rs" },
        "count" => 1_i64,
        "firstTimestamp" => time.as_str(),
        "lastTimestamp" => time.as_str(),
    }
}

fn write(mut output: Output<'_>, name: &Str, deployment: &Value, event: Option<&Value>) -> Result<(), Diagnostic> {
    output.push(&Manifest::new(Role::Input(name.clone()), Identity::of(deployment), deployment));
    if let Some(event) = event {
        output.push(&Manifest::new(Role::Generated(name.clone()), Identity::of(event), event));
    }
    output.finish()
}
