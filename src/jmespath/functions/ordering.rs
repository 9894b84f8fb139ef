//! The specification's functions that order numbers or strings.

use std::cmp::Ordering;

use super::{Arguments, Returned, functions};
use crate::jmespath::{Error, go_values};
use crate::value::{Arrange, Value};

functions! {
    max(Numbers | Strings) -> Any => |it| extreme(it, Ordering::Greater), "picks the largest element";
    min(Numbers | Strings) -> Any => |it| extreme(it, Ordering::Less), "picks the smallest element";
    max_by(Array, Reference) -> Any => |it| extreme_by(it, Ordering::Greater), "picks by the largest key";
    min_by(Array, Reference) -> Any => |it| extreme_by(it, Ordering::Less), "picks by the smallest key";
    sort(Strings | Numbers) -> Array => sort, "sorts in ascending order";
    sort_by(Array, Reference) -> Array => sort_by, "sorts by a key, keeping the order of ties";
}

/// A total order on two numbers or two strings. NaN comes first.
fn order(left: &Value, right: &Value) -> Ordering {
    match left.as_f64().zip(right.as_f64()) {
        Some((left, right)) => left.partial_cmp(&right).unwrap_or_else(|| right.is_nan().cmp(&left.is_nan())),
        None => left.text().cmp(right.text()),
    }
}

fn extreme(arguments: &Arguments<'_>, wanted: Ordering) -> Returned {
    let best = arguments.items(0).iter().reduce(|best, item| if order(item, best) == wanted { item } else { best });
    Ok(best.cloned().unwrap_or_default())
}

fn extreme_by(arguments: &Arguments<'_>, wanted: Ordering) -> Returned {
    let keyed = with_keys(arguments, |kind| format!("invalid type, must be {kind}"))?;
    let best = keyed.into_iter().reduce(|best, next| if order(&next.0, &best.0) == wanted { next } else { best });
    Ok(best.map(|(_, item)| item.clone()).unwrap_or_default())
}

fn sort(arguments: &Arguments<'_>) -> Returned {
    let mut items = arguments.items(0).to_vec();
    items.arrange_by(order);
    Ok(items.into())
}

fn sort_by(arguments: &Arguments<'_>) -> Returned {
    let mut keyed = with_keys(arguments, |_| "error in sort_by comparison".into())?;
    keyed.arrange_by(|(left, _), (right, _)| order(left, right));
    Ok(keyed.into_iter().map(|(_, item)| item.clone()).collect())
}

/// Each element after its key. `mismatch` words the error for a key that lacks the first key's type.
fn with_keys<'a>(arguments: &'a Arguments<'_>, mismatch: fn(&str) -> String) -> Result<Vec<(Value, &'a Value)>, Error> {
    let items = arguments.items(0);
    // Upstream quirk: the key of a lone element is never looked at.
    if let [only] = items {
        return Ok(vec![(Value::Null, only)]);
    }
    let mut keyed: Vec<(Value, &Value)> = Vec::with_capacity(items.len());
    for item in items {
        let key = arguments.apply(1, item)?;
        match keyed.first().map(|(first, _)| first.type_name()) {
            Some(kind) if kind != key.type_name() || go_values::is_integer(&key) => {
                return Err(Error::Failed(mismatch(kind)));
            }
            None if go_values::as_number(&key).is_none() && key.as_str().is_none() => {
                return Err(Error::failed("invalid type, must be number of string"));
            }
            _ => keyed.push((key, item)),
        }
    }
    Ok(keyed)
}
