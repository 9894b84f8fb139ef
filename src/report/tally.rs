//! Counts results by status.

use std::fmt;
use std::ops::AddAssign;

use crate::engine::{Outcome, Status};
use crate::value::{Value, object};

/// Displays as upstream's summary line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) pass: usize,
    pub(crate) fail: usize,
    pub(crate) warn: usize,
    pub(crate) error: usize,
    pub(crate) skip: usize,
    /// The resources, not results, that Kyverno's ConfigMap has left out.
    pub(crate) exempted: usize,
}

impl Tally {
    pub(crate) fn of(outcome: &Outcome) -> Self {
        let exempted = usize::from(outcome.exempted_by.is_some());
        Self { exempted, ..outcome.results.iter().map(|result| result.status).collect() }
    }

    pub(crate) fn total(self) -> usize {
        self.pass + self.fail + self.warn + self.error + self.skip
    }

    pub(super) fn to_value(self) -> Value {
        let Self { pass, fail, warn, error, skip, .. } = self;
        object! { "pass" => pass, "fail" => fail, "warn" => warn, "error" => error, "skip" => skip }
    }
}

impl FromIterator<Status> for Tally {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            match status {
                Status::Pass => tally.pass += 1,
                Status::Fail => tally.fail += 1,
                Status::Warn => tally.warn += 1,
                Status::Error => tally.error += 1,
                Status::Skip => tally.skip += 1,
            }
        }
        tally
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.pass += other.pass;
        self.fail += other.fail;
        self.warn += other.warn;
        self.error += other.error;
        self.skip += other.skip;
        self.exempted += other.exempted;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pass, fail, warn, error, skip, .. } = self;
        write!(formatter, "pass: {pass}, fail: {fail}, warn: {warn}, error: {error}, skip: {skip}")
    }
}
