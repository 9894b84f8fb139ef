//! CEL's values. Data from a manifest is held as it is, and wrapped one node at a time.

use std::sync::Arc;

use ecow::EcoVec;

use super::opaque::Opaque;
use crate::value::{List, Map, Str, Value};

#[derive(Clone, Debug, Default)]
pub(crate) enum Val {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Str),
    Bytes(EcoVec<u8>),
    /// A list of a manifest. Use `as_list` to treat both forms alike.
    JsonList(List),
    List(EcoVec<Val>),
    /// A map of a manifest. Use `as_map` to treat both forms alike.
    JsonMap(Map),
    Map(EcoVec<(Val, Val)>),
    /// An `Object{}` or a `JSONPatch{}`. It reads as a map.
    Object(Arc<Object>),
    Optional(Option<Arc<Val>>),
    Timestamp(jiff::Timestamp),
    Duration(jiff::SignedDuration),
    /// The name of a type, such as `int`.
    Type(Str),
    Opaque(Arc<dyn Opaque>),
}

#[derive(Debug)]
pub(crate) struct Object {
    pub(super) name: Str,
    pub(super) fields: EcoVec<(Val, Val)>,
}

#[derive(Clone, Copy)]
pub(crate) enum ListView<'a> {
    Json(&'a [Value]),
    Built(&'a [Val]),
}

impl<'a> ListView<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Json(items) => items.len(),
            Self::Built(items) => items.len(),
        }
    }

    pub(crate) fn get(self, index: usize) -> Option<Val> {
        match self {
            Self::Json(items) => items.get(index).map(Val::from),
            Self::Built(items) => items.get(index).cloned(),
        }
    }

    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = Val> + ExactSizeIterator + use<'a> {
        (0..self.len()).map(move |index| self.get(index).unwrap_or_default())
    }
}

#[derive(Clone, Copy)]
pub(crate) enum MapView<'a> {
    Json(&'a Map),
    Built(&'a [(Val, Val)]),
}

impl<'a> MapView<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Json(map) => map.len(),
            Self::Built(entries) => entries.len(),
        }
    }

    pub(crate) fn get(self, key: &Val) -> Option<Val> {
        match self {
            Self::Json(map) => map.get(key.as_str()?).map(Val::from),
            Self::Built(entries) => {
                // Upstream quirk: a double finds an integer key, but not the reverse, and a list or a map finds nothing.
                let can_match = |own: &Val| match own {
                    Val::Double(_) => matches!(key, Val::Double(_)),
                    _ => own.as_list().is_none() && own.as_map().is_none(),
                };
                entries.iter().find(|(own, _)| can_match(own) && own == key).map(|(_, value)| value.clone())
            }
        }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (Val, Val)> + use<'a> {
        let (json, built): (&[_], &[_]) = match self {
            Self::Json(map) => (map.entries(), &[]),
            Self::Built(entries) => (&[], entries),
        };
        json.iter().map(|(key, value)| (Val::String(key.clone()), value.into())).chain(built.iter().cloned())
    }
}

impl Val {
    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<ListView<'_>> {
        match self {
            Self::JsonList(items) => Some(ListView::Json(items)),
            Self::List(items) => Some(ListView::Built(items)),
            _ => None,
        }
    }

    pub(crate) fn as_map(&self) -> Option<MapView<'_>> {
        match self {
            Self::JsonMap(map) => Some(MapView::Json(map)),
            Self::Map(entries) => Some(MapView::Built(entries)),
            Self::Object(object) => Some(MapView::Built(&object.fields)),
            _ => None,
        }
    }

    /// Whether the specification allows this as the key of a map.
    pub(super) fn is_plain_key(&self) -> bool {
        matches!(self, Self::String(_) | Self::Int(_) | Self::Uint(_) | Self::Bool(_))
    }

    pub(crate) fn optional(value: Option<Val>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    pub(crate) fn opaque(value: impl Opaque) -> Self {
        Self::Opaque(Arc::new(value))
    }

    /// The library value, if this is one of type `T`.
    pub(crate) fn downcast<T: Opaque>(&self) -> Option<&T> {
        if let Self::Opaque(value) = self { (&**value as &dyn std::any::Any).downcast_ref() } else { None }
    }

    /// The name that `type()` gives.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::JsonList(_) | Self::List(_) => "list",
            Self::JsonMap(_) | Self::Map(_) | Self::Object(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Type(_) => "type",
            Self::Opaque(value) => value.type_name(),
        }
    }
}

impl From<&Value> for Val {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(number) => Self::Int(*number),
            Value::Float(number) => Self::Double(*number),
            Value::String(text) => Self::String(text.clone()),
            Value::List(items) => Self::JsonList(items.clone()),
            Value::Map(map) => Self::JsonMap(map.clone()),
        }
    }
}

macro_rules! val_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Val {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

val_from!(bool => Bool, i64 => Int, u64 => Uint, f64 => Double, &str => String, String => String, Str => String, Vec<u8> => Bytes);

impl FromIterator<Val> for Val {
    fn from_iter<I: IntoIterator<Item = Val>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}
