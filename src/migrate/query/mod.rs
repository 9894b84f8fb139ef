//! Translates JMESPath.

mod arithmetic;
mod functions;
mod holes;
pub(super) mod images;
mod lists;
mod logic;
mod roots;
mod strings;
#[cfg(test)]
mod tests;
mod time;

use std::cell::{Cell, RefCell};

pub(super) use holes::Holes;
pub(super) use lists::{item_name, list_of, map_of, sum};
pub(super) use logic::{choose, equals, is_dyn};
pub(super) use roots::{any_object, is_sent};
pub(super) use time::unspelt;

use super::scope::Scope;
use super::term::{Sort, Term};
use super::{Converted, Refusal};
use crate::cel::Expr;
use crate::jmespath::Expression;
use crate::jmespath::ast::Node;
use crate::schema::Shape;
use crate::value::{MAX_DEPTH, Value};

/// An operand can appear twice in its result, so a short query can ask for an endless expression.
const MAX_PARTS: usize = 3000;
/// Room for 32,768 nodes, which is about as many as one CEL expression has characters for.
const MAX_VALUE_BYTES: usize = 4 << 20;
const NODE_BYTES: usize = 128;

/// The result of a query.
pub(super) struct Answer {
    pub(super) term: Term,
    /// Whether the classic engine gives an error, rather than null, where `term` has no value.
    pub(super) is_strict: bool,
    /// False where a function is given null, or a name has no value. Both are errors.
    pub(super) needs: Expr,
}

impl Answer {
    /// Whether the query gives no error.
    pub(super) fn resolves(&self) -> Expr {
        Expr::all(&[self.needs.clone(), if self.is_strict { self.term.is_present() } else { true.into() }])
    }
}

/// What a query starts from.
#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    /// The rule's variables, as `list` and `jmesPath` see them.
    Variables,
    /// The same inside `{{ }}`, where `request.object` is the old object on DELETE.
    Braces,
    Value(&'a Term),
}

/// The value of the JMESPath `text`, in which `holes` stand for nested variables.
pub(super) fn answer(text: &str, start: Start<'_>, holes: &Holes, scope: &Scope<'_>) -> Converted<Answer> {
    let parsed = Expression::parse(&holes.parsable(text.trim()))
        .map_err(|error| Refusal::new(format!("a query is not valid JMESPath ({})", error.message)))?;
    let needs = RefCell::default();
    let compiler = Compiler { scope: scope.clone(), start, holes, needs: &needs };
    let (term, needs) = compiler.guarded(&|| compiler.value(parsed.tree()))?;
    Ok(Answer { term, is_strict: is_strict(parsed.tree()), needs })
}

/// Whether `node` ends in a key whose absence is an error. Past an index or an old object, it may be null instead.
fn is_strict(node: &Node) -> bool {
    match node {
        Node::Field(key) => key != "oldObject",
        // The `data` of an empty ConfigMap is null.
        Node::Child(left, right) if matches!((&**left, &**right), (Node::Field(_), Node::Field(key)) if key == "data") => {
            false
        }
        Node::Child(left, right) => {
            (is_strict(left) || matches!(**left, Node::Current | Node::Call(_)))
                && (is_strict(right) || matches!(&**right, Node::Call(call) if call.name != "to_number"))
        }
        _ => false,
    }
}

/// Refuses a term that has grown too large to print.
pub(super) fn bounded(term: Term) -> Converted<Term> {
    let parts = Cell::new(0);
    let is_large = term.expr.holds(&|_| parts.replace(parts.get() + 1) > MAX_PARTS);
    if is_large && term.as_constant().is_none() {
        return Err(Refusal::new(format!("an expression would have over {MAX_PARTS} parts in CEL")));
    }
    Ok(term)
}

/// The list of `items`, which the policy spells out.
pub(super) fn written_list(items: &[Term]) -> Converted<Term> {
    check_size(&mut items.iter()).map(|()| list_of(items))
}

pub(super) fn written_map(entries: &[(Term, Term)]) -> Converted<Term> {
    check_size(&mut entries.iter().map(|(_, value)| value)).map(|()| map_of(entries))
}

/// Terms share their parts, so a value can double with each step. Its literal and its sort spell every part out.
fn check_size(members: &mut dyn Iterator<Item = &Term>) -> Converted<()> {
    let mut room = MAX_VALUE_BYTES;
    for member in members {
        room = room_after_sort(&member.sort, room)
            .ok_or_else(|| Refusal::new(format!("a value would be over the limit of {} MiB", MAX_VALUE_BYTES >> 20)))?;
    }
    Ok(())
}

fn room_after_sort(sort: &Sort, room: usize) -> Option<usize> {
    let rest = room.checked_sub(NODE_BYTES)?;
    match sort {
        Sort::Constant(value) => value.room_after(room, NODE_BYTES, MAX_DEPTH),
        Sort::List(inner) | Sort::Map(inner) => room_after_sort(inner, rest),
        Sort::Record(members) => members.iter().try_fold(rest, |room, (_, term)| room_after_sort(&term.sort, room)),
        Sort::Fields(fields) => fields.iter().try_fold(rest, |room, (_, sort)| room_after_sort(sort, room)),
        _ => Some(rest),
    }
}

#[derive(Clone)]
struct Compiler<'a, 's> {
    scope: Scope<'s>,
    /// What `@` stands for.
    start: Start<'a>,
    holes: &'a Holes,
    /// What must hold for the part so far to give no error. Some operators read an error as null.
    needs: &'a RefCell<Vec<Expr>>,
}

impl<'s> Compiler<'_, 's> {
    fn on<'b>(&'b self, current: &'b Term, scope: &Scope<'s>) -> Compiler<'b, 's> {
        Compiler { scope: scope.clone(), start: Start::Value(current), holes: self.holes, needs: self.needs }
    }

    fn need(&self, condition: Expr) {
        self.needs.borrow_mut().push(condition);
    }

    /// The value of `term`, whose absence is an error.
    fn required(&self, term: &Term) -> Term {
        self.need(term.is_present());
        term.present()
    }

    /// Keeps apart what `run` needs.
    fn guarded(&self, run: &dyn Fn() -> Converted<Term>) -> Converted<(Term, Expr)> {
        let outer = self.needs.take();
        let term = run();
        let needs = Expr::all(&self.needs.replace(outer));
        Ok((term?, bounded(Term::scalar(needs, Shape::Boolean))?.expr))
    }

    /// For a part that is evaluated only if `condition` holds.
    fn only_if(&self, condition: &Expr, run: &dyn Fn() -> Converted<Term>) -> Converted<Term> {
        if condition.as_bool() == Some(false) {
            return Ok(Term::null());
        }
        let (term, needs) = self.guarded(run)?;
        self.need(Expr::any(&[condition.not(), needs]));
        Ok(term)
    }

    /// `run` on the value of `term`, or null if it has none.
    fn then(&self, term: &Term, run: &dyn Fn(&Term) -> Converted<Term>) -> Converted<Term> {
        let is_present = term.is_present();
        Ok(self.only_if(&is_present, &|| run(&term.present()))?.when(&is_present))
    }

    fn null_on_failure(&self, run: &dyn Fn() -> Converted<Term>) -> Converted<Term> {
        self.guarded(run).map(|(term, needs)| term.when(&needs))
    }

    fn current(&self) -> Converted<&Term> {
        match self.start {
            Start::Value(term) => Ok(term),
            _ => Err(Refusal::new("CEL has no value that holds all of a rule's variables, as `@` does")),
        }
    }

    fn value(&self, node: &Node) -> Converted<Term> {
        bounded(match node {
            Node::Current | Node::Identity => self.current()?.clone(),
            Node::Literal(value) => self.holes.filled(value)?,
            Node::Field(key) => self.field(key)?,
            Node::Index(index) => lists::index(self.current()?, *index),
            Node::Slice(parts) => self.then(self.current()?, &|list| lists::slice(list, parts))?,
            Node::Child(left, right) => self.chain(left, right, &|inner| inner.value(right))?,
            Node::Pipe(left, right) => self.pipe(left, right)?,
            Node::Or(left, right) => self.or(left, right)?,
            Node::And(left, right) => self.and(left, right)?,
            Node::Not(operand) => Term::scalar(self.test(operand)?.not(), Shape::Boolean),
            Node::Compare(how, left, right) => logic::compare(*how, &self.value(left)?, &self.value(right)?),
            Node::Flatten(list) => self.null_on_failure(&|| self.flatten(list))?,
            Node::Project { list, filter, each } => self.project(list, filter.as_deref(), each)?,
            Node::ProjectValues { object, each } => self.project_values(object, each)?,
            Node::List(items) => self.selection(&|inner| {
                let items = items.iter().map(|item| inner.value(item)?.plain());
                written_list(&items.collect::<Converted<Vec<_>>>()?)
            })?,
            Node::Object(entries) => self.selection(&|inner| {
                let entries =
                    entries.iter().map(|(key, item)| Ok((self.holes.text(key)?, inner.value(item)?.plain()?)));
                written_map(&entries.collect::<Converted<Vec<_>>>()?)
            })?,
            Node::Reference(_) => {
                return Err(Refusal::new("a `&` expression stands outside a function that takes one"));
            }
            Node::Call(call) => self.call(call)?,
        })
    }

    /// A multi-select gives null on null.
    fn selection(&self, run: &dyn Fn(&Compiler<'_, 's>) -> Converted<Term>) -> Converted<Term> {
        match self.start {
            Start::Value(current) => self.then(current, &|current| run(&self.on(current, &self.scope))),
            _ => run(self),
        }
    }

    /// `left.right`, where `run` translates the right.
    fn chain(&self, left: &Node, right: &Node, run: &dyn Fn(&Compiler<'_, 's>) -> Converted<Term>) -> Converted<Term> {
        if matches!(left, Node::Current | Node::Identity) {
            return run(self);
        }
        let value = self.value(left)?;
        // A missing key ends the chain before a function can see null.
        if is_strict(left) && starts_with_call(right) {
            self.then(&value, &|value| run(&self.on(value, &self.scope)))
        } else {
            run(&self.on(&value, &self.scope))
        }
    }

    fn pipe(&self, left: &Node, right: &Node) -> Converted<Term> {
        let value = match (left, right) {
            (Node::Current, _) => return self.value(right),
            (_, Node::Call(call)) if call.name == "length" && matches!(call.arguments[..], [Node::Current]) => {
                self.measured(left)?
            }
            _ => self.value(left)?,
        };
        self.on(&value, &self.scope).value(right)
    }

    fn field(&self, key: &str) -> Converted<Term> {
        if let Some(term) = self.holes.as_json(key) {
            return Ok(term);
        }
        let name = self.holes.as_index(key).map_or_else(|| self.holes.text(key), Ok)?;
        match (self.start, name.as_constant()) {
            (Start::Value(current), Some(Value::String(key))) => roots::member(current, key, &self.scope),
            (Start::Value(current), _) => current.at(&name),
            (_, Some(_)) => {
                self.need(self.scope.needs_of(key));
                roots::named(key, matches!(self.start, Start::Braces), &self.scope)
            }
            _ => Err(Refusal::new("the name of a variable comes from another variable")),
        }
    }

    fn local(&self, list: &Term) -> (Term, Scope<'s>) {
        self.scope.local(&item_name(&list.expr), list.sort.item())
    }
}

fn starts_with_call(node: &Node) -> bool {
    match node {
        Node::Call(_) => true,
        Node::Child(left, _) => starts_with_call(left),
        _ => false,
    }
}

fn string(expr: Expr) -> Term {
    Term::scalar(expr, Shape::String)
}

fn strings(expr: Expr) -> Term {
    Term::certain(expr, Sort::Scalar(Shape::String).list())
}

fn boolean(expr: Expr) -> Term {
    Term::scalar(expr, Shape::Boolean)
}

fn size(expr: &Expr) -> Expr {
    Expr::call("size", std::slice::from_ref(expr))
}

fn has_type(expr: &Expr, name: &str) -> Expr {
    Expr::call("type", std::slice::from_ref(expr)).infix("==", &Expr::name(name))
}

fn to_dyn(expr: &Expr) -> Expr {
    Expr::call("dyn", std::slice::from_ref(expr))
}
