//! The `verifyImages` block of a rule, compiled.

use super::{FailureAction, Template};
use crate::policy::model::{self, AtSite, ClassicSpec, List, Node, Sited, enforces};
use crate::value::{Path, Str};

#[derive(Debug)]
pub(crate) struct ImageVerification {
    pub(crate) checks: Vec<ImageCheck>,
    pub(crate) actions: Vec<FailureAction>,
}

/// One entry of `verifyImages`.
#[derive(Debug)]
pub(crate) struct ImageCheck {
    pub(crate) references: Vec<Str>,
    pub(crate) skipped_references: Template,
    pub(crate) needs_signature: bool,
    pub(crate) adds_digest: bool,
    pub(crate) needs_digest: bool,
    /// `required`: an image that no attestor has verified fails.
    pub(crate) is_required: bool,
    pub(crate) at: Path,
}

impl ImageVerification {
    pub(super) fn compile(entries: &List<model::ImageVerification>, spec: &ClassicSpec) -> Self {
        let own = entries.iter().filter_map(|entry| entry.failure_action.given());
        let actions = match own.map(|action| enforces(action)).max() {
            Some(enforces) => vec![FailureAction::everywhere(enforces)],
            None => FailureAction::of_policy(spec).collect(),
        };
        Self { checks: entries.iter().map(ImageCheck::compile).collect(), actions }
    }
}

impl ImageCheck {
    fn compile(entry: &Node<model::ImageVerification>) -> Self {
        let mut references = entry.references.to_strs();
        references.extend(entry.image.is_set().then(|| entry.image.to_str()));
        let signers: [&dyn AtSite; 4] = [&entry.attestors, &entry.attestations, &entry.public_key, &entry.issuer];
        Self {
            references,
            skipped_references: Template::compile(entry.skipped_references.written()),
            needs_signature: signers.iter().any(|field| field.is_set()),
            // The CRD turns these switches on by default.
            adds_digest: !entry.mutate_digest.is_false(),
            needs_digest: !entry.verify_digest.is_false(),
            is_required: !entry.required.is_false(),
            at: entry.path(),
        }
    }
}
