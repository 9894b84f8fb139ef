//! Kubernetes' quantity library.

use std::cmp::Ordering;

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::kube::quantity::{self, Quantity};
use crate::value::Value;

functions! {
    in Kubernetes;
    "quantity(string) -> Quantity" => parse, "reads a quantity such as `500m` or `1.5Gi`";
    "isQuantity(string) -> bool" => |args, call| Ok(Quantity::parse(super::first_text(args, call)?).is_some().into()),
        "tests whether text is a quantity";
    "sign(Quantity) -> int", "<Quantity>.sign() -> int" => sign, "gives -1, 0 or 1";
    "<Quantity>.isGreaterThan(Quantity) -> bool" => |args, _| Ok(compare(args)?.is_gt().into()),
        "tests whether it is more";
    "<Quantity>.isLessThan(Quantity) -> bool" => |args, _| Ok(compare(args)?.is_lt().into()),
        "tests whether it is less";
    "<Quantity>.compareTo(Quantity) -> int" => |args, _| Ok(Val::Int(compare(args)? as i64)),
        "gives -1, 0 or 1 as it is less than, equal to or more than the other";
    "<Quantity>.asApproximateFloat() -> double" => |args, _| Ok(receiver(args)?.approximate().into()),
        "converts to a double, which may lose precision";
    "<Quantity>.isInteger() -> bool" => |args, _| Ok(receiver(args)?.integer().is_some().into()),
        "tests whether `asInteger` would succeed";
    "<Quantity>.asInteger() -> int" => as_integer, "converts to an int, or fails if it is not stored as one";
    "<Quantity>.add(Quantity|int) -> Quantity" => |args, _| combine(args, Quantity::checked_add), "adds exactly";
    "<Quantity>.sub(Quantity|int) -> Quantity" => |args, _| combine(args, Quantity::checked_sub), "subtracts exactly";
}

#[derive(Clone, Copy, Debug)]
struct Amount {
    exact: Quantity,
    /// See `quantity::stored_scale`.
    scale: Option<i64>,
}

impl Amount {
    /// Upstream quirk: `1000m` and `1.5Gi` are whole, yet no integers, because of how they are stored.
    fn integer(self) -> Option<i64> {
        self.exact.as_i64().filter(|_| self.scale.is_some_and(|scale| scale >= 0))
    }

    /// Upstream quirk: the stored count is multiplied by an inexact unit, so `700m` is a little above 0.7.
    fn approximate(self) -> f64 {
        match self.scale.unwrap_or(-9) {
            scale @ -9..0 if self.exact.nanos().abs() < i128::MAX => {
                let per_unit = 10_i128.pow(scale.unsigned_abs() as u32);
                (self.exact.nanos() / (1_000_000_000 / per_unit)) as f64 * (1.0 / per_unit as f64)
            }
            _ => self.exact.as_f64(),
        }
    }
}

impl Opaque for Amount {
    fn type_name(&self) -> &'static str {
        "kubernetes.Quantity"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.exact == other.exact)
    }

    fn to_value(&self) -> Value {
        Value::String(self.exact.to_string().into())
    }
}

fn receiver(args: &[Val]) -> Result<&Amount, Error> {
    super::argument(args, 0)
}

fn parse(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let text = super::first_text(args, call)?;
    let exact = Quantity::parse(text).ok_or_else(|| Error::failed(quantity::parse_error(text)))?;
    Ok(Val::opaque(Amount { exact, scale: quantity::stored_scale(text) }))
}

fn as_integer(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    receiver(args)?.integer().map(Val::Int).ok_or_else(|| Error::failed("cannot convert value to integer"))
}

fn sign(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    Ok(Val::Int(receiver(args)?.exact.nanos().signum() as i64))
}

fn compare(args: &[Val]) -> Result<Ordering, Error> {
    Ok(receiver(args)?.exact.cmp(&super::argument::<Amount>(args, 1)?.exact))
}

fn combine(args: &[Val], operation: fn(Quantity, Quantity) -> Option<Quantity>) -> Result<Val, Error> {
    let left = *receiver(args)?;
    let right = match args {
        [_, Val::Int(number)] => Amount { exact: Quantity::from_i64(*number), scale: Some(0) },
        _ => *super::argument(args, 1)?,
    };
    let exact =
        operation(left.exact, right.exact).ok_or_else(|| Error::failed("quantity needs more than 38 digits"))?;
    let scale = left.scale.zip(right.scale).map(|(own, other)| match (left.exact.nanos(), right.exact.nanos()) {
        (_, 0) => own,
        (0, _) => other,
        _ => own.min(other),
    });
    Ok(Val::opaque(Amount { exact, scale }))
}
