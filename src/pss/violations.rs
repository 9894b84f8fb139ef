//! The checks that a Pod fails, and their wording.

use std::mem::discriminant;

use super::checks::{CHECKS, Check, Telling, UNKNOWN_VOLUME, hides_missing_profile};
use super::exclusion::Exclusion;
use super::finding::{Container, Fault, Finding};
use super::pod::{Layout, Pod};
use super::standard::Standard;
use crate::kube::image::Image;
use crate::value::{Arrange, Path, Step, Str, Value, object};

#[derive(Debug)]
pub(crate) struct Violations {
    standard: Standard,
    layout: &'static Layout,
    failures: Vec<Failure>,
    may_hide_others: bool,
}

/// One failed check.
#[derive(Debug)]
struct Failure {
    check: &'static Check,
    findings: Vec<Finding>,
    /// Upstream quirk: this and `blamed` are settled before any exclusion applies.
    plural: bool,
    /// The containers whose images the policy report lists.
    blamed: Vec<Container>,
}

impl Violations {
    pub(super) fn find(standard: &Standard, layout: &'static Layout, pod: &Pod<'_>) -> Self {
        let checks = CHECKS.iter().filter(|check| standard.is_restricted() || !check.restricted);
        let failures = checks.filter_map(|check| {
            let mut findings = Vec::new();
            (check.find)(pod, standard.minor, &mut findings);
            (!findings.is_empty()).then(|| Failure::new(check, findings))
        });
        let failures: Vec<_> = failures.collect();
        let may_hide_others = standard.is_restricted() && !failures.is_empty() && hides_missing_profile(pod);
        Self { standard: standard.clone(), layout, failures, may_hide_others }
    }

    /// Whether the Pod, without one of its containers, might show a finding that it does not show now.
    pub(crate) fn may_hide_others(&self) -> bool {
        self.may_hide_others
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.failures.is_empty()
    }

    /// Drops what `exclusions` waive. `object` is the one that was checked.
    pub(crate) fn waive(&mut self, exclusions: &[Exclusion], object: &Value) {
        if exclusions.is_empty() {
            return;
        }
        let pod = Pod::of(object, self.layout);
        self.failures.retain_mut(|failure| {
            let in_containers = |findings: &[Finding]| findings.iter().filter(|it| it.container.is_some()).count();
            for exclusion in exclusions.iter().filter(|exclusion| exclusion.control == failure.check.control) {
                let before = in_containers(&failure.findings);
                exclusion.waive(failure.check, &pod, self.standard.minor, &mut failure.findings);
                // Without images it waives whichever container comes first.
                self.may_hide_others |= exclusion.images.is_empty() && in_containers(&failure.findings) < before;
            }
            !failure.findings.is_empty()
        });
    }

    /// The failure's message, in upstream's wording.
    pub(crate) fn message(&self, rule_name: &str) -> String {
        let Standard { level, version, .. } = &self.standard;
        let mut message =
            format!("Validation rule '{rule_name}' failed. It violates PodSecurity \"{level}:{version}\": ");
        let spec = self.layout.spec.join(".");
        for Failure { check, findings, plural, .. } in &self.failures {
            let told = findings.iter().filter(|_| check.telling != Telling::Reason);
            let errors = told.map(|finding| field_error(finding, &spec)).collect::<Vec<_>>().join(", ");
            let ending = if *plural { "s" } else { "" };
            message.extend(["(Forbidden reason: ", check.reason, ending, ", field error list: [", &errors, "])"]);
        }
        message
    }

    /// One short line that names the level and the failed controls.
    pub(crate) fn headline(&self) -> String {
        let mut controls: Vec<&str> = self.failures.iter().map(Failure::title).collect();
        controls.dedup();
        let level = if self.standard.level.is_empty() { "restricted" } else { &self.standard.level };
        format!("violates the `{level}` Pod Security level: {}", controls.join(", "))
    }

    /// Each offending field's path in the checked object, once, with a label.
    pub(crate) fn fields(&self) -> Vec<(Path, String)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut fields = Vec::new();
        for failure in &self.failures {
            let mut findings: Vec<_> = failure.findings.iter().filter(|finding| seen.insert(&finding.path)).collect();
            findings.arrange_by_key(|finding| &finding.path);
            for finding in findings {
                let root = if finding.is_annotation() { self.layout.metadata } else { self.layout.spec };
                let steps = finding.path.steps().iter().skip(1);
                let below: Path = steps.filter(|step| **step != Step::from(UNKNOWN_VOLUME)).cloned().collect();
                fields.push((Path::of_keys(root).join(&below), label(failure.check, finding)));
            }
        }
        fields
    }

    /// The `properties` of the policy report's result. A pass has none.
    pub(crate) fn properties(&self) -> Vec<(Str, Str)> {
        if self.is_empty() {
            return Vec::new();
        }
        let ids: Vec<&str> = self.failures.iter().map(|failure| failure.check.id).collect();
        let controls: Value = self.failures.iter().map(Failure::control_entry).collect();
        vec![
            ("controls".into(), ids.join(",").into()),
            ("controlsJSON".into(), controls.to_json().into()),
            ("standard".into(), self.standard.level.clone()),
            ("version".into(), self.standard.version.clone()),
        ]
    }
}

impl Failure {
    fn new(check: &'static Check, findings: Vec<Finding>) -> Self {
        let differs = |pair: &[Finding]| matches!(pair, [one, next] if next.is_annotation() || one.fault.values() != next.fault.values());
        let plural = check.id == "appArmorProfile" && findings.windows(2).any(differs);
        let blamed = if check.telling == Telling::FieldsAndImages { blame(check, &findings) } else { Vec::new() };
        Self { check, findings, plural, blamed }
    }

    fn title(&self) -> &'static str {
        if self.check.control.is_empty() { self.check.reason } else { self.check.control }
    }

    fn control_entry(&self) -> Value {
        let reference = |container: &Container| match Image::parse(&container.image) {
            Ok(image) => Value::from(image.reference()),
            Err(_) => container.name.clone().into(),
        };
        let images = if self.blamed.is_empty() { Value::Null } else { self.blamed.iter().map(reference).collect() };
        object! { "ID" => self.check.id, "Name" => self.check.control, "Images" => images }
    }
}

/// Upstream quirk: of a check that makes two complaints, only the first one's containers are named.
fn blame(check: &Check, findings: &[Finding]) -> Vec<Container> {
    let mut in_containers = findings.iter().filter(|finding| finding.container.is_some()).peekable();
    let Some(&first) = in_containers.peek() else { return Vec::new() };
    let same_complaint = |finding: &&Finding| match check.id {
        "runAsNonRoot" => discriminant(&finding.fault) == discriminant(&first.fault),
        _ => finding.path.steps().last() == first.path.steps().last(),
    };
    in_containers.filter(same_complaint).filter_map(|finding| finding.container.clone()).collect()
}

fn field_error(finding: &Finding, spec: &str) -> String {
    // Upstream quirk: paths are rewritten as text, so even a bare Pod's annotations are placed in a template.
    let field = finding.field().replace("spec", spec).replace("metadata", "spec.template.metadata");
    let values = finding.fault.values().join(" ");
    match finding.fault {
        Fault::Missing => format!("{field}: Required value"),
        Fault::Present => format!("{field}: Forbidden"),
        Fault::Nil | Fault::Value(_) => format!("{field} is forbidden, forbidden values found: {values}"),
        Fault::Values(_) => format!("{field} is forbidden, forbidden values found: [{values}]"),
    }
}

/// A missing field is shown at its nearest parent, so its label names it.
fn label(check: &Check, finding: &Finding) -> String {
    let demand = check.demand;
    match &finding.fault {
        Fault::Missing | Fault::Nil => {
            let in_container: Path = finding.path.steps().iter().skip(3).cloned().collect();
            format!("`{in_container}` {demand}")
        }
        Fault::Values(values) => format!("{demand}; found `{}`", values.join("`, `")),
        Fault::Present | Fault::Value(_) => demand.into(),
    }
}
