//! Checks a policy's metadata, and the settings that span its rules.

use rustc_hash::FxHashSet;

use super::{Policy, fields, has_body};
use crate::kube::{names, wildcard};
use crate::policy::schema::{Findings, Mark};
use crate::value::Value;

/// Reports carry the policy's name in a label, which is shorter than a name may be.
const MAX_NAME_LENGTH: usize = 63;

pub(super) fn check(root: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    fields::require(root, "the policy", &["metadata"], findings);
    if let metadata @ Value::Map(_) = root.field("metadata") {
        check_metadata(metadata, policy, findings);
    }
    check_rule_names(policy.spec, findings);
    check_webhook(policy.spec, findings);
    check_admission(policy, findings);
    let overrides = policy.spec.field("validationFailureActionOverrides");
    if policy.namespace.is_none() {
        check_overrides(overrides, findings);
        for rule in policy.spec.field("rules").items() {
            check_overrides(rule.field("validate").field("failureActionOverrides"), findings);
        }
    } else if fields::is_set(overrides) {
        let message = "a `Policy` cannot have `validationFailureActionOverrides`";
        findings.refuse(Mark::Key(overrides), "outside-namespace", message, "remove it, or use a `ClusterPolicy`");
    }
}

fn check_metadata(metadata: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    if !fields::is_set(metadata.field("generateName")) {
        fields::require(metadata, "`metadata`", &["name"], findings);
    }
    let name = metadata.field("name");
    if name.text().len() > MAX_NAME_LENGTH {
        let message = format!("the policy's name is {} characters long", name.text().len());
        findings.refuse(Mark::Value(name), "too-long", message, format!("shorten it to {MAX_NAME_LENGTH}"));
    } else if !name.text().is_empty() && !names::is_dns_subdomain(name.text()) {
        let help = "use lower-case letters, digits, `-` and `.`, with a letter or digit at each end";
        findings.refuse(Mark::Value(name), "invalid-name", format!("`{}` is not a valid name", name.text()), help);
    }
    let namespace = metadata.field("namespace");
    if policy.namespace.is_none() && fields::is_set(namespace) {
        let message = "a `ClusterPolicy` cannot have a namespace";
        findings.refuse(Mark::Key(namespace), "conflicting-fields", message, "remove it, or use `kind: Policy`");
    }
    for (key, value) in metadata.field("labels").entries() {
        if !names::is_qualified_name(key) {
            refuse_key(key, value, findings);
        } else if !names::is_label_value(value.text()) {
            let message = format!("`{}` is not a valid label value", value.text());
            findings.refuse(Mark::Value(value), "invalid-name", message, LABEL_HELP);
        }
    }
    for (key, value) in metadata.field("annotations").entries() {
        if !names::is_qualified_name(key) && !names::is_qualified_name(&key.to_lowercase()) {
            refuse_key(key, value, findings);
        } else if key == "pod-policies.kyverno.io/autogen-controllers" && value.text() == "all" {
            let help = "remove the annotation to cover every controller, or list their kinds";
            findings.refuse(Mark::Value(value), "invalid-value", "the autogen annotation cannot be `all`", help);
        }
    }
}

const LABEL_HELP: &str = "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

fn refuse_key(key: &str, value: &Value, findings: &mut Findings) {
    let help = format!("after an optional `domain/`, {LABEL_HELP}");
    findings.refuse(Mark::Key(value), "invalid-name", format!("`{key}` is not a valid key"), help);
}

fn check_rule_names(spec: &Value, findings: &mut Findings) {
    let rules = spec.field("rules").items();
    if rules.len() < 2 {
        return;
    }
    let mut seen = FxHashSet::default();
    for name in rules.iter().map(|rule| rule.field("name")) {
        if let Some(text) = name.as_str().filter(|text| !seen.insert(*text)) {
            let message = format!("two rules are named `{text}`");
            findings.refuse(Mark::Value(name), "duplicate-rule", message, "give each rule a name of its own");
        }
    }
}

fn check_webhook(spec: &Value, findings: &mut Findings) {
    let webhook = spec.field("webhookConfiguration");
    for (old, new) in [("webhookTimeoutSeconds", "timeoutSeconds"), ("failurePolicy", "failurePolicy")] {
        if !spec.field(old).is_null() && !webhook.field(new).is_null() {
            let message = format!("`spec` has both `{old}` and `webhookConfiguration.{new}`");
            findings.refuse(Mark::Key(spec.field(old)), "conflicting-fields", message, format!("remove `spec.{old}`"));
        }
    }
    for timeout in [spec.field("webhookTimeoutSeconds"), webhook.field("timeoutSeconds")] {
        if let Some(seconds) = timeout.as_i64().filter(|seconds| !(1..=30).contains(seconds)) {
            let message = format!("the webhook timeout cannot be {seconds} seconds");
            findings.refuse(Mark::Value(timeout), "invalid-value", message, "use 1 to 30");
        }
    }
    let removed = spec.field("generateExistingOnPolicyUpdate");
    if !removed.is_null() {
        let message = "`generateExistingOnPolicyUpdate` is no longer accepted";
        findings.refuse(Mark::Key(removed), "removed-field", message, "use `generate.generateExisting` in the rule");
    }
}

fn check_admission(policy: &Policy<'_>, findings: &mut Findings) {
    let admission = policy.spec.field("admission");
    if admission.as_bool() != Some(false) {
        return;
    }
    let needs_admission = |rule| ["mutate", "generate", "verifyImages"].iter().any(|body| has_body(rule, body));
    let message = if !policy.is_background {
        "with `admission` and `background` both off, the policy never runs"
    } else if policy.spec.field("rules").items().iter().any(needs_admission) {
        "only a policy of `validate` rules can turn `admission` off"
    } else {
        return;
    };
    findings.refuse(Mark::Key(admission), "conflicting-fields", message, "remove `admission: false`");
}

/// No namespace may be both audited and enforced.
fn check_overrides(overrides: &Value, findings: &mut Findings) {
    let mut earlier: Vec<(bool, &str)> = Vec::new();
    for entry in overrides.items() {
        fields::require(entry, "the override", &["action"], findings);
        let is_enforced = entry.field("action").text().eq_ignore_ascii_case("enforce");
        for namespace in entry.field("namespaces").items() {
            let name = namespace.text();
            let overlaps = |other: &str| wildcard::matches(name, other) || wildcard::matches(other, name);
            if let Some((_, other)) = earlier.iter().find(|(action, other)| *action != is_enforced && overlaps(other)) {
                let message = format!("`{name}` overlaps `{other}`, which has the opposite action");
                findings.refuse(
                    Mark::Value(namespace),
                    "conflicting-overrides",
                    message,
                    "give a namespace one action",
                );
            }
            earlier.push((is_enforced, name));
        }
    }
}
