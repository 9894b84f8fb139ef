//! Upstream's policy report: one `ClusterReport`, streamed result by result with its summary last.

use std::borrow::Cow;

use super::{Assembler, Checked, Renderer, Syntax};
use crate::engine::RuleResult;
use crate::plan::SEVERITIES;
use crate::policy::PolicyInfo;
use crate::policy::model::{CelKind, Spec};
use crate::report::Tally;
use crate::report::palette::push_json;
use crate::value::{Map, Str, Value, object};
use crate::yaml;

const JSON_OPENING: &str =
    r#"{"kind":"ClusterReport","apiVersion":"openreports.io/v1alpha1","metadata":{"name":"merged"},"results":["#;
const YAML_OPENING: &str =
    "apiVersion: openreports.io/v1alpha1\nkind: ClusterReport\nmetadata:\n  name: merged\nresults:";

pub(super) struct PolicyReport {
    syntax: Syntax,
    timestamp: Value,
}

impl PolicyReport {
    pub(super) fn new(syntax: Syntax, now: jiff::Timestamp) -> Self {
        Self { syntax, timestamp: object! { "seconds" => now.as_second(), "nanos" => 0_i64 } }
    }

    fn entry(&self, result: &RuleResult, subjects: &Value, target: Option<&str>) -> Value {
        let policy = &result.rule.policy;
        let mut properties = properties(result);
        if let Some(target) = target {
            properties.insert("kyverno-rs/target", target.into());
        }
        let severity = policy.annotation("policies.kyverno.io/severity");
        without_empty_text([
            ("source", source(policy).into()),
            ("policy", policy.key.clone().into()),
            ("rule", result.rule.name.clone().into()),
            ("category", policy.annotation("policies.kyverno.io/category").into()),
            ("severity", if SEVERITIES.contains(&severity) { severity } else { "" }.into()),
            ("timestamp", self.timestamp.clone()),
            ("result", result.status.name().into()),
            ("scored", (policy.annotation("policies.kyverno.io/scored") != "false").into()),
            ("resources", subjects.clone()),
            ("message", message(result, &properties)),
            ("properties", properties.into()),
        ])
    }
}

impl Renderer for PolicyReport {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        if checked.outcome.results.is_empty() {
            return;
        }
        let (identity, metadata) = (&checked.outcome.identity, checked.resource.value.field("metadata"));
        let subjects = Value::from_iter([without_empty_text([
            ("kind", identity.kind.clone().into()),
            ("namespace", identity.namespace.clone().into()),
            ("name", identity.name.clone().into()),
            ("uid", metadata.field("uid").text().into()),
            ("apiVersion", identity.api_version.clone().into()),
            ("resourceVersion", metadata.field("resourceVersion").text().into()),
        ])]);
        let entries = checked.outcome.results.iter().map(|result| self.entry(result, &subjects, checked.target()));
        match self.syntax {
            Syntax::Json => entries.for_each(|entry| {
                out.push(',');
                push_json(out, &entry);
            }),
            Syntax::Yaml => yaml::emit(&entries.collect(), out),
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Envelope { syntax: self.syntax, is_open: false })
    }
}

fn without_empty_text<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    let fields = fields.into_iter().filter(|(_, value)| value.as_str() != Some(""));
    Map::from_entries(fields.map(|(key, value)| (Str::new_static(key), value))).into()
}

fn properties(result: &RuleResult) -> Map {
    let own = result.detail.iter().flat_map(|detail| &detail.properties);
    let own = own.map(|(key, value)| (key.clone(), Value::from(value.clone())));
    let keys = result.detail.iter().flat_map(|detail| &detail.exceptions);
    let names: Vec<&str> = keys.filter_map(|key| key.rsplit('/').next()).collect();
    let exceptions = (!names.is_empty()).then(|| (Str::new_static("exceptions"), names.join(",").into()));
    own.chain(exceptions).chain([(Str::new_static("process"), process(&result.rule.policy).into())]).collect()
}

fn source(policy: &PolicyInfo) -> &'static str {
    match policy.cel().map(|policy| policy.kind) {
        Some(CelKind::Validating) => "KyvernoValidatingPolicy",
        Some(CelKind::Mutating) => "KyvernoMutatingPolicy",
        Some(CelKind::Generating) => "KyvernoGeneratingPolicy",
        Some(CelKind::ImageValidating) => "KyvernoImageValidatingPolicy",
        Some(CelKind::ValidatingAdmission) => "ValidatingAdmissionPolicy",
        Some(CelKind::MutatingAdmission) => "MutatingAdmissionPolicy",
        Some(CelKind::Deleting) | None => "kyverno",
    }
}

/// When a cluster would have produced the result.
fn process(policy: &PolicyInfo) -> &'static str {
    let (background, admission) = match &policy.model.spec {
        Spec::Classic(spec) => (&spec.background, &spec.admission),
        Spec::Cel(policy) if policy.kind == CelKind::Generating => return "admission review",
        Spec::Cel(policy) => (&policy.spec.evaluation.background.enabled, &policy.spec.evaluation.admission.enabled),
        _ => return "background scan",
    };
    match (!background.is_false(), !admission.is_false()) {
        (true, _) => "background scan",
        (false, true) => "admission review",
        (false, false) => "",
    }
}

/// As upstream, a rule's `reportProperties` can replace the message, for every status or for one.
fn message(result: &RuleResult, properties: &Map) -> Value {
    use crate::engine::Status::{Error, Fail, Pass, Skip, Warn};
    let for_status = match result.status {
        Pass => "passMessage",
        // Upstream picks the message before it softens a failure.
        Fail | Warn => "failMessage",
        Error => "errorMessage",
        Skip => "skipMessage",
    };
    let mut replacements = ["message", for_status].into_iter().filter_map(|key| properties.get(key));
    replacements.find(|text| !text.text().is_empty()).cloned().unwrap_or_else(|| result.message.clone().into())
}

struct Envelope {
    syntax: Syntax,
    is_open: bool,
}

impl Assembler for Envelope {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        if pieces.is_empty() || std::mem::replace(&mut self.is_open, true) {
            return pieces.into();
        }
        match self.syntax {
            Syntax::Json => [JSON_OPENING, pieces.trim_start_matches(',')].concat().into(),
            Syntax::Yaml => [YAML_OPENING, "\n", pieces].concat().into(),
        }
    }

    fn finish(self: Box<Self>, tally: Tally) -> String {
        let summary = tally.to_value();
        match self.syntax {
            Syntax::Json => {
                format!("{}],\"summary\":{}}}\n", if self.is_open { "" } else { JSON_OPENING }, summary.to_json())
            }
            Syntax::Yaml => {
                let mut text = if self.is_open { String::new() } else { format!("{YAML_OPENING} []\n") };
                yaml::emit(&object! { "summary" => summary }, &mut text);
                text
            }
        }
    }
}
