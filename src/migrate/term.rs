//! A value of the classic engine, as the CEL that computes it and what is known of it beforehand.

use std::rc::Rc;

use crate::cel::{Expr, Form};
use crate::schema::{Schema, Shape};
use crate::value::Value;

/// The fields without which the API server refuses an object, by the name of their struct. They need no guard.
const REQUIRED: [(&str, &[&str]); 4] = [
    ("Pod", &["apiVersion", "kind", "metadata", "spec"]),
    ("PodSpec", &["containers"]),
    ("Container", &["name"]),
    ("EphemeralContainer", &["name"]),
];

#[derive(Clone)]
pub(super) struct Term {
    /// Of CEL's optional type if `is_optional`.
    pub(super) expr: Expr,
    /// Whether the value may be missing or null.
    pub(super) is_optional: bool,
    /// Of the value, if there is one.
    pub(super) sort: Sort,
}

#[derive(Clone)]
pub(super) enum Sort {
    Unknown,
    Constant(Value),
    /// A boolean, an integer, a number or a string.
    Scalar(Shape),
    List(Rc<Sort>),
    Map(Rc<Sort>),
    /// A part of a Kubernetes object.
    Schema(Schema<'static>),
}

impl Sort {
    /// `Shape::Any` if it is not known.
    pub(super) fn shape(&self) -> Shape {
        match self {
            Self::Unknown | Self::Constant(Value::Null) => Shape::Any,
            Self::Constant(Value::Bool(_)) => Shape::Boolean,
            Self::Constant(Value::Int(_)) => Shape::Integer,
            Self::Constant(Value::Float(_)) => Shape::Number,
            Self::Constant(Value::String(_)) => Shape::String,
            Self::Constant(Value::List(_)) | Self::List(_) => Shape::List,
            Self::Constant(Value::Map(_)) | Self::Map(_) => Shape::Map,
            Self::Scalar(shape) => *shape,
            Self::Schema(schema) => schema.shape(),
        }
    }

    /// That of the items of a list.
    pub(super) fn item(&self) -> Self {
        match self {
            Self::List(item) => (**item).clone(),
            Self::Schema(schema) => schema.item().map_or(Self::Unknown, Self::Schema),
            _ => Self::Unknown,
        }
    }

    /// That of the value under `key`, and whether there always is one.
    pub(super) fn field(&self, key: &str) -> (Self, bool) {
        match self {
            Self::Map(entry) => ((**entry).clone(), false),
            Self::Schema(schema) => {
                let is_listed =
                    |(name, keys): &(&str, &[&str])| schema.struct_name() == Some(name) && keys.contains(&key);
                (schema.field(key).map_or(Self::Unknown, Self::Schema), REQUIRED.iter().any(is_listed))
            }
            _ => (Self::Unknown, false),
        }
    }
}

impl Term {
    pub(super) fn certain(expr: Expr, sort: Sort) -> Self {
        Self { expr, is_optional: false, sort }
    }

    pub(super) fn scalar(expr: Expr, shape: Shape) -> Self {
        Self::certain(expr, Sort::Scalar(shape))
    }

    /// Null is an empty optional.
    pub(super) fn constant(value: &Value) -> Self {
        let expr = if value.is_null() { Expr::call("optional.none", &[]) } else { value.into() };
        Self { expr, is_optional: value.is_null(), sort: Sort::Constant(value.clone()) }
    }

    pub(super) fn as_constant(&self) -> Option<&Value> {
        if let Sort::Constant(value) = &self.sort { Some(value) } else { None }
    }

    pub(super) fn shape(&self) -> Shape {
        self.sort.shape()
    }

    pub(super) fn key(&self, key: &str) -> Self {
        if let Some(value) = self.as_constant() {
            return Self::constant(value.get(key).unwrap_or(&Value::Null));
        }
        let (sort, is_required) = self.sort.field(key);
        let expr = if is_required { self.expr.field(key) } else { self.expr.optional_field(key) };
        Self { expr, is_optional: self.is_optional || !is_required, sort }
    }

    /// Whether there is a value.
    pub(super) fn is_present(&self) -> Expr {
        match (self.as_constant(), self.expr.form()) {
            (Some(value), _) => (!value.is_null()).into(),
            _ if !self.is_optional => true.into(),
            (_, Form::Field(parent, key, true)) if is_plain_path(parent) && crate::cel::is_identifier(key) => {
                Expr::call("has", &[parent.field(key)])
            }
            _ => self.expr.method("hasValue", &[]),
        }
    }

    /// The value, for where `is_present` holds. Elsewhere it is an error, as a missing key is in a classic rule.
    pub(super) fn present(&self) -> Self {
        let expr = match self.is_optional {
            true => without_optionals(&self.expr).unwrap_or_else(|| self.expr.method("value", &[])),
            false => self.expr.clone(),
        };
        Self::certain(expr, self.sort.clone())
    }

    /// The value, or else `fallback`.
    pub(super) fn or(&self, fallback: &Expr) -> Expr {
        match self.as_constant() {
            Some(Value::Null) => fallback.clone(),
            _ if self.is_optional => self.expr.method("orValue", std::slice::from_ref(fallback)),
            _ => self.expr.clone(),
        }
    }
}

fn is_plain_path(expr: &Expr) -> bool {
    match expr.form() {
        Form::Field(parent, _, false) => is_plain_path(parent),
        form => matches!(form, Form::Name(_)),
    }
}

/// `a.b.c` for `a.?b.?c`, unless it is an optional for another reason.
fn without_optionals(expr: &Expr) -> Option<Expr> {
    let Form::Field(parent, key, is_optional) = expr.form() else { return None };
    let is_first = *is_optional && is_plain_path(parent);
    Some(if is_first { parent.clone() } else { without_optionals(parent)? }.field(key))
}
