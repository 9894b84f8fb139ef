//! Refuses the PolicyExceptions that a cluster refuses.

use super::matching::{self, USER_FIELDS};
use super::{Policy, fields};
use crate::kube::Resource;
use crate::policy::schema::{self, Findings, Mark};
use crate::pss::Exclusion;
use crate::source::Diagnostic;
use crate::value::{Path, Value};
use crate::yaml;

/// Everything wrong with a kyverno.io PolicyException, in the order of the file.
pub(crate) fn exception(exception: &Resource) -> Vec<Diagnostic> {
    let mut findings = Findings::default();
    check_meaning(&exception.value, &mut findings);
    super::merge(check_schema(exception), findings.into_diagnostics(exception))
}

/// The CRD has no `exclude`, so that is checked apart, against the schema of `match`.
fn check_schema(exception: &Resource) -> Vec<Diagnostic> {
    let locate = |keys| yaml::locate(&exception.origin, &Path::of_keys(keys));
    let mut copy = exception.clone();
    let exclude = copy.value.as_map_mut().and_then(|root| root.get_mut("spec")?.as_map_mut()?.remove("exclude"));
    let Some(mut diagnostics) = schema::check(&copy) else {
        let message = format!("`{}` has no `PolicyException`", copy.value.field("apiVersion").text());
        let problem = Diagnostic::error("invalid-value", message).at(locate(&["apiVersion"]).value);
        return vec![problem.with_help("use `kyverno.io/v2`")];
    };
    if let Some(exclude) = exclude.filter(|exclude| !exclude.is_null() && diagnostics.is_empty()) {
        copy.value.set(&["spec", "match"], exclude);
        diagnostics.extend(schema::check(&copy).into_iter().flatten().map(|problem| {
            let message = problem.message.replace("`match`", "`exclude`");
            Diagnostic { message, ..problem }.at(locate(&["spec", "exclude"]).key)
        }));
    }
    diagnostics
}

fn check_meaning(root: &Value, findings: &mut Findings) {
    let spec = root.field("spec");
    fields::at_least_one(root.field("metadata"), "`metadata`", &["name", "generateName"], findings);
    let owner = Policy { spec, namespace: None, is_background: spec.field("background").as_bool() != Some(false) };
    for (block, what) in [(spec.field("match"), "`match`"), (spec.field("exclude"), "`exclude`")] {
        fields::at_most_one(block, what, &["any", "all"], findings);
        for filter in matching::filters(block) {
            matching::check_users(filter, findings);
            matching::check_resources(filter.field("resources"), &owner, findings);
            for key in USER_FIELDS.iter().filter(|key| owner.is_background && fields::is_set(filter.field(key))) {
                let message = format!("`{key}` cannot be used in the background, where no user makes a request");
                let help = "set `spec.background: false`";
                findings.refuse(Mark::Key(filter.field(key)), "conflicting-fields", message, help);
            }
        }
    }
    for entry in spec.field("exceptions").items() {
        fields::require(entry, "the entry", &["policyName"], findings);
    }
    for entry in spec.field("podSecurity").items() {
        if let Err((path, cause)) = Exclusion::compile(entry) {
            let help = "write it as an entry of a rule's `podSecurity.exclude`";
            findings.refuse(Mark::Key(entry.at(&path).unwrap_or(entry)), "invalid-value", cause, help);
        }
    }
}
