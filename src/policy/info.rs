//! What reports need to know about a policy and its rules, whatever its family.

use std::sync::Arc;

use crate::kube::{Identity, Resource};
use crate::source::Origin;
use crate::value::{Path, Str, Value};

#[derive(Debug)]
pub(crate) struct PolicyInfo {
    /// Such as `ClusterPolicy`.
    pub(crate) kind: Str,
    pub(crate) name: Str,
    /// Empty for a cluster-wide policy.
    pub(crate) namespace: Str,
    /// `namespace/name`, or the name alone for a cluster-wide policy.
    pub(crate) key: Str,
    /// The whole policy, as written.
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

impl PolicyInfo {
    pub(crate) fn of(policy: &Resource) -> Self {
        let Identity { kind, name, namespace, .. } = Identity::of(&policy.value);
        let namespace =
            match (kind == "Policy" || kind == "CleanupPolicy" || kind.starts_with("Namespaced"), namespace.is_empty())
            {
                (false, _) => Str::default(),
                (true, true) => "default".into(),
                (true, false) => namespace,
            };
        let key = if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}").into() };
        Self { kind, name, namespace, key, value: policy.value.clone(), origin: policy.origin.clone() }
    }

    /// The annotation's text, or `""`.
    pub(crate) fn annotation(&self, key: &str) -> &str {
        self.value.field("metadata").field("annotations").field(key).text()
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
    /// Whether it also takes objects that exist already as triggers.
    pub(crate) fn covers_existing(&self) -> bool {
        let (spec, rule) = (self.policy.value.field("spec"), self.policy.value.at(&self.path).unwrap_or(&Value::Null));
        let is_set =
            |block: &str, key: &str| rule.field(block).field(key).as_bool().or(spec.field(key).as_bool()) == Some(true);
        match self.phase {
            Phase::Generate => {
                is_set("generate", "generateExisting")
                    || spec.field("evaluation").field("generateExisting").field("enabled").as_bool() == Some(true)
            }
            Phase::Delete => true,
            // An autogen copy has lost its targets.
            Phase::Mutate if self.name == rule.field("name").text() => {
                !rule.field("mutate").field("targets").items().is_empty()
                    && is_set("mutate", "mutateExistingOnPolicyUpdate")
            }
            _ => false,
        }
    }
}
