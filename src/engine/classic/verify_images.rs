//! Runs a `verifyImages` rule as far as that is possible without a registry.

use super::scope::Scope;
use super::substitute::render;
use super::validate::NEEDS_SIGNATURE;
use crate::engine::error::{ADD_IMAGE, RuleError, Unanswered};
use crate::engine::images::{self, Found};
use crate::engine::outcome::{Change, Detail, Offence, Verdict};
use crate::kube::wildcard;
use crate::patch::{JsonPatch, Leniency, PatchError};
use crate::plan::classic::{ImageCheck, ImageVerification, Rule};
use crate::value::{Value, object};

/// An image of the object, with the entries of `verifyImages` that cover it.
pub(super) struct Covered<'a> {
    found: Found,
    /// With its registry, as messages and patterns have it.
    reference: String,
    checks: Vec<&'a ImageCheck>,
}

/// A rule that covers no image has nothing to say, whatever its preconditions.
pub(super) fn covered_images<'a>(
    rule: &Rule,
    verification: &'a ImageVerification,
    scope: Scope<'_>,
) -> Result<Vec<Covered<'a>>, RuleError> {
    let extractors = rule.image_extractors(&scope.request.trigger.identity.kind);
    let cover = |found: Found| {
        let reference = found.image.reference();
        let covers =
            |check: &&ImageCheck| check.references.iter().any(|pattern| wildcard::matches(pattern, &reference));
        let checks: Vec<_> = verification.checks.iter().filter(covers).collect();
        (!checks.is_empty()).then_some(Covered { found, reference, checks })
    };
    Ok(images::find(&scope.request.object, extractors, scope.request.trigger)?.into_iter().filter_map(cover).collect())
}

pub(super) fn verify(images: &[Covered<'_>], scope: Scope<'_>) -> Option<Verdict> {
    let mut checks = OfflineChecks::default();
    match images.iter().try_for_each(|image| checks.check(image, scope)) {
        Ok(()) => checks.into_verdict(scope),
        Err(cause) => Some(Verdict::error(format!("failed to substitute variables: {cause}"))),
    }
}

/// What the checks that need no registry have made of the images so far.
#[derive(Default)]
struct OfflineChecks<'a> {
    /// The first failure, with the fields of all.
    failure: Option<Verdict>,
    needs_signature: bool,
    /// Images whose digest only a registry knows.
    unresolved: Vec<&'a str>,
    /// Images that `skipImageReferences` exempts from a signature check.
    exempt: Vec<&'a str>,
    is_any_verified: bool,
    /// JSON patch operations that add digests.
    patch: Vec<Value>,
}

impl<'a> OfflineChecks<'a> {
    fn check(&mut self, image: &'a Covered<'_>, scope: Scope<'_>) -> Result<(), RuleError> {
        let reference = image.reference.as_str();
        let first = |test: fn(&ImageCheck) -> bool| image.checks.iter().find(|check| test(check));
        if image.found.image.digest.is_empty() {
            // Upstream quirk: `skipImageReferences` exempts an image from signatures, not from digests.
            if first(|check| check.adds_digest).is_some() {
                self.add_digest(image, scope);
            } else if let Some(check) = first(|check| check.needs_digest) {
                self.fail(format!("missing digest for {reference}"), "expected a digest", image, check, "verifyDigest");
                return Ok(());
            }
        }
        if first(|check| check.needs_signature).is_none() {
            // Upstream quirk: with no attestor to verify an image, `required` can never be met.
            if let Some(check) = first(|check| check.is_required) {
                let label = "no attestor covers it, and `required` is on";
                self.fail(format!("unverified image {reference}"), label, image, check, "required");
            }
            self.is_any_verified |= first(|check| check.needs_digest).is_some();
            return Ok(());
        }
        for check in image.checks.iter().filter(|check| check.needs_signature) {
            let skipped = render(&check.skipped_references, scope)?;
            if !skipped.items().iter().any(|pattern| wildcard::matches(pattern.text(), reference)) {
                self.needs_signature = true;
                return Ok(());
            }
        }
        self.exempt.push(reference);
        Ok(())
    }

    fn add_digest(&mut self, image: &'a Covered<'_>, scope: Scope<'_>) {
        match scope.request.trigger.settings.answers.digest(&image.reference) {
            Some(digest) => self.patch.push(object! {
                "op" => "replace",
                "path" => image.found.at.pointer(),
                "value" => format!("{}@{digest}", image.reference),
            }),
            None => self.unresolved.push(&image.reference),
        }
    }

    fn fail(&mut self, message: String, label: &str, image: &Covered<'_>, check: &ImageCheck, switch: &str) {
        let detail = self.failure.get_or_insert_with(|| Verdict::fail(message)).detail_mut();
        detail.policy_path.get_or_insert_with(|| check.at.child(switch));
        detail.fields.push(Offence { path: image.found.at.clone(), label: label.to_owned() });
    }

    fn into_verdict(self, scope: Scope<'_>) -> Option<Verdict> {
        if self.failure.is_some() {
            return self.failure;
        }
        let exempt = self.exempt.join(" ");
        let verdict = if self.needs_signature {
            scope.note_network_need(&format!("is skipped: {NEEDS_SIGNATURE}"));
            Verdict::skip(NEEDS_SIGNATURE)
        } else if !self.unresolved.is_empty() {
            scope.note_network_need(&format!("is skipped: {}", Unanswered::Digest));
            Verdict::skip(format!("the digest of {} {ADD_IMAGE}", self.unresolved.join(", ")))
        } else {
            match (self.is_any_verified, exempt.is_empty()) {
                _ if !self.patch.is_empty() => Verdict::pass("mutated image digest"),
                (true, true) => Verdict::pass("image verified"),
                (true, false) => Verdict::pass(format!("image verified, skipped images: {exempt}")),
                (false, false) => Verdict::skip(format!("image skipped, skipped images: {exempt}")),
                (false, true) => return None,
            }
        };
        if self.patch.is_empty() {
            return Some(verdict);
        }
        let before = scope.request.object.clone();
        let patch = JsonPatch::from_value(&self.patch.into_iter().collect());
        Some(match patch.map_err(PatchError::Failed).and_then(|patch| patch.apply(&before, Leniency::Strict)) {
            Ok(after) => verdict.with(Detail { change: Some(Change { before, after }), ..Detail::default() }),
            Err(cause) => Verdict::error(format!("failed to apply patch: {cause}")),
        })
    }
}
