//! Checks the body of a `validate` rule.

use super::{conditions, fields, pod_security};
use crate::pattern::Anchor;
use crate::policy::model::{AtSite, CelCheck, Faults, Mark, Node, Site, Sited, Validation, ValidationLoop, describe};
use crate::value::Value;

pub(super) fn check(validate: &Node<Validation>, faults: &mut Faults) {
    let checks = &validate.checks;
    let bodies: [&dyn AtSite; 7] = [
        &checks.pattern,
        &checks.any_pattern,
        &checks.deny,
        &checks.loops,
        &validate.pod_security,
        &validate.cel,
        &validate.manifests,
    ];
    if validate.assert.is_given() && !bodies.iter().any(|body| body.is_given()) {
        let help = "write the check as a `pattern`, `deny` or `cel`";
        faults.refuse(Mark::Key(&validate.assert), "removed-field", "`assert` is no longer evaluated", help);
    } else {
        fields::exactly_one_where(validate, "`validate`", &bodies.map(|body| (body, body.is_given())), faults);
    }
    require_list(&checks.any_pattern, faults);
    for pattern in checks.patterns() {
        check_anchors(pattern, faults);
        check_label_types(pattern, faults);
    }
    conditions::check(&checks.deny.conditions, faults);
    // Upstream quirk: only the outermost loops must be complete, and only the first pattern's labels are checked.
    for each in checks.loops.iter() {
        let (what, own) = ("the `foreach` entry", &each.checks);
        fields::require(what, &[&each.list], faults);
        fields::exactly_one(each, what, &[&own.pattern, &own.any_pattern, &own.deny, &own.loops], faults);
        check_loop(each, faults);
    }
    if let Some(pattern) = checks.loops.iter().map(|each| &each.checks.pattern).find(|pattern| pattern.is_map()) {
        check_label_types(pattern, faults);
    }
    pod_security::check(&validate.pod_security.exclusions, &validate.pod_security.level, faults);
    check_cel(&validate.cel, faults);
}

/// For a list that the CRD leaves untyped.
pub(super) fn require_list(node: &dyn AtSite, faults: &mut Faults) {
    if !matches!(node.written(), Value::Null | Value::List(_)) {
        let message = format!("`{}` must be a list, not {}", node.key(), describe(node.written()));
        faults.refuse(Mark::Key(node), "wrong-type", message, "start each item with `- `");
    }
}

/// Checks the conditions of a `foreach` entry, at every depth.
fn check_loop(each: &ValidationLoop, faults: &mut Faults) {
    conditions::check_operators(&each.gate.preconditions, faults);
    conditions::check_operators(&each.checks.deny.conditions, faults);
    require_list(&each.checks.loops, faults);
    each.checks.loops.iter().for_each(|inner| check_loop(inner, faults));
}

fn check_anchors(pattern: &Node<Value>, faults: &mut Faults) {
    let misplaced = |key: &str, child: &Value| match Anchor::parse(key)?.0 {
        Anchor::AddIfAbsent => {
            Some(("cannot validate", "`+( )` belongs in `mutate`; for an optional field, use `=( )`"))
        }
        Anchor::Existence if child.items().is_empty() => {
            Some(("must hold a list with at least one pattern", "use `^( )` on lists only"))
        }
        _ => None,
    };
    for entry in pattern.find_all(|key, child| misplaced(key, child).is_some()) {
        if let Some((cause, help)) = misplaced(entry.key(), entry.written()) {
            faults.refuse(Mark::Key(&entry), "misplaced-anchor", format!("`{}` {cause}", entry.key()), help);
        }
    }
}

/// Labels and annotations in a pattern or a patch must be strings.
pub(super) fn check_label_types(pattern: &Node<Value>, faults: &mut Faults) {
    let non_strings = |keys: &[&str]| -> Vec<Site> {
        let is_written = keys.iter().try_fold(&**pattern, |owner, key| owner.get(key)).is_some();
        let metadata = is_written.then(|| keys.iter().fold(pattern.site().clone(), |owner, key| owner.field(key)));
        let maps = metadata.iter().flat_map(|metadata| ["labels", "annotations"].map(|key| metadata.field(key)));
        maps.flat_map(|map| map.entries()).filter(|entry| entry.written().as_str().is_none()).collect()
    };
    let has = |key: &str| pattern.get(key);
    let own = has("metadata").and_then(Value::as_map).map(|_| non_strings(&["metadata"]));
    let template = has("spec").map(|_| non_strings(&["spec", "template", "metadata"]));
    // Upstream quirk: it looks at one of the two, at random, so a policy is surely refused only if both are wrong.
    if own.iter().chain(&template).all(|wrong| !wrong.is_empty()) {
        for entry in own.iter().chain(&template).flatten() {
            let (key, found) = (entry.key(), describe(entry.written()));
            let message = format!("the label or annotation `{key}` must be a string, not {found}");
            faults.refuse(Mark::Value(entry), "wrong-type", message, "put the value in quotes");
        }
    }
}

fn check_cel(cel: &CelCheck, faults: &mut Faults) {
    for validation in cel.validations.iter() {
        fields::require("the validation", &[&validation.expression], faults);
    }
    for annotation in cel.audit_annotations.iter() {
        fields::require("the audit annotation", &[&annotation.name, &annotation.expression], faults);
    }
    let (kind, reference) = (&cel.parameter_kind, &cel.parameter_ref);
    if kind.is_map() {
        fields::require("`paramKind`", &[&kind.api_version, &kind.kind], faults);
        fields::require("`cel`", &[reference], faults);
    }
    if reference.is_map() {
        fields::exactly_one(reference, "`paramRef`", &[&reference.name, &reference.selector], faults);
        fields::require("`paramRef`", &[&reference.not_found_action], faults);
        fields::require("`cel`", &[kind], faults);
    }
}
