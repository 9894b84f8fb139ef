//! `Value` to and from JSON text.

use std::fmt::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use super::{List, Map, Str, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JsonStyle {
    /// One line, keys in their own order.
    Compact,
    /// As Go's `json.Marshal`: sorted keys, with `<`, `>` and `&` escaped. Policies can see this text.
    Go,
}

impl Value {
    pub(crate) fn from_json(text: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str(text)
    }

    pub(crate) fn to_json(&self) -> String {
        self.to_json_as(JsonStyle::Compact)
    }

    /// A text that equal values share, to hash them by.
    pub(crate) fn to_key(&self) -> String {
        self.to_json_as(JsonStyle::Go)
    }

    /// The JSON, cut with `...` after so many characters.
    pub(crate) fn to_json_within(&self, characters: usize) -> String {
        let mut json = self.to_json();
        if let Some((end, _)) = json.char_indices().nth(characters) {
            json.replace_range(end.., "...");
        }
        json
    }

    pub(crate) fn to_json_as(&self, style: JsonStyle) -> String {
        let mut text = String::new();
        self.write_json(style, &mut text);
        text
    }

    pub(crate) fn write_json(&self, style: JsonStyle, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Self::Float(number) if number.is_finite() => out.push_str(&format_float(*number)),
            Self::Float(_) => out.push_str("null"),
            Self::String(text) => write_string(text, style, out),
            Self::List(items) => {
                out.push('[');
                for (place, item) in items.iter().enumerate() {
                    out.push_str(if place > 0 { "," } else { "" });
                    item.write_json(style, out);
                }
                out.push(']');
            }
            Self::Map(map) => {
                let mut entries: Vec<&(Str, Value)> = map.entries().iter().collect();
                if style == JsonStyle::Go {
                    entries.sort_by_key(|(key, _)| key);
                }
                out.push('{');
                for (place, (key, value)) in entries.into_iter().enumerate() {
                    out.push_str(if place > 0 { "," } else { "" });
                    write_string(key, style, out);
                    out.push(':');
                    value.write_json(style, out);
                }
                out.push('}');
            }
        }
    }

    /// A string as it is, and any other value as JSON.
    pub(crate) fn to_text(&self) -> String {
        self.as_str().map_or_else(|| self.to_json(), str::to_owned)
    }
}

/// Formats a finite number as Go's JSON encoder does: `2` for 2.0, and exponents only at the extremes.
pub(crate) fn format_float(number: f64) -> String {
    let size = number.abs();
    if size >= 1e21 {
        format!("{number:e}").replace('e', "e+")
    } else if size < 1e-6 && size != 0.0 {
        format!("{number:e}")
    } else {
        number.to_string()
    }
}

fn write_string(text: &str, style: JsonStyle, out: &mut String) {
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '<' | '>' | '&' if style != JsonStyle::Go => out.push(letter),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => _ = write!(out, "\\u{:04x}", u32::from(letter)),
            _ => out.push(letter),
        }
    }
    out.push('"');
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Float(number) => match self.as_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.serialize_f64(*number),
            },
            Self::String(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(map) => serializer.collect_map(map.entries().iter().map(|(key, value)| (key.as_str(), value))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = List::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = access.next_entry::<Value, Value>()? {
            entries.push((if let Value::String(key) = key { key } else { key.to_json().into() }, value));
        }
        Ok(Map::from_entries(entries).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_go_style_sorts_keys_and_escapes_markup() {
        let value = Value::from_json(r#"{"b":"<\n>","a":[2.0,1e21,0.5]}"#).unwrap();
        assert_eq!(value.to_json(), r#"{"b":"<\n>","a":[2,1e+21,0.5]}"#);
        assert_eq!(value.to_json_as(JsonStyle::Go), r#"{"a":[2,1e+21,0.5],"b":"\u003c\n\u003e"}"#);
    }
}
