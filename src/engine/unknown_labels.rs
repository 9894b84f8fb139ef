//! Notices when a rule goes by the labels of a Namespace that nothing describes.

use super::selection::selects;
use super::trigger::Trigger;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::policy::PolicyInfo;
use crate::source::Diagnostic;

impl Trigger<'_> {
    /// Judges a `namespaceSelector` by the labels of the resource's Namespace.
    pub(super) fn is_in_selected_namespace(&self, selector: Option<&Result<Selector, InvalidSelector>>) -> bool {
        self.ask_for_labels(|| {
            selector.is_some_and(|it| it.as_ref().is_ok_and(|it| it.needs_more_than_name(&self.identity.namespace)))
        });
        selects(selector, self.namespace_labels())
    }

    /// `policy` is about to read `namespaceObject`.
    pub(super) fn note_namespace_read(&self, policy: &PolicyInfo) {
        let reads_labels = |after: &str| {
            let labels = after.trim_start_matches(['.', '?']).strip_prefix("metadata");
            let key = labels.and_then(|rest| rest.trim_start_matches(['.', '?']).strip_prefix("labels"));
            key.is_some_and(|key| {
                !key.trim_start_matches(['[', '?', '"', '\'']).starts_with("kubernetes.io/metadata.name")
            })
        };
        self.ask_for_labels(|| policy.origin.document.text.split("namespaceObject").skip(1).any(reads_labels));
    }

    fn ask_for_labels(&self, are_needed: impl FnOnce() -> bool) {
        if !self.identity.namespace.is_empty() && self.namespace().is_null() && are_needed() {
            self.misses_labels.set(true);
        }
    }

    /// Ends a rule. The notice names no rule, so that a run shows it once for each namespace.
    pub(super) fn missed_labels(&self) -> Option<Diagnostic> {
        self.misses_labels.take().then(|| {
            let name = &self.identity.namespace;
            let message = format!("a policy goes by the labels of the Namespace `{name}`, which are not known");
            Diagnostic::notice("unknown-namespace", message).with_help(
                "add the Namespace to the cluster state, or its labels to `namespaceSelector` in a values file",
            )
        })
    }
}
