//! Kyverno's functions on objects and arrays.

use super::arguments::scalar_text;
use super::{Arguments, Returned, functions};
use crate::jmespath::go_text;
use crate::value::{Map, Value, object};

functions! {
    items(Object | Array, String, String) -> Array => items,
        "lists each key or index with its value, under the two given names; keys are sorted";
    label_match(Object, Object) -> Bool => label_match, "tests whether the second object has every entry of the first";
    lookup(Object | Array, String | Number) -> Any => lookup,
        "reads a computed key or index, giving null when there is none";
    object_from_lists(Array, Array) -> Object => object_from_lists,
        "pairs keys with values; a key without a value gets null";
}

fn items(arguments: &Arguments<'_>) -> Returned {
    let names = [1, 2].map(|place| arguments.scalar_text(place));
    let pair = |key: Value, value: &Value| {
        let [key_name, value_name] = names.clone();
        object! { key_name => key, value_name => value.clone() }
    };
    Ok(match arguments.value(0) {
        Value::Map(map) => go_text::sorted(map).map(|(key, value)| pair(key.clone().into(), value)).collect(),
        list => list.items().iter().enumerate().map(|(index, value)| pair(index.into(), value)).collect(),
    })
}

fn label_match(arguments: &Arguments<'_>) -> Returned {
    let labels = arguments.value(1);
    Ok(arguments.value(0).entries().iter().all(|(key, value)| labels.get(key) == Some(value)).into())
}

fn lookup(arguments: &Arguments<'_>) -> Returned {
    let found = match (arguments.value(0), arguments.value(1)) {
        (Value::Map(map), Value::String(key)) => map.get(key),
        (Value::Map(_), _) => return Err(arguments.wrong_type(1, "String")),
        (_, Value::String(_)) => return Err(arguments.wrong_type(1, "Number")),
        (list, index) => {
            let index = index.as_i64().ok_or_else(|| {
                arguments.error(format!("argument #2: expected an integer number but got: {}", go_text::plain(index)))
            })?;
            usize::try_from(index).ok().and_then(|index| list.items().get(index))
        }
    };
    Ok(found.cloned().unwrap_or_default())
}

fn object_from_lists(arguments: &Arguments<'_>) -> Returned {
    let values = arguments.items(1).iter().cloned().chain(std::iter::repeat(Value::Null));
    let entries = arguments.items(0).iter().zip(values).map(|(key, value)| Some((scalar_text(key)?, value)));
    entries.collect::<Option<Map>>().map(Value::Map).ok_or_else(|| arguments.wrong_type(0, "StringArray"))
}
