//! What the engine has to say about one resource.

use std::sync::Arc;

use super::{Explanation, Settings};
use crate::kube::Identity;
use crate::policy::RuleInfo;
use crate::source::Diagnostic;
use crate::value::{Path, Str, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Status {
    Pass,
    Fail,
    /// A failure that `--audit-warn` or `policies.kyverno.io/scored: "false"` has softened.
    Warn,
    Error,
    Skip,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Error => "error",
            Self::Skip => "skip",
        }
    }
}

/// One rule's verdict. A rule that has nothing to say gives no `RuleResult`, which is not a skip.
#[derive(Clone, Debug)]
pub(crate) struct RuleResult {
    pub(crate) rule: Arc<RuleInfo>,
    pub(crate) status: Status,
    /// In upstream's wording, since policy reports are parsed.
    pub(crate) message: Str,
    /// `None` for a plain pass or skip, which keeps the common result small.
    pub(crate) detail: Option<Box<Detail>>,
}

impl RuleResult {
    pub(crate) fn change(&self) -> Option<&Change> {
        self.detail.as_ref()?.change.as_ref()
    }

    /// The part of the policy that decided.
    pub(crate) fn policy_path(&self) -> &Path {
        self.detail.as_ref().and_then(|detail| detail.policy_path.as_ref()).unwrap_or(&self.rule.path)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Detail {
    /// The policy author's own message, where `message` wraps it in upstream's wording.
    pub(crate) headline: Option<Str>,
    /// The offending fields, the chief one first. Empty when the resource as a whole is at fault.
    pub(crate) fields: Vec<Offence>,
    /// Whether none of `fields` hides another offence, as one does in a rule that stops at the first.
    pub(crate) has_all_fields: bool,
    /// The part of the policy that decided, when that is known more closely than the rule.
    pub(crate) policy_path: Option<Path>,
    /// What a mutate rule did.
    pub(crate) change: Option<Change>,
    /// What the API server has made of `change`, if it filled in defaults between the rule's steps.
    pub(crate) defaulted: Option<Value>,
    /// The other objects that the rule acted on.
    pub(crate) targets: Vec<Target>,
    /// The exceptions that applied, each as `namespace/name`.
    pub(crate) exceptions: Vec<Str>,
    /// Whether it is a skip only because the old object fails the rule too.
    pub(crate) is_old_violation: bool,
    /// The `properties` of the policy report's result.
    pub(crate) properties: Vec<(Str, Str)>,
}

/// A field of the resource that a rule objects to.
#[derive(Clone, Debug)]
pub(crate) struct Offence {
    /// It may lead to a field that the resource lacks.
    pub(crate) path: Path,
    /// What is wrong there, such as ``expected `false` ``. May be empty.
    pub(crate) label: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) before: Value,
    pub(crate) after: Value,
}

/// An object other than the trigger, and what a rule did with it.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) action: TargetAction,
    /// What the cluster held, if anything.
    pub(crate) before: Option<Value>,
    /// What the cluster holds afterwards. For a deletion, the object that went.
    pub(crate) after: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetAction {
    Create,
    /// It exists, and the rule does not synchronize it.
    Skip,
    Unchanged,
    Update,
    Delete,
    /// A mutate rule changed it.
    Mutate,
}

impl TargetAction {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Skip => "skip",
            Self::Unchanged => "unchanged",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Mutate => "mutate",
        }
    }

    /// Whether it leaves a new or changed object, which is there to be applied.
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Mutate)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// With the namespace that the resource was evaluated in.
    pub(crate) identity: Identity,
    /// In the order that the rules ran.
    pub(crate) results: Vec<RuleResult>,
    /// The resource as written plus every mutation, if any rule changed it.
    pub(crate) patched: Option<Value>,
    pub(crate) notices: Vec<Diagnostic>,
    pub(crate) explanations: Vec<Explanation>,
    /// Set if a rule that is not picked has changed the resource, which `patched` and `results` do not show.
    pub(crate) fully_mutated: Option<Box<Mutated>>,
    /// Under `--as-cluster`, the API server's form of the resource with every mutation.
    pub(crate) served: Option<Value>,
    /// The setting of Kyverno's ConfigMap that kept the resource from Kyverno's policies.
    pub(crate) exempted_by: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mutated {
    pub(super) object: Value,
    pub(super) changes: Vec<RuleResult>,
}

/// The code of the notice that a merge has dropped list items of the resource itself.
pub(super) const DROPPED_ITEMS: &str = "dropped-items";

impl Outcome {
    /// The resource as the rules judged it, if that is not as written. The paths of offences are in this.
    pub(crate) fn judged(&self) -> Option<&Value> {
        self.served.as_ref().or(self.mutated())
    }

    /// The resource as written plus every mutation, also those that are not picked, if there is one.
    pub(crate) fn mutated(&self) -> Option<&Value> {
        self.fully_mutated.as_ref().map(|mutated| &mutated.object).or(self.patched.as_ref())
    }

    /// Results among which are all that made `mutated`, in order.
    pub(crate) fn history(&self) -> &[RuleResult] {
        self.fully_mutated.as_ref().map_or(&self.results, |mutated| &mutated.changes)
    }

    /// Whether `patched` lacks list items that no policy asked to delete.
    pub(crate) fn drops_items(&self) -> bool {
        self.notices.iter().any(|notice| notice.code == DROPPED_ITEMS)
    }

    /// Each target, with the result of the rule that acted on it.
    pub(crate) fn targets(&self) -> impl Iterator<Item = (&RuleResult, &Target)> {
        self.results.iter().flat_map(|result| {
            result.detail.iter().flat_map(|detail| &detail.targets).map(move |target| (result, target))
        })
    }
}

/// A rule body's answer, before it is tied to its rule.
#[derive(Debug)]
pub(super) struct Verdict {
    pub(super) status: Status,
    pub(super) message: Str,
    pub(super) detail: Option<Box<Detail>>,
}

impl Verdict {
    pub(super) fn pass(message: impl Into<Str>) -> Self {
        Self { status: Status::Pass, message: message.into(), detail: None }
    }

    pub(super) fn skip(message: impl Into<Str>) -> Self {
        Self { status: Status::Skip, ..Self::pass(message) }
    }

    pub(super) fn error(message: impl Into<Str>) -> Self {
        Self { status: Status::Error, ..Self::pass(message) }
    }

    pub(super) fn fail(message: impl Into<Str>) -> Self {
        Self { status: Status::Fail, ..Self::pass(message) }
    }

    pub(super) fn with(self, detail: Detail) -> Self {
        Self { detail: Some(Box::new(detail)), ..self }
    }

    pub(super) fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    /// Turns a failure into a warning if its policy is not scored, or if it is only audited under `--audit-warn`.
    pub(super) fn softened(self, rule: &RuleInfo, is_enforced: bool, settings: &Settings) -> Self {
        let is_soft =
            || rule.policy.annotation("policies.kyverno.io/scored") == "false" || (settings.audit_warn && !is_enforced);
        if self.status == Status::Fail && is_soft() { Self { status: Status::Warn, ..self } } else { self }
    }

    pub(super) fn of(self, rule: &Arc<RuleInfo>) -> RuleResult {
        RuleResult { rule: rule.clone(), status: self.status, message: self.message, detail: self.detail }
    }
}
