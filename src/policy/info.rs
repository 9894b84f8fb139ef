//! A decoded policy and its rules, as results and reports refer to them.

use std::sync::Arc;

use super::model::{CelBody, CelPolicy, Faults, Model, Node, Rule, Sited, Spec};
use crate::kube::{Identity, Resource};
use crate::source::Origin;
use crate::value::{Path, Step, Str, Value};

#[derive(Debug)]
pub(crate) struct PolicyInfo {
    /// Such as `ClusterPolicy`.
    pub(crate) kind: Str,
    pub(crate) name: Str,
    /// Empty for a cluster-wide policy.
    pub(crate) namespace: Str,
    /// `namespace/name`, or the name alone for a cluster-wide policy.
    pub(crate) key: Str,
    pub(crate) model: Model,
    pub(crate) origin: Origin,
}

impl PolicyInfo {
    /// As much of the policy as can be read, and all that is wrong with it but for its CEL.
    pub(crate) fn decode(policy: &Resource) -> (Arc<Self>, Faults) {
        let Identity { kind, name, namespace, .. } = Identity::of(&policy.value);
        let namespace =
            match (kind == "Policy" || kind == "CleanupPolicy" || kind.starts_with("Namespaced"), namespace.is_empty())
            {
                (false, _) => Str::default(),
                (true, true) => "default".into(),
                (true, false) => namespace,
            };
        let key = if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}").into() };
        let (model, mut faults) = Model::decode(&policy.value);
        super::check::check(&model, &mut faults);
        (Arc::new(Self { kind, name, namespace, key, model, origin: policy.origin.clone() }), faults)
    }

    /// The whole policy, to digest or to show. Its fields are read through the model.
    pub(crate) fn written(&self) -> &Value {
        self.model.object.written()
    }

    /// The annotation's text, or `""`.
    pub(crate) fn annotation(&self, key: &str) -> &str {
        self.model.annotation(key).map_or("", |text| text)
    }

    pub(crate) fn cel(&self) -> Option<&CelPolicy> {
        if let Spec::Cel(policy) = &self.model.spec { Some(policy) } else { None }
    }
}

/// What a rule does. Phases run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Phase {
    Mutate,
    VerifyImages,
    Validate,
    Generate,
    Delete,
}

#[derive(Debug)]
pub(crate) struct RuleInfo {
    pub(crate) policy: Arc<PolicyInfo>,
    /// The name after autogen, such as `autogen-memory`. Empty for a kind of policy that has no rules.
    pub(crate) name: Str,
    pub(crate) phase: Phase,
    /// Where the rule is written in its policy.
    pub(crate) path: Path,
}

impl RuleInfo {
    /// The classic rule that it is, or is an autogen copy of.
    pub(crate) fn authored(&self) -> Option<&Node<Rule>> {
        let Some(Step::Index(position)) = self.path.steps().last() else { return None };
        self.policy.model.rules().get(*position)
    }

    /// Its name before autogen. Empty for a kind of policy that has no rules.
    pub(crate) fn authored_name(&self) -> &str {
        self.authored().map_or("", |rule| &rule.name)
    }

    /// Whether it changes other objects than the one that triggers it.
    pub(crate) fn has_targets(&self) -> bool {
        self.authored().is_some_and(|rule| !rule.mutate.targets.is_empty())
            || self.policy.cel().and_then(CelPolicy::mutating).is_some_and(|own| own.targets.is_given())
    }

    /// Whether it also takes objects that exist already as triggers.
    pub(crate) fn covers_existing(&self) -> bool {
        match (&self.policy.model.spec, self.authored()) {
            (Spec::Classic(spec), Some(rule)) if self.phase == Phase::Generate => {
                rule.generate.generate_existing.or(*spec.generate_existing) == Some(true)
            }
            // An autogen copy has lost its targets.
            (Spec::Classic(spec), Some(rule)) => {
                rule.name.is(&self.name) && self.has_targets() && spec.mutates_on_update(rule)
            }
            (Spec::Cel(CelPolicy { spec, body: CelBody::Generate(_), .. }), _) => {
                spec.evaluation.generate_existing.enabled.is_true()
            }
            _ => self.phase == Phase::Delete,
        }
    }
}
