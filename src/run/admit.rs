//! The work of `admit`: prints each object as the first webhook of a cluster would see it.

use std::path::PathBuf;

use super::load::{Part, Rereadable, cluster_state, inputs_noting_empty, parts};
use super::{Console, Loader};
use crate::cluster::Snapshot;
use crate::kube::{Identity, Resource};
use crate::schema::server;
use crate::source::{Diagnostic, inert};
use crate::yaml;

/// What one document gives: a line of JSON for each object that the server can decode.
#[derive(Default)]
struct Printed {
    lines: Vec<String>,
    problems: Vec<Diagnostic>,
}

/// Prints one JSON array, with an object on each line. The console learns of all that goes wrong.
pub(crate) fn print(resources: &[PathBuf], state: &[PathBuf], loader: &Loader, console: &mut Console) {
    let (existing, mut problems) = cluster_state::index(Vec::new(), state, loader);
    let discovered = loader.discover_resources(resources);
    let is_state_usable = !problems.iter().any(Diagnostic::is_error);
    problems.extend(discovered.problems);
    let input = Rereadable::new(discovered.files, &mut problems);
    console.diagnose_all(&problems);
    if !is_state_usable {
        return;
    }
    let search = |needle: &str| input.search(needle);
    let cluster = Snapshot::new(existing, &search, "default".into());
    let mut is_first = true;
    console.out_verbatim("[");
    // They wait for the array's end, since a terminal would show them in the middle of a line.
    problems.clear();
    let deliver = |printed: Printed| {
        problems.extend(printed.problems);
        for line in &printed.lines {
            console.out_verbatim(if std::mem::take(&mut is_first) { "\n" } else { ",\n" });
            console.out_verbatim(line);
        }
    };
    let parts = parts(inputs_noting_empty(input.files()), loader.threads);
    loader.threads.in_order(parts, |part| admitted(part, &cluster), deliver);
    console.out_verbatim("\n]\n");
    console.diagnose_all(&problems);
}

fn admitted(part: Result<Part, Diagnostic>, cluster: &Snapshot<'_>) -> Printed {
    let found = match part {
        Ok(part) => part.objects(),
        Err(problem) => return Printed { problems: vec![problem], ..Printed::default() },
    };
    let mut printed = Printed { problems: found.problems, ..Printed::default() };
    for resource in &found.resources {
        let admitted = server::admit(&resource.value, cluster);
        printed.problems.extend((!admitted.has_schema).then(|| no_schema(resource)));
        printed.problems.extend(admitted.diagnostics(&resource.origin));
        if admitted.mistyped.is_empty() {
            printed.lines.push(inert::json(&admitted.object.to_json()).into_owned());
        }
    }
    printed
}

fn no_schema(resource: &Resource) -> Diagnostic {
    let Identity { api_version, kind, .. } = Identity::of(&resource.value);
    let message = format!("Kubernetes 1.34 serves no `{kind}` in `{api_version}`, so only its metadata is decoded");
    let help = "if it is a custom kind, give its CustomResourceDefinition with `--cluster-state`";
    Diagnostic::notice("no-schema", message).at(yaml::start(&resource.origin)).with_help(help)
}
