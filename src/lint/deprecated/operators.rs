//! The old operators of conditions.

use super::{Outdated, set};
use crate::jmespath::Expression;
use crate::kube::wildcard::has_wildcard;
use crate::pattern;
use crate::policy::model::{AtSite, Condition, Conditions, Sited};
use crate::policy::variables;
use crate::schema::Shape;
use crate::schema::typed::Typed;
use crate::source::Diagnostic;
use crate::value::{Path, Value};

/// Each old operator, with its heir and the help.
const OPERATORS: [(&str, &str, &str); 4] = [
    ("Equal", "Equals", "use `Equals`"),
    ("NotEqual", "NotEquals", "use `NotEquals`"),
    ("In", "AllIn", "use `AllIn` or `AnyIn`"),
    ("NotIn", "AnyNotIn", "use `AnyNotIn` or `AllNotIn`"),
];

/// The strings that every request has, whatever its kind.
#[rustfmt::skip]
const STRINGS: [&str; 12] = [
    "request.operation", "request.name", "request.namespace", "request.kind.kind", "request.userInfo.username",
    "request.object.kind", "request.object.apiVersion", "request.object.metadata.name",
    "request.object.metadata.namespace", "request.subResource", "serviceAccountName", "serviceAccountNamespace",
];

/// `scalars` are the paths of the variables that stand for a single value.
pub(in crate::lint) fn conditions(conditions: &Conditions, scalars: &[Path], found: &mut Vec<Outdated>) {
    for condition in conditions.iter() {
        let operator = &condition.operator;
        if let Some(&(old, new, help)) = OPERATORS.iter().find(|(old, ..)| operator.is(old)) {
            let obstacle = if old.ends_with("In") { set_difference(condition, scalars) } else { None };
            found.push(Outdated {
                site: operator.site().clone(),
                finding: Diagnostic::warning("deprecated-operator", format!("`{old}` is deprecated")).with_help(help),
                rewrite: obstacle.map_or_else(|| Ok(vec![set(operator, &new.into())]), Err),
            });
        }
    }
}

/// How the heir of `In` or `NotIn` may judge otherwise.
fn set_difference(condition: &Condition, scalars: &[Path]) -> Option<&'static str> {
    let (key, value) = (condition.left.written(), condition.right.written());
    let is_plain = |item: &Value| item.as_str().is_some_and(|text| !has_wildcard(text) && !text.contains("{{"));
    let is_plain_list = |list: &Value| list.as_list().is_some_and(|items| items.iter().all(is_plain));
    let text = value.text();
    let is_whole_variable = |text: &str| text.starts_with("{{") && text.ends_with("}}") || text.starts_with("$(");
    let is_one = match key {
        Value::String(text) if is_whole_variable(text) && variables::find(text).len() < 2 => {
            scalars.contains(&condition.left.path())
        }
        // The variables inside a variable make its name.
        Value::String(text) => {
            !is_whole_variable(text) || variables::find(text).first().is_some_and(|it| it.start == 0)
        }
        other => other.as_list().is_none(),
    };
    let is_read_alike = || match Value::from_json(text) {
        _ if text.contains("{{") || text.contains("$(") || pattern::is_range(text) => false,
        parsed => parsed.is_ok() || value.as_str().is_none() || condition.operator.is("In"),
    };
    if !is_one {
        let reason = "the key may be a list, in whose items only the new operators read wildcards";
        (!is_plain_list(key) || !is_plain_list(value)).then_some(reason)
    } else {
        (!is_read_alike()).then_some("the value may be a string, which the new operators read as a range or a member")
    }
}

/// Whether the JMESPath `query` gives no list, for variables of the type `names`.
pub(in crate::lint) fn is_scalar_query(query: &str, names: &Typed) -> bool {
    query.split("||").map(str::trim).all(|choice| {
        let Ok(expression) = Expression::parse(choice) else { return false };
        let is_path = !choice.contains(['|', '[', '*', '(', '&']);
        let is_entry =
            |map: &str| choice.strip_prefix("request.object.metadata.").is_some_and(|it| it.starts_with(map));
        let is_text =
            choice.starts_with('\'') || STRINGS.contains(&choice) || is_entry("labels.") || is_entry("annotations.");
        let shape = expression.inspect(names).result.shape();
        is_path && (is_text || shape.is_some_and(|shape| !matches!(shape, Shape::List | Shape::Any)))
    })
}
