//! Translates `context` entries, and enters the elements of a `foreach`.

use super::scope::Scope;
use super::term::Term;
use super::{Converted, Refusal};
use crate::policy::model::{ContextEntry, List, Node};

/// `scope` with the names of `entries`.
pub(super) fn enter<'a>(entries: &List<ContextEntry>, scope: &Scope<'a>) -> Converted<Scope<'a>> {
    if entries.is_empty() { Ok(scope.clone()) } else { Err(Refusal::new("this is not converted yet")) }
}

/// A `foreach` entry's `list`.
pub(super) struct Elements<'a> {
    /// A certain list.
    pub(super) list: Term,
    /// The locals for a macro over it to bind. `index` is set only if it was asked for.
    pub(super) element: Term,
    pub(super) index: Option<Term>,
    /// It has `element`, `elementIndex` and their numbered forms, but not yet the entry's own context.
    pub(super) scope: Scope<'a>,
}

/// `nesting` counts the loops around this one.
pub(super) fn elements<'a>(
    list: &Node<str>,
    nesting: usize,
    needs_index: bool,
    scope: &Scope<'a>,
) -> Converted<Elements<'a>> {
    let _ = (list, nesting, needs_index, scope);
    Err(Refusal::new("this is not converted yet"))
}
