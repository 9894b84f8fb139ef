//! `--stats`: results and time, by policy and by rule.

use std::cmp::Reverse;
use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Tally;
use super::palette::push_visible;
use crate::engine::{RuleResult, Status, TargetAction};
use crate::policy::{Phase, RuleInfo};
use crate::value::Arrange;

const HEADINGS: [&str; 10] =
    ["PASS", "FAIL", "WARN", "ERROR", "SKIP", "APPLIED", "GENERATED", "MUTATE", "VALIDATE", "GENERATE"];

/// The counts of each rule, by the rule's address.
#[derive(Default)]
pub(crate) struct Statistics(FxHashMap<usize, Counts>);

#[derive(Clone, Copy, Default)]
struct Counts {
    tally: Tally,
    generated: usize,
    /// In mutate, validate and generate.
    times: [Duration; 3],
}

impl Counts {
    fn add(&mut self, other: Self) {
        self.tally += other.tally;
        self.generated += other.generated;
        self.times.iter_mut().zip(other.times).for_each(|(own, more)| *own += more);
    }

    fn time(&self) -> Duration {
        self.times.iter().sum()
    }

    fn cells(&self) -> Vec<String> {
        let Tally { pass, fail, warn, error, skip, .. } = self.tally;
        let counts = [pass, fail, warn, error, skip, pass + fail + warn, self.generated].map(|count| count.to_string());
        let times = self.times.map(|time| format!("{:.3}ms", time.as_secs_f64() * 1e3));
        counts.into_iter().chain(times).collect()
    }
}

impl Statistics {
    pub(crate) fn record(&mut self, rule: &Arc<RuleInfo>, results: &[RuleResult], time: Duration) {
        let details =
            results.iter().filter(|result| result.status != Status::Skip).filter_map(|result| result.detail.as_ref());
        let is_written = |action: &TargetAction| matches!(action, TargetAction::Create | TargetAction::Update);
        let times = match rule.phase {
            Phase::Mutate => [time, Duration::ZERO, Duration::ZERO],
            Phase::Generate => [Duration::ZERO, Duration::ZERO, time],
            _ => [Duration::ZERO, time, Duration::ZERO],
        };
        self.0.entry(Arc::as_ptr(rule).addr()).or_default().add(Counts {
            tally: results.iter().map(|result| result.status).collect(),
            generated: details.flat_map(|detail| &detail.targets).filter(|target| is_written(&target.action)).count(),
            times,
        });
    }

    /// A table with each policy above its rules, slowest first.
    pub(crate) fn render<'a>(&self, rules: impl Iterator<Item = &'a Arc<RuleInfo>>) -> String {
        let mut places = FxHashMap::default();
        let mut policies: Vec<(&str, Counts, Vec<_>)> = Vec::new();
        for rule in rules {
            let counts = self.0.get(&Arc::as_ptr(rule).addr()).copied().unwrap_or_default();
            let place = *places.entry(Arc::as_ptr(&rule.policy)).or_insert_with(|| {
                policies.push((&rule.policy.key, Counts::default(), Vec::new()));
                policies.len() - 1
            });
            if let Some((_, total, rules)) = policies.get_mut(place) {
                total.add(counts);
                rules.extend(Some((rule.name.as_str(), counts)).filter(|_| !rule.name.is_empty()));
            }
        }
        policies.arrange_by_key(|(_, total, _)| Reverse(total.time()));
        let mut rows = vec![("POLICY / RULE".to_owned(), HEADINGS.map(str::to_owned).to_vec())];
        for (policy, total, mut rules) in policies {
            rules.arrange_by_key(|(_, counts)| Reverse(counts.time()));
            rows.push((visible("", policy), total.cells()));
            rows.extend(rules.iter().map(|(rule, counts)| (visible("  ", rule), counts.cells())));
        }
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().min(120);
        let mut table = String::new();
        for (name, cells) in rows {
            _ = write!(table, "{name:width$}");
            cells.iter().for_each(|cell| _ = write!(table, " {cell:>10}"));
            table.push('\n');
        }
        table
    }
}

fn visible(indent: &str, name: &str) -> String {
    let mut text = indent.to_owned();
    push_visible(&mut text, name);
    text
}
