//! The functions of the JMESPath specification, but for those that order things, and `sum`, which Kyverno replaces.

use std::borrow::Cow;

use super::{Arguments, Returned, functions, number};
use crate::jmespath::{Error, go_text, go_values};
use crate::value::{JsonStyle, Map, Value};

functions! {
    abs(Number) -> Number => |it| Ok(number(it.number(0).abs())), "drops the sign";
    avg(Numbers) -> Number => average, "gives the mean";
    ceil(Number) -> Number => |it| Ok(number(it.number(0).ceil())), "rounds up";
    contains(Array | String, Any) -> Bool => contains, "looks for an element or a substring";
    ends_with(String, String) -> Bool => ends_with, "tests for a suffix";
    floor(Number) -> Number => |it| Ok(number(it.number(0).floor())), "rounds down";
    join(String, Strings) -> String => join, "puts a separator between strings";
    keys(Object) -> Strings => keys, "lists the keys, in the object's order";
    length(String | Array | Object) -> Number => length, "counts the parts";
    map(Reference, Array) -> Array => map, "evaluates on each element, keeping nulls";
    merge(Object) -> Object => merge, "combines objects; a later key wins", variadic;
    not_null(Any) -> Any => not_null, "picks the first argument that is not null", variadic;
    reverse(Array | String) -> Any => reverse, "turns an array or a string around";
    starts_with(String, String) -> Bool => starts_with, "tests for a prefix";
    to_array(Any) -> Array => to_array, "wraps anything but an array in one";
    to_number(Any) -> Number => to_number, "reads a number, or gives null";
    to_string(Any) -> String => to_string, "writes anything but a string as JSON";
    type(Any) -> String => |it| Ok(json_argument(it)?.type_name().into()), "names the JSON type";
    values(Object) -> Array => values, "lists the values, in the object's order";
}

fn average(arguments: &Arguments<'_>) -> Returned {
    let items = arguments.items(0);
    Ok(number(items.iter().filter_map(Value::as_f64).fold(0.0, |sum, item| sum + item) / items.len() as f64))
}

fn contains(arguments: &Arguments<'_>) -> Returned {
    Ok(Value::Bool(match (arguments.value(0), arguments.value(1)) {
        (Value::String(text), Value::String(part)) => text.contains(part.as_str()),
        (list, item) => list.items().contains(item),
    }))
}

fn starts_with(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.text(0).starts_with(arguments.text(1)).into())
}

fn ends_with(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.text(0).ends_with(arguments.text(1)).into())
}

fn join(arguments: &Arguments<'_>) -> Returned {
    let (separator, items) = (arguments.text(0), arguments.items(1));
    arguments.reserve(separator, items.len())?;
    Ok(items.iter().map(Value::text).collect::<Vec<_>>().join(separator).into())
}

fn keys(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.value(0).entries().iter().map(|(key, _)| key.clone().into()).collect())
}

fn values(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.value(0).entries().iter().map(|(_, value)| value.clone()).collect())
}

fn length(arguments: &Arguments<'_>) -> Returned {
    Ok(Value::from(match arguments.value(0) {
        Value::String(text) => text.chars().count(),
        Value::Map(map) => map.len(),
        list => list.items().len(),
    }))
}

fn map(arguments: &Arguments<'_>) -> Returned {
    arguments.items(1).iter().map(|item| arguments.apply(0, item)).collect()
}

fn merge(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.values.iter().flat_map(|object| object.entries()).cloned().collect::<Map>().into())
}

fn not_null(arguments: &Arguments<'_>) -> Returned {
    Ok(arguments.values.iter().find(|value| !value.is_null()).cloned().unwrap_or_default().into_owned())
}

fn reverse(arguments: &Arguments<'_>) -> Returned {
    Ok(match arguments.value(0) {
        Value::String(text) => text.chars().rev().collect::<String>().into(),
        list => list.items().iter().rev().cloned().collect(),
    })
}

fn to_array(arguments: &Arguments<'_>) -> Returned {
    Ok(match arguments.value(0) {
        list @ Value::List(_) => list.clone(),
        other => vec![other.clone()].into(),
    })
}

fn json_argument<'a>(arguments: &'a Arguments<'_>) -> Result<&'a Value, Error> {
    Some(arguments.value(0)).filter(|value| !go_values::is_integer(value)).ok_or_else(|| Error::failed("unknown type"))
}

fn to_number(arguments: &Arguments<'_>) -> Returned {
    Ok(match json_argument(arguments)? {
        value @ (Value::Int(_) | Value::Float(_)) => value.clone(),
        Value::String(text) => parse_float(text).map(number).unwrap_or_default(),
        _ => Value::Null,
    })
}

/// Go reads `inf`, `nan` and an underscore between digits, but refuses digits that overflow.
fn parse_float(text: &str) -> Option<f64> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut seams = text.split('_').zip(text.split('_').skip(1));
    let well_grouped = seams.all(|(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit));
    let parsed: f64 = text.replace('_', "").parse().ok()?;
    (well_grouped && (parsed.is_finite() || !text.contains(is_digit))).then_some(parsed)
}

fn to_string(arguments: &Arguments<'_>) -> Returned {
    match arguments.value(0) {
        text @ Value::String(_) => Ok(text.clone()),
        other => to_json(&arguments.evaluator.settled(Cow::Borrowed(other))).map(Value::from),
    }
}

/// Go's `json.Marshal`, which refuses NaN and the infinities.
pub(crate) fn to_json(value: &Value) -> Result<String, Error> {
    match first_non_finite(value) {
        Some(number) => Err(Error::Failed(format!("json: unsupported value: {}", go_text::float(number)))),
        None => Ok(value.to_json_as(JsonStyle::Go)),
    }
}

fn first_non_finite(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) if !number.is_finite() => Some(*number),
        Value::List(items) => items.iter().find_map(first_non_finite),
        Value::Map(map) => map.values().find_map(first_non_finite),
        _ => None,
    }
}
