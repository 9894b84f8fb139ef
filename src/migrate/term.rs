//! A value of the classic engine, as the CEL that computes it and what is known of it beforehand.

use std::rc::Rc;

use super::query::{self, images};
use super::required::{is_nullable, is_required};
use super::{Converted, Refusal};
use crate::cel::{Expr, Form};
use crate::schema::{Schema, Shape};
use crate::value::{Str, Value};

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
    /// A struct of one of these types, such as the object of a rule that matches several kinds.
    OneOf(Rc<[Schema<'static>]>),
    /// A map with these members and no others.
    Record(Rc<[(Str, Term)]>),
    /// A map, some of whose keys are known.
    Fields(Rc<[(Str, Sort)]>),
    /// An entry of `images`. Its expression is the text of the reference.
    Image,
    /// A computed quantity. Its text has the right value, but another spelling.
    Amount,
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
            Self::Record(_) | Self::Fields(_) | Self::Image => Shape::Map,
            Self::Amount => Shape::String,
            Self::Scalar(shape) => *shape,
            Self::Schema(schema) => schema.shape(),
            Self::OneOf(_) => Shape::Struct,
        }
    }

    pub(super) fn one_of(schemas: &[Schema<'static>]) -> Self {
        let is_like = |first: &Schema| schemas.iter().all(|own| own.type_name() == first.type_name());
        match schemas.first() {
            Some(first) if first.type_name().is_some() && is_like(first) => Self::Schema(*first),
            Some(_) if schemas.iter().all(|own| own.shape() == Shape::Struct) => Self::OneOf(schemas.into()),
            _ => Self::Unknown,
        }
    }

    /// That of the items of a list.
    pub(super) fn item(&self) -> Self {
        match self {
            Self::List(item) => (**item).clone(),
            Self::Constant(value) => Self::of_all(&mut value.items().iter().map(Self::of)),
            Self::Schema(schema) => schema.item().map_or(Self::Unknown, Self::Schema),
            _ => Self::Unknown,
        }
    }

    /// That of the values of a map.
    pub(super) fn entry(&self) -> Self {
        match self {
            Self::Map(entry) => (**entry).clone(),
            Self::Constant(value) => Self::of_all(&mut value.entries().iter().map(|(_, own)| Self::of(own))),
            Self::Record(members) => Self::of_all(&mut members.iter().map(|(_, own)| own.sort.general())),
            Self::Schema(schema) if schema.shape() == Shape::Map => self.field("").0,
            _ => Self::Unknown,
        }
    }

    fn of(value: &Value) -> Self {
        Self::Constant(value.clone()).general()
    }

    fn of_all(sorts: &mut dyn Iterator<Item = Self>) -> Self {
        sorts.reduce(|left, right| left.joined(&right)).unwrap_or(Self::Unknown)
    }

    /// What holds for other values like this one.
    pub(super) fn general(&self) -> Self {
        match (self, self.shape()) {
            (Self::Record(members), _) => {
                let sort = |term: &Term| {
                    if term.is_optional && !term.sort.holds_stand_in() { Self::Unknown } else { term.sort.general() }
                };
                Self::Fields(members.iter().map(|(key, term)| (key.clone(), sort(term))).collect())
            }
            (Self::Constant(_), Shape::Any) => Self::Unknown,
            (Self::Constant(_), Shape::List) => self.item().list(),
            (Self::Constant(_), Shape::Map) => Self::Map(self.entry().into()),
            (Self::Constant(_), shape) => Self::Scalar(shape),
            _ => self.clone(),
        }
    }

    /// That of a list of these.
    pub(super) fn list(&self) -> Self {
        Self::List(self.general().into())
    }

    /// Whether the type checker takes values of the two for one type.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self.shape(), other.shape()) {
            (Shape::List, Shape::List) => self.item().is_like(&other.item()),
            (Shape::Any | Shape::Map | Shape::Number, _) => false,
            (own, other) => own == other,
        }
    }

    /// That of a value that is of either sort.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let is_empty = |sort: &Self| matches!(sort, Self::Constant(value) if value.items().is_empty() && value.entries().is_empty());
        let name = |sort: &Self| if let Self::Schema(schema) = sort { schema.struct_name() } else { None };
        match (self.shape(), other.shape()) {
            _ if self.holds_stand_in() => self.general(),
            _ if other.holds_stand_in() => other.general(),
            (Shape::List, Shape::List) | (Shape::Map | Shape::Struct, Shape::Map) if is_empty(other) => {
                match name(self) {
                    // An empty map lacks the required fields.
                    Some(_) => self.loosened(),
                    None => self.general(),
                }
            }
            (Shape::List, Shape::List) | (Shape::Map, Shape::Map) if is_empty(self) => other.general(),
            (Shape::List, Shape::List) => self.item().joined(&other.item()).list(),
            (Shape::Struct, Shape::Struct) => match (name(self), name(other)) {
                (own, other) if own == other && own.is_some() => self.clone(),
                (Some("Container"), Some("EphemeralContainer")) => self.clone(),
                (Some("EphemeralContainer"), Some("Container")) => other.clone(),
                _ => Self::Map(Self::Unknown.into()),
            },
            (Shape::Map | Shape::Struct, Shape::Map | Shape::Struct) => {
                Self::Map(self.entry().joined(&other.entry()).into())
            }
            (Shape::Any, _) | (_, Shape::Any) => Self::Unknown,
            (Shape::Quantity, Shape::String) | (Shape::IntOrString, Shape::String | Shape::Integer) => self.clone(),
            (Shape::Integer, Shape::Number) | (Shape::Number, Shape::Integer) => Self::Scalar(Shape::Number),
            (Shape::Integer, Shape::String) | (Shape::String, Shape::Integer) => Self::Scalar(Shape::IntOrString),
            (own, other) if own == other => Self::Scalar(own),
            _ => Self::Unknown,
        }
    }

    /// A struct whose every field may be missing.
    fn loosened(&self) -> Self {
        let Self::Schema(schema) = self else { return self.clone() };
        Self::Fields(schema.field_names().map(|key| (key.into(), self.field(key).0)).collect())
    }

    fn holds_stand_in(&self) -> bool {
        match self {
            Self::Image | Self::Amount => true,
            Self::List(inner) | Self::Map(inner) => inner.holds_stand_in(),
            Self::Record(members) => members.iter().any(|(_, term)| term.sort.holds_stand_in()),
            Self::Fields(fields) => fields.iter().any(|(_, sort)| sort.holds_stand_in()),
            _ => false,
        }
    }

    /// That of the value under `key`, and whether there always is one.
    pub(super) fn field(&self, key: &str) -> (Self, bool) {
        match self {
            Self::Map(entry) => ((**entry).clone(), false),
            Self::Fields(fields) => {
                (fields.iter().rfind(|(own, _)| own == key).map_or(Self::Unknown, |(_, sort)| sort.clone()), false)
            }
            Self::Schema(schema) => (schema.field(key).map_or(Self::Unknown, Self::Schema), is_required(*schema, key)),
            Self::OneOf(schemas) => {
                let fields: Vec<_> = schemas.iter().filter_map(|schema| schema.field(key)).collect();
                (Self::one_of(&fields), schemas.iter().all(|schema| is_required(*schema, key)))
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

    pub(super) fn null() -> Self {
        Self::constant(&Value::Null)
    }

    pub(super) fn is_null(&self) -> bool {
        self.as_constant().is_some_and(Value::is_null)
    }

    /// A map whose members can be read without building it.
    pub(super) fn record(whole: Expr, members: &[(&str, Self)]) -> Self {
        Self::certain(whole, Sort::Record(members.iter().map(|(key, term)| ((*key).into(), term.clone())).collect()))
    }

    /// Refuses a part of `images`, or a computed quantity, that is not a plain value in CEL.
    pub(super) fn plain(self) -> Converted<Self> {
        match self.sort.holds_stand_in() {
            true if self.shape() == Shape::String => {
                Err(Refusal::new("CEL can compare a computed quantity, but cannot write it"))
            }
            true => Err(Refusal::new("only an image's registry, path, name, tag, digest and reference are converted")),
            false => Ok(self),
        }
    }

    /// Whether it is an optional path, such as `a.?b`.
    pub(super) fn is_path(&self) -> bool {
        self.is_optional && without_optionals(&self.expr).is_some()
    }

    /// The value if `condition` holds, and else null.
    pub(super) fn when(&self, condition: &Expr) -> Self {
        let expr = match (condition.as_bool(), self.condition()) {
            (Some(true), _) => return self.clone(),
            (Some(false), _) => return Self::null(),
            _ if self.is_null() => return Self::null(),
            (_, Some((own, inner))) => return inner.when(&Expr::all(&[condition.clone(), own.clone()])),
            _ if let Some(path) = optional_path(condition, &self.expr) => path,
            _ => {
                let own = std::slice::from_ref(&self.expr);
                let value = if self.is_optional { self.expr.clone() } else { Expr::call("optional.of", own) };
                Form::Conditional([condition.clone(), value, Self::null().expr]).into()
            }
        };
        let sort = if self.as_constant().is_some() { self.sort.general() } else { self.sort.clone() };
        Self { expr, is_optional: true, sort }
    }

    /// What `when` made it from.
    fn condition(&self) -> Option<(&Expr, Self)> {
        let Form::Conditional([condition, value, otherwise]) = self.expr.form() else { return None };
        let inner = match value.form() {
            Form::Call(None, "optional.of", inner) => Self::certain(inner.first()?.clone(), self.sort.clone()),
            _ => Self { expr: value.clone(), ..self.clone() },
        };
        matches!(otherwise.form(), Form::Call(None, "optional.none", _)).then_some((condition, inner))
    }

    /// Takes a step from a term that is certain or a path, under the condition that any other has a value.
    fn followed(&self, step: &dyn Fn(&Self) -> Self) -> Self {
        match self.condition() {
            Some((condition, inner)) => inner.followed(step).when(condition),
            None if self.is_optional && !self.is_path() => step(&self.present()).when(&self.is_present()),
            None => step(self),
        }
    }

    pub(super) fn key(&self, key: &str) -> Self {
        match &self.sort {
            Sort::Constant(value) => return Self::constant(value.get(key).unwrap_or(&Value::Null)),
            Sort::Image => return images::part(&self.present().expr, key).when(&self.is_present()),
            Sort::Record(members) => {
                let member = members.iter().rfind(|(own, _)| own == key);
                return member.map_or_else(Self::null, |(_, member)| member.when(&self.is_present()));
            }
            _ if !matches!(self.shape(), Shape::Any | Shape::Map | Shape::Struct) => return Self::null(),
            _ => {}
        }
        let (sort, is_required) = self.sort.field(key);
        let schemas = match &self.sort {
            Sort::Schema(schema) => std::slice::from_ref(schema),
            Sort::OneOf(schemas) => schemas,
            _ => &[],
        };
        if schemas.iter().any(|schema| is_nullable(*schema, key)) {
            let (parent, null) = (self.present().expr, Expr::from(&Value::Null));
            let is_set = parent.optional_field(key).method("orValue", std::slice::from_ref(&null)).infix("!=", &null);
            return Self::certain(parent.field(key), sort).when(&Expr::all(&[self.is_present(), is_set]));
        }
        self.followed(&|parent| {
            let expr = match parent.expr.form() {
                _ if !is_required => parent.expr.optional_field(key),
                // Autogen looks for the text `object.spec`.
                Form::Conditional([condition, new, old]) if matches!(new.form(), Form::Name(_)) => {
                    condition.choose(&new.field(key), &old.field(key))
                }
                _ => parent.expr.field(key),
            };
            Self { expr, is_optional: parent.is_optional || !is_required, sort: sort.clone() }
        })
    }

    /// The item or entry of sort `sort` under a computed key or index.
    pub(super) fn step(&self, key: &Expr, sort: Sort) -> Self {
        self.followed(&|parent| Self {
            expr: Form::Index(parent.expr.clone(), key.clone(), true).into(),
            is_optional: true,
            sort: sort.clone(),
        })
    }

    pub(super) fn at(&self, key: &Self) -> Converted<Self> {
        Ok(match key.as_constant().and_then(Value::as_str) {
            Some(key) => self.key(key),
            None if self.is_null() => Self::null(),
            None if self.expr == Expr::name("request") => return Err(Refusal::new("a field of `request` is computed")),
            None if self.shape() == Shape::List => self.step(&key.present().expr, self.sort.item()),
            None => self.step(&key.present().expr, self.sort.entry()),
        })
    }

    /// Whether there is a value.
    pub(super) fn is_present(&self) -> Expr {
        match (self.as_constant(), self.expr.form()) {
            (Some(value), _) => (!value.is_null()).into(),
            _ if !self.is_optional => true.into(),
            _ if let Some((condition, inner)) = self.condition() => Expr::all(&[condition.clone(), inner.is_present()]),
            (_, Form::Field(parent, key, true)) if is_plain_path(parent) && crate::cel::is_identifier(key) => {
                Expr::call("has", &[parent.field(key)])
            }
            _ => self.expr.method("hasValue", &[]),
        }
    }

    /// The value, for where `is_present` holds. Elsewhere it is an error, as a missing key is in a classic rule.
    pub(super) fn present(&self) -> Self {
        let expr = match self.condition() {
            _ if !self.is_optional => self.expr.clone(),
            Some((_, inner)) => return inner.present(),
            None => without_optionals(&self.expr).unwrap_or_else(|| self.expr.method("value", &[])),
        };
        Self::certain(expr, self.sort.clone())
    }

    /// The value, or else `fallback`.
    pub(super) fn or(&self, fallback: &Expr) -> Expr {
        match self.condition() {
            _ if self.is_null() => fallback.clone(),
            _ if !self.is_optional => self.expr.clone(),
            Some((condition, inner)) => {
                let value = inner.or(fallback);
                let from_none = over_empty_list(condition, &value).filter(|_| *fallback == Expr::list(&[]));
                from_none.unwrap_or_else(|| match self.shape() {
                    Shape::Boolean if fallback.as_bool().is_some() => condition.choose(&value, fallback),
                    _ => Form::Conditional([condition.clone(), value, fallback.clone()]).into(),
                })
            }
            None => self.expr.method("orValue", std::slice::from_ref(fallback)),
        }
    }

    /// The value, or CEL's null.
    pub(super) fn or_null(&self) -> Expr {
        let null = Expr::from(&Value::Null);
        let is_dyn = self.is_null() || (self.is_path() && query::is_dyn(&self.expr));
        self.or(&if is_dyn { null } else { Expr::call("dyn", &[null]) })
    }
}

/// Whether no step of the path is optional.
fn is_plain_path(expr: &Expr) -> bool {
    without_optionals(expr).is_none()
}

/// `a.b.c` for `a.?b.?c`, unless it is an optional for another reason.
fn without_optionals(expr: &Expr) -> Option<Expr> {
    let (Form::Field(parent, _, is_optional) | Form::Index(parent, _, is_optional)) = expr.form() else { return None };
    let parent = without_optionals(parent).or_else(|| is_optional.then(|| parent.clone()))?;
    match expr.form() {
        Form::Index(_, key, _) => Some(Form::Index(parent, key.clone(), false).into()),
        Form::Field(_, key, _) => Some(parent.field(key)),
        _ => None,
    }
}

/// `a.?b`, if `value` is `a.b` and `condition` tests for it.
fn optional_path(condition: &Expr, value: &Expr) -> Option<Expr> {
    match (condition.form(), value.form()) {
        (Form::Call(None, "has", tested), Form::Field(parent, key, false)) if tested.contains(value) => {
            Some(parent.optional_field(key))
        }
        (Form::Call(Some(path), "hasValue", _), _) if without_optionals(path).as_ref() == Some(value) => {
            Some(path.clone())
        }
        _ => None,
    }
}

/// `a.?b.orValue([]).map(…)` for `has(a.b) ? a.b.map(…) : []`.
fn over_empty_list(condition: &Expr, list: &Expr) -> Option<Expr> {
    match list.form() {
        Form::Call(Some(inner), name @ ("map" | "filter" | "flatten"), arguments) => {
            Some(over_empty_list(condition, inner)?.method(name, arguments))
        }
        _ => Some(optional_path(condition, list)?.method("orValue", &[Expr::list(&[])])),
    }
}
