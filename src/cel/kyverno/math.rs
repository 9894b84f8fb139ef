//! Kyverno's addition to `math`: rounding to a number of decimals.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};
use crate::go::float::power_of_ten;

functions! {
    in Kyverno;
    "math.round(double, int) -> double" => round, "rounds to so many decimals";
}

fn round(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::Double(number), Val::Int(decimals)] = arguments else { return Err(Error::NoOverload) };
    let shift = power_of_ten(*decimals);
    Ok(((number * shift).round() / shift).into())
}
