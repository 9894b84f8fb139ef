//! PolicyExceptions, compiled and bound to the rules that they name.

mod binding;
mod index;

pub(super) use binding::bind;
pub(crate) use index::RuleExceptions;

use super::classic::{Clause, Conditions};
use crate::kube::{Identity, Resource};
use crate::policy;
use crate::pss::Exclusion;
use crate::source::Diagnostic;
use crate::value::{Path, Str, Value};
use crate::yaml;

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
}

impl Exception {
    pub(crate) fn compile(exception: &Resource) -> Result<Self, Vec<Diagnostic>> {
        let identity = Identity::of(&exception.value);
        if identity.group() != "kyverno.io" {
            let message = format!("a `PolicyException` of `{}` is not supported yet", identity.api_version);
            let place = yaml::locate(&exception.origin, &Path::of_keys(&["apiVersion"])).value;
            return Err(vec![Diagnostic::error("unsupported", message).at(place)]);
        }
        let problems = policy::check::exception(exception);
        if !problems.is_empty() {
            return Err(problems);
        }
        let spec = exception.value.field("spec");
        let Conditions { any, all } =
            Conditions::compile(spec.field("conditions"), &Path::of_keys(&["spec", "conditions"]));
        let any = any.filter(|any| !any.is_empty());
        let controls = spec.field("podSecurity").items().iter();
        Ok(Self {
            key: match &identity {
                Identity { namespace, name, .. } if namespace.is_empty() => name.clone(),
                Identity { namespace, name, .. } => format!("{namespace}/{name}").into(),
            },
            identity,
            source: exception.clone(),
            matches: Clause::compile(spec.field("match")),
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
