//! Carries over the CEL that the author wrote in `validate.cel` and in conditions.

use super::selection::plural;
use crate::cel::{Expr, Form, find_names};
use crate::kube::{kinds, split_api_version};
use crate::migrate::draft::{Draft, Part};
use crate::migrate::{Converted, Refusal};
use crate::policy::model::{CelCheck, CelKind, CelValidation, List, NamedExpression, Node, Rule, Sited};
use crate::value::Str;

/// The new kinds have no `params`, so a variable takes its place.
fn expression(text: &str) -> Expr {
    let mut text = text.trim().to_owned();
    find_names(&text.clone(), "params").iter().rev().for_each(|span| text.insert_str(span.start, "variables."));
    Form::Written(text.into()).into()
}

pub(super) fn named(list: &List<NamedExpression>) -> Vec<(Str, Expr)> {
    list.iter().map(|own| (own.name.to_str(), expression(&own.expression))).collect()
}

/// `variables` gets those of the check.
pub(super) fn draft(
    check: &CelCheck,
    rule: &Rule,
    is_namespaced: bool,
    variables: &mut Vec<(Str, Expr)>,
) -> Converted<Draft> {
    variables.extend(parameter(check, is_namespaced)?.map(|lookup| ("params".into(), lookup)));
    for (index, variable) in named(&check.variables).into_iter().enumerate() {
        if variables.iter().any(|(name, _)| *name == variable.0) {
            let refusal = Refusal::new(format!("two variables would be named `{}`", variable.0));
            return Err(refusal.at(check.variables.get(index).map_or(&check.variables as &dyn Sited, |own| own)));
        }
        variables.push(variable);
    }
    let validation = |own: &Node<CelValidation>| {
        let mut fields = vec![("expression", Part::Cel(expression(&own.expression)))];
        let message = [&own.message, &rule.validate.message].into_iter().find(|text| !text.trim().is_empty());
        fields.extend(message.map(|text| ("message", Part::Data(text.trim().into()))));
        if !own.message_expression.trim().is_empty() {
            fields.push(("messageExpression", Part::Cel(expression(&own.message_expression))));
        }
        fields.extend(own.reason.given().map(|reason| ("reason", Part::Data(reason.written().clone()))));
        Part::Map(fields)
    };
    let mut fields = vec![("validations", Part::List(check.validations.iter().map(validation).collect()))];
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
