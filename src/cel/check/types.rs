//! The types that the checker works with, and how they are written.

use std::fmt;
use std::rc::Rc;

use crate::cel::Val;
use crate::schema::Shape;
use crate::schema::typed::Typed;
use crate::value::Str;

/// A type with more parts counts as unsure, which bounds the work.
const MAX_PARTS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Dyn,
    /// What follows from a fault, or what clusters disagree on. Nothing is refused for it.
    Unsure,
    /// A type that is yet to be inferred.
    Open(usize),
    /// A scalar, a library's type or one of Kubernetes' structs, named as in signatures.
    Plain(&'static str),
    /// `Object` or a type below it, whose fields are all `dyn`.
    Object(Str),
    /// `list`, `map`, `optional` or `type`, with its arguments.
    Generic(&'static str, Rc<[Ty]>),
}

pub(super) const BOOL: Ty = Ty::Plain("bool");
pub(super) const INT: Ty = Ty::Plain("int");
pub(super) const STRING: Ty = Ty::Plain("string");
pub(super) const NULL: Ty = Ty::Plain("null");

impl Ty {
    pub(super) fn generic(name: &'static str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let whole = Self::Generic(name, arguments.into_iter().collect());
        if whole.parts() > MAX_PARTS { Self::Unsure } else { whole }
    }

    pub(super) fn list(self) -> Self {
        Self::generic("list", [self])
    }

    pub(super) fn optional(self) -> Self {
        Self::generic("optional", [self])
    }

    pub(super) fn map_to(self, value: Self) -> Self {
        Self::generic("map", [self, value])
    }

    pub(super) fn of_literal(value: &Val) -> Self {
        match value {
            Val::Null => NULL,
            Val::Optional(_) => Self::Unsure.optional(),
            Val::Type(name) => Self::generic("type", [Self::named(name)]),
            scalar => Self::Plain(scalar.type_name()),
        }
    }

    fn named(name: &str) -> Self {
        match name {
            "list" => Self::Dyn.list(),
            "map" => Self::Dyn.map_to(Self::Dyn),
            "null_type" => NULL,
            "google.protobuf.Duration" => Self::Plain("duration"),
            "google.protobuf.Timestamp" => Self::Plain("timestamp"),
            _ => {
                let known = crate::cel::registry::TYPES.into_iter().find(|known| *known == name);
                known.and_then(|known| known.rsplit('.').next()).map_or(Self::Unsure, Self::Plain)
            }
        }
    }

    /// Its name and arguments. The name is empty unless it is plain or generic.
    pub(super) fn split(&self) -> (&'static str, &[Self]) {
        match self {
            Self::Plain(name) => (name, &[]),
            Self::Generic(name, arguments) => (name, arguments),
            _ => ("", &[]),
        }
    }

    /// What an optional holds.
    pub(super) fn content(&self) -> Option<&Self> {
        if let ("optional", [content]) = self.split() { Some(content) } else { None }
    }

    fn parts(&self) -> usize {
        1 + self.split().1.iter().map(Self::parts).sum::<usize>()
    }

    pub(super) fn is_unsure(&self) -> bool {
        *self == Self::Unsure || self.split().1.iter().any(Self::is_unsure)
    }

    pub(super) fn holds_object(&self) -> bool {
        matches!(self, Self::Object(_)) || self.split().1.iter().any(Self::holds_object)
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Plain("bool" | "int" | "uint" | "double" | "string" | "bytes"))
    }

    pub(super) fn takes_null(&self) -> bool {
        !self.is_scalar() && !matches!(self.split().0, "list" | "map" | "type")
    }

    /// The type that Kubernetes gives a variable whose expression has this one.
    pub(super) fn as_declared(&self) -> Self {
        match self {
            Self::Generic(name @ ("list" | "map"), inner) => Self::generic(name, inner.iter().map(Self::as_declared)),
            Self::Unsure | Self::Plain("null" | "duration" | "timestamp") => self.clone(),
            _ if self.is_scalar() => self.clone(),
            _ => Self::Dyn,
        }
    }

    /// This type, with what the schemas say in place of each `dyn`. `structs` gives the type of a struct.
    pub(super) fn refined(&self, known: &Typed, structs: &dyn Fn(&Typed) -> Self) -> Self {
        self.refined_within(known, structs, MAX_PARTS)
    }

    fn refined_within(&self, known: &Typed, structs: &dyn Fn(&Typed) -> Self, depth: usize) -> Self {
        let Some((shape, depth)) = known.shape().zip(depth.checked_sub(1)) else { return self.clone() };
        match (self, self.split(), shape) {
            (_, ("optional", [content]), _) => content.refined_within(known, structs, depth).optional(),
            (_, ("list", [item]), Shape::List) => item.refined_within(&known.item(), structs, depth).list(),
            (Self::Dyn, _, Shape::List) => self.refined_within(&known.item(), structs, depth).list(),
            (Self::Dyn, _, Shape::Map) => STRING.map_to(self.refined_within(&known.field(""), structs, depth)),
            (Self::Dyn, _, Shape::Struct) => structs(known),
            (Self::Dyn, _, Shape::String) => STRING,
            (Self::Dyn, _, Shape::Integer) => INT,
            (Self::Dyn, _, Shape::Boolean) => BOOL,
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn | Self::Unsure | Self::Open(_) => formatter.write_str("dyn"),
            Self::Plain(name) => formatter.write_str(name),
            Self::Object(name) => formatter.write_str(name),
            Self::Generic(name, arguments) => write!(formatter, "{name}<{}>", listed(arguments)),
        }
    }
}

pub(super) fn listed(types: &[Ty]) -> String {
    Vec::from_iter(types.iter().map(Ty::to_string)).join(", ")
}
