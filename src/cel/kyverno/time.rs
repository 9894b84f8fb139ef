//! `time`: the clock, rounding down, and cron schedules.

use crate::cel::function::{Call, functions};
use crate::cel::standard::{checked_timestamp, go_time};
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "time.now() -> timestamp" => |_, call| Ok(Val::Timestamp(call.host.now())), "gives the time of the run", impure;
    "time.toCron(timestamp) -> string" => to_cron, "writes a time as a five-field cron schedule";
    "time.truncate(timestamp, duration) -> timestamp" => truncate, "rounds a time down to a whole number of durations";
}

fn to_cron(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let time = arguments.first().and_then(go_time).ok_or(Error::NoOverload)?;
    time.to_cron().map(Val::from).ok_or_else(|| Error::failed("timestamp overflow"))
}

fn truncate(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [time, Val::Duration(step)] = arguments else { return Err(Error::NoOverload) };
    let step = i64::try_from(step.as_nanos()).map_err(|_| Error::failed("duration overflow"))?;
    checked_timestamp(go_time(time).ok_or(Error::NoOverload)?.truncate(step))
}
