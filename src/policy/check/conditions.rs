//! Checks preconditions and deny conditions, which the CRD leaves untyped.

use crate::policy::schema::{Findings, Mark, describe};
use crate::source::spelling::suggest;
use crate::value::Value;

const OPERATORS: [&str; 18] = [
    "Equals",
    "NotEquals",
    "AnyIn",
    "AllIn",
    "AnyNotIn",
    "AllNotIn",
    "GreaterThan",
    "GreaterThanOrEquals",
    "LessThan",
    "LessThanOrEquals",
    "DurationGreaterThan",
    "DurationGreaterThanOrEquals",
    "DurationLessThan",
    "DurationLessThanOrEquals",
    "Equal",
    "NotEqual",
    "In",
    "NotIn",
];

const OPERATIONS: [&str; 4] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

/// Checks the conditions of a rule.
pub(super) fn check(block: &Value, findings: &mut Findings) {
    check_operators(block, findings);
    for condition in conditions(block).filter(|condition| condition.as_map().is_some()) {
        for key in ["key", "value"].into_iter().filter(|key| field(condition, key).is_null()) {
            let help = format!("set `{key}`; an empty one is written `\"\"`");
            findings.refuse(Mark::Key(condition), "missing-field", format!("the condition has no `{key}`"), help);
        }
        check_operations(condition, findings);
    }
}

/// Checks the conditions of a `foreach`. Upstream quirk: these may lack a key or a value.
pub(super) fn check_operators(block: &Value, findings: &mut Findings) {
    let mut refuse_type = |node: &Value, expected: &str| {
        let help = "under `any` or `all`, start each condition with `- key:`";
        findings.refuse(Mark::Key(node), "wrong-type", format!("expected {expected}, not {}", describe(node)), help);
    };
    for list in [field(block, "any"), field(block, "all")] {
        if !matches!(list, Value::Null | Value::List(_)) {
            refuse_type(list, "a list of conditions");
        }
    }
    if !matches!(block, Value::Null | Value::List(_) | Value::Map(_)) {
        refuse_type(block, "`any` or `all`");
    }
    for condition in conditions(block).filter(|condition| condition.as_map().is_none()) {
        refuse_type(condition, "a condition");
    }
    for condition in conditions(block).filter(|condition| condition.as_map().is_some()) {
        match field(condition, "operator") {
            Value::Null => {
                let help = "set `operator`, for example to `Equals`";
                findings.refuse(Mark::Key(condition), "missing-field", "the condition has no `operator`", help);
            }
            operator if OPERATORS.contains(&operator.text()) => {}
            operator => {
                let name = operator.to_text();
                let message = format!("unknown operator `{name}`");
                findings.refuse(Mark::Value(operator), "unknown-operator", message, suggest(&name, &OPERATORS));
            }
        }
    }
}

fn conditions(block: &Value) -> impl Iterator<Item = &Value> {
    block.items().iter().chain(field(block, "any").items()).chain(field(block, "all").items())
}

/// Upstream quirk: Go's JSON decoder reads these fields, and it ignores case.
fn field<'a>(map: &'a Value, name: &str) -> &'a Value {
    let entry = map.entries().iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    entry.map_or_else(|| map.field(name), |(_, value)| value)
}

fn check_operations(condition: &Value, findings: &mut Findings) {
    if !field(condition, "key").text().bytes().filter(|byte| *byte != b' ').eq("{{request.operation}}".bytes()) {
        return;
    }
    let value = field(condition, "value");
    if value.is_null() || (value.text().starts_with("{{") && value.text().ends_with("}}")) {
        return;
    }
    for operation in value.as_list().unwrap_or(std::slice::from_ref(value)) {
        if !OPERATIONS.contains(&operation.text()) {
            let name = operation.to_text();
            let message = format!("`request.operation` is never `{name}`");
            findings.refuse(Mark::Value(operation), "invalid-value", message, suggest(&name, &OPERATIONS));
        }
    }
}
