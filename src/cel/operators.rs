//! Arithmetic, comparison, membership and indexing.

use std::cmp::Ordering;

use super::cost::Budget;
use super::standard::{checked_duration, checked_timestamp, go_time, to_text, unix_nanos};
use super::{Error, Val};
use crate::value::Str;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

impl Operator {
    pub(super) fn apply(self, left: &Val, right: &Val, budget: &Budget) -> Result<Val, Error> {
        let ordered = |accepts: fn(Ordering) -> bool| {
            budget.charge_text(left)?;
            order(left, right).map(accepts)
        };
        let explain = |error| if error == Error::NoOverload { self.no_overload(left) } else { error };
        let verdict = match self {
            Self::Equal => equal(left, right, budget),
            Self::NotEqual => equal(left, right, budget).map(|is_equal| !is_equal),
            Self::Less => ordered(Ordering::is_lt),
            Self::LessOrEqual => ordered(Ordering::is_le),
            Self::Greater => ordered(Ordering::is_gt),
            Self::GreaterOrEqual => ordered(Ordering::is_ge),
            Self::In => contains(right, left, budget),
            _ => return self.calculate(left, right, budget).map_err(explain),
        };
        verdict.map(Val::Bool).map_err(explain)
    }

    fn calculate(self, left: &Val, right: &Val, budget: &Budget) -> Result<Val, Error> {
        use Val::{Double, Duration, Int, Uint};
        match (self, left, right) {
            (Self::Remainder, Int(i64::MIN), Int(-1)) => Err(overflow()),
            (_, Int(left), Int(right)) => {
                let exact = self.on_integers((*left).into(), (*right).into())?;
                exact.try_into().map(Int).map_err(|_| overflow())
            }
            (_, Uint(left), Uint(right)) => {
                let exact = self.on_integers((*left).into(), (*right).into())?;
                exact.try_into().map(Uint).map_err(|_| Error::failed("unsigned integer overflow"))
            }
            (Self::Add, Double(left), Double(right)) => Ok(Double(left + right)),
            (Self::Subtract, Double(left), Double(right)) => Ok(Double(left - right)),
            (Self::Multiply, Double(left), Double(right)) => Ok(Double(left * right)),
            (Self::Divide, Double(left), Double(right)) => Ok(Double(left / right)),
            (Self::Add | Self::Subtract, Duration(left), Duration(right)) => {
                checked_duration(self.on_integers(left.as_nanos(), right.as_nanos())?)
            }
            (Self::Add | Self::Subtract, time, Duration(span)) | (Self::Add, Duration(span), time) => {
                let mut time = go_time(time).ok_or(Error::NoOverload)?;
                time.unix_nanos = self.on_integers(time.unix_nanos, span.as_nanos())?;
                checked_timestamp(time)
            }
            (Self::Subtract, ..) => {
                let (left, right) = unix_nanos(left).zip(unix_nanos(right)).ok_or(Error::NoOverload)?;
                checked_duration(left - right)
            }
            (Self::Add, ..) => concatenate(left, right, budget),
            _ => Err(Error::NoOverload),
        }
    }

    /// cel-go names the operator if the left operand's type never takes it.
    fn no_overload(self, left: &Val) -> Error {
        let is_number = matches!(left, Val::Int(_) | Val::Uint(_) | Val::Double(_));
        let is_time = matches!(left, Val::Duration(_)) || unix_nanos(left).is_some();
        let is_ordered = is_number || is_time || matches!(left, Val::String(_) | Val::Bytes(_) | Val::Bool(_));
        let symbol = match self {
            Self::Add if matches!(left, Val::Bool(_)) || !is_ordered && left.as_list().is_none() => "+",
            Self::Subtract if !is_number && !is_time => "-",
            Self::Multiply if !is_number => "*",
            Self::Divide if !is_number => "/",
            Self::Remainder if !matches!(left, Val::Int(_) | Val::Uint(_)) => "%",
            Self::Less if !is_ordered => "<",
            Self::LessOrEqual if !is_ordered => "<=",
            Self::Greater if !is_ordered => ">",
            Self::GreaterOrEqual if !is_ordered => ">=",
            _ => return Error::NoOverload,
        };
        Error::failed(format_args!("no such overload: _{symbol}_"))
    }

    fn on_integers(self, left: i128, right: i128) -> Result<i128, Error> {
        match self {
            Self::Add => Ok(left + right),
            Self::Subtract => Ok(left - right),
            Self::Multiply => Ok(left.saturating_mul(right)),
            Self::Divide => left.checked_div(right).ok_or_else(|| Error::failed("division by zero")),
            _ => left.checked_rem(right).ok_or_else(|| Error::failed("modulus by zero")),
        }
    }
}

pub(super) fn overflow() -> Error {
    Error::failed("integer overflow")
}

pub(super) fn negate(value: &Val) -> Result<Val, Error> {
    match value {
        Val::Int(number) => number.checked_neg().map(Val::Int).ok_or_else(overflow),
        Val::Double(number) => Ok(Val::Double(-number)),
        Val::Duration(span) => checked_duration(-span.as_nanos()),
        _ => Err(Error::NoOverload),
    }
}

pub(super) fn order(left: &Val, right: &Val) -> Result<Ordering, Error> {
    let is_nan = |value: &Val| matches!(value, Val::Double(number) if number.is_nan());
    left.compare(right).ok_or_else(|| {
        if is_nan(left) || is_nan(right) { Error::failed("NaN values cannot be ordered") } else { Error::NoOverload }
    })
}

fn equal(left: &Val, right: &Val, budget: &Budget) -> Result<bool, Error> {
    let length = |value: &Val| match value {
        Val::String(text) => Some(text.len()),
        _ => value.as_list().map(|list| list.len()).or_else(|| value.as_map().map(|map| map.len())),
    };
    if length(left) == length(right) {
        budget.charge_reading(left)?;
    }
    Ok(left == right)
}

fn contains(container: &Val, wanted: &Val, budget: &Budget) -> Result<bool, Error> {
    if container.as_map().is_some() {
        return Ok(lookup(container, wanted, budget)?.is_some());
    }
    let items = container.as_list().ok_or(Error::NoOverload)?;
    budget.charge(items.len() / 4)?;
    for item in items.iter() {
        if equal(wanted, &item, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn concatenate(left: &Val, right: &Val, budget: &Budget) -> Result<Val, Error> {
    budget.charge_storing(left)?;
    budget.charge_storing(right)?;
    match (left, right, left.as_list().zip(right.as_list())) {
        (Val::String(left), Val::String(right), _) => Ok(Val::String([left.as_str(), right].into_iter().collect())),
        (Val::Bytes(left), Val::Bytes(right), _) => Ok([left.as_slice(), right].concat().into()),
        (.., Some((_, tail))) if tail.len() == 0 => Ok(left.clone()),
        (.., Some((head, tail))) => {
            budget.charge(head.len() + tail.len())?;
            Ok(head.iter().chain(tail.iter()).collect())
        }
        _ => Err(Error::NoOverload),
    }
}

/// The item or value at `key`. As in cel-go, a scalar or null lacks every key, and testing for one is no error.
pub(super) fn lookup(container: &Val, key: &Val, budget: &Budget) -> Result<Option<Val>, Error> {
    if let Some(map) = container.as_map() {
        budget.charge_lookup(map.len())?;
        budget.charge_text(key)?;
        return Ok(map.get(key));
    }
    if let Some(items) = container.as_list() {
        let index = match key {
            Val::Int(index) => usize::try_from(*index).ok(),
            Val::Uint(index) => usize::try_from(*index).ok(),
            Val::Double(index) if index.fract() == 0.0 => usize::try_from(*index as i64).ok(),
            Val::Double(index) => return Err(Error::failed(format_args!("unsupported index value {index} in list"))),
            _ => return Err(Error::failed(format_args!("unsupported index type '{}' in list", key.type_name()))),
        };
        return Ok(index.and_then(|index| items.get(index)));
    }
    Ok(if let (Val::Opaque(value), Val::String(name)) = (container, key) { value.field(name) } else { None })
}

/// The error for a `key` that `lookup` did not find.
pub(super) fn missing(container: &Val, key: &Val) -> Error {
    let key = to_text(key).unwrap_or_else(|_| Str::new_static(key.type_name()));
    match container.as_list() {
        Some(_) => Error::failed(format_args!("index out of bounds: {key}")),
        None => Error::NoSuchKey(key),
    }
}
