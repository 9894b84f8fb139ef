//! The `verifyImages` block of a rule, compiled.

use super::selection::strings;
use super::{FailureAction, Template};
use crate::value::{Path, Str, Value};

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
    pub(crate) fn compile(rule: &Value, spec: &Value, at: &Path) -> Self {
        let entries = rule.field("verifyImages").items();
        let own = entries.iter().filter_map(|entry| entry.field("failureAction").as_str());
        let actions = match own.map(|action| action.eq_ignore_ascii_case("enforce")).max() {
            Some(enforces) => vec![FailureAction { enforces, namespaces: None, namespace_selector: None }],
            None => FailureAction::of_policy(spec).collect(),
        };
        let at = at.child("verifyImages");
        let checks = entries.iter().enumerate().map(|(index, entry)| ImageCheck::compile(entry, at.child(index)));
        Self { checks: checks.collect(), actions }
    }
}

impl ImageCheck {
    fn compile(entry: &Value, at: Path) -> Self {
        let is_set = |key: &&str| !entry.field(key).text().is_empty() || !entry.field(key).items().is_empty();
        // The CRD turns these switches on by default.
        let is_on = |key: &str| entry.field(key).as_bool().unwrap_or(true);
        let mut references = strings(entry.field("imageReferences"));
        references.extend(is_set(&"image").then(|| entry.field("image").text().into()));
        Self {
            references,
            skipped_references: Template::compile(entry.field("skipImageReferences")),
            needs_signature: ["attestors", "attestations", "key", "issuer"].iter().any(is_set),
            adds_digest: is_on("mutateDigest"),
            needs_digest: is_on("verifyDigest"),
            is_required: is_on("required"),
            at,
        }
    }
}
