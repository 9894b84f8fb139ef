//! Refuses the ClusterPolicies and Policies that Kyverno's admission webhook refuses.
//!
//! Only what holds on every cluster is checked: not whether a kind exists, nor what Kyverno may do with it.

mod conditions;
mod context;
mod exception;
mod fields;
mod generate;
mod matching;
mod mutate;
mod references;
mod spec;
#[cfg(test)]
mod tests;
mod validate;
mod variables;
mod verify_images;

use rustc_hash::FxHashSet;

pub(crate) use exception::exception;

use super::schema::{self, Findings, Mark, position};
use crate::kube::Resource;
use crate::source::Diagnostic;
use crate::value::{Str, Value};

/// Everything wrong with a kyverno.io ClusterPolicy or Policy, in the order of the file.
pub(crate) fn classic(policy: &Resource) -> Vec<Diagnostic> {
    let mut findings = Findings::default();
    check_meaning(&policy.value, &mut findings);
    merge(schema::check(policy).unwrap_or_default(), findings.into_diagnostics(policy))
}

/// The findings on `structure`, and those on `meaning` that do not follow from them, in the order of the file.
pub(crate) fn merge(mut structure: Vec<Diagnostic>, mut meaning: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if !structure.is_empty() {
        // A misspelt or mistyped field reads as absent, and its absence is no second mistake.
        let taken: FxHashSet<_> = structure.iter().map(position).collect();
        let hides_names = concerns(&structure, &["context", "name", "foreach", "targets", "background", "validate"]);
        meaning.retain(|finding| match finding.code {
            "missing-field" => false,
            "undeclared-variable" if hides_names => false,
            _ => !taken.contains(&position(finding)),
        });
    }
    structure.append(&mut meaning);
    structure.sort_by_key(position);
    structure
}

/// Whether one of `fields` is itself at fault, or is what a misspelt field stands for.
pub(crate) fn concerns(structure: &[Diagnostic], fields: &[&str]) -> bool {
    structure.iter().any(|finding| {
        let subject = finding.message.split(" in `").next().unwrap_or_default();
        let help = finding.help.as_deref().filter(|help| !help.starts_with("use one of")).unwrap_or_default();
        [subject, help].iter().flat_map(|text| text.split('`')).any(|word| fields.contains(&word))
    })
}

/// What the checks of one rule need to know of its policy.
struct Policy<'a> {
    spec: &'a Value,
    /// `None` for a ClusterPolicy. Empty when a Policy leaves its namespace to whoever applies it.
    namespace: Option<&'a str>,
    /// Whether rules also run on stored resources, where no user makes a request.
    is_background: bool,
}

impl Policy<'_> {
    /// The policy's own namespace, if it is confined to one and `namespace` is another.
    fn confined_against(&self, namespace: &str) -> Option<&str> {
        self.namespace.filter(|own| !own.is_empty() && *own != namespace)
    }

    fn mutates_on_update(&self, rule: &Value) -> bool {
        let own = rule.field("mutate").field("mutateExistingOnPolicyUpdate").as_bool();
        has_body(rule, "mutate")
            && own.or(self.spec.field("mutateExistingOnPolicyUpdate").as_bool()).unwrap_or_default()
    }
}

fn check_meaning(root: &Value, findings: &mut Findings) {
    let spec = root.field("spec");
    let policy = Policy {
        spec,
        namespace: (root.field("kind").text() == "Policy").then(|| root.field("metadata").field("namespace").text()),
        is_background: spec.field("background").as_bool() != Some(false),
    };
    spec::check(root, &policy, findings);
    variables::check(root, &policy, findings);
    references::check(spec, findings);
    for rule in spec.field("rules").items() {
        check_rule_type(rule, findings);
        matching::check(rule, &policy, findings);
        context::check(rule, findings);
        conditions::check(rule.field("preconditions"), findings);
        if has_body(rule, "validate") {
            validate::check(rule.field("validate"), findings);
        }
        if has_body(rule, "mutate") {
            mutate::check(rule.field("mutate"), &policy, findings);
        }
        if has_body(rule, "generate") {
            generate::check(rule, &policy, findings);
        }
        verify_images::check(rule, &policy, findings);
    }
}

const RULE_TYPES: [&str; 4] = ["validate", "mutate", "generate", "verifyImages"];

/// Whether the rule is of this type. Policies read back from a cluster carry empty bodies of the other types.
fn has_body(rule: &Value, rule_type: &str) -> bool {
    let is_meant_empty = |(key, value): &(Str, Value)| {
        matches!(key.as_str(), "deny" | "pattern" | "patchStrategicMerge") && !value.is_null()
    };
    let body = rule.field(rule_type);
    !fields::is_blank(body) || body.entries().iter().any(is_meant_empty)
}

fn check_rule_type(rule: &Value, findings: &mut Findings) {
    fields::exactly_one_where(rule, "the rule", &RULE_TYPES, |rule_type| has_body(rule, rule_type), findings);
    let extractors = rule.field("imageExtractors");
    if !extractors.is_null() && !has_body(rule, "verifyImages") {
        let message = "`imageExtractors` is only allowed in a `verifyImages` rule";
        findings.refuse(Mark::Key(extractors), "conflicting-fields", message, "remove `imageExtractors`");
    }
    let preconditions = rule.field("celPreconditions");
    let is_cel = !rule.field("validate").field("cel").is_null();
    if !preconditions.items().is_empty() && !is_cel && !has_body(rule, "verifyImages") {
        let message = "`celPreconditions` is only allowed with `validate.cel`";
        findings.refuse(Mark::Key(preconditions), "conflicting-fields", message, "use `preconditions`");
    }
}
