//! Truth, `||`, `&&` and comparisons.

use super::{Compiler, boolean, has_type, size, to_dyn};
use crate::cel::{Expr, Form};
use crate::jmespath::ast::{Comparator, Node};
use crate::migrate::Converted;
use crate::migrate::term::{Sort, Term};
use crate::schema::Shape;
use crate::value::{Map, Value};

impl Compiler<'_, '_> {
    /// Whether `node` is true in JMESPath's sense.
    pub(super) fn test(&self, node: &Node) -> Converted<Expr> {
        let later = |condition: &Expr, node: &Node| {
            self.only_if(condition, &|| self.test(node).map(boolean)).map(|term| term.or(&false.into()))
        };
        Ok(match node {
            Node::And(left, right) => {
                let left = self.test(left)?;
                Expr::all(&[left.clone(), later(&left, right)?])
            }
            Node::Or(left, right) => {
                let left = self.test(left)?;
                Expr::any(&[left.clone(), later(&left.not(), right)?])
            }
            _ => self.is_true(&self.value(node)?),
        })
    }

    fn is_true(&self, term: &Term) -> Expr {
        let value = term.present().expr;
        let is_filled = match term.shape() {
            _ if let Some(known) = term.as_constant() => (!is_false(known)).into(),
            _ if matches!(term.sort, Sort::Image) => true.into(),
            Shape::Boolean => value,
            Shape::Integer | Shape::Number => true.into(),
            Shape::String | Shape::IntOrString | Shape::Quantity => {
                return term.or(&Expr::text("")).infix("!=", &Expr::text(""));
            }
            Shape::List => match value.form() {
                Form::Call(Some(list), "filter", arguments) => list.method("exists", arguments),
                Form::Collection(_, items) if items.iter().any(|item| !item.is_optional) => true.into(),
                _ => size(&value).infix(">", &0.into()),
            },
            Shape::Map | Shape::Struct => size(&value).infix(">", &0.into()),
            _ => {
                let all = Value::from(vec![Value::Null, false.into(), "".into(), Vec::new().into(), Map::new().into()]);
                let all = self.scope.declare("emptyValues", Term::certain((&all).into(), Sort::Unknown));
                return term.or(&Expr::text("")).infix("in", &all.expr).not();
            }
        };
        Expr::all(&[term.is_present(), is_filled])
    }

    pub(super) fn or(&self, left: &Node, right: &Node) -> Converted<Term> {
        let left = self.value(left)?;
        let holds = self.is_true(&left);
        let right = self.only_if(&holds.not(), &|| self.value(right))?;
        // Where the fallback is the one false value of this type, it needs no test.
        let is_own_blank = right.as_constant().is_some_and(is_false) && family(left.shape()) == family(right.shape());
        let is_blank = is_own_blank && family(left.shape()).is_some();
        let is_text = matches!(left.shape(), Shape::IntOrString | Shape::Quantity) && right.expr == Expr::text("");
        let is_number = family(left.shape()) == Some(Shape::Number) && left.shape() == right.shape();
        Ok(if left.as_constant().is_none() && !right.is_optional && (is_blank || is_text || is_number) {
            Term::certain(left.or(&right.expr), left.sort.joined(&right.sort))
        } else {
            choose(&holds, &left.present(), &right)
        })
    }

    pub(super) fn and(&self, left: &Node, right: &Node) -> Converted<Term> {
        let left = self.value(left)?;
        let holds = self.is_true(&left);
        let right = self.only_if(&holds, &|| self.value(right))?;
        let is_flag = left.shape() == Shape::Boolean && !left.is_optional;
        Ok(choose(&holds, &right, &if is_flag { Term::constant(&false.into()) } else { left }))
    }

    /// `node`, or another value of the same length.
    pub(super) fn measured(&self, node: &Node) -> Converted<Term> {
        if let Node::Or(left, right) = node
            && matches!(&**right, Node::Literal(blank) if is_false(blank) && !blank.is_null() && blank.as_bool().is_none())
        {
            let left = self.value(left)?;
            let blank: Value = match family(left.shape()) {
                Some(Shape::List) => Vec::new().into(),
                Some(Shape::Map) => Map::new().into(),
                _ => return self.value(node),
            };
            return Ok(Term::certain(left.or(&(&blank).into()), left.sort));
        }
        self.value(node)
    }
}

fn is_false(value: &Value) -> bool {
    match value {
        Value::Int(_) | Value::Float(_) | Value::Bool(true) => false,
        _ => value.text().is_empty() && value.items().is_empty() && value.entries().is_empty(),
    }
}

/// The JSON type, if there is only one.
pub(super) fn family(shape: Shape) -> Option<Shape> {
    match shape {
        Shape::Struct => Some(Shape::Map),
        Shape::Integer => Some(Shape::Number),
        Shape::Map | Shape::List | Shape::String | Shape::Number | Shape::Boolean => Some(shape),
        _ => None,
    }
}

/// Whether the type checker sees `dyn`.
pub(in crate::migrate) fn is_dyn(expr: &Expr) -> bool {
    match expr.form() {
        Form::Name(name) => name == "object" || name == "oldObject",
        Form::Field(parent, ..) | Form::Index(parent, ..) | Form::Call(Some(parent), "orValue", _) => is_dyn(parent),
        form => matches!(form, Form::Call(None, "dyn", _)),
    }
}

/// `right`, in a form that the type checker takes beside `left`.
pub(super) fn beside(left: &Term, right: &Term) -> Expr {
    let is_blank = |term: &Term| term.as_constant().is_some_and(is_false);
    let fits = left.sort.is_like(&right.sort) || (left.shape() == right.shape() && (is_blank(left) || is_blank(right)));
    let is_open = |term: &Term| matches!(term.shape(), Shape::Any | Shape::Struct);
    if fits || is_open(left) || is_open(right) || is_dyn(&left.expr) || is_dyn(&right.expr) {
        right.expr.clone()
    } else {
        to_dyn(&right.expr)
    }
}

/// `condition ? then : otherwise`
pub(in crate::migrate) fn choose(condition: &Expr, then: &Term, otherwise: &Term) -> Term {
    match condition.as_bool() {
        Some(holds) => if holds { then } else { otherwise }.clone(),
        None if then.is_null() => otherwise.when(&condition.not()),
        None if otherwise.is_null() => then.when(condition),
        None => {
            let (first, second) = (then.present(), otherwise.present());
            let are_flags = first.shape() == Shape::Boolean && second.shape() == Shape::Boolean;
            let second_expr = beside(&first, &second);
            // Folding `c ? true : x` into `c || x` holds only for booleans.
            let expr = match are_flags {
                true => condition.choose(&first.expr, &second_expr),
                false => Form::Conditional([condition.clone(), first.expr, second_expr]).into(),
            };
            let is_present = condition.choose(&then.is_present(), &otherwise.is_present());
            Term::certain(expr, first.sort.joined(&second.sort)).when(&is_present)
        }
    }
}

/// JMESPath's `==`, for which null equals null.
pub(in crate::migrate) fn equals(left: &Term, right: &Term) -> Expr {
    let (first, second) = (left.present(), right.present());
    let is_same = match (left.as_constant().zip(right.as_constant()), family(left.shape()).zip(family(right.shape()))) {
        (Some((left, right)), _) => (left == right).into(),
        (_, Some((one, other))) if one != other => false.into(),
        _ if left.is_null() || right.is_null() => false.into(),
        _ if left.is_path() && right.is_path() && (left.sort.is_like(&right.sort) || left.shape() == Shape::Any) => {
            return left.expr.infix("==", &right.expr);
        }
        _ if left.is_path()
            && matches!(left.shape(), Shape::String | Shape::Any)
            && right.as_constant().is_some_and(|it| !is_false(it)) =>
        {
            return left.or(&Expr::text("")).infix("==", &right.expr);
        }
        _ => first.expr.infix("==", &beside(&first, &second)),
    };
    let both = Expr::all(&[left.is_present(), right.is_present(), is_same]);
    Expr::any(&[both, Expr::all(&[left.is_present().not(), right.is_present().not()])])
}

pub(super) fn is_number(term: &Term) -> Expr {
    let value = term.present().expr;
    match (family(term.shape()), term.shape()) {
        (Some(family), _) => (family == Shape::Number).into(),
        (_, Shape::IntOrString) => has_type(&value, "int"),
        _ => Expr::any(&[has_type(&value, "int"), has_type(&value, "double")]),
    }
}

pub(super) fn compare(how: Comparator, left: &Term, right: &Term) -> Term {
    let operator = match how {
        Comparator::Equal => return boolean(equals(left, right)),
        Comparator::NotEqual => return boolean(equals(left, right).not()),
        Comparator::Less => "<",
        Comparator::LessOrEqual => "<=",
        Comparator::Greater => ">",
        Comparator::GreaterOrEqual => ">=",
    };
    let are_numbers = Expr::all(&[left.is_present(), is_number(left), right.is_present(), is_number(right)]);
    boolean(left.present().expr.infix(operator, &right.present().expr)).when(&are_numbers)
}
