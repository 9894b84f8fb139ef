//! SARIF 2.1.0. The results come first and the rules after them, so that it streams.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::fingerprints::{self, Fingerprints};
use super::{Assembler, Checked, Renderer};
use crate::engine::{RuleResult, Status};
use crate::kube::with_item;
use crate::report::Tally;
use crate::report::finding::{Finder, Finding, Level, Spot};
use crate::report::palette::{push_json, push_visible};
use crate::report::position::{ResourcePlaces, rule_id};
use crate::source::{Document, Origin, Place, Severity};
use crate::value::{Value, object};
use crate::yaml;

const OPENING: &str = concat!(
    r#"{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","#,
    r#""version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints","results":["#
);
/// Each item's fix takes a reading of its whole `List`, so the cost grows with the square of the size.
const LARGEST_FIXED_LIST: usize = 256 * 1024;

pub(super) struct Sarif(pub(super) Finder);

impl Renderer for Sarif {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        for finding in self.0.violations(checked) {
            push_piece(out, &finding, &result(&finding));
        }
        self.push_mutation(checked, out);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<Log>::default()
    }
}

impl Sarif {
    /// One result for all of a resource's mutations, since fixes for each would overlap.
    fn push_mutation(&self, checked: &Checked<'_>, out: &mut String) {
        let Some(patched) = checked.outcome.patched.as_ref().filter(|after| **after != checked.resource.value) else {
            return;
        };
        let has_change = |result: &&RuleResult| result.change().is_some();
        let changes = checked.outcome.results.iter().filter(has_change);
        let Some(first) = changes.clone().next() else { return };
        let rules: Vec<_> = changes.map(|change| rule_id(&change.rule)).collect();
        let text = format!("mutated by {}", rules.join(", "));
        let places = ResourcePlaces::new(checked);
        let mut finding = self.0.finding(checked, &places, first);
        finding.message = &text;
        finding.spots = vec![Spot { place: places.name().place, field: String::new(), label: String::new() }];
        let mut result = result(&finding);
        // The origin of a generated resource is not its own text.
        if checked.chain.is_empty()
            && let (Some(path), Some(replacements)) = (&finding.path, fix(&checked.resource.origin, patched))
        {
            let change = object! { "artifactLocation" => artifact(path), "replacements" => replacements };
            let description = message(&format!("Apply {}", rules.join(", ")));
            let fix = object! { "description" => description, "artifactChanges" => vec![change] };
            result.set(&["fixes"], vec![fix].into());
        }
        push_piece(out, &finding, &result);
    }
}

/// The replacements that make the file hold `patched`, if that can be done exactly.
fn fix(Origin { document, items }: &Origin, patched: &Value) -> Option<Vec<Value>> {
    let whole = match items.as_slice() {
        // Lines that end in a lone carriage return are not counted, so no region would be exact.
        _ if document.text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) => return None,
        [] => patched.clone(),
        _ if document.text.len() > LARGEST_FIXED_LIST => return None,
        _ => with_item(yaml::parse(document).ok()?, items, patched.clone()),
    };
    Some(replacements(document, &yaml::edit(document, &whole).ok()?)).filter(|found| !found.is_empty())
}

fn replacements(document: &Document, edited: &str) -> Vec<Value> {
    let [old, new] = [&document.text, edited].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let start_of = |line: usize| match old.last() {
        Some(last) if line == old.len() && !last.ends_with('\n') => {
            (document.first_line + line - 1, last.chars().count() + 1)
        }
        _ => (document.first_line + line, 1),
    };
    let (mut found, mut line) = (Vec::new(), 0);
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, deleted, inserted) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            found.push(object! {
                "deletedRegion" => region(start_of(line), start_of(line + deleted.len())),
                "insertedContent" => object! { "text" => new.get(inserted).unwrap_or_default().concat() },
            });
        }
        line += deleted.len();
    }
    found
}

/// A line of tab-separated fields: the fingerprint's key, the rule's id, the rule and the result.
fn push_piece(out: &mut String, finding: &Finding<'_>, result: &Value) {
    out.push_str(&fingerprints::key(finding));
    for field in [&finding.id.as_str().into(), &rule(finding), result] {
        out.push('\t');
        push_json(out, field);
    }
    out.push('\n');
}

fn result(finding: &Finding<'_>) -> Value {
    let path = finding.path.as_deref().unwrap_or_default();
    let mut result = object! {
        "ruleId" => finding.id.as_str(),
        "level" => level(finding),
        "message" => message(&finding.sentence()),
        "locations" => vec![location(path, finding.place())],
    };
    let related = finding.spots.iter().enumerate().skip(1).map(|(id, spot)| {
        let mut related = location(path, Some(&spot.place));
        related.set(&["id"], id.into());
        related.set(&["message"], message(format!("{}: {}", spot.field, spot.label).trim_end_matches([':', ' '])));
        related
    });
    if finding.spots.len() > 1 {
        result.set(&["relatedLocations"], related.collect());
    }
    result
}

fn level(finding: &Finding<'_>) -> &'static str {
    match (finding.level, finding.annotation("severity").to_ascii_lowercase().as_str()) {
        (Level::Result(Status::Pass | Status::Skip) | Level::Diagnostic(Severity::Notice), _)
        | (Level::Result(Status::Fail | Status::Warn), "low" | "info") => "note",
        (Level::Result(Status::Warn) | Level::Diagnostic(Severity::Warning), _)
        | (Level::Result(Status::Fail), "medium") => "warning",
        _ => "error",
    }
}

fn rule(finding: &Finding<'_>) -> Value {
    let title = Some(finding.annotation("title")).filter(|title| !title.is_empty()).unwrap_or(&finding.id);
    let description = Some(finding.annotation("description")).filter(|text| !text.is_empty()).unwrap_or(title);
    let mut rule = object! {
        "id" => finding.id.as_str(),
        "shortDescription" => message(title),
        "fullDescription" => message(description),
        "help" => message(description),
    };
    // The scores lie within GitHub's bands of the same names.
    let score = match finding.annotation("severity").to_ascii_lowercase().as_str() {
        "critical" => Some("9.5"),
        "high" => Some("8.0"),
        "medium" => Some("5.5"),
        "low" => Some("2.0"),
        _ => None,
    };
    let categories = finding.annotation("category").split(',').map(str::trim).filter(|tag| !tag.is_empty());
    let mut tags: Vec<_> = categories.chain(score.map(|_| "security")).collect();
    tags.sort_unstable();
    tags.dedup();
    rule.set(&["properties", "tags"], tags.into_iter().map(Value::from).collect());
    if let Some(score) = score {
        rule.set(&["properties", "security-severity"], score.into());
    }
    rule
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut visible = String::new();
    push_visible(&mut visible, &text.replace('\n', " "));
    object! { "text" => visible.replace('{', "{{").replace('}', "}}").replace("](", "] (") }
}

fn location(path: &str, place: Option<&Place>) -> Value {
    let mut physical = object! { "artifactLocation" => artifact(path) };
    if let Some(&Place { line, column, width, .. }) = place {
        physical.set(&["region"], region((line, column), (line, column + width)));
    }
    object! { "physicalLocation" => physical }
}

fn region(start: (usize, usize), end: (usize, usize)) -> Value {
    object! { "startLine" => start.0, "startColumn" => start.1, "endLine" => end.0, "endColumn" => end.1 }
}

fn artifact(path: &str) -> Value {
    let is_absolute = Path::new(path).is_absolute();
    let mut uri = String::from(if is_absolute { "file:///" } else { "" });
    for byte in path.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || (is_absolute && byte == b':') {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    object! { "uri" => uri }
}

#[derive(Default)]
struct Log {
    fingerprints: Fingerprints,
    /// As JSON, by id.
    rules: BTreeMap<String, String>,
    /// The diagnostics that concern no file, since code hosts refuse a result without a location.
    notifications: Vec<Value>,
    has_input_error: bool,
}

impl Assembler for Log {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        let mut out = String::new();
        for piece in pieces.lines() {
            let [key, id, rule, result] = piece.split('\t').collect::<Vec<_>>()[..] else { continue };
            if !self.rules.contains_key(id) {
                self.rules.insert(id.into(), rule.into());
            }
            let lead = if self.fingerprints.is_empty() { OPENING } else { "," };
            let (print, fields) = (self.fingerprints.next(key), result.strip_prefix('{').unwrap_or(result));
            let _ = write!(out, "{lead}\n{{\"partialFingerprints\":{{\"kyvernoFinding/v1\":\"{print}\"}},{fields}");
        }
        out.into()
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

    fn finish(self: Box<Self>, _: Tally) -> String {
        let mut out = String::from(if self.fingerprints.is_empty() { OPENING } else { "" });
        let (version, rules) = (env!("CARGO_PKG_VERSION"), self.rules.into_values().collect::<Vec<_>>().join(",\n"));
        let driver = format!("{{\"name\":\"kyverno-rs\",\"version\":\"{version}\",\"rules\":[\n{rules}\n]}}");
        let _ = write!(out, "\n],\"tool\":{{\"driver\":{driver}}},\"invocations\":[");
        let invocation = object! {
            "executionSuccessful" => !self.has_input_error,
            "toolExecutionNotifications" => self.notifications,
        };
        push_json(&mut out, &invocation);
        out + "]}]}\n"
    }
}
