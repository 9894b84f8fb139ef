//! `transform`: makes a map of two lists of objects.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};
use crate::value::Map;

functions! {
    in Kyverno;
    "transform.listObjToMap(list<dyn>, list<dyn>, string, string) -> map<dyn, dyn>" => to_map,
        "pairs a field of each object of one list, as a key, with a field of the same item of another",
        also("listObjToMap");
}

/// Each key is a field of an item of the first list, and its value a field of the same item of the second.
fn to_map(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [keys, values, key_field @ Val::String(_), value_field @ Val::String(_)] = arguments else {
        return Err(Error::NoOverload);
    };
    let (keys, values) = keys.as_list().zip(values.as_list()).ok_or(Error::NoOverload)?;
    if keys.len() != values.len() {
        return Err(Error::failed(format_args!(
            "listObjToMap must take lists of equal length. list1: {}, list2: {}",
            keys.len(),
            values.len()
        )));
    }
    call.charge(keys.len())?;
    let mut map = Map::new();
    for (key, value) in keys.iter().zip(values.iter()) {
        let Some(Val::String(key)) = key.as_map().and_then(|object| object.get(key_field)) else {
            return Err(Error::failed("the passed key name cannot be handled as a string in the key object list"));
        };
        let object = value
            .as_map()
            .ok_or_else(|| Error::failed("object cannot be handled as a map string to any in the value object list"))?;
        map.insert(key, object.get(value_field).unwrap_or_default().to_value()?);
    }
    Ok(Val::JsonMap(map))
}
