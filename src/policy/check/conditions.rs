//! Checks preconditions and deny conditions, which the CRD leaves untyped.

use crate::policy::model::{AtSite, Condition, Conditions, Faults, Mark, Node, Sited, describe};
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
pub(super) fn check(block: &Node<Conditions>, faults: &mut Faults) {
    check_operators(block, faults);
    for condition in block.iter().filter(|condition| condition.is_map()) {
        for operand in [&condition.left, &condition.right].into_iter().filter(|operand| !operand.is_given()) {
            let key = operand.key();
            let help = format!("set `{key}`; an empty one is written `\"\"`");
            let message = format!("the condition has no `{key}`");
            faults.refuse(Mark::Key(condition), "missing-field", message, help).rests_on([operand as &dyn AtSite]);
        }
        check_operations(condition, faults);
    }
}

/// Checks the conditions of a `foreach`. Upstream quirk: these may lack a key or a value.
pub(super) fn check_operators(block: &Node<Conditions>, faults: &mut Faults) {
    let mut refuse_type = |node: &dyn AtSite, expected: &str| {
        let help = "under `any` or `all`, start each condition with `- key:`";
        let message = format!("expected {expected}, not {}", describe(node.written()));
        faults.refuse(Mark::Key(node), "wrong-type", message, help);
    };
    for list in [&block.any, &block.all] {
        if !matches!(list.written(), Value::Null | Value::List(_)) {
            refuse_type(list, "a list of conditions");
        }
    }
    if !matches!(block.written(), Value::Null | Value::List(_) | Value::Map(_)) {
        refuse_type(block, "`any` or `all`");
    }
    block.iter().filter(|condition| !condition.is_map()).for_each(|condition| refuse_type(condition, "a condition"));
    for condition in block.iter().filter(|condition| condition.is_map()) {
        let operator = &condition.operator;
        if !operator.is_given() {
            let (message, help) = ("the condition has no `operator`", "set `operator`, for example to `Equals`");
            faults.refuse(Mark::Key(condition), "missing-field", message, help).rests_on([operator as &dyn AtSite]);
        } else if !OPERATORS.contains(&&**operator) {
            let name = operator.written().to_text();
            let message = format!("unknown operator `{name}`");
            faults.refuse(Mark::Value(operator), "unknown-operator", message, suggest(&name, &OPERATORS));
        }
    }
}

fn check_operations(condition: &Condition, faults: &mut Faults) {
    if !condition.left.text().bytes().filter(|byte| *byte != b' ').eq("{{request.operation}}".bytes()) {
        return;
    }
    let value = &condition.right;
    if !value.is_given() || (value.text().starts_with("{{") && value.text().ends_with("}}")) {
        return;
    }
    let alone = value.as_list().is_none().then(|| value.site().clone());
    for operation in value.site().items().chain(alone).filter(|operation| !OPERATIONS.contains(&operation.text())) {
        let name = operation.written().to_text();
        let message = format!("`request.operation` is never `{name}`");
        faults.refuse(Mark::Value(&operation), "invalid-value", message, suggest(&name, &OPERATIONS));
    }
}
