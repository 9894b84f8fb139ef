//! Times as Go reads and writes them, by layouts that spell out the reference time `01/02 03:04:05PM '06 -0700`.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

pub(crate) const RFC3339: &str = "2006-01-02T15:04:05Z07:00";

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// Go's zero time, the start of the year 1, in Unix seconds.
const ZERO_TIME: i128 = -62_135_596_800;
const MONTHS: &str = "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

/// The parts of a layout that stand for something. Each comes before any that is a prefix of it.
#[rustfmt::skip]
const ELEMENTS: [&str; 33] = [
    "January", "Jan", "Monday", "Mon", "MST", "2006", "002", "__2", "_2", "01", "02", "03", "04", "05", "06", "15",
    "1", "2", "3", "4", "5", "PM", "pm", "-07:00:00", "-070000", "-07:00", "-0700", "-07",
    "Z07:00:00", "Z070000", "Z07:00", "Z0700", "Z07",
];

/// An instant, and the offset at which it is shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    pub(crate) unix_nanos: i128,
    /// In seconds east of UTC.
    offset: i32,
}

impl Time {
    pub(crate) fn utc(unix_nanos: i128) -> Self {
        Self { unix_nanos, offset: 0 }
    }

    pub(crate) fn from_unix_seconds(seconds: i64) -> Self {
        Self::utc(i128::from(seconds) * NANOS_PER_SECOND)
    }

    /// Reads what Go's `time.Parse` reads on a machine in UTC. The error is Go's text.
    pub(crate) fn parse(layout: &str, text: &str) -> Result<Self, String> {
        Reader::read(layout, text).map_err(|fault| match fault {
            Fault::Mismatch { found, wanted } => {
                format!("parsing time {text:?} as {layout:?}: cannot parse {found:?} as {wanted:?}")
            }
            Fault::Invalid(cause) => format!("parsing time {text:?}: {cause}"),
        })
    }

    pub(crate) fn plus(self, nanos: i64) -> Self {
        Self { unix_nanos: self.unix_nanos + i128::from(nanos), ..self }
    }

    /// The nanoseconds from `earlier`, saturating at about 292 years.
    pub(crate) fn since(self, earlier: Self) -> i64 {
        (self.unix_nanos - earlier.unix_nanos).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// Rounds down to a multiple of `step` nanoseconds from the zero time. A step below 1 changes nothing.
    pub(crate) fn truncate(self, step: i64) -> Self {
        let excess = (self.unix_nanos - ZERO_TIME * NANOS_PER_SECOND).rem_euclid(step.max(1).into());
        Self { unix_nanos: self.unix_nanos - excess, ..self }
    }

    /// What a clock at the offset shows, in whole seconds. `None` past the year 9999.
    pub(crate) fn civil(self) -> Option<DateTime> {
        let seconds = self.unix_nanos.div_euclid(NANOS_PER_SECOND) + i128::from(self.offset);
        EPOCH.checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok()
    }

    /// The cron schedule that names this minute.
    pub(crate) fn to_cron(self) -> Option<String> {
        let clock = self.civil()?;
        let weekday = clock.weekday().to_sunday_zero_offset();
        Some(format!("{} {} {} {} {weekday}", clock.minute(), clock.hour(), clock.day(), clock.month()))
    }

    pub(crate) fn to_rfc3339(self) -> Option<String> {
        let minutes = self.offset.abs() / 60;
        let zone = match self.offset {
            0 => "Z".into(),
            offset => format!("{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60),
        };
        Some(format!("{}{zone}", self.civil()?))
    }
}

enum Fault<'a> {
    Mismatch { found: &'a str, wanted: &'a str },
    Invalid(String),
}

/// Splits a layout into literal text, the next element (empty at the end), and the rest.
fn next_element(layout: &str) -> (&str, &str, &str) {
    for (start, _) in layout.char_indices() {
        let (literal, rest) = layout.split_at(start);
        if let Some(length) = element_length(rest) {
            let (element, rest) = rest.split_at(length);
            return (literal, element, rest);
        }
    }
    (layout, "", "")
}

fn element_length(layout: &str) -> Option<usize> {
    if let [b'.' | b',', digits @ ..] = layout.as_bytes()
        && let Some(first @ (b'0' | b'9')) = digits.first()
    {
        let count = digits.iter().take_while(|digit| *digit == first).count();
        return (!digits.get(count).is_some_and(u8::is_ascii_digit)).then_some(count + 1);
    }
    let element = ELEMENTS.into_iter().find(|element| layout.starts_with(element))?;
    let is_literal = match (element, layout.strip_prefix(element)?) {
        ("Jan" | "Mon", rest) => rest.starts_with(|letter: char| letter.is_ascii_lowercase()),
        ("_2", rest) => rest.starts_with("006"),
        _ => false,
    };
    (!is_literal).then_some(element.len())
}

/// The text that is left, and the fields read so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    out_of_range: Option<&'static str>,
    year: i32,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    hour: i32,
    minute: i32,
    second: i32,
    nanos: i32,
    afternoon: Option<bool>,
    is_utc: bool,
    offset: Option<i32>,
    /// The `3` of `GMT+3`, in seconds. Go shows the time at that offset, but reads the clock as UTC.
    named_offset: i32,
}

impl<'a> Reader<'a> {
    fn read(mut layout: &'a str, text: &'a str) -> Result<Time, Fault<'a>> {
        let mut reader = Self { rest: text, ..Self::default() };
        loop {
            let (literal, element, after) = next_element(layout);
            reader.literal(literal).ok_or(Fault::Mismatch { found: reader.rest, wanted: literal })?;
            if element.is_empty() {
                return reader.finish().map_err(Fault::Invalid);
            }
            let found = reader.rest;
            let outcome = reader.element(element, after);
            if let Some(field) = reader.out_of_range {
                return Err(Fault::Invalid(format!("{field} out of range")));
            }
            outcome.ok_or(Fault::Mismatch { found, wanted: element })?;
            layout = after;
        }
    }

    /// A run of spaces matches any run of spaces, or the end.
    fn literal(&mut self, literal: &str) -> Option<()> {
        let mut after_space = false;
        for letter in literal.chars() {
            self.rest = match letter {
                ' ' if after_space || self.rest.is_empty() => self.rest,
                ' ' => self.rest.strip_prefix(' ')?.trim_start_matches(' '),
                _ => self.rest.strip_prefix(letter)?,
            };
            after_space = letter == ' ';
        }
        Some(())
    }

    fn element(&mut self, element: &str, layout_after: &str) -> Option<()> {
        let least = if element.starts_with('0') { element.len() } else { 1 };
        match element {
            "2006" => self.year = self.digits(4, 4)?,
            "06" => self.year = self.digits(2, 2).map(|year| year + if year >= 69 { 1900 } else { 2000 })?,
            "January" | "Jan" => self.month = Some(self.name(MONTHS, element == "Jan")?),
            "Monday" | "Mon" => _ = self.name(WEEKDAYS, element == "Mon")?,
            "1" | "01" => self.month = Some(self.bounded(least, 1..=12, "month")?),
            "2" | "02" | "_2" => self.day = Some(self.padded(element, least, 2)?),
            "002" | "__2" => self.day_of_year = Some(self.padded(element, least, 3)?),
            "15" => self.hour = self.bounded(1, 0..=23, "hour")?,
            "3" | "03" => self.hour = self.bounded(least, 0..=12, "hour")?,
            "4" | "04" => self.minute = self.bounded(least, 0..=59, "minute")?,
            "5" | "05" => {
                self.second = self.bounded(least, 0..=59, "second")?;
                // A fraction may follow even if the layout has none.
                if !next_element(layout_after).1.starts_with(['.', ',']) {
                    _ = self.fraction(None);
                }
            }
            "PM" => self.afternoon = Some(if self.accept("AM") { false } else { self.accept("PM").then_some(true)? }),
            "pm" => self.afternoon = Some(if self.accept("am") { false } else { self.accept("pm").then_some(true)? }),
            "MST" => self.zone_name()?,
            _ if element.starts_with('Z') && self.accept("Z") => self.is_utc = true,
            _ if element.starts_with(['Z', '-']) => self.offset = Some(self.zone_offset(element)?),
            _ if element.ends_with('0') => self.fraction(Some(element.len() - 1))?,
            _ => _ = self.fraction(None),
        }
        Some(())
    }

    fn accept(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i32> {
        let (digits, rest) = self.rest.split_at(digit_count(self.rest).min(most));
        self.rest = rest;
        digits.parse().ok().filter(|_| digits.len() >= least)
    }

    fn bounded(&mut self, least: usize, range: std::ops::RangeInclusive<i32>, field: &'static str) -> Option<i32> {
        let number = self.digits(least, 2)?;
        if !range.contains(&number) {
            self.out_of_range = Some(field);
        }
        Some(number)
    }

    /// Each `_` of the element allows a leading space.
    fn padded(&mut self, element: &str, least: usize, most: usize) -> Option<i32> {
        element.matches('_').for_each(|_| _ = self.accept(" "));
        self.digits(least, most)
    }

    /// The 1-based place among `names` of the name that comes next, in any case.
    fn name(&mut self, names: &str, short: bool) -> Option<i32> {
        names.split(' ').zip(1..).find_map(|(name, number)| {
            let name = if short { name.get(..3)? } else { name };
            let (found, rest) = self.rest.split_at_checked(name.len())?;
            found.eq_ignore_ascii_case(name).then(|| self.rest = rest).map(|()| number)
        })
    }

    fn fraction(&mut self, exact_digits: Option<usize>) -> Option<()> {
        let text = self.rest.strip_prefix(['.', ','])?;
        let available = digit_count(text);
        let count = exact_digits.unwrap_or(available);
        let (digits, rest) = (1..=available).contains(&count).then(|| text.split_at(count))?;
        self.nanos = format!("{digits:0<9.9}").parse().ok()?;
        self.rest = rest;
        Some(())
    }

    fn zone_offset(&mut self, element: &str) -> Option<i32> {
        let sign = if self.accept("-") { -1 } else { self.accept("+").then_some(1)? };
        let parts = [
            (3600, 24, "time zone offset hour"),
            (60, 60, "time zone offset minute"),
            (1, 60, "time zone offset second"),
        ];
        let mut seconds = 0;
        for (unit, most, field) in parts.into_iter().take(element.bytes().filter(u8::is_ascii_digit).count() / 2) {
            if unit < 3600 && element.contains(':') && !self.accept(":") {
                return None;
            }
            seconds += unit * self.bounded(2, 0..=most, field)?;
        }
        Some(sign * seconds)
    }

    /// Go knows no zone by name but the machine's own, so `CET` is read as UTC.
    fn zone_name(&mut self) -> Option<()> {
        if self.accept("UTC") {
            self.is_utc = true;
        } else if self.accept("GMT") {
            self.named_offset = self.signed_hours().unwrap_or(0) * 3600;
        } else if self.rest.starts_with(['+', '-']) && self.rest.len() >= 3 {
            self.signed_hours()?;
        } else if !self.accept("ChST") && !self.accept("MeST") {
            let (name, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_uppercase).count());
            let is_zone = name.len() == 3 || name == "WITA" || (matches!(name.len(), 4 | 5) && name.ends_with('T'));
            self.rest = is_zone.then_some(rest)?;
        }
        Some(())
    }

    fn signed_hours(&mut self) -> Option<i32> {
        let (number, rest) = self.rest.split_at(1 + digit_count(self.rest.strip_prefix(['+', '-'])?));
        number.parse().ok().filter(|hours| (-23..=23).contains(hours)).inspect(|_| self.rest = rest)
    }

    fn finish(self) -> Result<Time, String> {
        if !self.rest.is_empty() {
            return Err(format!("extra text: {:?}", self.rest));
        }
        let hour = match self.afternoon {
            Some(true) if self.hour < 12 => self.hour + 12,
            Some(false) if self.hour == 12 => 0,
            _ => self.hour,
        };
        let offset = if self.is_utc { Some(0) } else { self.offset };
        let seconds = hour * 3600 + self.minute * 60 + self.second - offset.unwrap_or(0);
        let midnight = DateTime::from(self.date()?).duration_since(EPOCH).as_nanos();
        let unix_nanos = midnight + i128::from(seconds) * NANOS_PER_SECOND + i128::from(self.nanos);
        Ok(Time { unix_nanos, offset: offset.unwrap_or(self.named_offset) })
    }

    fn date(&self) -> Result<Date, &'static str> {
        let on = |month: i32, day: i32| Date::new(self.year as i16, month as i8, day as i8);
        let Some(day_of_year) = self.day_of_year else {
            return on(self.month.unwrap_or(1), self.day.unwrap_or(1)).or(Err("day out of range"));
        };
        let date = on(1, 1).and_then(|first| first.with().day_of_year(day_of_year as i16).build());
        match date.or(Err("day-of-year out of range"))? {
            date if self.month.is_some_and(|month| month != i32::from(date.month())) => {
                Err("day-of-year does not match month")
            }
            date if self.day.is_some_and(|day| day != i32::from(date.day())) => Err("day-of-year does not match day"),
            date => Ok(date),
        }
    }
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_layouts() {
        for (layout, text, wanted) in [
            (RFC3339, "2024-02-29T1:02:03,75-03:30", "2024-02-29T01:02:03-03:30"),
            (RFC3339, "9999-12-31T23:59:59Z", "9999-12-31T23:59:59Z"),
            ("Mon Jan _2 15:04:05 MST 2006", "tue MAR  3 04:05:06 CET 2026", "2026-03-03T04:05:06Z"),
            ("Monday, 2 January 06 3pm", "Friday, 7 May 69 12am", "1969-05-07T00:00:00Z"),
            ("2006-002 15:04:05.000Z07", "2024-060 01:02:03.456+02", "2024-02-29T01:02:03+02:00"),
            ("3:04PM MST", "9:30PM GMT+1", "0000-01-01T22:30:00+01:00"),
            ("Janet_2006", "Janet_2020", "2020-01-01T00:00:00Z"),
        ] {
            assert_eq!(Time::parse(layout, text).unwrap().to_rfc3339().unwrap(), wanted);
        }
    }

    #[test]
    fn refuses_in_gos_words() {
        for (text, wanted) in [
            ("2026-02-30T00:00:00Z", ": day out of range"),
            ("2026-13-01T00:00:00Z", ": month out of range"),
            ("2026-01-01T00:00:00Zé", ": extra text: \"é\""),
            ("2026-01-01", ": cannot parse \"\" as \"T\""),
            ("2026-1-01T00:00:00Z", ": cannot parse \"1-01T00:00:00Z\" as \"01\""),
        ] {
            let error = Time::parse(RFC3339, text).unwrap_err();
            assert!(error.ends_with(wanted), "{error}");
        }
    }
}
