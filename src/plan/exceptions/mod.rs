//! PolicyExceptions, compiled and bound to the rules that they name.

mod binding;
mod cel;
mod demands;
mod index;
mod sieve;

use std::sync::Arc;

pub(super) use binding::bind;
pub(crate) use cel::CelTerms;
pub(crate) use demands::Fact;
pub(crate) use index::RuleExceptions;

use super::classic::{Clause, Conditions, waived_controls};
use crate::kube::{Identity, Resource};
use crate::policy::PolicyInfo;
use crate::policy::model::{ExceptionSpec, Faults, Node, Spec};
use crate::pss::Exclusion;
use crate::source::Diagnostic;
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) struct Exception {
    pub(crate) identity: Identity,
    /// `namespace/name`, or the name alone if it gives no namespace.
    pub(crate) key: Str,
    pub(crate) info: Arc<PolicyInfo>,
    /// Empty for an exception to CEL policies.
    pub(crate) spec: Node<ExceptionSpec>,
    pub(crate) matches: Clause,
    pub(crate) excludes: Clause,
    /// `all`, then `any`. Upstream quirk: unlike in a rule, `all` comes first and an empty `any` holds.
    pub(crate) conditions: [Conditions; 2],
    /// The Pod Security controls that it waives. Without any, it waives the whole rule.
    pub(crate) controls: Vec<Exclusion>,
    /// Set for an exception to CEL policies, whose `matches` serves only to index it.
    pub(crate) cel: Option<CelTerms>,
}

impl Exception {
    pub(crate) fn compile(exception: &Resource) -> Result<Self, Vec<Diagnostic>> {
        let (info, mut faults) = PolicyInfo::decode(exception);
        let compiled = Self::of(&info, &mut faults);
        faults.unless_refused(compiled, &exception.origin)
    }

    /// Adds the faults in its CEL to `faults`. It must not be used if there are any.
    pub(crate) fn of(info: &Arc<PolicyInfo>, faults: &mut Faults) -> Self {
        let identity = Identity::of(info.written());
        let (spec, cel) = match &info.model.spec {
            Spec::Exception(spec) => (spec.clone(), None),
            Spec::CelException(spec) => (Node::of(&Value::Null), Some(CelTerms::compile(spec, info, faults))),
            _ => (Node::of(&Value::Null), None),
        };
        let Conditions { any, all } = Conditions::compile(&spec.conditions);
        let any = any.filter(|any| !any.is_empty());
        Self {
            key: match &identity {
                Identity { namespace, name, .. } if namespace.is_empty() => name.clone(),
                Identity { namespace, name, .. } => format!("{namespace}/{name}").into(),
            },
            identity,
            info: info.clone(),
            matches: cel.as_ref().map_or_else(|| Clause::compile(&spec.matched), CelTerms::as_match),
            cel,
            excludes: Clause::compile(&spec.excluded),
            conditions: [Conditions { any: None, all }, Conditions { any, all: Vec::new() }],
            controls: waived_controls(&spec.controls),
            spec,
        }
    }
}
