//! Notices when a rule goes by the labels of a Namespace that nothing describes.

use std::cell::{Cell, OnceCell};

use super::selection::selects;
use super::trigger::Trigger;
use crate::kube::Identity;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::policy::PolicyInfo;
use crate::source::Diagnostic;

#[derive(Default)]
pub(super) struct UnknownLabels {
    is_described: OnceCell<bool>,
    /// Whether the rule that is running has asked for them.
    are_missed: Cell<bool>,
}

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
        let (name, UnknownLabels { is_described, are_missed }) = (&self.identity.namespace, &self.unknown_labels);
        let look_up = || {
            let namespace = Identity {
                api_version: "v1".into(),
                kind: "Namespace".into(),
                name: name.clone(),
                ..Identity::default()
            };
            self.settings.values.namespace(name).is_some() || self.cluster.get(&namespace).is_ok()
        };
        if !name.is_empty() && !is_described.get_or_init(look_up) && are_needed() {
            are_missed.set(true);
        }
    }

    /// Ends a rule. The notice names no rule, so that a run shows it once for each namespace.
    pub(super) fn missed_labels(&self) -> Option<Diagnostic> {
        self.unknown_labels.are_missed.take().then(|| {
            let name = &self.identity.namespace;
            let message = format!("a policy goes by the labels of the Namespace `{name}`, which are not known");
            Diagnostic::notice("unknown-namespace", message).with_help(
                "add the Namespace to the cluster state, or its labels to `namespaceSelector` in a values file",
            )
        })
    }
}
