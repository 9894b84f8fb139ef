//! Checks the body of a `mutate` rule.

use super::variables::fill_in;
use super::{Policy, fields, validate};
use crate::policy::schema::{Findings, Mark, describe};
use crate::policy::variables;
use crate::source::spelling::suggest;
use crate::value::Value;
use crate::yaml;

const BODIES: [&str; 3] = ["patchStrategicMerge", "patchesJson6902", "foreach"];

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// Stands for a variable while a JSON patch is read.
const PLACEHOLDER: &str = "kyvernovariable";

pub(super) fn check(mutate: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    fields::at_most_one(mutate, "`mutate`", &BODIES, findings);
    let loops = mutate.field("foreach").items();
    check_loops(loops, findings);
    validate::check_loop_conditions(loops, findings);
    let mut patches = std::iter::once(mutate).chain(loops).map(|owner| owner.field("patchStrategicMerge"));
    if let Some(patch) = patches.find(|patch| patch.as_map().is_some()) {
        validate::check_label_types(patch, findings);
    }
    // Upstream quirk: a JSON patch inside a `foreach` is not checked, and so may have variables in its paths.
    check_json_patch(mutate.field("patchesJson6902"), findings);
    check_targets(mutate, policy, findings);
}

fn check_loops(loops: &[Value], findings: &mut Findings) {
    for each in loops {
        fields::exactly_one(each, "the `foreach` entry", &BODIES, findings);
        if let inner @ [_, ..] = each.field("foreach").items() {
            for key in ["context", "preconditions"].into_iter().filter(|key| fields::is_set(each.field(key))) {
                let message = format!("a `foreach` entry that holds another cannot have `{key}`");
                findings.refuse(Mark::Key(each.field(key)), "conflicting-fields", message, "move it to the inner one");
            }
            // Upstream quirk: the entries after the first nested one are not checked.
            return check_loops(inner, findings);
        }
    }
}

fn check_targets(mutate: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let targets = mutate.field("targets").items();
    let on_update = |owner: &Value| owner.field("mutateExistingOnPolicyUpdate").as_bool() == Some(true);
    if targets.is_empty() && (on_update(mutate) || on_update(policy.spec)) {
        let message = "`mutateExistingOnPolicyUpdate` is set, but `mutate` has no `targets`";
        findings.refuse(Mark::Key(mutate), "missing-field", message, "list the resources to change in `targets`");
    }
    for namespace in targets.iter().map(|target| target.field("namespace")).filter(|name| fields::is_set(name)) {
        if let Some(own) = policy.confined_against(namespace.text()) {
            let message = format!("a `Policy` in `{own}` cannot change resources in `{}`", namespace.text());
            let help = "remove `namespace`, or use a `ClusterPolicy`";
            findings.refuse(Mark::Value(namespace), "outside-namespace", message, help);
        }
    }
}

fn check_json_patch(patch: &Value, findings: &mut Findings) {
    const SHAPE_HELP: &str = "write a list of operations, each with `op`, `path` and, where it applies, `value`";
    if patch.text().is_empty() {
        return;
    }
    let spans = variables::find(patch.text());
    let operations = match yaml::parse_str(&fill_in(patch.text(), &spans, PLACEHOLDER)) {
        Ok(operations @ (Value::List(_) | Value::Null)) => operations,
        Ok(other) => {
            let message = format!("the JSON patch must be a list, not {}", describe(&other));
            return findings.refuse(Mark::Key(patch), "invalid-patch", message, SHAPE_HELP);
        }
        Err(cause) => {
            let message = format!("the JSON patch is not valid YAML: {cause}");
            return findings.refuse(Mark::Key(patch), "invalid-patch", message, SHAPE_HELP);
        }
    };
    for (number, operation) in (1_usize..).zip(operations.items()) {
        let (name, path) = (operation.field("op").text(), operation.field("path").text());
        let operand = match name {
            "add" | "replace" | "test" => Some("value"),
            "move" | "copy" => Some("from"),
            _ => None,
        };
        for key in ["op", "path"].into_iter().chain(operand).filter(|key| operation.get(key).is_none()) {
            let message = format!("operation {number} of the JSON patch has no `{key}`");
            let mark = if path.is_empty() { Mark::Key(patch) } else { Mark::Text(patch, path) };
            findings.refuse(mark, "invalid-patch", message, format!("add `{key}`"));
        }
        if operation.get("op").is_some() && !OPERATIONS.contains(&name) {
            let message = format!("unknown JSON patch operation `{name}`");
            findings.refuse(Mark::Text(patch, name), "invalid-patch", message, suggest(name, &OPERATIONS));
        }
        if operation.get("path").is_some() && !path.starts_with('/') {
            let message = format!("the path of operation {number} of the JSON patch does not start with `/`");
            findings.refuse(Mark::Text(patch, path), "invalid-patch", message, "write it as in `/spec/replicas`");
        }
    }
    if operations.items().iter().any(|operation| operation.field("path").text().contains(PLACEHOLDER)) {
        check_path_variables(patch, findings);
    }
}

/// Upstream quirk: variables in paths go unnoticed when the patch is no YAML until they are filled in.
fn check_path_variables(patch: &Value, findings: &mut Findings) {
    let Ok(operations) = yaml::parse_str(patch.text()) else { return };
    for path in operations.items().iter().map(|operation| operation.field("path").text()) {
        if !variables::find(path).is_empty() {
            let message = "the path of a JSON patch cannot have variables";
            let help = "move the patch into a `foreach`, or use `patchStrategicMerge`";
            findings.refuse(Mark::Text(patch, path), "forbidden-variable", message, help);
        }
    }
}
