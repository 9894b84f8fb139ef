//! Checks `context` entries.

use super::fields;
use crate::jmespath::Expression;
use crate::kube::image::Image;
use crate::policy::schema::{Findings, Mark};
use crate::policy::variables;
use crate::value::Value;

const SOURCES: [&str; 5] = ["variable", "configMap", "apiCall", "imageRegistry", "globalReference"];

const RESERVED_NAMES: [&str; 6] =
    ["request", "images", "element", "elementIndex", "serviceAccountName", "serviceAccountNamespace"];

pub(super) fn check(rule: &Value, findings: &mut Findings) {
    let context = rule.field("context");
    if fields::is_set(context) && !fields::is_blank(rule.field("validate").field("cel")) {
        let message = "a `validate.cel` rule cannot have a `context`";
        findings.refuse(Mark::Key(context), "conflicting-fields", message, "use `validate.cel.variables`");
    }
    for entry in entries(rule) {
        fields::exactly_one(entry, "the context entry", &SOURCES, findings);
    }
    // Upstream quirk: the entries of a `foreach` or a target are checked no further than their CRD goes.
    for entry in context.items() {
        check_name(entry, findings);
        for (source, body) in entry.entries().iter().filter(|(_, body)| body.as_map().is_some()) {
            check_source(source, body, findings);
        }
    }
}

/// The entries of the rule itself, of its outermost `foreach` loops and of its targets.
pub(super) fn entries(rule: &Value) -> impl Iterator<Item = &Value> {
    let owners = [("validate", "foreach"), ("mutate", "foreach"), ("mutate", "targets"), ("generate", "foreach")];
    let owners = owners.into_iter().flat_map(|(body, list)| rule.field(body).field(list).items());
    std::iter::once(rule).chain(owners).flat_map(|owner| owner.field("context").items())
}

fn check_name(entry: &Value, findings: &mut Findings) {
    fields::require(entry, "the context entry", &["name"], findings);
    let name = entry.field("name");
    if let Some(root) = name.text().split('.').next().filter(|root| RESERVED_NAMES.contains(root)) {
        let message = format!("the context entry would hide the built-in variable `{root}`");
        findings.refuse(Mark::Value(name), "reserved-name", message, "choose another name");
    }
}

fn check_source(source: &str, body: &Value, findings: &mut Findings) {
    let query = body.field("jmesPath");
    if let Some(Err(cause)) = literal(query).map(Expression::parse) {
        let message = format!("`jmesPath` is not valid JMESPath: {cause}");
        findings.refuse(Mark::Value(query), "invalid-jmespath", message, super::variables::SYNTAX_HELP);
    }
    match source {
        "configMap" => fields::require(body, "`configMap`", &["name", "namespace"], findings),
        "globalReference" => fields::require(body, "`globalReference`", &["name"], findings),
        "apiCall" => fields::at_most_one(body, "`apiCall`", &["urlPath", "service"], findings),
        "imageRegistry" => {
            fields::require(body, "`imageRegistry`", &["reference"], findings);
            if let Some(image) = literal(body.field("reference")).filter(|image| Image::parse(image).is_err()) {
                let message = format!("`{image}` is not an image reference");
                let help = "write `registry/repository:tag`, with the repository in lower case";
                findings.refuse(fields::mark(body, "reference"), "invalid-value", message, help);
            }
        }
        "variable" if !fields::is_set(query) => {
            if body.field("value").is_null() {
                fields::at_least_one(body, "`variable`", &["value", "jmesPath"], findings);
            } else if !body.field("default").is_null() {
                let message = "`default` is only allowed with `jmesPath`";
                findings.refuse(Mark::Key(body.field("default")), "conflicting-fields", message, "remove `default`");
            }
        }
        _ => {}
    }
}

/// The text, unless it is empty or known only once its variables are filled in.
fn literal(node: &Value) -> Option<&str> {
    node.as_str().filter(|text| !text.is_empty() && variables::find(text).is_empty())
}
