//! Kyverno's functions on times. Unless a layout says otherwise, a time is RFC 3339 text.

use super::{Arguments, Returned, functions};
use crate::go::duration;
use crate::go::time::{RFC3339, Time};
use crate::jmespath::Error;

functions! {
    time_add(String, String) -> String => |it| write(it, time(it, 0)?.plus(nanos(it, 1)?)),
        "moves a time by a duration";
    time_after(String, String) -> Bool => |it| Ok((time(it, 0)?.since(time(it, 1)?) > 0).into()),
        "tests whether the first time is later than the second";
    time_before(String, String) -> Bool => |it| Ok((time(it, 0)?.since(time(it, 1)?) < 0).into()),
        "tests whether the first time is earlier than the second";
    time_between(String, String, String) -> Bool => between,
        "tests whether the first time lies strictly between the other two";
    time_diff(String, String) -> String => diff, "gives the duration from one time to another";
    // An admission controller's zone is UTC, and a verdict should not depend on the zone of this machine.
    time_now() -> String => |it| write(it, now(it)), "gives the present time, in UTC";
    time_now_utc() -> String => |it| write(it, now(it)), "gives the present time, in UTC";
    time_parse(String, String) -> String => parse,
        "reads a time by a Go layout and writes it as RFC 3339; a layout that is an integer means Unix seconds";
    time_since(String, String, String) -> String => since,
        "takes a Go layout (empty for RFC 3339), a start and an end (empty for the present), and gives the duration";
    time_to_cron(String) -> String => to_cron, "writes a time as a five-field cron schedule";
    time_truncate(String, String) -> String => |it| write(it, time(it, 0)?.truncate(nanos(it, 1)?)),
        "rounds a time down to a whole number of durations";
    time_utc(String) -> String => |it| write(it, Time::utc(time(it, 0)?.unix_nanos)), "writes the same instant in UTC";
}

const OUT_OF_RANGE: &str = "the time is out of range";

fn now(arguments: &Arguments<'_>) -> Time {
    Time::utc(arguments.evaluator.root.now().as_nanosecond())
}

fn time(arguments: &Arguments<'_>, place: usize) -> Result<Time, Error> {
    Time::parse(RFC3339, arguments.text(place)).map_err(Error::Failed)
}

fn nanos(arguments: &Arguments<'_>, place: usize) -> Result<i64, Error> {
    let text = arguments.text(place);
    duration::parse(text).ok_or_else(|| Error::Failed(format!("time: invalid duration {text:?}")))
}

fn write(arguments: &Arguments<'_>, time: Time) -> Returned {
    Ok(time.to_rfc3339().ok_or_else(|| arguments.error(OUT_OF_RANGE))?.into())
}

fn between(arguments: &Arguments<'_>) -> Returned {
    let (moment, start, end) = (time(arguments, 0)?, time(arguments, 1)?, time(arguments, 2)?);
    Ok((moment.since(start) > 0 && moment.since(end) < 0).into())
}

fn diff(arguments: &Arguments<'_>) -> Returned {
    let (start, end) = (time(arguments, 0)?, time(arguments, 1)?);
    Ok(duration::format(end.since(start)).into())
}

fn parse(arguments: &Arguments<'_>) -> Returned {
    let (layout, text) = (arguments.text(0), arguments.text(1));
    // Upstream quirk: this also catches real layouts, such as `20060102`.
    let time = if layout.parse::<i64>().is_ok() {
        let invalid = |_| format!("strconv.ParseInt: parsing {text:?}: invalid syntax");
        text.parse().map(Time::from_unix_seconds).map_err(invalid)
    } else {
        Time::parse(layout, text)
    };
    write(arguments, time.map_err(Error::Failed)?)
}

fn since(arguments: &Arguments<'_>) -> Returned {
    let layout = if arguments.text(0).is_empty() { RFC3339 } else { arguments.text(0) };
    let read = |place| Time::parse(layout, arguments.text(place)).map_err(Error::Failed);
    let start = read(1)?;
    let end = if arguments.text(2).is_empty() { now(arguments) } else { read(2)? };
    Ok(duration::format(end.since(start)).into())
}

fn to_cron(arguments: &Arguments<'_>) -> Returned {
    Ok(time(arguments, 0)?.to_cron().ok_or_else(|| arguments.error(OUT_OF_RANGE))?.into())
}
