//! Timestamps and durations.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::conversions::unreadable;
use super::only;
use crate::cel::function::{Function, global, method};
use crate::cel::operators::overflow;
use crate::cel::{Error, Val};
use crate::kube::duration;
use crate::kube::go_time::{RFC3339, Time};

pub(super) const NANOS_PER_SECOND: i128 = 1_000_000_000;
/// The start of the year 1.
pub(super) const FIRST_SECOND: i64 = -62_135_596_800;

pub(super) const FUNCTIONS: &[Function] = &[
    global("timestamp", 1, |arguments, _| to_timestamp(only(arguments)?)),
    global("duration", 1, |arguments, _| to_duration(only(arguments)?)),
    method("getFullYear", 1, |arguments, _| part(arguments, DateTime::year)).up_to(2),
    method("getMonth", 1, |arguments, _| part(arguments, |time| time.month() - 1)).up_to(2),
    method("getDayOfYear", 1, |arguments, _| part(arguments, |time| time.day_of_year() - 1)).up_to(2),
    method("getDayOfMonth", 1, |arguments, _| part(arguments, |time| time.day() - 1)).up_to(2),
    method("getDate", 1, |arguments, _| part(arguments, DateTime::day)).up_to(2),
    method("getDayOfWeek", 1, |arguments, _| part(arguments, |time| time.weekday().to_sunday_zero_offset())).up_to(2),
    method("getHours", 1, |arguments, _| part(arguments, DateTime::hour)).up_to(2),
    method("getMinutes", 1, |arguments, _| part(arguments, DateTime::minute)).up_to(2),
    method("getSeconds", 1, |arguments, _| part(arguments, DateTime::second)).up_to(2),
    method("getMilliseconds", 1, |arguments, _| part(arguments, DateTime::millisecond)).up_to(2),
    method("getHours", 1, |arguments, _| whole(arguments, SignedDuration::from_hours(1))),
    method("getMinutes", 1, |arguments, _| whole(arguments, SignedDuration::from_mins(1))),
    method("getSeconds", 1, |arguments, _| whole(arguments, SignedDuration::from_secs(1))),
    // Upstream quirk: the whole duration in milliseconds, where the specification has only the fraction.
    method("getMilliseconds", 1, |arguments, _| whole(arguments, SignedDuration::from_millis(1))),
];

pub(in crate::cel) fn checked_timestamp(unix_nanos: i128) -> Result<Val, Error> {
    let range = i128::from(FIRST_SECOND) * NANOS_PER_SECOND..=Timestamp::MAX.as_nanosecond();
    let time = range.contains(&unix_nanos).then(|| Timestamp::from_nanosecond(unix_nanos).ok()).flatten();
    time.map(Val::Timestamp).ok_or_else(|| Error::failed("timestamp overflow"))
}

/// As in Go, a duration is 64 bits of nanoseconds.
pub(in crate::cel) fn checked_duration(nanos: i128) -> Result<Val, Error> {
    i64::try_from(nanos).map(|nanos| Val::Duration(SignedDuration::from_nanos(nanos))).map_err(|_| overflow())
}

fn to_timestamp(value: &Val) -> Result<Val, Error> {
    match value {
        Val::Timestamp(_) => Ok(value.clone()),
        Val::Int(seconds) => checked_timestamp(i128::from(*seconds) * NANOS_PER_SECOND),
        Val::String(text) => checked_timestamp(
            Time::parse(RFC3339, text).map_err(|_| unreadable("google.protobuf.Timestamp"))?.unix_nanos,
        ),
        _ => Err(Error::NoOverload),
    }
}

fn to_duration(value: &Val) -> Result<Val, Error> {
    match value {
        Val::Duration(_) => Ok(value.clone()),
        Val::String(text) => {
            checked_duration(duration::parse(text).ok_or_else(|| unreadable("google.protobuf.Duration"))?.into())
        }
        _ => Err(Error::NoOverload),
    }
}

fn part<T: Into<i64>>(arguments: &[Val], pick: fn(DateTime) -> T) -> Result<Val, Error> {
    let clock = match arguments {
        [Val::Timestamp(time)] => Offset::UTC.to_datetime(*time),
        [Val::Timestamp(time), Val::String(name)] => zone(name)?.to_datetime(*time),
        _ => return Err(Error::NoOverload),
    };
    Ok(Val::Int(pick(clock).into()))
}

/// A name such as `Europe/Paris`, or an offset such as `-02:30`.
fn zone(name: &str) -> Result<TimeZone, Error> {
    let fixed = |(hours, minutes): (&str, &str)| {
        let seconds = i32::from(hours.parse::<i8>().ok()?).abs() * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
        Offset::from_seconds(if hours.starts_with('-') { -seconds } else { seconds }).ok().map(TimeZone::fixed)
    };
    let zone = match name.split_once(':') {
        Some(offset) => fixed(offset),
        None if matches!(name, "" | "UTC" | "Local") => Some(TimeZone::UTC),
        None => TimeZone::get(name).ok(),
    };
    zone.ok_or_else(|| Error::failed(format_args!("unknown time zone {name}")))
}

fn whole(arguments: &[Val], unit: SignedDuration) -> Result<Val, Error> {
    let Val::Duration(span) = only(arguments)? else { return Err(Error::NoOverload) };
    i64::try_from(span.as_nanos() / unit.as_nanos()).map(Val::Int).map_err(|_| overflow())
}
