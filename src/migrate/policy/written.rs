//! Carries over the CEL that the author wrote in `validate.cel` and in conditions.

use super::Operations;
use super::selection::plural;
use crate::cel::{Expr, Form, Guards, Known, find_names, find_null_tests};
use crate::kube::{kinds, split_api_version};
use crate::migrate::draft::{Draft, Part};
use crate::migrate::term::Sort;
use crate::migrate::{Converted, Refusal};
use crate::policy::model::{CelCheck, CelKind, List, NamedExpression, Node, Rule, Sited};
use crate::schema::Shape;
use crate::value::Str;

const NO_VALUE: &str = "a field that the rule's conditions read is missing";

/// The new kinds have no `params`, so a variable takes its place.
fn with_variable_params(text: &str) -> String {
    let mut changed = text.trim().to_owned();
    find_names(text.trim(), "params").iter().rev().for_each(|span| changed.insert_str(span.start, "variables."));
    changed
}

/// An object that the request lacks is null in a classic rule, but empty in the new kinds.
fn without_null_tests(text: &str) -> String {
    let mut changed = text.to_owned();
    for (span, name, is_negated) in find_null_tests(text, &["object", "oldObject"]).into_iter().rev() {
        changed.replace_range(span, &format!("{}has({name}.kind)", if is_negated { "" } else { "!" }));
    }
    changed
}

fn expression(text: &str) -> Expr {
    Form::Written(with_variable_params(&without_null_tests(text)).into()).into()
}

fn too_intricate(part: &Node<str>) -> Refusal {
    Refusal::new("the expression is too intricate to guard against missing fields").at(part)
}

fn know(route: &[String], subject: &Sort, operations: Operations) -> Known {
    let route = Vec::from_iter(route.iter().map(String::as_str));
    let (sort, is_required) =
        match route.as_slice() {
            ["object" | "oldObject", steps @ ..] => steps.iter().fold((subject.clone(), true), |(sort, _), key| {
                if *key == "[]" { (sort.item(), true) } else { sort.field(key) }
            }),
            _ => (Sort::Unknown, false),
        };
    let is_certain = match route.as_slice() {
        ["object"] => !operations.has("DELETE"),
        ["oldObject"] => !operations.has("CREATE") && !operations.has("CONNECT"),
        ["object" | "oldObject", "apiVersion" | "kind"] => true,
        ["object" | "oldObject", "metadata"] if subject.shape() == Shape::Any => true,
        ["namespaceObject", .., last] => matches!(*last, "metadata" | "name"),
        ["request", .., last] => route.len() <= 3 && !matches!(*last, "subResource" | "name" | "groups" | "extra"),
        [_] => true,
        _ => is_required,
    };
    let is_quantity = sort.shape() == Shape::Quantity;
    Known { is_certain, is_no_bool: !matches!(sort.shape(), Shape::Any | Shape::Boolean), is_quantity }
}

/// The policy's match conditions. One that has no value does not hold.
pub(super) fn match_conditions(list: &List<NamedExpression>, operations: Operations) -> Converted<Vec<(Str, Expr)>> {
    let know = |route: &[String]| know(route, &Sort::Unknown, operations);
    let guards = Guards::new(&know);
    let total = |own: &Node<NamedExpression>| {
        let text = guards.total(&without_null_tests(&own.expression), false);
        let text = text.ok_or_else(|| too_intricate(&own.expression))?;
        Ok((own.name.to_str(), expression(&text)))
    };
    list.iter().map(total).collect()
}

/// What a rule with `validate.cel` starts from, and adds its own to.
pub(super) struct Outline<'a> {
    pub(super) subject: &'a Sort,
    pub(super) operations: Operations,
    pub(super) is_namespaced: bool,
    pub(super) conditions: &'a mut Vec<(Str, Expr)>,
    pub(super) variables: &'a mut Vec<(Str, Expr)>,
}

/// An expression without a value fails a classic rule, but is an error in the new kinds. So each gets guards.
pub(super) fn draft(check: &CelCheck, rule: &Rule, outline: Outline<'_>) -> Converted<Draft> {
    let Outline { subject, operations, is_namespaced, conditions, variables } = outline;
    let know = |route: &[String]| know(route, subject, operations);
    let mut guards = Guards::new(&know);
    variables.extend(parameter(check, is_namespaced)?.map(|lookup| ("params".into(), lookup)));
    for own in check.variables.iter() {
        if variables.iter().any(|(name, _)| own.name.is(name)) {
            return Err(Refusal::new(format!("two variables would be named `{}`", own.name)).at(own));
        }
        guards
            .declare(&own.name, &without_null_tests(&own.expression))
            .ok_or_else(|| too_intricate(&own.expression))?;
        variables.push((own.name.to_str(), expression(&own.expression)));
    }
    let total = |text: &Node<str>, fallback| {
        guards.total(&without_null_tests(text), fallback).ok_or_else(|| too_intricate(text))
    };
    let mut validations = Vec::new();
    for own in rule.cel_preconditions.iter() {
        conditions.push((own.name.to_str(), expression(&total(&own.expression, true)?)));
        let has_value =
            guards.has_value(&without_null_tests(&own.expression)).ok_or_else(|| too_intricate(&own.expression))?;
        let fields = vec![("expression", Part::Cel(expression(&has_value))), ("message", Part::Data(NO_VALUE.into()))];
        validations.extend((!has_value.is_empty()).then_some(Part::Map(fields)));
    }
    for own in check.validations.iter() {
        let mut fields = vec![("expression", Part::Cel(expression(&total(&own.expression, false)?)))];
        let message = [&own.message, &rule.validate.message].into_iter().find(|text| !text.trim().is_empty());
        fields.extend(message.map(|text| ("message", Part::Data(text.trim().into()))));
        if !own.message_expression.trim().is_empty() {
            fields.push(("messageExpression", Part::Cel(expression(&own.message_expression))));
        }
        fields.extend(own.reason.given().map(|reason| ("reason", Part::Data(reason.written().clone()))));
        validations.push(Part::Map(fields));
    }
    let mut fields = vec![("validations", Part::List(validations))];
    if !check.audit_annotations.is_empty() {
        let annotations = check.audit_annotations.iter().map(|own| {
            let key = Part::Data(own.name.written().clone());
            Part::Map(vec![("key", key), ("valueExpression", Part::Cel(expression(&own.expression)))])
        });
        fields.push(("auditAnnotations", Part::List(annotations.collect())));
    }
    Ok(Draft { kind: CelKind::Validating, fields })
}

/// The lookup of the one parameter. Like the original, it is an error if there is none.
fn parameter(check: &CelCheck, is_namespaced: bool) -> Converted<Option<Expr>> {
    let (kind, reference) = (&check.parameter_kind, &check.parameter_ref);
    if !kind.is_given() || !reference.is_given() {
        return Ok(None);
    }
    if reference.selector.is_given() {
        return Err(Refusal::new("a ValidatingPolicy cannot run once for each parameter").at(&reference.selector));
    }
    if reference.not_found_action.is("Allow") {
        let reason = "`resource.Get` fails where there is no parameter, and cannot allow the request";
        return Err(Refusal::new(reason).at(&reference.not_found_action));
    }
    let group = split_api_version(&kind.api_version).0;
    let namespace = match kinds::builtin(group, &kind.kind) {
        _ if is_namespaced && reference.namespace.is_set() => {
            return Err(Refusal::new("a namespaced policy cannot name a namespace to read").at(&reference.namespace));
        }
        _ if is_namespaced => None,
        Some(known) if !known.namespaced => Some(Expr::text("")),
        _ if reference.namespace.is_set() => Some(Expr::text(&reference.namespace)),
        _ => Some(Expr::name("request").field("namespace")),
    };
    let mut arguments = vec![Expr::text(&kind.api_version), Expr::text(&plural(group, &kind.kind))];
    arguments.extend(namespace.into_iter().chain([Expr::text(&reference.name)]));
    Ok(Some(Expr::call("resource.Get", &arguments)))
}
