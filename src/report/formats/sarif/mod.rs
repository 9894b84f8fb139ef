//! SARIF 2.1.0: the result and the rule of each finding.

mod log;

use std::fmt::Write;
use std::path::Path;

use similar::DiffTag;

use super::faults::Faults;
use super::fingerprints;
use super::{Assembler, Checked, Renderer};
use crate::engine::{RuleResult, Status};
use crate::kube::with_item;
use crate::patch::line_changes;
use crate::report::finding::{Finder, Finding, Level, Spot};
use crate::report::palette::{push_json, push_visible};
use crate::report::position::{ResourcePlaces, rule_id};
use crate::source::{Document, Origin, Place, Severity};
use crate::value::{Arrange, Value, object};
use crate::yaml;
use log::Log;

/// GitHub's limits for a result, a rule and a rule's description.
const MOST_LOCATIONS: usize = 1_000;
const MOST_TAGS: usize = 20;
const LONGEST_DESCRIPTION: usize = 1_024;
/// Each item's fix takes a comparison of all the lines of its `List`, so the cost grows with the square of the size.
const LARGEST_FIXED_LIST: usize = 256 * 1024;

pub(super) struct Sarif(pub(super) Finder, pub(super) Faults<Finding<'static>>);

impl Renderer for Sarif {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        for finding in self.0.violations(checked).filter_map(|finding| self.1.hold(finding)) {
            push_piece(out, &finding, &result(&finding));
        }
        self.push_mutation(checked, out);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.1.as_findings(Log::default(), |finding| {
            let mut piece = String::new();
            push_piece(&mut piece, finding, &result(finding));
            piece
        })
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
        finding.message = text.into();
        let place = places.name().place;
        finding.spots =
            vec![Spot { path: self.0.repository.path(&place.file), place, field: String::new(), label: String::new() }];
        let Some(finding) = self.1.hold(finding) else { return };
        let mut result = result(&finding);
        // No file holds the text of a generated or a rendered resource.
        if checked.chain.is_empty()
            && checked.resource.origin.document.rendered.is_none()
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
    let edited = match items.as_slice() {
        [_, ..] if document.text.len() > LARGEST_FIXED_LIST => return None,
        // Lines that end in a lone carriage return are not counted, so no region would be exact.
        _ if document.text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) => return None,
        [] => yaml::edit(document, patched).ok(),
        [index, deeper @ ..] => edited_alone(document, *index, deeper, patched)
            .or_else(|| yaml::edit(document, &with_item(yaml::parse(document).ok()?, items, patched.clone())).ok()),
    };
    Some(replacements(document, &edited?)).filter(|found| !found.is_empty())
}

/// The new text of a `List` that has been cut, without parsing its other items.
fn edited_alone(document: &Document, index: usize, deeper: &[usize], patched: &Value) -> Option<String> {
    let own = yaml::edit_item(document, index, with_item(yaml::parse_item(document, index)?, deeper, patched.clone()))?;
    let span = &document.item(index)?.0.span;
    Some([document.text.get(..span.start)?, &own, document.text.get(span.end..)?].concat())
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
    for step in line_changes(&old, &new) {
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

/// A line of tab-separated fields: the fingerprint's key, the weight, whether locations or tags are left out,
/// the rule's id, the rule and the result.
fn push_piece(out: &mut String, finding: &Finding<'_>, result: &Value) {
    let is_trimmed = finding.spots.len() > MOST_LOCATIONS || tags(finding).len() > MOST_TAGS;
    let _ = write!(out, "{}\t{}\t{is_trimmed}", fingerprints::key(finding), weight(finding));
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
    let related = finding.spots.iter().enumerate().take(MOST_LOCATIONS).skip(1).map(|(id, spot)| {
        let mut related = location(&spot.path, Some(&spot.place));
        related.set(&["id"], id.into());
        related.set(&["message"], message(format!("{}: {}", spot.field, spot.label).trim_end_matches([':', ' '])));
        related
    });
    if finding.spots.len() > 1 {
        result.set(&["relatedLocations"], related.collect());
    }
    let targets: Value = finding.reach.target_names().into_iter().map(Value::from).collect();
    if !targets.items().is_empty() {
        result.set(&["properties", "targets"], targets);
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

/// What decides which results a full log keeps: unusable input first, then the level, then the policy's severity.
fn weight(finding: &Finding<'_>) -> usize {
    let is_unusable = finding.level == Level::Diagnostic(Severity::Error);
    let level = ["note", "warning", "error"].iter().position(|name| *name == level(finding)).unwrap_or_default();
    (level + usize::from(is_unusable)) * (SCORES.len() + 1) + severity(finding).map_or(0, |rank| rank + 1)
}

/// The scores lie within GitHub's bands of the same names.
const SCORES: [(&str, &str); 4] = [("low", "2.0"), ("medium", "5.5"), ("high", "8.0"), ("critical", "9.5")];

/// A place in `SCORES`.
fn severity(finding: &Finding<'_>) -> Option<usize> {
    let severity = finding.annotation("severity");
    SCORES.iter().position(|(name, _)| severity.eq_ignore_ascii_case(name))
}

fn tags<'a>(finding: &'a Finding<'_>) -> Vec<&'a str> {
    let categories = finding.annotation("category").split(',').map(str::trim).filter(|tag| !tag.is_empty());
    let mut tags: Vec<_> = categories.chain(severity(finding).map(|_| "security")).collect();
    tags.arrange();
    tags.dedup();
    if tags.len() > MOST_TAGS {
        // GitHub reads a score only beside this tag, so it must outlast the cut.
        tags.arrange_by_key(|tag| *tag != "security");
    }
    tags
}

fn rule(finding: &Finding<'_>) -> Value {
    let title = Some(finding.annotation("title")).filter(|title| !title.is_empty()).unwrap_or(&finding.id);
    let description = Some(finding.annotation("description")).filter(|text| !text.is_empty()).unwrap_or(title);
    let mut rule = object! {
        "id" => finding.id.as_str(),
        "shortDescription" => shortened(title),
        "fullDescription" => shortened(description),
        "help" => message(description),
    };
    rule.set(&["properties", "tags"], tags(finding).into_iter().take(MOST_TAGS).map(Value::from).collect());
    if let Some((_, score)) = severity(finding).and_then(|rank| SCORES.get(rank)) {
        rule.set(&["properties", "security-severity"], (*score).into());
    }
    rule
}

/// A message that is no longer than a description may be.
fn shortened(text: &str) -> Value {
    let whole = message(text);
    let escaped = whole.field("text").text();
    if escaped.chars().nth(LONGEST_DESCRIPTION).is_none() {
        return whole;
    }
    let start: String = escaped.chars().take(LONGEST_DESCRIPTION - 1).collect();
    // Half of a doubled brace would open a placeholder.
    object! { "text" => format!("{}…", start.trim_end_matches(['{', '}'])) }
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
