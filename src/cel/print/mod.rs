//! An expression that is built as a tree, to be printed. Text can enter it only as a literal, so text stays text.

#[cfg(fuzzing)]
pub(super) mod fuzzing;
mod guards;
mod layout;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use guards::{Guards, Known};
pub(crate) use layout::is_identifier;

use crate::value::{Str, Value};

/// Clones share the tree. The builders fold what is constant, so callers need not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr(Arc<Form>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// A scalar.
    Literal(Value),
    /// A global, a local, or the namespace of a function.
    Name(Str),
    /// CEL that the author wrote.
    Written(Str),
    /// `a.b`, or `a['b']` if the key is no plain name. Set for `a.?b`.
    Field(Expr, Str, bool),
    /// Set for `a[?b]`.
    Index(Expr, Expr, bool),
    /// A function, a method with its receiver, or a macro.
    Call(Option<Expr>, &'static str, Vec<Expr>),
    Not(Expr),
    /// An operator such as `==`, `in` or `+`, between two operands. `&&` and `||` have two or more.
    Infix(&'static str, Vec<Expr>),
    Conditional([Expr; 3]),
    /// A list, a map, or an object such as `Object.spec{}`.
    Collection(Brackets, Vec<Item>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Brackets {
    List,
    Map,
    /// With the name of its type. Its keys are string literals.
    Object(Str),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    /// Whether `value` is an optional, and the item is left out if that is empty.
    pub(crate) is_optional: bool,
}

impl From<Form> for Expr {
    #[inline(never)]
    fn from(form: Form) -> Self {
        Self(form.into())
    }
}

impl From<&Value> for Expr {
    fn from(value: &Value) -> Self {
        // A cluster refuses a literal whose items differ in type.
        let item = |key: Option<&Str>, own: &Value, is_mixed: bool| {
            let value = if is_mixed { Self::call("dyn", &[own.into()]) } else { own.into() };
            Item { key: key.map(|key| Self::text(key)), value, is_optional: false }
        };
        let is_mixed =
            !is_uniform(&value.items().iter().chain(value.entries().iter().map(|it| &it.1)).collect::<Vec<_>>());
        match value {
            Value::List(items) => {
                Form::Collection(Brackets::List, items.iter().map(|own| item(None, own, is_mixed)).collect())
            }
            Value::Map(map) => Form::Collection(
                Brackets::Map,
                map.entries().iter().map(|(key, own)| item(Some(key), own, is_mixed)).collect(),
            ),
            scalar => Form::Literal(scalar.clone()),
        }
        .into()
    }
}

fn is_uniform(values: &[&Value]) -> bool {
    values.iter().zip(values.iter().skip(1)).all(|(left, right)| type_of(left) == type_of(right))
}

/// The type of the literal for `value`, spelt so that equal types are equal text.
fn type_of(value: &Value) -> String {
    let inner: Vec<_> =
        value.items().iter().chain(value.entries().iter().map(|(_, child)| child)).map(type_of).collect();
    let shared = inner.first().filter(|first| inner.iter().all(|own| own == *first));
    let own = if let Value::Float(_) = value { "double" } else { value.type_name() };
    format!("{own}<{}>", shared.map_or("", String::as_str))
}

impl From<bool> for Expr {
    fn from(flag: bool) -> Self {
        Form::Literal(flag.into()).into()
    }
}

impl From<i64> for Expr {
    fn from(number: i64) -> Self {
        Form::Literal(number.into()).into()
    }
}

impl Expr {
    pub(crate) fn form(&self) -> &Form {
        &self.0
    }

    pub(crate) fn text(text: &str) -> Self {
        Form::Literal(text.into()).into()
    }

    /// `name` is ours, or has passed `is_identifier`.
    pub(crate) fn name(name: &str) -> Self {
        Form::Name(name.into()).into()
    }

    pub(crate) fn list(values: &[Self]) -> Self {
        let item = |value: &Self| Item { key: None, value: value.clone(), is_optional: false };
        Form::Collection(Brackets::List, values.iter().map(item).collect()).into()
    }

    pub(crate) fn call(name: &'static str, arguments: &[Self]) -> Self {
        Form::Call(None, name, arguments.to_vec()).into()
    }

    pub(crate) fn method(&self, name: &'static str, arguments: &[Self]) -> Self {
        Form::Call(Some(self.clone()), name, arguments.to_vec()).into()
    }

    pub(crate) fn field(&self, key: &str) -> Self {
        Form::Field(self.clone(), key.into(), false).into()
    }

    pub(crate) fn optional_field(&self, key: &str) -> Self {
        Form::Field(self.clone(), key.into(), true).into()
    }

    pub(crate) fn infix(&self, operator: &'static str, right: &Self) -> Self {
        Form::Infix(operator, vec![self.clone(), right.clone()]).into()
    }

    pub(crate) fn literal(&self) -> Option<&Value> {
        if let Form::Literal(value) = self.form() { Some(value) } else { None }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.literal()?.as_bool()
    }

    pub(crate) fn not(&self) -> Self {
        const OPPOSITES: [[&str; 2]; 3] = [["==", "!="], ["<", ">="], [">", "<="]];
        let opposite = |own: &str| {
            OPPOSITES.iter().find_map(|&[one, other]| (one == own).then_some(other).or((other == own).then_some(one)))
        };
        match self.form() {
            Form::Literal(Value::Bool(flag)) => (!flag).into(),
            Form::Not(operand) => operand.clone(),
            Form::Infix(own @ ("&&" | "||"), terms) => {
                Self::logic(*own == "&&", &terms.iter().map(Self::not).collect::<Vec<_>>())
            }
            Form::Infix(own, operands) if let Some(opposite) = opposite(own) => {
                Form::Infix(opposite, operands.clone()).into()
            }
            Form::Call(Some(list), "exists", arguments)
                if let [local, body] = &arguments[..]
                    && matches!(body.form(), Form::Not(_) | Form::Infix("!=", _)) =>
            {
                list.each("all", local, &body.not())
            }
            _ => Form::Not(self.clone()).into(),
        }
    }

    pub(crate) fn all(terms: &[Self]) -> Self {
        Self::logic(false, terms)
    }

    pub(crate) fn any(terms: &[Self]) -> Self {
        Self::logic(true, terms)
    }

    fn logic(decisive: bool, terms: &[Self]) -> Self {
        const LONGEST_SEARCHED: usize = 64;
        let (operator, mut kept) = (if decisive { "||" } else { "&&" }, Vec::<Self>::new());
        for term in terms {
            let parts = match term.form() {
                Form::Literal(Value::Bool(flag)) if *flag == decisive => return term.clone(),
                Form::Literal(Value::Bool(_)) => &[],
                Form::Infix(own, parts) if *own == operator => parts.as_slice(),
                _ => std::slice::from_ref(term),
            };
            // A search for repeats within a long chain would take time by the cube of a pattern's length.
            let searched = if parts.len() > LONGEST_SEARCHED { kept.len() } else { usize::MAX };
            for part in parts {
                if !kept.iter().take(searched).any(|earlier| earlier == part) {
                    kept.push(part.clone());
                }
            }
        }
        if kept.len() > 1 {
            Form::Infix(operator, kept).into()
        } else {
            kept.pop().unwrap_or_else(|| (!decisive).into())
        }
    }

    /// `self ? then : otherwise`
    pub(crate) fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        match (self.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(holds), ..) => if holds { then } else { otherwise }.clone(),
            _ if then == otherwise => then.clone(),
            (_, Some(true), _) => Self::any(&[self.clone(), otherwise.clone()]),
            (_, Some(false), _) => Self::all(&[self.not(), otherwise.clone()]),
            (.., Some(true)) => Self::any(&[self.not(), then.clone()]),
            (.., Some(false)) => Self::all(&[self.clone(), then.clone()]),
            _ => Form::Conditional([self.clone(), then.clone(), otherwise.clone()]).into(),
        }
    }

    /// A macro such as `self.all(local, body)`.
    pub(crate) fn each(&self, name: &'static str, local: &Self, body: &Self) -> Self {
        match (name, body.as_bool()) {
            ("all", Some(true)) | ("exists", Some(false)) => body.clone(),
            ("filter", Some(true)) => self.clone(),
            ("map", _) if body == local => self.clone(),
            _ => self.method(name, &[local.clone(), body.clone()]),
        }
    }

    /// The same form, with each direct operand passed through `change`.
    pub(crate) fn with_operands(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut form = self.form().clone();
        let operands: Vec<&mut Self> = match &mut form {
            Form::Literal(_) | Form::Name(_) | Form::Written(_) => return self.clone(),
            Form::Field(operand, ..) | Form::Not(operand) => vec![operand],
            Form::Index(operand, key, _) => vec![operand, key],
            Form::Call(receiver, _, arguments) => receiver.iter_mut().chain(arguments).collect(),
            Form::Infix(_, operands) => operands.iter_mut().collect(),
            Form::Conditional(operands) => operands.iter_mut().collect(),
            Form::Collection(_, items) => {
                items.iter_mut().flat_map(|item| item.key.iter_mut().chain([&mut item.value])).collect()
            }
        };
        operands.into_iter().for_each(|operand| *operand = change(operand));
        form.into()
    }

    /// Whether `is_wanted` holds for it or for any part of it.
    pub(crate) fn holds(&self, is_wanted: &dyn Fn(&Self) -> bool) -> bool {
        let mut is_found = is_wanted(self);
        self.with_operands(&mut |operand| {
            is_found = is_found || operand.holds(is_wanted);
            operand.clone()
        });
        is_found
    }
}
