//! Times each rule for `--stats`.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::engine::{Meter, RuleResult};
use crate::policy::RuleInfo;
use crate::report::Statistics;

pub(crate) struct Stopwatch {
    started: Instant,
    statistics: Mutex<Statistics>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { started: Instant::now(), statistics: Mutex::default() }
    }

    pub(crate) fn finish(self) -> Statistics {
        self.statistics.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Meter for Stopwatch {
    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn record(&self, rule: &Arc<RuleInfo>, results: &[RuleResult], time: Duration) {
        self.statistics.lock().unwrap_or_else(PoisonError::into_inner).record(rule, results, time);
    }
}
