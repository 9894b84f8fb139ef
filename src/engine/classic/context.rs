//! Loads one `context` entry.

use super::lookups;
use super::scope::Scope;
use super::substitute::{render, with_staged};
use crate::engine::error::RuleError;
use crate::jmespath::{BUDGET, NODE_COST};
use crate::plan::classic::{ContextEntry, Query, Template};
use crate::value::{MAX_DEPTH, Value};

pub(super) fn load(entry: &ContextEntry, scope: Scope<'_>) -> Result<Value, RuleError> {
    if let Some(lookup) = &entry.lookup {
        return lookups::load(entry, lookup, scope);
    }
    match &entry.query {
        Some(query) => with_staged(query, scope, |query| variable(entry, Some(query), scope))
            .map_err(|cause| unresolved(entry, cause))?,
        None => variable(entry, None, scope),
    }
}

pub(super) fn unresolved(entry: &ContextEntry, cause: RuleError) -> RuleError {
    cause.within(format_args!("failed to substitute variables in context entry {}", entry.name))
}

fn variable(entry: &ContextEntry, query: Option<&Query>, scope: Scope<'_>) -> Result<Value, RuleError> {
    let rendered = |template: &Option<Template>| {
        let value = template.as_ref().map(|template| filled(template, scope));
        value.transpose().map_err(|cause| unresolved(entry, cause))
    };
    let default = rendered(&entry.default)?.unwrap_or_default();
    let or_default = |query: &Query, cause: RuleError| match &default {
        Value::Null => {
            Err(cause.within(format_args!("failed to apply jmespath {} to variable {}", query.text, entry.name)))
        }
        default => Ok(default.clone()),
    };
    let value = match (rendered(&entry.value)?, query) {
        (Some(value), Some(query)) => search(query, &value, scope).or_else(|cause| or_default(query, cause))?,
        (Some(value), None) => value,
        (None, Some(query)) => match scope.query(query).or_else(|cause| or_default(query, cause))? {
            Value::Null => default,
            found => found,
        },
        (None, None) => default,
    };
    if value.is_null() {
        return Err(format!("failed to add context entry for variable {} since it evaluated to nil", entry.name).into());
    }
    // Upstream stores an entry as JSON. Only a function, such as `avg` of nothing, makes a number that JSON lacks.
    if query.is_some_and(|query| query.text.contains('('))
        && let Some(number) = non_finite(&value)
    {
        return Err(format!(
            "failed to add context entry for variable {}: json: unsupported value: {number}",
            entry.name
        )
        .into());
    }
    Ok(value)
}

fn filled(template: &Template, scope: Scope<'_>) -> Result<Value, RuleError> {
    let value = render(template, scope)?.into_owned();
    let is_built = matches!(template, Template::List(_) | Template::Map(_));
    // An entry can hold the one before it twice, and so on, so it has the limits of a JMESPath result.
    if is_built && value.room_after(BUDGET, NODE_COST, MAX_DEPTH).is_none() {
        return Err(format!("its value is over the limit of {} MiB or {MAX_DEPTH} levels", BUDGET >> 20).into());
    }
    Ok(value)
}

fn non_finite(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some(*number).filter(|number| !number.is_finite()),
        Value::List(items) => items.iter().find_map(non_finite),
        _ => value.entries().iter().find_map(|(_, item)| non_finite(item)),
    }
}

/// Evaluates `query` on `input` rather than on the variables.
fn search(query: &Query, input: &Value, scope: Scope<'_>) -> Result<Value, RuleError> {
    Ok(query.expression.as_ref().map_err(String::as_str)?.search(input, scope.request.trigger)?)
}
