//! Kubernetes' lists library.

use std::cmp::Ordering;

use crate::cel::extensions::charge_comparisons;
use crate::cel::function::{Call, functions};
use crate::cel::{Error, ListView, Val};

functions! {
    in Kubernetes;
    "<list<T>>.isSorted() -> bool where T: int|uint|double|bool|string|bytes|duration|timestamp" => is_sorted,
        "tests for ascending order";
    "<list<T>>.sum() -> T where T: int|uint|double|duration" => sum, "adds up the items; an empty list gives 0";
    "<list<T>>.min() -> T where T: int|uint|double|bool|string|bytes|duration|timestamp" =>
        |args, call| extreme(args, call, "min", Ordering::Less), "picks the smallest item; an empty list is an error";
    "<list<T>>.max() -> T where T: int|uint|double|bool|string|bytes|duration|timestamp" =>
        |args, call| extreme(args, call, "max", Ordering::Greater), "picks the largest item; an empty list is an error";
    "<list<T>>.indexOf(T) -> int" => |args, call| index(args, call, false),
        "finds the first place of an item, or gives -1";
    "<list<T>>.lastIndexOf(T) -> int" => |args, call| index(args, call, true),
        "finds the last place of an item, or gives -1";
}

/// The first argument, with one pass over it paid for.
fn receiver<'a>(args: &'a [Val], call: &Call<'_>) -> Result<ListView<'a>, Error> {
    let value = args.first().ok_or(Error::NoOverload)?;
    let list = value.as_list().ok_or(Error::NoOverload)?;
    charge_comparisons(call, value, 1)?;
    Ok(list)
}

/// The receiver, if each item is of a type that has an order.
/// Upstream quirk: the types may differ, and a pair that cannot be compared counts as equal.
fn ordered_receiver<'a>(args: &'a [Val], call: &Call<'_>) -> Result<ListView<'a>, Error> {
    let list = receiver(args, call)?;
    let has_order = |item: Val| matches!(item, Val::Double(_)) || item.compare(&item).is_some();
    if list.iter().all(has_order) { Ok(list) } else { Err(Error::NoOverload) }
}

fn index(args: &[Val], call: &Call<'_>, backwards: bool) -> Result<Val, Error> {
    let (mut items, is_wanted) = (receiver(args, call)?.iter(), |item| Some(&item) == args.last());
    let position = if backwards { items.rposition(is_wanted) } else { items.position(is_wanted) };
    Ok(Val::Int(position.map_or(-1, |position| position as i64)))
}

fn is_sorted(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let items = ordered_receiver(args, call)?.iter();
    Ok(items.is_sorted_by(|left, right| left.compare(right) != Some(Ordering::Greater)).into())
}

fn extreme(args: &[Val], call: &Call<'_>, name: &str, beyond: Ordering) -> Result<Val, Error> {
    let items = ordered_receiver(args, call)?.iter();
    let best = items.reduce(|best, item| if item.compare(&best) == Some(beyond) { item } else { best });
    best.ok_or_else(|| Error::failed(format_args!("{name} called on empty list")))
}

fn sum(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut items = receiver(args, call)?.iter();
    match items.next() {
        None => Ok(Val::Int(0)),
        Some(first @ (Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::Duration(_))) => items.try_fold(first, add),
        Some(_) => Err(Error::NoOverload),
    }
}

fn add(total: Val, item: Val) -> Result<Val, Error> {
    let (sum, kind) = match (total, item) {
        (Val::Int(left), Val::Int(right)) => (left.checked_add(right).map(Val::Int), "integer"),
        (Val::Uint(left), Val::Uint(right)) => (left.checked_add(right).map(Val::Uint), "unsigned integer"),
        (Val::Double(left), Val::Double(right)) => return Ok(Val::Double(left + right)),
        (Val::Duration(left), Val::Duration(right)) => {
            let sum = left.checked_add(right).filter(|sum| i64::try_from(sum.as_nanos()).is_ok());
            (sum.map(Val::Duration), "integer")
        }
        _ => return Err(Error::NoOverload),
    };
    sum.ok_or_else(|| Error::failed(format_args!("{kind} overflow")))
}
