//! Translates `context` entries, and enters the elements of a `foreach`.

mod lookups;

use super::query::{self, Answer, Holes, Start};
use super::scope::Scope;
use super::template::{self, Filled};
use super::term::{Sort, Term};
use super::{Converted, Refusal};
use crate::cel::{Expr, Form};
use crate::policy::model::{AtSite, ContextEntry, DataSource, List, Node, Sited, Variable};
use crate::schema::Shape;

/// `scope` with the names of `entries`.
pub(super) fn enter<'a>(entries: &List<ContextEntry>, scope: &Scope<'a>) -> Converted<Scope<'a>> {
    let mut scope = scope.clone();
    for entry in entries.iter() {
        let found = load(entry, &scope).map_err(|refusal| refusal.at(entry))?;
        let term = if found.is_strict { found.term.present() } else { found.term.clone() };
        let term = scope.declare(&entry.name, query::bounded(term)?);
        scope = scope.with_needs(&entry.name, term, found.resolves());
    }
    Ok(scope)
}

fn load(entry: &ContextEntry, scope: &Scope<'_>) -> Converted<Answer> {
    match entry.sources().next() {
        Some(DataSource::Variable(own)) => variable(own, scope),
        Some(source) => lookups::load(&entry.name, source, scope),
        None => Err(Refusal::new("a context entry has no source")),
    }
}

/// The value of a `jmesPath`, which may hold variables.
fn search(query: &Node<str>, start: Start<'_>, scope: &Scope<'_>) -> Converted<(Answer, Expr)> {
    let run = || {
        let filled = Filled::text(query, scope)?;
        Ok((query::answer(&filled.text, start, &filled.holes, scope)?, filled.needs))
    };
    run().map_err(|refusal: Refusal| refusal.at(query))
}

/// A variable that comes to null is an error.
fn variable(variable: &Variable, scope: &Scope<'_>) -> Converted<Answer> {
    let mut needs = Vec::new();
    let mut rendered = |part: &dyn AtSite| {
        let found = template::answer(part.written(), scope).map_err(|refusal| refusal.at(part))?;
        needs.push(found.resolves());
        Converted::Ok(if found.is_strict { found.term.present() } else { found.term })
    };
    let (default, value) = (rendered(&variable.default)?, rendered(&variable.value)?);
    let has_value = !variable.value.written().is_null();
    let term = if variable.query.is_empty() {
        if has_value { value } else { default }
    } else {
        let start = if has_value { Start::Value(&value) } else { Start::Variables };
        let (found, filled) = search(&variable.query, start, scope)?;
        let asks_registry = |part: &Expr| matches!(part.form(), Form::Call(_, "image.GetMetadata", _));
        if variable.default.is_given() && found.term.expr.holds(&asks_registry) {
            return Err(Refusal::new(
                "a `default` also stands in when a registry fails, and CEL cannot catch an error",
            ));
        }
        needs.push(filled);
        // Null is replaced only when the query reads the variables.
        let is_found =
            if has_value { found.resolves() } else { Expr::all(&[found.needs.clone(), found.term.is_present()]) };
        let own = if has_value && !found.is_strict { found.term.clone() } else { found.term.present() };
        if found.term.is_path()
            && !default.is_optional
            && found.term.sort.is_like(&default.sort)
            && is_found == found.term.is_present()
        {
            Term::certain(found.term.or(&default.expr), found.term.sort.joined(&default.sort))
        } else {
            query::choose(&is_found, &own, &default)
        }
    };
    if term.is_null() {
        return Err(Refusal::new("a context variable is always null, which is an error"));
    }
    Ok(Answer { term, is_strict: true, needs: Expr::all(&needs) })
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
    let found = query::answer(list, Start::Variables, &Holes::default(), scope).map_err(|refusal| refusal.at(list))?;
    // Anything but a list is its own only element.
    let list = query::sum(&[found.term]);
    let list = Term { sort: list.sort.general(), ..list };
    let (element, inner) = scope.local(&query::item_name(&list.expr), list.sort.item());
    let mut inner = inner.with("element", element.clone()).with(&format!("element{nesting}"), element.clone());
    let mut index = None;
    if needs_index {
        let (own, scope) = inner.local("index", Sort::Scalar(Shape::Integer));
        inner = scope.with("elementIndex", own.clone()).with(&format!("elementIndex{nesting}"), own.clone());
        index = Some(own);
    }
    Ok(Elements { list, element, index, scope: inner })
}
