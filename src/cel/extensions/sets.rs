//! The sets extension, which reads lists as sets.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, ListView, Val};

functions! {
    in Extension;
    "sets.contains(list<T>, list<T>) -> bool" => |args, call| relate(args, call, includes),
        "tests whether the first list has every item of the second";
    "sets.equivalent(list<T>, list<T>) -> bool" =>
        |args, call| relate(args, call, |left, right| includes(left, right) && includes(right, left)),
        "tests whether each list has every item of the other";
    "sets.intersects(list<T>, list<T>) -> bool" =>
        |args, call| relate(args, call, |left, right| left.iter().any(|item| has(right, &item))),
        "tests whether the lists share an item";
}

fn relate(args: &[Val], call: &Call<'_>, holds: fn(ListView<'_>, ListView<'_>) -> bool) -> Result<Val, Error> {
    let [left, right] = args else { return Err(Error::NoOverload) };
    let (left, others) = left.as_list().zip(right.as_list()).ok_or(Error::NoOverload)?;
    super::charge_comparisons(call, right, left.len())?;
    Ok(holds(left, others).into())
}

fn has(set: ListView<'_>, wanted: &Val) -> bool {
    set.iter().any(|item| item == *wanted)
}

fn includes(set: ListView<'_>, subset: ListView<'_>) -> bool {
    subset.iter().all(|item| has(set, &item))
}
