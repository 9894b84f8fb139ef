//! The lists extension.

use std::cmp::Ordering;

use ecow::EcoVec;

use crate::cel::function::{Call, functions};
use crate::cel::{Error, ListView, Val};
use crate::value::Arrange;

functions! {
    in Extension;
    "<list<T>>.slice(int, int) -> list<T>" => slice, "takes the items from a start to just before an end";
    "<list<list<T>>>.flatten() -> list<T>",
    "<list<dyn>>.flatten(int) -> list<dyn>" => flatten,
        "splices in the inner lists, one level deep or as many as given";
    "<list<T>>.distinct() -> list<T>" => distinct, "drops each item that equals an earlier one";
    "<list<T>>.reverse() -> list<T>" => |args, call| Ok(paid_receiver(args, call)?.iter().rev().collect()),
        "turns a list around";
    "<list<T>>.sort() -> list<T> where T: int|uint|double|bool|string|bytes|duration|timestamp" => sort,
        "sorts in ascending order";
    "lists.range(int) -> list<int>" => range, "counts from 0 to just before a number";
}

fn receiver(args: &[Val]) -> Result<ListView<'_>, Error> {
    args.first().and_then(Val::as_list).ok_or(Error::NoOverload)
}

fn paid_receiver<'a>(args: &'a [Val], call: &Call<'_>) -> Result<ListView<'a>, Error> {
    let list = receiver(args)?;
    call.charge(list.len())?;
    Ok(list)
}

fn slice(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::Int(start), Val::Int(end)] = args else { return Err(Error::NoOverload) };
    let list = receiver(args)?;
    let refuse = |cause: &str| Err(Error::failed(format_args!("cannot slice({start}, {end}), {cause}")));
    match (usize::try_from(*start), usize::try_from(*end)) {
        (Ok(start), Ok(end)) if start > end => refuse("start index must be less than or equal to end index"),
        (Ok(_), Ok(end)) if end > list.len() => refuse(&format!("list is length {}", list.len())),
        (Ok(start), Ok(end)) => {
            call.charge(end - start)?;
            Ok((start..end).filter_map(|index| list.get(index)).collect())
        }
        _ => refuse("negative indexes not supported"),
    }
}

fn flatten(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let list = paid_receiver(args, call)?;
    let levels = match args {
        [_] => 1,
        [_, Val::Int(..0)] => return Err(Error::failed("level must be non-negative")),
        [_, Val::Int(levels)] => *levels,
        _ => return Err(Error::NoOverload),
    };
    let mut pending: Vec<_> = list.iter().rev().map(|item| (item, levels)).collect();
    let mut flat = EcoVec::new();
    while let Some((item, levels)) = pending.pop() {
        match item.as_list().filter(|_| levels > 0) {
            Some(inner) => {
                call.charge(inner.len())?;
                pending.extend(inner.iter().rev().map(|item| (item, levels - 1)));
            }
            None => flat.push(item),
        }
    }
    Ok(Val::List(flat))
}

fn distinct(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut kept = EcoVec::new();
    for item in receiver(args)?.iter() {
        super::charge_comparisons(call, &item, kept.len())?;
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(Val::List(kept))
}

fn sort(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut items: Vec<Val> = paid_receiver(args, call)?.iter().collect();
    args.iter().try_for_each(|list| super::charge_comparisons(call, list, 1))?;
    let is_nan = |item: &Val| matches!(item, Val::Double(number) if number.is_nan());
    if let Some(first) = items.first() {
        if first.compare(first).is_none() && !is_nan(first) {
            return Err(Error::failed("list elements must be comparable"));
        }
        if items.iter().any(|item| item.type_name() != first.type_name()) {
            return Err(Error::failed("list elements must have the same type"));
        }
    }
    // NaN goes last, since sorting needs a total order.
    items.arrange_by(|left, right| {
        is_nan(left).cmp(&is_nan(right)).then(left.compare(right).unwrap_or(Ordering::Equal))
    });
    Ok(Val::List(items.into()))
}

fn range(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::Int(size)] = args else { return Err(Error::NoOverload) };
    call.charge(usize::try_from(*size).unwrap_or_default())?;
    Ok((0..*size).map(Val::Int).collect())
}
