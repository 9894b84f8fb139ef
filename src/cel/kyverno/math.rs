//! Kyverno's addition to `math`: rounding to a number of decimals.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "math.round(double, int) -> double" => round, "rounds to so many decimals";
}

fn round(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::Double(number), Val::Int(decimals)] = arguments else { return Err(Error::NoOverload) };
    let shift = 10_f64.powf(*decimals as f64);
    Ok(((number * shift).round() / shift).into())
}
