//! The one JSON tree. Clones share their nodes, and a write copies only the nodes above it.

mod arrange;
mod json;
mod map;
mod path;

pub(crate) use arrange::{Arrange, ordered};
pub(crate) use json::{JsonStyle, format_float};
pub(crate) use map::{Map, length_bit};
pub(crate) use path::{Path, Step};

/// A string that is inline up to 23 bytes, and shared beyond that.
pub(crate) type Str = smol_str::SmolStr;

/// A shared, copy-on-write list.
pub(crate) type List = ecow::EcoVec<Value>;

/// The deepest nesting that a reader may build. It bounds every recursion over a `Value`.
pub(crate) const MAX_DEPTH: usize = 200;

/// A JSON value. `1` equals `1.0`, and key order does not affect equality.
#[derive(Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Str),
    List(List),
    Map(Map),
}

static NULL: Value = Value::Null;

impl Value {
    #[inline]
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub(crate) fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub(crate) fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => Some(*number as i64),
            _ => None,
        }
    }

    pub(crate) fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    #[inline]
    pub(crate) fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    #[inline]
    pub(crate) fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub(crate) fn as_map_mut(&mut self) -> Option<&mut Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The value under `key`, if this is a map that has it.
    #[inline(never)]
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The value under `key`, or null, so that optional fields can be chained.
    #[inline(never)]
    pub(crate) fn field(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }

    /// The string, or `""` for anything else.
    #[inline]
    pub(crate) fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The items, or none for anything but a list.
    #[inline]
    pub(crate) fn items(&self) -> &[Value] {
        self.as_list().unwrap_or_default()
    }

    /// The entries, or none for anything but a map.
    #[inline]
    pub(crate) fn entries(&self) -> &[(Str, Value)] {
        self.as_map().map_or(&[], Map::entries)
    }

    pub(crate) fn at(&self, path: &Path) -> Option<&Value> {
        path.steps().iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().get(*index),
        })
    }

    /// Stores `value` under a chain of keys. Anything on the way that is no map becomes one.
    pub(crate) fn set(&mut self, keys: &[&str], value: Value) {
        let Some((key, rest)) = keys.split_first() else {
            *self = value;
            return;
        };
        let mut map = if let Self::Map(map) = std::mem::take(self) { map } else { Map::new() };
        let mut child = map.get_mut(key).map(std::mem::take).unwrap_or_default();
        child.set(rest, value);
        map.insert(*key, child);
        *self = Self::Map(map);
    }

    /// What is left of `room` bytes. It stops early, since shared nodes can make a value far larger than its memory.
    pub(crate) fn room_after(&self, room: usize, node_bytes: usize, levels: usize) -> Option<usize> {
        let room = room.checked_sub(self.text().len() + node_bytes)?;
        let child = |room: usize, child: &Self| child.room_after(room, node_bytes, levels.checked_sub(1)?);
        let room = self.items().iter().try_fold(room, child)?;
        self.entries().iter().try_fold(room, |room, (key, value)| child(room.checked_sub(key.len())?, value))
    }

    /// The JSON name of this value's type, for messages.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::Float(_) => "number",
            Self::String(_) => "string",
            Self::List(_) => "array",
            Self::Map(_) => "object",
        }
    }
}

/// A derived one would be copied into each of its hundreds of callers.
impl Clone for Value {
    #[inline(never)]
    fn clone(&self) -> Self {
        match self {
            Self::Null => Self::Null,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Int(number) => Self::Int(*number),
            Self::Float(number) => Self::Float(*number),
            Self::String(text) => Self::String(text.clone()),
            Self::List(items) => Self::List(items.clone()),
            Self::Map(map) => Self::Map(map.clone()),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Int(_) | Self::Float(_), Self::Int(_) | Self::Float(_)) => self.as_f64() == other.as_f64(),
            (Self::String(left), Self::String(right)) => left == right,
            (Self::List(left), Self::List(right)) => std::ptr::eq(left.as_slice(), right.as_slice()) || left == right,
            (Self::Map(left), Self::Map(right)) => left == right,
            _ => false,
        }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.to_json())
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i64 => Int, f64 => Float, &str => String, String => String, Str => String);
value_from!(List => List, Vec<Value> => List, Map => Map);

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

/// Builds a map from entries whose values convert to `Value`: `object! { "name" => name }`.
macro_rules! object {
    ($($key:expr => $value:expr),+ $(,)?) => {{
        let mut map = $crate::value::Map::with_capacity([$(stringify!($key)),+].len());
        $(map.insert($key, $crate::value::Value::from($value));)+
        $crate::value::Value::Map(map)
    }};
}
pub(crate) use object;

/// A name from `type_name`, as a message says it.
pub(crate) fn with_article(type_name: &str) -> &str {
    match type_name {
        "boolean" => "a boolean",
        "number" => "a number",
        "string" => "a string",
        "array" => "a list",
        "object" => "a map",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::from_json(text).unwrap()
    }

    #[test]
    fn equality_ignores_key_order_and_number_type() {
        assert_eq!(json(r#"{"a":1,"b":[2.0]}"#), json(r#"{"b":[2],"a":1.0}"#));
        assert_ne!(json(r#"{"a":1}"#), json(r#"{"a":1,"b":null}"#));
        assert_ne!(json("[1,2]"), json("[2,1]"));
    }

    #[test]
    fn set_creates_parents_and_leaves_clones_alone() {
        let original = object! { "a" => object! { "b" => 1_i64 }, "z" => true };
        let mut copy = original.clone();
        copy.set(&["a", "c", "d"], "x".into());
        assert_eq!(copy.to_json(), r#"{"a":{"b":1,"c":{"d":"x"}},"z":true}"#);
        assert_eq!(original.to_json(), r#"{"a":{"b":1},"z":true}"#);
    }
}
