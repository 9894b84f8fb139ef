//! What a PolicyException of `policies.kyverno.io` says, compiled.

use crate::plan::cel::{Compiler, KYVERNO_GLOBALS, Named};
use crate::plan::classic::{Clause, Filter};
use crate::policy::PolicyInfo;
use crate::policy::model::{CelExceptionSpec, Faults, Node, Sited};
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) struct CelTerms {
    pub(crate) spec: Node<CelExceptionSpec>,
    pub(crate) conditions: Vec<Named>,
    pub(crate) images: Value,
    pub(crate) values: Value,
    pub(crate) reports_pass: bool,
    /// Of several exceptions, the one with the highest decides what is reported.
    pub(crate) priority: u64,
}

impl CelTerms {
    pub(super) fn compile(spec: &Node<CelExceptionSpec>, info: &PolicyInfo, faults: &mut Faults) -> Self {
        let priority = info.model.object.metadata.labels.named("polex.kyverno.io/priority");
        Self {
            spec: spec.clone(),
            conditions: Compiler::new(KYVERNO_GLOBALS, faults).conditions(&spec.match_conditions),
            images: spec.images.written().clone(),
            values: spec.allowed_values.written().clone(),
            reports_pass: spec.report_result.is("pass"),
            priority: priority.and_then(|priority| priority.parse().ok()).unwrap_or_default(),
        }
    }

    /// Whether it waives the policy, as opposed to handing it values to allow.
    pub(crate) fn is_whole(&self) -> bool {
        self.images.items().is_empty() && self.values.items().is_empty()
    }

    /// A `match` that covers at least what the conditions do, to index the exception by.
    pub(super) fn as_match(&self) -> Clause {
        let literal = |field: &str| {
            self.conditions.iter().find_map(|condition| {
                let text = condition.expression.text.trim().strip_prefix("object.metadata.")?.strip_prefix(field)?;
                let quoted = text.trim_start().strip_prefix("==")?.trim_start();
                let name = quoted.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
                (!name.contains(['\'', '"', '\\'])).then(|| vec![Str::new(name)])
            })
        };
        let (names, namespaces) = ["name", "namespace"].map(|field| literal(field).unwrap_or_default()).into();
        Clause { filters: vec![Filter::of_names(names, namespaces)], needs_all: false, is_bare: true }
    }
}
