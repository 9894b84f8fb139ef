//! Walks the elements of a `foreach`.

use super::scope::{Element, Scope};
use crate::engine::error::RuleError;
use crate::engine::explanation::shown;
use crate::plan::classic::Each;
use crate::value::{List, Value};

/// Nested loops multiply, so each rule gets a budget of elements per resource.
const MAX_ELEMENTS: usize = 500_000;

/// The elements of the list. Anything but a list is its own only element.
pub(super) fn elements<Body>(each: &Each<Body>, scope: Scope<'_>) -> Result<List, RuleError> {
    Ok(match scope.query(&each.list)? {
        Value::List(items) => items,
        other => List::from([other]),
    })
}

/// Counts the elements that a rule has visited.
#[derive(Default)]
pub(super) struct Visits(usize);

impl Visits {
    pub(super) fn count(&mut self) -> Result<(), RuleError> {
        self.0 += 1;
        if self.0 > MAX_ELEMENTS {
            Err(format!("foreach visits more than the limit of {MAX_ELEMENTS} elements").into())
        } else {
            Ok(())
        }
    }
}

/// The elements that are not null, with their indices.
pub(super) fn present(elements: &[Value]) -> impl DoubleEndedIterator<Item = (usize, &Value)> {
    elements.iter().enumerate().filter(|(_, element)| !element.is_null())
}

/// Runs `run` with the element and the loop's own context in sight.
pub(super) fn enter<Body, T>(
    each: &Each<Body>,
    (index, value): (usize, &Value),
    nesting: usize,
    scope: Scope<'_>,
    run: impl FnOnce(Scope<'_>) -> T,
) -> T {
    scope
        .request
        .trigger
        .trace
        .note(|| format!("foreach: element {index} of `{}` is {}", each.list.text, shown(value)));
    let element = Element { value, index: index.into(), nesting, list: &each.list };
    scope.with_element(&element, |scope| scope.with_context(&each.context, run))
}
