//! Timestamps and durations.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::conversions::unreadable;
use super::only;
use crate::cel::function::functions;
use crate::cel::opaque::Opaque;
use crate::cel::operators::overflow;
use crate::cel::{Error, Val};
use crate::go::duration;
use crate::go::time::{RFC3339, Time};
use crate::value::Value;

pub(super) const NANOS_PER_SECOND: i128 = 1_000_000_000;
/// The start of the year 1.
pub(super) const FIRST_SECOND: i64 = -62_135_596_800;
/// The end of the year 9999.
const LAST_SECOND: i64 = 253_402_300_799;

functions! {
    in Standard;
    "timestamp(timestamp|string|int) -> timestamp" => |args, _| to_timestamp(only(args)?),
        "reads RFC 3339 text, or Unix seconds";
    "duration(duration|string) -> duration" => |args, _| to_duration(only(args)?), "reads a duration such as `1h30m`";
    "<timestamp>.getFullYear(string?) -> int" => |args, _| part(args, DateTime::year),
        "gives the year, in UTC or in a zone such as `Europe/Paris` or `-02:30`";
    "<timestamp>.getMonth(string?) -> int" => |args, _| part(args, |time| time.month() - 1),
        "gives the month from 0, in UTC or in the given zone";
    "<timestamp>.getDayOfYear(string?) -> int" => |args, _| part(args, |time| time.day_of_year() - 1),
        "gives the day of the year from 0, in UTC or in the given zone";
    "<timestamp>.getDayOfMonth(string?) -> int" => |args, _| part(args, |time| time.day() - 1),
        "gives the day of the month from 0, in UTC or in the given zone";
    "<timestamp>.getDate(string?) -> int" => |args, _| part(args, DateTime::day),
        "gives the day of the month from 1, in UTC or in the given zone";
    "<timestamp>.getDayOfWeek(string?) -> int" => |args, _| part(args, |time| time.weekday().to_sunday_zero_offset()),
        "gives the weekday from 0 for Sunday, in UTC or in the given zone";
    "<timestamp>.getHours(string?) -> int" => |args, _| part(args, DateTime::hour),
        "gives the hour of the day, in UTC or in the given zone";
    "<timestamp>.getMinutes(string?) -> int" => |args, _| part(args, DateTime::minute),
        "gives the minute of the hour, in UTC or in the given zone";
    "<timestamp>.getSeconds(string?) -> int" => |args, _| part(args, DateTime::second),
        "gives the second of the minute, in UTC or in the given zone";
    "<timestamp>.getMilliseconds(string?) -> int" => |args, _| part(args, DateTime::millisecond),
        "gives the millisecond of the second, in UTC or in the given zone";
    "<duration>.getHours() -> int" => |args, _| whole(args, SignedDuration::from_hours(1)), "counts whole hours";
    "<duration>.getMinutes() -> int" => |args, _| whole(args, SignedDuration::from_mins(1)), "counts whole minutes";
    "<duration>.getSeconds() -> int" => |args, _| whole(args, SignedDuration::from_secs(1)), "counts whole seconds";
    // Upstream quirk: the whole duration in milliseconds, where the specification has only the fraction.
    "<duration>.getMilliseconds() -> int" => |args, _| whole(args, SignedDuration::from_millis(1)),
        "counts whole milliseconds";
}

/// What `Timestamp` cannot hold: an instant that was written with an offset, which it keeps when printed, or one on the
/// last two days of the year 9999, which often stands for "never".
#[derive(Debug)]
struct GoTimestamp(Time);

impl Opaque for GoTimestamp {
    fn type_name(&self) -> &'static str {
        "google.protobuf.Timestamp"
    }

    fn equals(&self, other: &Val) -> bool {
        unix_nanos(other) == Some(self.0.unix_nanos)
    }

    fn to_value(&self) -> Value {
        format(self.0).map(Value::from).unwrap_or_default()
    }
}

pub(in crate::cel) fn go_time(value: &Val) -> Option<Time> {
    match value {
        Val::Timestamp(time) => Some(Time::utc(time.as_nanosecond())),
        _ => value.downcast::<GoTimestamp>().map(|time| time.0),
    }
}

pub(in crate::cel) fn unix_nanos(value: &Val) -> Option<i128> {
    go_time(value).map(|time| time.unix_nanos)
}

pub(in crate::cel) fn checked_timestamp(time: Time) -> Result<Val, Error> {
    if !(FIRST_SECOND.into()..=LAST_SECOND.into()).contains(&time.unix_nanos.div_euclid(NANOS_PER_SECOND)) {
        return Err(timestamp_overflow());
    }
    let is_utc = time.civil() == Time::utc(time.unix_nanos).civil();
    Ok(instant(time.unix_nanos).filter(|_| is_utc).map_or_else(|| Val::opaque(GoTimestamp(time)), Val::Timestamp))
}

fn timestamp_overflow() -> Error {
    Error::failed("timestamp overflow")
}

fn instant(unix_nanos: i128) -> Option<Timestamp> {
    (unix_nanos <= Timestamp::MAX.as_nanosecond()).then(|| Timestamp::from_nanosecond(unix_nanos).ok())?
}

fn clock(unix_nanos: i128, zone: &TimeZone) -> Option<DateTime> {
    let offset = zone.to_offset(instant(unix_nanos).unwrap_or(Timestamp::MAX));
    let whole_seconds = Time::utc(unix_nanos + i128::from(offset.seconds()) * NANOS_PER_SECOND).civil()?;
    whole_seconds.with().subsec_nanosecond(unix_nanos.rem_euclid(NANOS_PER_SECOND) as i32).build().ok()
}

/// RFC 3339, with as many decimals as it takes.
pub(super) fn format(time: Time) -> Result<String, Error> {
    let whole = time.to_rfc3339().ok_or_else(timestamp_overflow)?;
    let (clock, zone) = whole.split_at(whole.len() - if whole.ends_with('Z') { "Z".len() } else { "+00:00".len() });
    let decimals = format!(".{:09}", time.unix_nanos.rem_euclid(NANOS_PER_SECOND));
    Ok([clock, decimals.trim_end_matches('0').trim_end_matches('.'), zone].concat())
}

/// As in Go, a duration is 64 bits of nanoseconds.
pub(in crate::cel) fn checked_duration(nanos: i128) -> Result<Val, Error> {
    i64::try_from(nanos).map(|nanos| Val::Duration(SignedDuration::from_nanos(nanos))).map_err(|_| overflow())
}

fn to_timestamp(value: &Val) -> Result<Val, Error> {
    match value {
        Val::Int(seconds) => checked_timestamp(Time::from_unix_seconds(*seconds)),
        Val::String(text) => {
            checked_timestamp(Time::parse(RFC3339, text).map_err(|_| unreadable("google.protobuf.Timestamp"))?)
        }
        _ => unix_nanos(value).map(|_| value.clone()).ok_or(Error::NoOverload),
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
    let time = unix_nanos(only(arguments)?).ok_or(Error::NoOverload)?;
    let zone = arguments.get(1).map_or(Ok(TimeZone::UTC), |name| zone(name.as_str().ok_or(Error::NoOverload)?))?;
    Ok(Val::Int(pick(clock(time, &zone).ok_or_else(timestamp_overflow)?).into()))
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
