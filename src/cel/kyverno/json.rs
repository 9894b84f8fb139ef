//! `json`: values to and from JSON text.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::json::with_doubles;
use crate::cel::{Error, Val};
use crate::value::{JsonStyle, Value};

functions! {
    in Kyverno;
    "json.marshal(dyn) -> string" => marshal, "writes a value as JSON, with sorted keys";
    "json.unmarshal(dyn) -> dyn" => unmarshal, "reads a string of JSON; every number becomes a double";
}

fn marshal(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [value] = arguments else { return Err(Error::NoOverload) };
    let text = value.to_value()?.to_json_as(JsonStyle::Go);
    call.charge(text.len() / 10)?;
    Ok(text.into())
}

fn unmarshal(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let value = Value::from_json(first_text(arguments, call)?).map_err(Error::failed)?;
    Ok((&with_doubles(&value)).into())
}
