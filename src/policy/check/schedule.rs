//! Checks the cron schedule of a policy that deletes.

use crate::go::duration;
use crate::policy::model::{Faults, Mark, Node};

/// Upstream quirk: its two families read schedules with different parsers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Five fields, or `@every`.
    Cleanup,
    /// Also seconds, years, and the day forms `L`, `W` and `#`.
    Deleting,
}

struct CronField {
    name: &'static str,
    least: u32,
    most: u32,
    /// They stand for the numbers from `least` on.
    words: &'static [&'static str],
}

const SHORTHANDS: [&str; 6] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@hourly"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const DAY: &str = "day of the month";
const WEEKDAY: &str = "day of the week";

pub(super) fn check(schedule: &Node<str>, dialect: Dialect, faults: &mut Faults) {
    let Some(cause) = fault(schedule, dialect) else { return };
    let (code, message) = match &**schedule {
        "" => ("missing-field", "the policy has no `schedule`".to_owned()),
        text => ("invalid-value", format!("`{text}` is not a cron schedule: {cause}")),
    };
    faults.refuse(
        Mark::Value(schedule),
        code,
        message,
        "write minute, hour, day, month and weekday, as in `*/5 * * * *`",
    );
}

fn fault(schedule: &str, dialect: Dialect) -> Option<String> {
    let is_cleanup = dialect == Dialect::Cleanup;
    let is_interval = || schedule.strip_prefix("@every ").is_some_and(|text| duration::parse(text).is_some());
    if SHORTHANDS.contains(&schedule) || (is_cleanup && (schedule == "@midnight" || is_interval())) {
        return None;
    }
    let numbers = |name, least, most| CronField { name, least, most, words: &[] };
    let fields = [
        numbers("second", 0, 59),
        numbers("minute", 0, 59),
        numbers("hour", 0, 23),
        numbers(DAY, 1, 31),
        CronField { words: &MONTHS, ..numbers("month", 1, 12) },
        CronField { words: &WEEKDAYS, ..numbers(WEEKDAY, 0, if is_cleanup { 6 } else { 7 }) },
        numbers("year", 1970, 2099),
    ];
    let schedule = schedule.to_ascii_lowercase();
    let parts: Vec<&str> = schedule.split_whitespace().collect();
    let first = match (parts.len(), dialect) {
        (5, _) | (6, Dialect::Deleting) => 1,
        (7, Dialect::Deleting) => 0,
        (count, _) => return Some(format!("expected 5 fields, found {count}")),
    };
    parts.iter().zip(fields.iter().skip(first)).find_map(|(part, field)| {
        let item = part.split(',').find(|item| !field.takes(item, dialect))?;
        Some(format!("`{item}` is no {}", field.name))
    })
}

impl CronField {
    fn takes(&self, item: &str, dialect: Dialect) -> bool {
        let number = |text: &str| {
            let is_word = |word: &&str| word.get(..3) == Some(text) || (dialect == Dialect::Deleting && *word == text);
            let named = (self.least..).zip(self.words).find(|(_, word)| is_word(word)).map(|(number, _)| number);
            named.or_else(|| text.parse().ok()).filter(|number| (self.least..=self.most).contains(number))
        };
        let is_number_before = |suffix| item.strip_suffix(suffix).and_then(number).is_some();
        let is_nth = |(day, nth)| number(day).is_some() && matches!(nth, "1" | "2" | "3" | "4" | "5");
        let is_special_day = match self.name {
            DAY => matches!(item, "l" | "lw") || is_number_before('w'),
            WEEKDAY => is_number_before('l') || item.split_once('#').is_some_and(is_nth),
            _ => false,
        };
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        let is_ordered = |(from, to)| from <= to || dialect == Dialect::Deleting;
        let is_range = matches!(range, "*" | "?") || number(from).zip(number(to)).is_some_and(is_ordered);
        (is_range && step.parse::<u32>().is_ok_and(|step| step > 0)) || (is_special_day && dialect == Dialect::Deleting)
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect, fault};

    #[test]
    fn each_family_has_its_dialect() {
        let cases = [
            ("*/5 0-23/2 1,15 JAN-jun mon", true, true),
            ("@daily", true, true),
            ("@every 1h30m", true, false),
            ("0 0 * * 7", false, true),
            ("0 0 L * friday#2 2030", false, true),
            ("30 0 0 15W * 5L *", false, true),
            ("", false, false),
            ("* * * *", false, false),
            ("60 * * * *", false, false),
            ("*/0 * * * *", false, false),
            ("* * 0 * *", false, false),
            ("@every day", false, false),
        ];
        for (schedule, cleanup, deleting) in cases {
            let verdicts = [Dialect::Cleanup, Dialect::Deleting].map(|dialect| fault(schedule, dialect).is_none());
            assert_eq!(verdicts, [cleanup, deleting], "{schedule}");
        }
    }
}
