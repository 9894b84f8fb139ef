//! Arithmetic. CEL cannot write a quantity as Kubernetes does, so a computed one can only be compared.

use super::functions::is_a;
use super::logic::{family, is_number};
use super::{choose, size};
use crate::cel::{Expr, Form};
use crate::kube::quantity::Quantity;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::schema::Shape;
use crate::value::Value;

const DECIMAL: &str = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$";

pub(super) fn call(name: &str, values: &[Term], scope: &Scope<'_>) -> Option<Term> {
    let number = |expr| Term::scalar(expr, Shape::Number);
    let is_plain = |term: &Term| family(term.shape()) == Some(Shape::Number);
    let total = |list: &Term| {
        let item = scope.local("number", list.sort.item()).0;
        list.expr.each("map", &item.expr, &double(&item)).method("sum", &[])
    };
    Some(match (name, values) {
        ("abs", [value]) => {
            Term::certain(Expr::call("math.abs", std::slice::from_ref(&value.expr)), value.sort.general())
        }
        ("ceil" | "floor", [value]) => {
            let rounded = Expr::call(if name == "ceil" { "math.ceil" } else { "math.floor" }, &[double(value)]);
            Term::scalar(Expr::call("int", &[rounded]), Shape::Integer)
        }
        ("round", [value, decimals]) => {
            let decimals = decimals.as_constant()?.as_i64().filter(|decimals| (0..=22).contains(decimals))?;
            let shift = Expr::from(&Value::Float(10_f64.powi(decimals as i32)));
            number(Expr::call("math.round", &[double(value).infix("*", &shift)]).infix("/", &shift))
        }
        ("avg", [list]) => number(total(list).infix("/", &Expr::call("double", &[size(&list.expr)]))),
        ("sum", [list]) => match list.sort.item().shape() {
            Shape::Integer => Term::scalar(list.expr.method("sum", &[]), Shape::Integer),
            Shape::Number => number(total(list)),
            Shape::Quantity => {
                let item = scope.local("amount", list.sort.item()).0;
                computed(&list.expr.each("map", &item.expr, &amount(&item)).method("sum", &[]))
            }
            _ => return None,
        },
        ("divide", [left, right])
            if is_quantity(left) && !is_plain(right) && right.shape() != Shape::Any || is_quantity(right) =>
        {
            number(amount(left).infix("/", &amount(right)))
        }
        ("add" | "subtract", [left, right])
            if is_resource(left) && is_quantity(right) || is_quantity(left) && is_resource(right) =>
        {
            computed(&amount(left).infix(if name == "add" { "+" } else { "-" }, &amount(right)))
        }
        ("multiply", [size, factor] | [factor, size]) if is_resource(size) && factor.shape() == Shape::Integer => {
            computed(&amount(size).infix("*", &double(factor)))
        }
        // A number goes only with a number, but for a factor or a divisor.
        ("add" | "subtract" | "modulo", [left, right]) if is_plain(left) || is_plain(right) => {
            binary(name, left, right)?
        }
        ("multiply" | "divide", [left, right]) if is_plain(left) && (is_plain(right) || name == "divide") => {
            binary(name, left, right)?
        }
        _ => return None,
    })
}

fn binary(name: &str, left: &Term, right: &Term) -> Option<Term> {
    let operators = [("add", "+"), ("subtract", "-"), ("multiply", "*"), ("divide", "/"), ("modulo", "%")];
    let (_, operator) = operators.into_iter().find(|(own, _)| *own == name)?;
    let is_whole = |term: &Term| matches!(term.shape(), Shape::Integer | Shape::IntOrString);
    let whole = |term: &Term| {
        if is_whole(term) { term.expr.clone() } else { Expr::call("int", std::slice::from_ref(&term.expr)) }
    };
    Some(if name == "modulo" || (is_whole(left) && is_whole(right) && name != "divide") {
        Term::scalar(whole(left).infix(operator, &whole(right)), Shape::Integer)
    } else {
        Term::scalar(double(left).infix(operator, &double(right)), Shape::Number)
    })
}

/// The server rounds these to thousandths.
fn is_resource(term: &Term) -> bool {
    term.shape() == Shape::Quantity || matches!(term.sort, Sort::Amount)
}

/// In thousandths, which undoes the rounding of the doubles.
fn computed(amount: &Expr) -> Term {
    let whole = Expr::call("int", &[Expr::call("math.round", &[amount.infix("*", &(&Value::Float(1000.0)).into())])]);
    Term::certain(Expr::call("string", &[whole]).infix("+", &Expr::text("m")), Sort::Amount)
}

fn is_quantity(term: &Term) -> bool {
    is_resource(term) || term.as_constant().and_then(Value::as_str).and_then(Quantity::parse).is_some()
}

fn amount(term: &Term) -> Expr {
    Expr::call("quantity", std::slice::from_ref(&term.expr)).method("asApproximateFloat", &[])
}

fn double(term: &Term) -> Expr {
    match (term.as_constant().and_then(Value::as_f64), term.expr.form()) {
        (Some(known), _) => (&Value::Float(known)).into(),
        (_, Form::Call(None, "double", _) | Form::Infix(..)) if term.shape() == Shape::Number => term.expr.clone(),
        _ => Expr::call("double", std::slice::from_ref(&term.expr)),
    }
}

pub(super) fn to_number(value: &Term) -> Term {
    let is_decimal =
        Expr::all(&[is_a(value, Shape::String, "string"), value.expr.method("matches", &[Expr::text(DECIMAL)])]);
    let read = Term::scalar(double(value), Shape::Number).when(&Expr::any(&[is_number(value), is_decimal]));
    choose(&(family(value.shape()) == Some(Shape::Number)).into(), value, &read)
}
