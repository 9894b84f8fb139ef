//! What watches a rule run, and changes nothing about it: `--explain` and `--stats`. The recorder is in `record`.

use std::sync::Arc;
use std::time::Duration;

use super::explanation::{Explain, Explanation, Trace};
use super::outcome::{Outcome, RuleResult};
use crate::policy::RuleInfo;

/// Is told what each rule did, and how long that took. It supplies the clock.
pub(crate) trait Meter: Sync {
    fn elapsed(&self) -> Duration;

    fn record(&self, rule: &Arc<RuleInfo>, results: &[RuleResult], time: Duration);
}

/// Runs `run`, and tells `meter` of the results that it adds.
pub(super) fn metered(
    meter: Option<&dyn Meter>,
    rule: &Arc<RuleInfo>,
    outcome: &mut Outcome,
    run: impl FnOnce(&mut Outcome),
) {
    let (started, first) = (meter.map(Meter::elapsed), outcome.results.len());
    run(outcome);
    if let Some((meter, started)) = meter.zip(started) {
        meter.record(rule, outcome.results.get(first..).unwrap_or_default(), meter.elapsed().saturating_sub(started));
    }
}

/// Runs `run`, and keeps what it notes in `trace` if `explain` asks for this rule.
pub(super) fn explained(
    explain: Option<&Explain>,
    rule: &Arc<RuleInfo>,
    trace: &Trace,
    outcome: &mut Outcome,
    run: impl FnOnce(&mut Outcome),
) {
    trace.switch(explain.is_some_and(|explain| explain.covers(rule)));
    let first = outcome.results.len();
    run(outcome);
    let results = first..outcome.results.len();
    outcome.explanations.extend(trace.finish().map(|notes| Explanation { rule: rule.clone(), notes, results }));
}
