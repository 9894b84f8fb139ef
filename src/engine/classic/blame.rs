//! Works out which field of the resource a failed condition is about. It runs only for failures.

use super::operators;
use super::scope::{Binding, Element, Scope};
use super::substitute::render;
use crate::engine::outcome::Offence;
use crate::plan::classic::{Condition, Operator, Query, Staged, Template};
use crate::value::{Path, Step, Value};

const MAX_OPERAND_CHARS: usize = 60;

/// The field that `condition` reads, with the comparison as its label.
pub(super) fn condition_field(condition: &Condition, scope: Scope<'_>) -> Option<Offence> {
    let mut path = template_path(&condition.key, scope).or_else(|| template_path(&condition.value, scope))?;
    let (key, value) = (render(&condition.key, scope).ok()?, render(&condition.value, scope).ok()?);
    let is_existential = matches!(condition.operator?, Operator::AnyIn | Operator::AnyNotIn);
    let offends = |item: &&Value| condition.operator.is_some_and(|operator| operators::holds(operator, item, &value));
    let culprit = key.items().iter().find(|item| is_existential && offends(item));
    if let Some(inner) = culprit.and_then(|culprit| find(scope.request.subject().at(&path)?, &|node| node == culprit)) {
        path = path.join(&inner);
    }
    let label = format!("denied: {} {} {}", brief(culprit.unwrap_or(&key)), condition.operator_name, brief(&value));
    Some(Offence { path, label })
}

fn brief(value: &Value) -> String {
    value.to_json_within(MAX_OPERAND_CHARS)
}

/// Where the innermost `foreach` element stands in the resource.
pub(super) fn current_element(scope: Scope<'_>) -> Option<Path> {
    variable_path(&Path::of_keys(&["element"]), scope)
}

fn template_path(template: &Template, scope: Scope<'_>) -> Option<Path> {
    template.queries().into_iter().find_map(|query| query_path(query, scope))
}

fn query_path(query: &Query, scope: Scope<'_>) -> Option<Path> {
    let paths = query.root_paths().iter().filter_map(|path| variable_path(path, scope));
    // Of `[initContainers, containers]`, the one that the resource has is the better guess.
    paths.min_by_key(|path| scope.request.subject().at(path).is_none())
}

/// Follows a path that starts at a variable back into the resource.
fn variable_path(path: &Path, scope: Scope<'_>) -> Option<Path> {
    let [Step::Key(name), rest @ ..] = path.steps() else { return None };
    match (scope.binding(name), rest) {
        (Some(Binding::Element(element, outer)), _) => {
            let (path, is_exact) = element_path(element, outer)?;
            Some(if is_exact { path.steps().iter().chain(rest).cloned().collect() } else { path })
        }
        (Some(Binding::Entry(entry, _, outer)), _) => match (&entry.value, &entry.query) {
            (Some(value), _) => template_path(value, outer),
            (None, Some(Staged::Ready(query))) => query_path(query, outer),
            _ => None,
        },
        (_, [Step::Key(side), rest @ ..]) if name == "request" && (side == "object" || side == "oldObject") => {
            Some(rest.iter().cloned().collect())
        }
        _ => None,
    }
}

/// The element's place, or failing that its list's, and whether it is the former.
fn element_path(element: &Element<'_>, outer: Scope<'_>) -> Option<(Path, bool)> {
    let object = outer.request.subject();
    // A map that a query passed through is still the same node, whatever the query did to its list.
    let own = element.value.entries();
    if let Some(path) = find(object, &|node| !own.is_empty() && std::ptr::eq(node.entries(), own)) {
        return Some((path, true));
    }
    if let Some(pointer) = element.value.field("jsonPointer").as_str() {
        let step = |part: &str| part.parse::<usize>().map_or_else(|_| Step::from(part), Step::Index);
        return Some((pointer.split('/').skip(1).map(step).collect(), false));
    }
    let list = query_path(element.list, outer)?;
    let inner = object.at(&list).and_then(|list| find(list, &|node| node == element.value));
    Some(inner.map_or((list.clone(), false), |inner| (list.join(&inner), true)))
}

/// The path to the first node, in document order, that passes `test`.
fn find(root: &Value, test: &dyn Fn(&Value) -> bool) -> Option<Path> {
    fn reversed(node: &Value, test: &dyn Fn(&Value) -> bool) -> Option<Vec<Step>> {
        let through = |step: &dyn Fn() -> Step, child: &Value| {
            let mut steps = reversed(child, test)?;
            steps.push(step());
            Some(steps)
        };
        test(node)
            .then(Vec::new)
            .or_else(|| node.items().iter().enumerate().find_map(|(index, item)| through(&|| index.into(), item)))
            .or_else(|| node.entries().iter().find_map(|(key, item)| through(&|| key.into(), item)))
    }
    Some(reversed(root, test)?.into_iter().rev().collect())
}
