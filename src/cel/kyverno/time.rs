//! `time`: the clock, rounding down, and cron schedules.

use jiff::Timestamp;

use crate::cel::function::{Call, Function, global};
use crate::cel::{Error, Val};
use crate::kube::go_time::Time;

pub(super) const FUNCTIONS: &[Function] = &[
    global("time.now", 0, |_, call| Ok(Val::Timestamp(call.host.now()))).impure(),
    global("time.toCron", 1, to_cron),
    global("time.truncate", 2, truncate),
];

fn to_cron(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::Timestamp(time)] = arguments else { return Err(Error::NoOverload) };
    Time::utc(time.as_nanosecond()).to_cron().map(Val::from).ok_or_else(|| Error::failed("timestamp overflow"))
}

fn truncate(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::Timestamp(time), Val::Duration(step)] = arguments else { return Err(Error::NoOverload) };
    let step = i64::try_from(step.as_nanos()).map_err(|_| Error::failed("duration overflow"))?;
    let truncated = Time::utc(time.as_nanosecond()).truncate(step);
    Timestamp::from_nanosecond(truncated.unix_nanos)
        .map(Val::Timestamp)
        .map_err(|_| Error::failed("timestamp overflow"))
}
