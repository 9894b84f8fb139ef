//! Joins SARIF's results into a log that GitHub accepts. It rejects a whole file that is past one of its limits.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{MOST_LOCATIONS, MOST_TAGS, level, message, push_piece, result};
use crate::report::Tally;
use crate::report::finding::{Finding, Level};
use crate::report::formats::Assembler;
use crate::report::formats::fingerprints::Fingerprints;
use crate::report::palette::push_json;
use crate::source::{Diagnostic, Severity};
use crate::value::{Arrange, Value, object, ordered};

const OPENING: &str = concat!(
    r#"{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","#,
    r#""version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints","results":["#
);
/// GitHub's limit on rules is the same, and only those of the kept results are listed.
const MOST_RESULTS: usize = 25_000;
/// GitHub takes 10 MB after gzip. The rest is left for what is said after the cut.
const MOST_GZIPPED_BYTES: usize = 9_900_000;
/// Bounds memory where results are very large.
const MOST_HELD_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(super) struct Log {
    fingerprints: Fingerprints,
    /// By weight and then by arrival, so the last is the first to go.
    results: BTreeMap<(Reverse<u8>, usize), Held>,
    held_bytes: usize,
    arrived: usize,
    has_trimmed_result: bool,
    /// As JSON, by id.
    rules: BTreeMap<String, String>,
    /// The diagnostics that concern no file, since code hosts refuse a result without a location.
    notifications: Vec<Value>,
    has_input_error: bool,
}

struct Held {
    rule_id: String,
    json: String,
}

impl Log {
    fn keep_at_most(&mut self, count: usize) {
        while (self.results.len() > count || self.held_bytes > MOST_HELD_BYTES)
            && let Some((_, lightest)) = self.results.pop_last()
        {
            self.held_bytes -= lightest.json.len();
        }
    }

    fn text(&self) -> String {
        let mut results: Vec<_> = self.results.iter().map(|((_, arrival), held)| (arrival, held)).collect();
        results.arrange_by_key(|(arrival, _)| *arrival);
        let mut out = String::with_capacity(self.held_bytes + 2 * results.len());
        out.push_str(OPENING);
        for (index, (_, held)) in results.iter().enumerate() {
            out.extend([if index == 0 { "\n" } else { ",\n" }, &held.json]);
        }
        let used = ordered(results.iter().map(|(_, held)| &held.rule_id));
        let rules: Vec<_> = used.into_iter().filter_map(|id| self.rules.get(id)).map(String::as_str).collect();
        let (version, rules) = (env!("CARGO_PKG_VERSION"), rules.join(",\n"));
        let driver = format!("{{\"name\":\"kyverno-rs\",\"version\":\"{version}\",\"rules\":[\n{rules}\n]}}");
        let _ = write!(out, "\n],\"tool\":{{\"driver\":{driver}}},\"invocations\":[");
        let invocation = object! {
            "executionSuccessful" => !self.has_input_error,
            "toolExecutionNotifications" => self.notifications.clone(),
        };
        push_json(&mut out, &invocation);
        out + "]}]}\n"
    }

    /// Drops results until the log, gzipped, has at most `limit` bytes.
    fn shrink_to(&mut self, limit: usize) {
        while !self.results.is_empty() {
            let text = self.text();
            let size = if text.len() <= limit { text.len() } else { gzipped_size(&text) };
            if size <= limit {
                return;
            }
            // Aiming a little low saves rounds.
            self.keep_at_most(self.results.len().saturating_mul(limit / 100 * 95) / size);
        }
    }
}

/// The fastest level gives the largest file that an uploader might make.
fn gzipped_size(text: &str) -> usize {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).map_or(text.len(), |bytes| bytes.len())
}

impl Assembler for Log {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        for piece in pieces.lines() {
            let [key, weight, is_trimmed, id, rule, result] = piece.split('\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            if !self.rules.contains_key(id) {
                self.rules.insert(id.into(), rule.into());
            }
            let (print, fields) = (self.fingerprints.next(key), result.strip_prefix('{').unwrap_or(result));
            // GitHub reads the second key alone.
            let prints = format!("{{\"kyvernoFinding/v1\":\"{print}\",\"primaryLocationLineHash\":\"{print}\"}}");
            let json = format!("{{\"partialFingerprints\":{prints},{fields}");
            self.has_trimmed_result |= is_trimmed == "true";
            self.held_bytes += json.len();
            self.arrived += 1;
            self.results
                .insert((Reverse(weight.parse().unwrap_or_default()), self.arrived), Held { rule_id: id.into(), json });
            self.keep_at_most(MOST_RESULTS);
        }
        "".into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        self.has_input_error |= finding.level == Level::Diagnostic(Severity::Error);
        let mut piece = String::new();
        match finding.path {
            Some(_) => push_piece(&mut piece, finding, &result(finding)),
            None => self.notifications.push(object! {
                "descriptor" => object! { "id" => finding.id.as_str() },
                "level" => level(finding),
                "message" => message(&finding.sentence()),
            }),
        }
        self.push(&piece).into_owned()
    }

    fn cut(&mut self) -> Option<Diagnostic> {
        self.shrink_to(MOST_GZIPPED_BYTES);
        let (kept, all) = (self.results.len(), self.arrived);
        let message = if kept < all {
            format!(
                "the SARIF report is cut to the {kept} most severe of its {all} results, to stay within GitHub's limits"
            )
        } else if self.has_trimmed_result {
            format!(
                "the SARIF report is cut to {MOST_LOCATIONS} locations a result and {MOST_TAGS} tags a rule, to stay within GitHub's limits"
            )
        } else {
            return None;
        };
        let help = "`--report json=FILE` holds everything; a baseline or `--shard` makes the report smaller";
        Some(Diagnostic::notice("report-cut", message).with_help(help))
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        self.text()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(log: &Log) -> Vec<i64> {
        let sarif: serde_json::Value = serde_json::from_str(&log.text()).unwrap();
        sarif["runs"][0]["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["weight"].as_i64().unwrap())
            .collect()
    }

    fn push(log: &mut Log, key: usize, weight: u8) {
        log.push(&format!(
            "{key:016x}\t{weight}\tfalse\t\"r{weight}\"\t{{\"id\":\"r{weight}\"}}\t{{\"weight\":{weight}}}\n"
        ));
    }

    #[test]
    fn the_most_severe_results_stay_in_their_order_with_only_their_rules() {
        let mut log = Log::default();
        push(&mut log, 0, 1);
        (1..MOST_RESULTS).for_each(|key| push(&mut log, key, 5));
        assert!(log.cut().is_none());
        push(&mut log, 0, 9);
        assert!(log.cut().unwrap().message.contains("25000 most severe of its 25001"));
        assert_eq!(weights(&log), [vec![5; MOST_RESULTS - 1], vec![9]].concat());
        assert!(!log.text().contains("\"r1\""));
    }

    #[test]
    fn a_large_log_shrinks_to_the_gzipped_limit() {
        let mut log = Log::default();
        (0..2000).for_each(|key| push(&mut log, key * 7919, u8::from(key == 1999)));
        log.shrink_to(5000);
        assert!(gzipped_size(&log.text()) <= 5000 && log.text().len() > 5000);
        assert_eq!(weights(&log).last(), Some(&1));
    }
}
