//! `time`: the clock, rounding down, and cron schedules.

use crate::cel::function::{Call, Function, global};
use crate::cel::standard::{checked_timestamp, go_time};
use crate::cel::{Error, Val};

pub(super) const FUNCTIONS: &[Function] = &[
    global("time.now", 0, |_, call| Ok(Val::Timestamp(call.host.now()))).impure(),
    global("time.toCron", 1, to_cron),
    global("time.truncate", 2, truncate),
];

fn to_cron(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let time = arguments.first().and_then(go_time).ok_or(Error::NoOverload)?;
    time.to_cron().map(Val::from).ok_or_else(|| Error::failed("timestamp overflow"))
}

fn truncate(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [time, Val::Duration(step)] = arguments else { return Err(Error::NoOverload) };
    let step = i64::try_from(step.as_nanos()).map_err(|_| Error::failed("duration overflow"))?;
    checked_timestamp(go_time(time).ok_or(Error::NoOverload)?.truncate(step))
}
