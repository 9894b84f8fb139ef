//! Checks a policy's metadata, and the settings that span its rules.

use rustc_hash::FxHashSet;

use super::{Policy, fields};
use crate::kube::{names, wildcard};
use crate::policy::autogen;
use crate::policy::model::{ActionOverride, AtSite, ClassicSpec, Faults, List, Mark, Metadata, Node, Sited, enforces};

/// Reports carry the policy's name in a label, which is shorter than a name may be.
const MAX_NAME_LENGTH: usize = 63;

pub(super) fn check(metadata: &Node<Metadata>, policy: &Policy<'_>, faults: &mut Faults) {
    let spec = policy.spec;
    fields::require("the policy", &[metadata], faults);
    if metadata.is_map() {
        check_metadata(metadata, policy, faults);
    }
    check_rule_names(spec, faults);
    check_webhook(spec, faults);
    check_admission(policy, faults);
    let overrides = &spec.failure_action_overrides;
    if policy.namespace.is_none() {
        check_overrides(overrides, faults);
        spec.rules.iter().for_each(|rule| check_overrides(&rule.validate.failure_action_overrides, faults));
    } else if overrides.is_set() {
        let message = "a `Policy` cannot have `validationFailureActionOverrides`";
        faults.refuse(Mark::Key(overrides), "outside-namespace", message, "remove it, or use a `ClusterPolicy`");
    }
}

fn check_metadata(metadata: &Metadata, policy: &Policy<'_>, faults: &mut Faults) {
    let name = &metadata.name;
    if !metadata.generate_name.is_set() {
        fields::require("`metadata`", &[name], faults);
    }
    check_name(name, faults);
    if policy.namespace.is_none() && metadata.namespace.is_set() {
        let (message, help) = ("a `ClusterPolicy` cannot have a namespace", "remove it, or use `kind: Policy`");
        faults.refuse(Mark::Key(&metadata.namespace), "conflicting-fields", message, help);
    }
    for label in metadata.labels.iter() {
        if !names::is_qualified_name(label.key()) {
            refuse_key(label, faults);
        } else if !names::is_label_value(label) {
            faults.refuse(
                Mark::Value(label),
                "invalid-name",
                format!("`{label}` is not a valid label value"),
                LABEL_HELP,
            );
        }
    }
    for annotation in metadata.annotations.iter() {
        let key = annotation.key();
        if !names::is_qualified_name(key) && !names::is_qualified_name(&key.to_lowercase()) {
            refuse_key(annotation, faults);
        } else if key == autogen::classic::ANNOTATION && annotation.is("all") {
            let help = "remove the annotation to cover every controller, or list their kinds";
            faults.refuse(Mark::Value(annotation), "invalid-value", "the autogen annotation cannot be `all`", help);
        }
    }
}

pub(super) fn check_name(name: &Node<str>, faults: &mut Faults) {
    if name.len() > MAX_NAME_LENGTH {
        let message = format!("the policy's name is {} characters long", name.len());
        faults.refuse(Mark::Value(name), "too-long", message, format!("shorten it to {MAX_NAME_LENGTH}"));
    } else if !name.is_empty() && !names::is_dns_subdomain(name) {
        let help = "use lower-case letters, digits, `-` and `.`, with a letter or digit at each end";
        faults.refuse(Mark::Value(name), "invalid-name", format!("`{name}` is not a valid name"), help);
    }
}

const LABEL_HELP: &str = "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

fn refuse_key(entry: &Node<str>, faults: &mut Faults) {
    let help = format!("after an optional `domain/`, {LABEL_HELP}");
    faults.refuse(Mark::Key(entry), "invalid-name", format!("`{}` is not a valid key", entry.key()), help);
}

fn check_rule_names(spec: &ClassicSpec, faults: &mut Faults) {
    let mut seen = FxHashSet::default();
    for name in spec.rules.iter().filter_map(|rule| rule.name.given()).filter(|name| !seen.insert(name.to_str())) {
        let message = format!("two rules are named `{name}`");
        faults.refuse(Mark::Value(name), "duplicate-rule", message, "give each rule a name of its own");
    }
}

fn check_webhook(spec: &ClassicSpec, faults: &mut Faults) {
    let webhook = &spec.webhook;
    let pairs: [(&dyn AtSite, &dyn AtSite); 2] =
        [(&spec.timeout_seconds, &webhook.timeout_seconds), (&spec.failure_policy, &webhook.failure_policy)];
    for (old, new) in pairs.into_iter().filter(|(old, new)| old.is_given() && new.is_given()) {
        let message = format!("`spec` has both `{}` and `{}.{}`", old.key(), webhook.key(), new.key());
        faults.refuse(Mark::Key(old), "conflicting-fields", message, format!("remove `spec.{}`", old.key()));
    }
    for timeout in [&spec.timeout_seconds, &webhook.timeout_seconds] {
        if let Some(seconds) = timeout.filter(|seconds| !(1..=30).contains(seconds)) {
            let message = format!("the webhook timeout cannot be {seconds} seconds");
            faults.refuse(Mark::Value(timeout), "invalid-value", message, "use 1 to 30");
        }
    }
    if let Some(removed) = spec.generate_on_update.given() {
        let message = "`generateExistingOnPolicyUpdate` is no longer accepted";
        faults.refuse(Mark::Key(removed), "removed-field", message, "use `generate.generateExisting` in the rule");
    }
}

fn check_admission(policy: &Policy<'_>, faults: &mut Faults) {
    let spec = policy.spec;
    let message = if !spec.admission.is_false() {
        return;
    } else if !policy.is_background() {
        "with `admission` and `background` both off, the policy never runs"
    } else if spec.rules.iter().any(|rule| rule.mutates() || rule.generates() || rule.verifies_images()) {
        "only a policy of `validate` rules can turn `admission` off"
    } else {
        return;
    };
    faults.refuse(Mark::Key(&spec.admission), "conflicting-fields", message, "remove `admission: false`");
}

/// No namespace may be both audited and enforced.
fn check_overrides(overrides: &List<ActionOverride>, faults: &mut Faults) {
    let mut earlier: Vec<(bool, &str)> = Vec::new();
    for entry in overrides {
        fields::require("the override", &[&entry.action], faults);
        let is_enforced = enforces(&entry.action);
        for name in entry.namespaces.iter() {
            let overlaps = |other: &str| wildcard::matches(name, other) || wildcard::matches(other, name);
            if let Some((_, other)) = earlier.iter().find(|(action, other)| *action != is_enforced && overlaps(other)) {
                let message = format!("`{name}` overlaps `{other}`, which has the opposite action");
                faults.refuse(Mark::Value(name), "conflicting-overrides", message, "give a namespace one action");
            }
            earlier.push((is_enforced, name));
        }
    }
}
