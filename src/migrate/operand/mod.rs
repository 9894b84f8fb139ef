//! A side of a comparison. The classic engine compares by type, so a test is written once for each type it may meet.

mod names;
mod readings;
mod wildcards;

use std::cell::{Cell, RefCell};

pub(super) use names::is_name_field;
pub(super) use readings::{Reading, first_fitting};
pub(super) use wildcards::{may_match_number, wildcard};

use super::Converted;
use super::scope::Scope;
use super::term::{Sort, Term};
use crate::cel::{Expr, Form};
use crate::schema::Shape;
use crate::value::Value;
use names::is_name;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Integer,
    /// An integer or a double.
    Number,
    Boolean,
    List,
    Map,
}

impl Kind {
    pub(super) fn all_of(shape: Shape) -> &'static [Self] {
        match shape {
            Shape::String => &[Self::Text],
            Shape::Integer => &[Self::Integer],
            Shape::Number => &[Self::Number],
            Shape::Boolean => &[Self::Boolean],
            Shape::List => &[Self::List],
            Shape::Map | Shape::Struct => &[Self::Map],
            Shape::IntOrString => &[Self::Text, Self::Integer],
            Shape::Quantity => &[Self::Text, Self::Number],
            Shape::Scalar => &[Self::Text, Self::Number, Self::Boolean],
            Shape::Any => &[Self::Text, Self::Number, Self::Boolean, Self::List, Self::Map],
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }

    pub(super) fn test(self, value: &Expr) -> Expr {
        let is = |name| Expr::call("type", std::slice::from_ref(value)).infix("==", &Expr::name(name));
        match self {
            Self::Text => is("string"),
            Self::Integer => is("int"),
            Self::Number => Expr::any(&[is("int"), is("double")]),
            Self::Boolean => is("bool"),
            Self::List => is("list"),
            Self::Map => is("map"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) term: Term,
    /// Whether its text, or that of its items, is known to hold no wildcard, operator or JSON.
    pub(super) is_name: bool,
}

impl Operand {
    pub(super) fn new(term: Term, scope: &Scope<'_>) -> Self {
        Self { is_name: is_name(&term.expr, scope), term }
    }

    pub(super) fn of(value: &Value) -> Self {
        Self { term: Term::constant(value), is_name: false }
    }

    /// Another form of the same value, or one of its items.
    pub(super) fn holding(&self, term: Term) -> Self {
        Self { term, is_name: self.is_name }
    }

    pub(super) fn expr(&self) -> &Expr {
        &self.term.expr
    }

    pub(super) fn constant(&self) -> Option<&Value> {
        self.term.as_constant()
    }

    pub(super) fn kinds(&self) -> &'static [Kind] {
        Kind::all_of(self.term.shape())
    }

    /// A scalar as a string.
    pub(super) fn printed(&self) -> Self {
        let text = match self.constant() {
            _ if self.kinds() == [Kind::Text] => return self.clone(),
            Some(value) => Term::constant(&crate::engine::printed(value).as_ref().into()),
            None => Term::scalar(Expr::call("string", std::slice::from_ref(self.expr())), Shape::String),
        };
        Self { term: text, is_name: self.is_name || !self.kinds().contains(&Kind::Text) }
    }

    /// The items of a list. Any other value is its own only item.
    pub(super) fn as_items(&self) -> Expr {
        let alone = Expr::list(std::slice::from_ref(self.expr()));
        if self.kinds() == [Kind::List] { self.expr().clone() } else { alone.method("flatten", &[1.into()]) }
    }

    /// `test` of the value, which it gets as a constant null where there is none.
    pub(super) fn or_null(&self, test: &dyn Fn(&Self) -> Converted<Expr>) -> Converted<Expr> {
        if !self.term.is_optional || self.constant().is_some() {
            return test(self);
        }
        self.or_else(&test(&Self::of(&Value::Null))?, test)
    }

    /// `test` of the value, or `absent` if there is none.
    pub(super) fn or_else(&self, absent: &Expr, test: &dyn Fn(&Self) -> Converted<Expr>) -> Converted<Expr> {
        match self.constant() {
            Some(Value::Null) => return Ok(absent.clone()),
            _ if !self.term.is_optional => return test(self),
            _ => {}
        }
        let present = self.holding(self.term.present());
        let found = test(&present)?;
        let (uses, literals) = (Cell::new(0), RefCell::new(Vec::new()));
        found.holds(&|part| {
            uses.set(uses.get() + usize::from(part == present.expr()));
            literals.borrow_mut().extend(part.literal().filter(|own| !own.is_null()).cloned());
            false
        });
        // It is shorter to fill in a value for which the test comes out as it does for none.
        let mut stand_ins = vec!["".into(), 0_i64.into(), false.into(), true.into(), Value::from(Vec::new())];
        stand_ins.extend(literals.into_inner().into_iter().take(2).chain([1_i64.into()]));
        let fits = |stand_in: &&Value| {
            let is_own = |kind: &Kind| self.kinds().contains(kind);
            Self::of(stand_in).kinds().iter().any(is_own) && test(&Self::of(stand_in)).is_ok_and(|own| own == *absent)
        };
        match stand_ins.iter().filter(|_| uses.get() == 1).find(fits) {
            Some(value) => test(&self.holding(Term::certain(self.term.or(&value.into()), self.term.sort.clone()))),
            None => Ok(self.term.is_present().choose(&found, absent)),
        }
    }

    /// Joins what `test` gives for each type that the value may have.
    pub(super) fn by_kind(&self, test: &dyn Fn(Kind) -> Converted<Expr>) -> Converted<Expr> {
        let cases = self.kinds().iter().map(|kind| Ok((*kind, test(*kind)?))).collect::<Converted<Vec<_>>>()?;
        if let Some((_, first)) = cases.first().filter(|(_, first)| cases.iter().all(|(_, own)| own == first)) {
            return Ok(first.clone());
        }
        let when = |is_wanted: bool| {
            let guarded = cases.iter().map(|(kind, case)| {
                let case = if is_wanted { case.clone() } else { case.not() };
                match for_other_types(&case, self.expr()) {
                    Some(false) => case,
                    _ => Expr::all(&[kind.test(self.expr()), case]),
                }
            });
            Expr::any(&guarded.collect::<Vec<_>>())
        };
        let (direct, inverse) = (when(true), when(false).not());
        Ok(if size(&inverse) < size(&direct) { inverse } else { direct })
    }

    /// The value where it is known to be a string.
    pub(super) fn as_text(&self) -> Self {
        match self.constant() {
            Some(_) => self.clone(),
            None => self.holding(Term::certain(self.expr().clone(), Sort::Scalar(Shape::String))),
        }
    }
}

/// What `test` gives for a `value` of another type than it expects, if it only compares that with literals.
fn for_other_types(test: &Expr, value: &Expr) -> Option<bool> {
    match test.form() {
        Form::Not(inner) => for_other_types(inner, value).map(|outcome| !outcome),
        Form::Infix(operator @ ("==" | "!=" | "in"), operands) => {
            let [left, right] = operands.as_slice() else { return None };
            let is_literal = !right.holds(&|part| !matches!(part.form(), Form::Literal(_) | Form::Collection(..)));
            (left == value && is_literal).then_some(*operator == "!=")
        }
        _ => None,
    }
}

const MAX_SIZE: usize = 50_000;

/// The number of parts of `expr`, up to a limit.
fn size(expr: &Expr) -> usize {
    let count = Cell::new(0);
    expr.holds(&|_| count.replace(count.get() + 1) >= MAX_SIZE);
    count.get()
}

pub(super) fn is_too_large(expr: &Expr) -> bool {
    size(expr) > MAX_SIZE
}

/// Like `Expr::any`, with `a == 'x' || a == 'y'` as `a in ['x', 'y']`.
pub(super) fn any_of(tests: &[Expr]) -> Expr {
    let mut groups: Vec<(&Expr, Option<&Expr>, Vec<Value>)> = Vec::new();
    for test in tests {
        let compared = match test.form() {
            Form::Infix("==", sides) => sides.first().zip(sides.last().and_then(Expr::literal)),
            _ => None,
        };
        let Some((left, literal)) = compared else {
            groups.push((test, None, Vec::new()));
            continue;
        };
        let is_alike = |own: &Value| std::mem::discriminant(own) == std::mem::discriminant(literal);
        match groups.iter_mut().find(|(_, own, literals)| *own == Some(left) && literals.iter().all(is_alike)) {
            Some((.., literals)) if literals.contains(literal) => {}
            Some((.., literals)) => literals.push(literal.clone()),
            None => groups.push((test, Some(left), vec![literal.clone()])),
        }
    }
    let joined = groups.into_iter().map(|(test, left, literals)| match left {
        Some(left) if literals.len() > 1 => left.infix("in", &(&Value::from(literals)).into()),
        _ => test.clone(),
    });
    Expr::any(&joined.collect::<Vec<_>>())
}

/// `left == right`, where a constant goes last and a test is not compared with `true`.
pub(super) fn equal(left: &Expr, right: &Expr) -> Expr {
    let is_test = matches!(
        left.form(),
        Form::Not(_)
            | Form::Infix(..)
            | Form::Call(
                _,
                "has" | "hasValue" | "all" | "exists" | "contains" | "matches" | "startsWith" | "endsWith",
                _
            )
    );
    match (left.literal(), right.literal()) {
        (Some(left), Some(right)) => (left == right).into(),
        (Some(_), None) => equal(right, left),
        (None, Some(Value::Bool(flag))) if is_test => {
            if *flag {
                left.clone()
            } else {
                left.not()
            }
        }
        _ => left.infix("==", right),
    }
}
