//! `--generate-exceptions`: a PolicyException for each failure, which waives that failure and no other.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::{Assembler, Checked, Renderer, Syntax};
use crate::engine::{RuleResult, Status};
use crate::kube::Identity;
use crate::plan::classic::pod_security;
use crate::policy::RuleInfo;
use crate::pss::{Exclusion, Violations};
use crate::report::Tally;
use crate::report::palette::push_json;
use crate::value::{Arrange, Path, Str, Value, object};
use crate::{kube, yaml};

/// With the digest, a name stays within the 253 characters that Kubernetes allows.
const LONGEST_STEM: usize = 240;
const DIGEST_BYTES: usize = 6;
/// Ends each document on its way to the assembler. Both syntaxes escape it in data.
const END: char = '\0';

#[derive(Clone)]
pub(crate) struct GeneratedExceptions {
    pub(crate) syntax: Syntax,
    /// In nanoseconds. Zero leaves the label out.
    pub(crate) ttl: i64,
    pub(crate) namespace: Option<Str>,
}

impl GeneratedExceptions {
    /// Kubernetes' own policies have no exceptions.
    pub(crate) fn exist_for(rule: &RuleInfo) -> bool {
        !rule.policy.kind.ends_with("AdmissionPolicy")
    }

    pub(crate) fn exception(&self, result: &RuleResult, checked: &Checked<'_>) -> Value {
        let (rule, resource) = (&*result.rule, &checked.outcome.identity);
        let is_classic = matches!(rule.policy.kind.as_str(), "ClusterPolicy" | "Policy");
        let entry = object! { "policyName" => rule.policy.key.clone(), "ruleNames" => one(rule.name.clone()) };
        let mut spec = object! { "exceptions" => one(entry), "match" => object! { "all" => one(filter(resource)) } };
        if let Some(controls) = controls(rule, checked.outcome.judged().unwrap_or(&checked.resource.value)) {
            spec.set(&["podSecurity"], controls);
        }
        if !is_classic {
            spec = cel_spec(rule, resource, &checked.resource.value);
        }
        let mut metadata = object! { "name" => name(rule, resource, &spec) };
        if let Some(namespace) = &self.namespace {
            metadata.set(&["namespace"], namespace.clone().into());
        }
        if self.ttl > 0 {
            metadata.set(&["labels", "cleanup.kyverno.io/ttl"], crate::go::duration::format(self.ttl).into());
        }
        object! {
            "apiVersion" => if is_classic { "kyverno.io/v2beta1" } else { "policies.kyverno.io/v1beta1" },
            "kind" => "PolicyException",
            "metadata" => metadata,
            "spec" => spec,
        }
    }
}

impl Renderer for GeneratedExceptions {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let can_be_waived = |result: &&RuleResult| result.status == Status::Fail && Self::exist_for(&result.rule);
        for result in checked.outcome.results.iter().filter(can_be_waived) {
            let exception = self.exception(result, checked);
            out.push_str("---\n");
            match self.syntax {
                Syntax::Yaml => yaml::emit(&exception, out),
                Syntax::Json => {
                    push_json(out, &exception);
                    out.push('\n');
                }
            }
            out.push(END);
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Distinct::default())
    }
}

fn one(item: impl Into<Value>) -> Value {
    Value::from_iter([item.into()])
}

fn cel_spec(rule: &RuleInfo, resource: &Identity, written: &Value) -> Value {
    let name_key = if written.field("metadata").field("name").text().is_empty() { "generateName" } else { "name" };
    let facts = [
        ("kind", "kind", &resource.kind),
        ("name", &format!("metadata.{name_key}"), &resource.name),
        ("namespace", "metadata.namespace", &resource.namespace),
    ];
    let condition = |(name, path, text): &(&str, &str, &Str)| {
        object! { "name" => *name, "expression" => format!("object.{path} == {}", Value::from(text.as_str()).to_json()) }
    };
    object! {
        "policyRefs" => one(object! { "name" => rule.policy.name.clone(), "kind" => rule.policy.kind.clone() }),
        "matchConditions" => facts.iter().filter(|(.., text)| !text.is_empty()).map(condition).collect::<Value>(),
    }
}

fn filter(resource: &Identity) -> Value {
    // A custom kind may share its name with a kind of another group.
    let kind = match kube::kinds::builtin(resource.group(), &resource.kind) {
        None if !resource.group().is_empty() => format!("{}/{}", resource.api_version, resource.kind),
        _ => resource.kind.to_string(),
    };
    let mut resources = object! { "kinds" => one(kind), "names" => one(resource.name.clone()) };
    if !resource.namespace.is_empty() {
        resources.set(&["namespaces"], one(resource.namespace.clone()));
    }
    object! { "resources" => resources }
}

/// Upstream's name, made valid, and made unique by a digest of what is waived.
fn name(rule: &RuleInfo, resource: &Identity, spec: &Value) -> String {
    let parts = [&rule.policy.key, &rule.name, &resource.namespace, &resource.name];
    let words = parts.into_iter().flat_map(|part| part.split(|letter: char| !letter.is_ascii_alphanumeric()));
    let mut name = words.filter(|word| !word.is_empty()).flat_map(|word| [word, "-"]).collect::<String>();
    name.make_ascii_lowercase();
    name.truncate(LONGEST_STEM);
    name.extend(Sha256::digest(spec.to_json()).iter().take(DIGEST_BYTES).map(|byte| format!("{byte:02x}")));
    name
}

/// The `podSecurity` entries that waive what the object violates, found by trying each control with each image.
/// `None` for any other rule, and for a violation that no entry can name: the whole rule is then waived.
fn controls(rule: &RuleInfo, written: &Value) -> Option<Value> {
    let standard = pod_security(rule.authored()?.validate.pod_security.given()?);
    let object = &crate::schema::stored::without_nulls(written).unwrap_or_else(|| written.clone());
    let mut violations = standard.check(object).ok()?;
    let (_, failed) = violations.properties().into_iter().find(|(key, _)| key == "controlsJSON")?;
    let images = offending_images(&violations, object);
    let mut waives_more = |control: &Value, image: Option<&str>| {
        let before = violations.message("");
        violations.waive(Exclusion::of_control(control.field("Name").text(), image).as_slice(), object);
        violations.message("") != before
    };
    let mut entries = Vec::new();
    for control in Value::from_json(&failed).ok()?.items() {
        let for_pod = object! { "controlName" => control.field("Name").clone() };
        let for_images = |images: Value| object! { "controlName" => control.field("Name").clone(), "images" => images };
        let needed: Value =
            images.iter().copied().filter(|image| waives_more(control, Some(image))).map(Value::from).collect();
        if !needed.items().is_empty() {
            entries.push(for_images(needed));
        }
        if waives_more(control, None) {
            entries.push(for_pod);
        }
    }
    violations.is_empty().then(|| entries.into_iter().collect())
}

fn offending_images<'a>(violations: &Violations, object: &'a Value) -> Vec<&'a str> {
    let image_above = |(mut path, _): (Path, String)| loop {
        path.pop()?;
        if let Some(image) = object.at(&path).and_then(|node| node.field("image").as_str()) {
            return Some(image);
        }
    };
    let mut images: Vec<&str> = violations.fields().into_iter().filter_map(image_above).collect();
    images.arrange();
    images.dedup();
    images
}

/// Drops repeats, which come of a resource that the input holds twice.
#[derive(Default)]
struct Distinct {
    digests: FxHashSet<[u8; 32]>,
}

impl Assembler for Distinct {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        pieces.split_terminator(END).filter(|document| self.digests.insert(Sha256::digest(document).into())).collect()
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        String::new()
    }
}
