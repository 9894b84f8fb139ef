//! Checks the body of a `validate` rule.

use super::{conditions, fields};
use crate::pattern::Anchor;
use crate::policy::schema::{Findings, Mark, describe};
use crate::value::{Str, Value};

const BODIES: [&str; 7] = ["pattern", "anyPattern", "deny", "foreach", "podSecurity", "cel", "manifests"];

const POD_CONTROLS: [&str; 4] = ["Host Namespaces", "HostPath Volumes", "Sysctls", "Volume Types"];
const CONTAINER_CONTROLS: [&str; 5] =
    ["Capabilities", "Privileged Containers", "Host Ports", "/proc Mount Type", "Privilege Escalation"];
const RESTRICTED_CONTROLS: [&str; 4] =
    ["Volume Types", "Privilege Escalation", "Running as Non-root", "Running as Non-root user"];

pub(super) fn check(validate: &Value, findings: &mut Findings) {
    if BODIES.iter().all(|body| validate.field(body).is_null()) && !validate.field("assert").is_null() {
        let help = "write the check as a `pattern`, `deny` or `cel`";
        findings.refuse(Mark::Key(validate.field("assert")), "removed-field", "`assert` is no longer evaluated", help);
    } else {
        fields::exactly_one_where(validate, "`validate`", &BODIES, |body| !validate.field(body).is_null(), findings);
    }
    let alternatives = validate.field("anyPattern");
    require_list(alternatives, "anyPattern", findings);
    for pattern in std::iter::once(validate.field("pattern")).chain(alternatives.items()) {
        check_anchors(pattern, findings);
        check_label_types(pattern, findings);
    }
    conditions::check(validate.field("deny").field("conditions"), findings);
    let loops = validate.field("foreach").items();
    // Upstream quirk: only the outermost loops must be complete, and only the first pattern's labels are checked.
    for each in loops {
        fields::require(each, "the `foreach` entry", &["list"], findings);
        fields::exactly_one(each, "the `foreach` entry", &["pattern", "anyPattern", "deny", "foreach"], findings);
    }
    if let Some(pattern) = loops.iter().map(|each| each.field("pattern")).find(|pattern| pattern.as_map().is_some()) {
        check_label_types(pattern, findings);
    }
    check_loop_conditions(loops, findings);
    check_pod_security(validate.field("podSecurity"), findings);
    check_cel(validate.field("cel"), findings);
}

fn require_list(node: &Value, name: &str, findings: &mut Findings) {
    if !matches!(node, Value::Null | Value::List(_)) {
        let message = format!("`{name}` must be a list, not {}", describe(node));
        findings.refuse(Mark::Key(node), "wrong-type", message, "start each item with `- `");
    }
}

/// Checks the conditions of `foreach` loops, at every depth.
pub(super) fn check_loop_conditions(loops: &[Value], findings: &mut Findings) {
    for each in loops {
        conditions::check_operators(each.field("preconditions"), findings);
        conditions::check_operators(each.field("deny").field("conditions"), findings);
        require_list(each.field("foreach"), "foreach", findings);
        check_loop_conditions(each.field("foreach").items(), findings);
    }
}

fn check_anchors(pattern: &Value, findings: &mut Findings) {
    for (key, child) in pattern.entries() {
        match Anchor::parse(key).map(|(anchor, _)| anchor) {
            Some(Anchor::AddIfAbsent) => {
                let help = "`+( )` belongs in `mutate`; for an optional field, use `=( )`";
                findings.refuse(Mark::Key(child), "misplaced-anchor", format!("`{key}` cannot validate"), help);
            }
            Some(Anchor::Existence) if child.items().is_empty() => {
                let message = format!("`{key}` must hold a list with at least one pattern");
                findings.refuse(Mark::Key(child), "misplaced-anchor", message, "use `^( )` on lists only");
            }
            _ => {}
        }
        check_anchors(child, findings);
    }
    pattern.items().iter().for_each(|item| check_anchors(item, findings));
}

/// Labels and annotations in a pattern or a patch must be strings.
pub(super) fn check_label_types(pattern: &Value, findings: &mut Findings) {
    fn non_strings(metadata: &Value) -> impl Iterator<Item = &(Str, Value)> {
        let entries = metadata.field("labels").entries().iter().chain(metadata.field("annotations").entries());
        entries.filter(|(_, value)| value.as_str().is_none())
    }
    let own = pattern.get("metadata").filter(|metadata| metadata.as_map().is_some());
    let template = pattern.get("spec").map(|spec| spec.field("template").field("metadata"));
    // Upstream quirk: it looks at one of the two, at random, so a policy is surely refused only if both are wrong.
    if own.into_iter().chain(template).all(|metadata| non_strings(metadata).next().is_some()) {
        for (key, value) in own.into_iter().chain(template).flat_map(non_strings) {
            let message = format!("the label or annotation `{key}` must be a string, not {}", describe(value));
            findings.refuse(Mark::Value(value), "wrong-type", message, "put the value in quotes");
        }
    }
}

fn check_pod_security(pod_security: &Value, findings: &mut Findings) {
    for exclusion in pod_security.field("exclude").items() {
        let (control, images) = (exclusion.field("controlName").text(), exclusion.field("images"));
        if CONTAINER_CONTROLS.contains(&control) && !fields::is_set(images) {
            let message = format!("`{control}` is a control on containers, so its exclusion needs `images`");
            findings.refuse(Mark::Key(exclusion), "missing-field", message, "add `images: [\"*\"]` to exclude all");
        }
        if POD_CONTROLS.contains(&control) && fields::is_set(images) {
            let message = format!("`{control}` is a control on the whole pod, so its exclusion cannot have `images`");
            findings.refuse(Mark::Key(images), "conflicting-fields", message, "remove `images`");
        }
        if ["restrictedField", "values"].iter().any(|key| fields::is_set(exclusion.field(key))) {
            fields::require(exclusion, "the exclusion", &["restrictedField", "values"], findings);
        }
        if pod_security.field("level").text() == "baseline" && RESTRICTED_CONTROLS.contains(&control) {
            let message = format!("`{control}` is not a control of the `baseline` level");
            let help = "remove the exclusion, or use `level: restricted`";
            findings.refuse(fields::mark(exclusion, "controlName"), "invalid-value", message, help);
        }
    }
}

fn check_cel(cel: &Value, findings: &mut Findings) {
    for validation in cel.field("expressions").items() {
        fields::require(validation, "the validation", &["expression"], findings);
    }
    for annotation in cel.field("auditAnnotations").items() {
        fields::require(annotation, "the audit annotation", &["key", "valueExpression"], findings);
    }
    if let kind @ Value::Map(_) = cel.field("paramKind") {
        fields::require(kind, "`paramKind`", &["apiVersion", "kind"], findings);
        fields::require(cel, "`cel`", &["paramRef"], findings);
    }
    if let reference @ Value::Map(_) = cel.field("paramRef") {
        fields::exactly_one(reference, "`paramRef`", &["name", "selector"], findings);
        fields::require(reference, "`paramRef`", &["parameterNotFoundAction"], findings);
        fields::require(cel, "`cel`", &["paramKind"], findings);
    }
}
