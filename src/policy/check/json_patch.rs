//! Checks the text of a `patchesJson6902`.

use super::variables::fill_in;
use crate::policy::model::{Faults, Mark, Node, describe};
use crate::policy::variables;
use crate::source::spelling::suggest;
use crate::value::Value;
use crate::yaml;

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// Stands for a variable while a JSON patch is read.
const PLACEHOLDER: &str = "kyvernovariable";

pub(super) fn check(patch: &Node<str>, faults: &mut Faults) {
    const SHAPE_HELP: &str = "write a list of operations, each with `op`, `path` and, where it applies, `value`";
    if patch.is_empty() {
        return;
    }
    let spans = variables::find(patch);
    let operations = match yaml::parse_str(&fill_in(patch, &spans, PLACEHOLDER)) {
        Ok(operations @ (Value::List(_) | Value::Null)) => operations,
        Ok(other) => {
            let message = format!("the JSON patch must be a list, not {}", describe(&other));
            faults.refuse(Mark::Key(patch), "invalid-patch", message, SHAPE_HELP);
            return;
        }
        Err(cause) => {
            let message = format!("the JSON patch is not valid YAML: {cause}");
            faults.refuse(Mark::Key(patch), "invalid-patch", message, SHAPE_HELP);
            return;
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
            let mark = if path.is_empty() { Mark::Key(patch) } else { Mark::text(patch, path) };
            faults.refuse(mark, "invalid-patch", message, format!("add `{key}`"));
        }
        if operation.get("op").is_some() && !OPERATIONS.contains(&name) {
            let message = format!("unknown JSON patch operation `{name}`");
            faults.refuse(Mark::text(patch, name), "invalid-patch", message, suggest(name, &OPERATIONS));
        }
        if operation.get("path").is_some() && !path.starts_with('/') {
            let message = format!("the path of operation {number} of the JSON patch does not start with `/`");
            faults.refuse(Mark::text(patch, path), "invalid-patch", message, "write it as in `/spec/replicas`");
        }
    }
    if operations.items().iter().any(|operation| operation.field("path").text().contains(PLACEHOLDER)) {
        check_path_variables(patch, faults);
    }
}

/// Upstream quirk: variables in paths go unnoticed when the patch is no YAML until they are filled in.
fn check_path_variables(patch: &Node<str>, faults: &mut Faults) {
    let Ok(operations) = yaml::parse_str(patch) else { return };
    for path in operations.items().iter().map(|operation| operation.field("path").text()) {
        if !variables::find(path).is_empty() {
            let message = "the path of a JSON patch cannot have variables";
            let help = "move the patch into a `foreach`, or use `patchStrategicMerge`";
            faults.refuse(Mark::text(patch, path), "forbidden-variable", message, help);
        }
    }
}
