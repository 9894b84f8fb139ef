//! The math extension.

use std::cmp::Ordering;

use crate::cel::function::{Call, functions};
use crate::cel::{Error, ListView, Val};

functions! {
    in Extension;
    "math.greatest(T...) -> T where T: int|uint|double",
    "math.greatest(list<T>) -> T where T: int|uint|double",
    "math.greatest(dyn, dyn...) -> dyn" => |args, call| extreme(args, call, Ordering::Greater),
        "picks the largest number";
    "math.least(T...) -> T where T: int|uint|double",
    "math.least(list<T>) -> T where T: int|uint|double",
    "math.least(dyn, dyn...) -> dyn" => |args, call| extreme(args, call, Ordering::Less), "picks the smallest number";
    "math.ceil(double) -> double" => |args, _| Ok(double(args)?.ceil().into()), "rounds up";
    "math.floor(double) -> double" => |args, _| Ok(double(args)?.floor().into()), "rounds down";
    "math.round(double) -> double" => |args, _| Ok(double(args)?.round().into()), "rounds halves away from zero";
    "math.trunc(double) -> double" => |args, _| Ok(double(args)?.trunc().into()), "drops the fraction";
    "math.isInf(double) -> bool" => |args, _| Ok(double(args)?.is_infinite().into()), "tests for an infinity";
    "math.isNaN(double) -> bool" => |args, _| Ok(double(args)?.is_nan().into()), "tests for NaN";
    "math.isFinite(double) -> bool" => |args, _| Ok(double(args)?.is_finite().into()), "rules out infinity and NaN";
    "math.abs(T) -> T where T: int|uint|double" => abs, "drops the sign";
    "math.sign(T) -> T where T: int|uint|double" => sign, "gives -1, 0 or 1";
    "math.sqrt(int|uint|double) -> double" => sqrt, "gives the square root, or NaN for a negative number";
    "math.bitAnd(T, T) -> T where T: int|uint" => |args, _| combine_bits(args, |left, right| left & right),
        "keeps the bits that both have";
    "math.bitOr(T, T) -> T where T: int|uint" => |args, _| combine_bits(args, |left, right| left | right),
        "keeps the bits that either has";
    "math.bitXor(T, T) -> T where T: int|uint" => |args, _| combine_bits(args, |left, right| left ^ right),
        "keeps the bits that only one has";
    "math.bitNot(T) -> T where T: int|uint" => |args, _| map_bits(args.first(), |bits| !bits), "flips each bit";
    "math.bitShiftLeft(T, int) -> T where T: int|uint" => |args, _| shift(args, "Left", u64::unbounded_shl),
        "moves the bits left, filling with zeros";
    "math.bitShiftRight(T, int) -> T where T: int|uint" => |args, _| shift(args, "Right", u64::unbounded_shr),
        "moves the bits right, filling with zeros whatever the sign";
}

fn double(args: &[Val]) -> Result<f64, Error> {
    if let [Val::Double(number)] = args { Ok(*number) } else { Err(Error::NoOverload) }
}

/// The first of the arguments, or of the items of a lone list, that no other is `beyond`.
fn extreme(args: &[Val], call: &Call<'_>, beyond: Ordering) -> Result<Val, Error> {
    let name = if beyond.is_gt() { "math.@max" } else { "math.@min" };
    let list = match args {
        [only] => only.as_list(),
        _ => None,
    };
    let numbers = list.unwrap_or(ListView::Built(args));
    call.charge(numbers.len())?;
    let mut best = None;
    for number in numbers.iter() {
        if !matches!(number, Val::Int(_) | Val::Uint(_) | Val::Double(_)) {
            return Err(Error::failed(format_args!("no such overload: {name}")));
        }
        match best.as_ref().map_or(Some(beyond), |best| number.compare(best)) {
            None => return Err(Error::failed("NaN values cannot be ordered")),
            Some(order) if order == beyond => best = Some(number),
            Some(_) => {}
        }
    }
    best.ok_or_else(|| Error::failed(format_args!("{name}(list) argument must not be empty")))
}

fn abs(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    match args {
        [Val::Int(number)] => number.checked_abs().map(Val::Int).ok_or_else(|| Error::failed("integer overflow")),
        [Val::Uint(number)] => Ok(Val::Uint(*number)),
        _ => Ok(double(args)?.abs().into()),
    }
}

fn sign(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    match args {
        [Val::Int(number)] => Ok(number.signum().into()),
        [Val::Uint(number)] => Ok(Val::Uint((*number).min(1))),
        [Val::Double(0.0)] => Ok(Val::Double(0.0)),
        _ => Ok(double(args)?.signum().into()),
    }
}

fn sqrt(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let number = match args {
        [Val::Int(number)] => *number as f64,
        [Val::Uint(number)] => *number as f64,
        _ => double(args)?,
    };
    Ok(number.sqrt().into())
}

fn map_bits(number: Option<&Val>, change: impl Fn(u64) -> u64) -> Result<Val, Error> {
    match number {
        Some(Val::Int(number)) => Ok(change(number.cast_unsigned()).cast_signed().into()),
        Some(Val::Uint(number)) => Ok(change(*number).into()),
        _ => Err(Error::NoOverload),
    }
}

fn combine_bits(args: &[Val], combine: fn(u64, u64) -> u64) -> Result<Val, Error> {
    let right = match args {
        [Val::Int(_), Val::Int(right)] => right.cast_unsigned(),
        [Val::Uint(_), Val::Uint(right)] => *right,
        _ => return Err(Error::NoOverload),
    };
    map_bits(args.first(), |left| combine(left, right))
}

fn shift(args: &[Val], side: &str, by: fn(u64, u32) -> u64) -> Result<Val, Error> {
    let [number, Val::Int(offset)] = args else { return Err(Error::NoOverload) };
    if *offset < 0 {
        return Err(Error::failed(format_args!("math.bitShift{side}() negative offset: {offset}")));
    }
    map_bits(Some(number), |bits| by(bits, u32::try_from(*offset).unwrap_or(u32::MAX)))
}
