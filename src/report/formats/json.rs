//! Everything that a run found, as one document. `schema/report-v1.json` describes it.

use std::borrow::Cow;

use super::{Assembler, Checked, Renderer};
use crate::engine::{RuleResult, Target};
use crate::kube::Identity;
use crate::patch;
use crate::report::Tally;
use crate::report::finding::{Finder, Finding, Spot};
use crate::report::palette::push_json;
use crate::report::position::ResourcePlaces;
use crate::report::snippet::excerpt;
use crate::source::Place;
use crate::value::{Map, Str, Value, object};

const OPENING: &str = r#"{"version":1,"resources":["#;

pub(super) struct Json(pub(super) Finder);

impl Renderer for Json {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let Checked { resource, outcome, .. } = checked;
        let places = ResourcePlaces::new(checked);
        let result = |result| self.result(&self.0.finding(checked, &places, result), result);
        let entry = without_blanks([
            ("resource", identity(&outcome.identity)),
            ("target", checked.target().unwrap_or_default().into()),
            ("location", self.location(&places.start())),
            ("template", checked.template().unwrap_or_default().into()),
            ("chain", checked.chain.into()),
            ("exemptedBy", outcome.exempted_by.unwrap_or_default().into()),
            ("results", outcome.results.iter().map(result).collect()),
            ("patch", outcome.patched.as_ref().map_or(Value::Null, |after| patch::diff(&resource.value, after))),
            ("generated", list(outcome.targets().map(|(result, target)| generated(result, target)))),
            ("annotationPatch", list(checked.annotation_patch.iter().cloned())),
        ]);
        push_item(out, &entry);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<Envelope>::default()
    }
}

impl Json {
    fn result(&self, finding: &Finding<'_>, result: &RuleResult) -> Value {
        let detail = result.detail.as_deref();
        let field = |spot: &Spot| {
            let (path, label) = (spot.field.as_str().into(), spot.label.as_str().into());
            without_blanks([("path", path), ("label", label), ("location", location(&spot.path, Some(&spot.place)))])
        };
        let change = detail.and_then(|detail| detail.change.as_ref());
        let exceptions = detail.iter().flat_map(|detail| &detail.exceptions);
        without_blanks([
            ("policy", result.rule.policy.key.clone().into()),
            ("rule", result.rule.name.clone().into()),
            ("status", finding.level.name().into()),
            ("message", finding.message.as_ref().into()),
            ("title", finding.annotation("title").into()),
            ("category", finding.annotation("category").into()),
            ("severity", finding.annotation("severity").into()),
            ("location", finding.place().map_or(Value::Null, |place| self.location(place))),
            ("fields", list(finding.spots.iter().filter(|spot| !spot.field.is_empty()).map(field))),
            ("ruleLocation", finding.rule_place.as_ref().map_or(Value::Null, |place| self.location(place))),
            ("patch", change.map_or(Value::Null, |change| patch::diff(&change.before, &change.after))),
            ("exceptions", list(exceptions.map(|name| name.clone().into()))),
            ("fingerprint", finding.fingerprint().into()),
        ])
    }

    fn location(&self, place: &Place) -> Value {
        location(&self.0.repository.path(&place.file), Some(place))
    }
}

fn location(file: &str, place: Option<&Place>) -> Value {
    match place {
        Some(place @ &Place { line, column, width, .. }) => {
            let mut location =
                object! { "file" => file, "line" => line, "column" => column, "endColumn" => column + width };
            if place.rendition.is_some() {
                location.set(&["exact"], place.is_exact().into());
            }
            if let Some(rendered) = place.rendered_text() {
                location.set(&["rendered"], excerpt(rendered).into());
            }
            location
        }
        None => object! { "file" => file },
    }
}

fn identity(identity: &Identity) -> Value {
    let Identity { api_version, kind, namespace, name } = identity.clone();
    let fields = [("apiVersion", api_version), ("kind", kind), ("namespace", namespace), ("name", name)];
    without_blanks(fields.map(|(key, text)| (key, text.into())))
}

fn generated(result: &RuleResult, target: &Target) -> Value {
    let before = target.before.as_ref().filter(|_| target.action.writes());
    without_blanks([
        ("policy", result.rule.policy.key.clone().into()),
        ("rule", result.rule.name.clone().into()),
        ("action", target.action.name().into()),
        ("object", target.after.clone()),
        ("patch", before.map_or(Value::Null, |before| patch::diff(before, &target.after))),
    ])
}

/// A list that is left out when empty.
fn list(items: impl Iterator<Item = Value>) -> Value {
    Some(items.collect::<Value>()).filter(|list| !list.items().is_empty()).unwrap_or(Value::Null)
}

fn without_blanks<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    let fields = fields.into_iter().filter(|(_, value)| !value.is_null() && value.as_str() != Some(""));
    Map::from_entries(fields.map(|(key, value)| (Str::new_static(key), value))).into()
}

/// Appends a comma, and the item on a line of its own.
fn push_item(out: &mut String, item: &Value) {
    out.push_str(",\n");
    push_json(out, item);
}

#[derive(Default)]
struct Envelope {
    is_open: bool,
    diagnostics: String,
}

impl Assembler for Envelope {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        if pieces.is_empty() || std::mem::replace(&mut self.is_open, true) {
            return pieces.into();
        }
        [OPENING, pieces.trim_start_matches(',')].concat().into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        let entry = without_blanks([
            ("severity", finding.level.name().into()),
            ("code", finding.id.as_str().into()),
            ("message", finding.message.as_ref().into()),
            ("help", finding.help.as_deref().unwrap_or_default().into()),
            ("target", finding.target().unwrap_or_default().into()),
            ("location", finding.path.as_ref().map_or(Value::Null, |path| location(path, finding.place()))),
            ("fingerprint", finding.fingerprint().into()),
        ]);
        push_item(&mut self.diagnostics, &entry);
        String::new()
    }

    fn finish(self: Box<Self>, tally: Tally) -> String {
        let summary = tally.to_value();
        let (opening, diagnostics) =
            (if self.is_open { "" } else { OPENING }, self.diagnostics.trim_start_matches(','));
        format!("{opening}\n],\"diagnostics\":[{diagnostics}\n],\"summary\":{}}}\n", summary.to_json())
    }
}
