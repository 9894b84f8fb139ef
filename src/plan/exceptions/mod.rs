//! PolicyExceptions, compiled and bound to the rules that they name.

mod binding;
mod cel;
mod index;

pub(super) use binding::bind;
pub(crate) use cel::CelTerms;
pub(crate) use index::RuleExceptions;

use super::classic::{Clause, Conditions};
use crate::kube::{Identity, Resource};
use crate::policy;
use crate::pss::Exclusion;
use crate::source::Diagnostic;
use crate::value::{Path, Str, Value};

#[derive(Debug)]
pub(crate) struct Exception {
    pub(crate) identity: Identity,
    /// `namespace/name`, or the name alone if it gives no namespace.
    pub(crate) key: Str,
    pub(crate) source: Resource,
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
        let identity = Identity::of(&exception.value);
        let is_classic = identity.group() == "kyverno.io";
        let problems = match is_classic {
            true => policy::check::exception(exception),
            false => policy::schema::check(exception).unwrap_or_else(|| vec![super::unknown_kind(exception)]),
        };
        if !problems.is_empty() {
            return Err(problems);
        }
        let spec = exception.value.field("spec");
        let Conditions { any, all } =
            Conditions::compile(spec.field("conditions"), &Path::of_keys(&["spec", "conditions"]));
        let any = any.filter(|any| !any.is_empty());
        let cel = (!is_classic).then(|| CelTerms::compile(exception)).transpose()?;
        let controls = spec.field("podSecurity").items().iter();
        Ok(Self {
            key: match &identity {
                Identity { namespace, name, .. } if namespace.is_empty() => name.clone(),
                Identity { namespace, name, .. } => format!("{namespace}/{name}").into(),
            },
            identity,
            source: exception.clone(),
            matches: Clause::compile(&cel.as_ref().map_or_else(|| spec.field("match").clone(), CelTerms::as_match)),
            cel,
            excludes: Clause::compile(spec.field("exclude")),
            conditions: [Conditions { any: None, all }, Conditions { any, all: Vec::new() }],
            controls: controls.filter_map(|entry| Exclusion::compile(entry).ok()).collect(),
        })
    }

    /// Each has a `policyName` and `ruleNames`.
    fn entries(&self) -> &[Value] {
        self.source.value.field("spec").field("exceptions").items()
    }
}
