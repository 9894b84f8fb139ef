//! Checks `context` entries.

use super::fields;
use crate::jmespath::Expression;
use crate::kube::image::Image;
use crate::policy::model::{AtSite, DataSource, Faults, Mark, Node, Rule, Sited};
use crate::policy::variables;

const RESERVED_NAMES: [&str; 6] =
    ["request", "images", "element", "elementIndex", "serviceAccountName", "serviceAccountNamespace"];

pub(super) fn check(rule: &Rule, faults: &mut Faults) {
    let context = &rule.gate.context;
    if context.is_set() && !rule.validate.cel.is_blank() {
        let message = "a `validate.cel` rule cannot have a `context`";
        faults.refuse(Mark::Key(context), "conflicting-fields", message, "use `validate.cel.variables`");
    }
    for entry in rule.gates().flat_map(|gate| gate.context.iter()) {
        let sources: [&dyn AtSite; 5] =
            [&entry.variable, &entry.config_map, &entry.api_call, &entry.image_registry, &entry.global_reference];
        fields::exactly_one(entry, "the context entry", &sources, faults);
    }
    // Upstream quirk: the entries of a `foreach` or a target are checked no further than their CRD goes.
    for entry in context.iter() {
        check_name(&entry.name, faults);
        entry.sources().for_each(|source| check_source(source, faults));
    }
}

fn check_name(name: &Node<str>, faults: &mut Faults) {
    fields::require("the context entry", &[name], faults);
    if let Some(root) = name.split('.').next().filter(|root| RESERVED_NAMES.contains(root)) {
        let message = format!("the context entry would hide the built-in variable `{root}`");
        faults.refuse(Mark::Value(name), "reserved-name", message, "choose another name");
    }
}

fn check_source(source: DataSource<'_>, faults: &mut Faults) {
    if let Some(query) = source.query()
        && let Some(Err(cause)) = literal(query).map(Expression::parse)
    {
        let message = format!("`jmesPath` is not valid JMESPath: {cause}");
        faults.refuse(Mark::Value(query), "invalid-jmespath", message, super::variables::SYNTAX_HELP);
    }
    match source {
        DataSource::ConfigMap(map) => fields::require("`configMap`", &[&map.name, &map.namespace], faults),
        DataSource::GlobalReference(reference) => fields::require("`globalReference`", &[&reference.name], faults),
        DataSource::ApiCall(call) => fields::at_most_one(call, "`apiCall`", &[&call.url_path, &call.service], faults),
        DataSource::ImageRegistry(registry) => {
            fields::require("`imageRegistry`", &[&registry.reference], faults);
            if let Some(image) = literal(&registry.reference).filter(|image| Image::parse(image).is_err()) {
                let message = format!("`{image}` is not an image reference");
                let help = "write `registry/repository:tag`, with the repository in lower case";
                faults.refuse(Mark::Value(&registry.reference), "invalid-value", message, help);
            }
        }
        DataSource::Variable(variable) if variable.query.is_set() => {}
        DataSource::Variable(variable) if !variable.value.is_given() => {
            fields::at_least_one(variable, "`variable`", &[&variable.value, &variable.query], faults);
        }
        DataSource::Variable(variable) => {
            if let Some(default) = variable.default.given() {
                let message = "`default` is only allowed with `jmesPath`";
                faults.refuse(Mark::Key(default), "conflicting-fields", message, "remove `default`");
            }
        }
    }
}

/// The text, unless it is empty or known only once its variables are filled in.
fn literal(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty() && variables::find(text).is_empty())
}
