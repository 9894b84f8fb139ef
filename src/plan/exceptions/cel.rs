//! What a PolicyException of `policies.kyverno.io` says, compiled.

use crate::kube::Resource;
use crate::plan::cel::{Compiler, KYVERNO_GLOBALS, Named};
use crate::source::Diagnostic;
use crate::value::{Map, Path, Value, object};

#[derive(Debug)]
pub(crate) struct CelTerms {
    pub(crate) conditions: Vec<Named>,
    pub(crate) images: Value,
    pub(crate) values: Value,
    pub(crate) reports_pass: bool,
    /// Of several exceptions, the one with the highest decides what is reported.
    pub(crate) priority: u64,
}

impl CelTerms {
    pub(super) fn compile(exception: &Resource) -> Result<Self, Vec<Diagnostic>> {
        let (spec, at) = (exception.value.field("spec"), &Path::of_keys(&["spec"]));
        let mut compiler = Compiler::new(&exception.origin, KYVERNO_GLOBALS);
        if spec.field("policyRefs").items().is_empty() {
            compiler.refuse("missing-field", "an exception needs at least one entry in `policyRefs`", at);
        }
        if spec.field("expiresAt").as_str().is_some_and(|end| end.parse::<jiff::Timestamp>().is_err()) {
            compiler.refuse(
                "wrong-type",
                "`expiresAt` must be a time such as `2030-01-31T00:00:00Z`",
                &at.child("expiresAt"),
            );
        }
        let priority = exception.value.field("metadata").field("labels").field("polex.kyverno.io/priority");
        let terms = Self {
            conditions: compiler.named(spec, "matchConditions", at),
            images: spec.field("images").clone(),
            values: spec.field("allowedValues").clone(),
            reports_pass: spec.field("reportResult").text() == "pass",
            priority: priority.text().parse().unwrap_or_default(),
        };
        if compiler.problems.is_empty() { Ok(terms) } else { Err(compiler.problems) }
    }

    /// Whether it waives the policy, as opposed to handing it values to allow.
    pub(crate) fn is_whole(&self) -> bool {
        self.images.items().is_empty() && self.values.items().is_empty()
    }

    /// A `match` that covers at least what the conditions do, to index the exception by.
    pub(super) fn as_match(&self) -> Value {
        let literal = |field: &str| {
            self.conditions.iter().find_map(|condition| {
                let text = condition.expression.text.trim().strip_prefix("object.metadata.")?.strip_prefix(field)?;
                let quoted = text.trim_start().strip_prefix("==")?.trim_start();
                let name = quoted.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
                (!name.contains(['\'', '"', '\\'])).then(|| Value::from(vec![name.into()]))
            })
        };
        let limits = [("names", "name"), ("namespaces", "namespace")].into_iter();
        object! { "resources" => limits.filter_map(|(key, field)| Some((key.into(), literal(field)?))).collect::<Map>() }
    }
}
