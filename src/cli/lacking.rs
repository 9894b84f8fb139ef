//! Upstream's commands that have no counterpart here, each with what to do instead.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};

use crate::source::Diagnostic;

const COMMANDS: [(&str, &str); 5] = [
    (
        "create cluster-role",
        "write it with `kubectl create clusterrole --dry-run=client -o yaml`, and add the label `rbac.kyverno.io/aggregate-to-background-controller: \"true\"`",
    ),
    ("create metrics-config", "set `metricsConfig` in the values of Kyverno's Helm chart"),
    ("docs", "read `kyverno-rs help COMMAND`, or the man pages of a release"),
    ("json", "check a JSON document with a ValidatingPolicy in JSON mode: `kyverno-rs apply POLICY --json FILE`"),
    ("oci", "it needs a registry: run `kyverno oci`, and pass the folder that it pulls to `kyverno-rs apply`"),
];

/// Says more than clap's `refusal` of `words` does, if they name one of these commands.
pub(super) fn explain(refusal: &clap::Error, words: &[OsString]) -> Option<Diagnostic> {
    let name = refusal.get(ContextKind::InvalidSubcommand).filter(|_| refusal.kind() == ErrorKind::InvalidSubcommand);
    let name = name?.to_string();
    let mut before = words.iter().skip(1).take_while(|word| **word != *name);
    let parent = before.find(|word| ["create", "jp", "cel"].iter().any(|parent| word == parent));
    let typed = parent.map_or_else(|| name.clone(), |parent| format!("{} {name}", parent.display()));
    let (_, help) = COMMANDS.iter().find(|(command, _)| *command == typed)?;
    let message = format!("`{typed}` is a command of the Kyverno CLI that kyverno-rs does not have");
    Some(Diagnostic::error("unsupported", message).with_help(*help))
}
