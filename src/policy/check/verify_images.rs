//! Checks the body of a `verifyImages` rule.

use super::{Policy, conditions, fields};
use crate::policy::model::{
    AtSite, AttestorSet, Faults, ImageVerification, Keys, List, Mark, Node, Rule, Sited, enforces,
};
use crate::source::spelling::suggest;

const ALGORITHMS: [&str; 4] = ["sha224", "sha256", "sha384", "sha512"];

pub(super) fn check(entries: &List<ImageVerification>, rule: &Rule, policy: &Policy<'_>, faults: &mut Faults) {
    let mut action = &policy.spec.failure_action;
    let mut mutates_digest = false;
    for entry in entries.iter().filter(|entry| !entry.is_blank()) {
        // Upstream quirk: an entry without an action takes that of the entry before it.
        action = entry.failure_action.given().unwrap_or(action);
        // The CRD turns `mutateDigest` on by default.
        if !entry.mutate_digest.is_false() {
            mutates_digest = true;
            if !enforces(action) {
                let message = "a rule that only audits cannot add digests to images";
                let help = "set `mutateDigest: false`, or `failureAction: Enforce`";
                faults.refuse(Mark::field(&entry.mutate_digest), "conflicting-fields", message, help);
            }
        }
        check_entry(entry, faults);
    }
    let extractors = rule.image_extractors.iter().flat_map(|of_kind| of_kind.iter());
    for query in extractors.map(|extractor| &extractor.query).filter(|query| mutates_digest && query.is_set()) {
        let message = "a digest cannot be added to an image that is extracted with `jmesPath`";
        faults.refuse(Mark::Key(query), "conflicting-fields", message, "set `mutateDigest: false`");
    }
}

fn check_entry(entry: &Node<ImageVerification>, faults: &mut Faults) {
    fields::at_least_one(entry, "the `verifyImages` entry", &[&entry.references, &entry.image], faults);
    conditions::check(&entry.validate.deny.conditions, faults);
    entry.attestors.iter().for_each(|set| check_attestors(set, faults));
    for attestation in entry.attestations.iter() {
        attestation.attestors.iter().for_each(|set| check_attestors(set, faults));
        attestation.conditions.iter().for_each(|block| conditions::check_operators(block, faults));
    }
    if entry.signature_type.is("Notary") {
        let attestors = entry.attestors.iter().flat_map(|set| set.attestors.iter());
        let fields = attestors.flat_map(|attestor| [&attestor.keys as &dyn AtSite, &attestor.keyless]);
        for field in fields.filter(|field| field.is_given()) {
            let message = format!("`type: Notary` cannot verify with `{}`", field.key());
            faults.refuse(Mark::Key(field), "conflicting-fields", message, "use `certificates`");
        }
    }
}

fn check_attestors(set: &AttestorSet, faults: &mut Faults) {
    fields::require("the set of attestors", &[&set.attestors], faults);
    if set.count.and_then(|count| usize::try_from(count).ok()) > Some(set.attestors.len()) {
        let help = format!("use {} or less", set.attestors.len());
        faults.refuse(Mark::Value(&set.count), "invalid-value", "`count` is more than the number of `entries`", help);
    }
    for attestor in set.attestors.iter() {
        let (keys, certificates, keyless) = (&attestor.keys, &attestor.certificates, &attestor.keyless);
        fields::exactly_one(attestor, "the attestor", &[keys, certificates, keyless, &attestor.nested], faults);
        if keys.is_map() {
            check_keys(keys, faults);
        }
        if certificates.is_map() {
            fields::at_least_one(
                certificates,
                "`certificates`",
                &[&certificates.certificate, &certificates.chain],
                faults,
            );
        }
        if keyless.logs.rekor.is_given() {
            fields::require("`rekor`", &[&keyless.logs.rekor.url], faults);
        } else if keyless.is_map() {
            fields::at_least_one(keyless, "`keyless`", &[&keyless.logs.rekor, &keyless.roots], faults);
        }
        if attestor.nested.is_map() {
            check_attestors(&attestor.nested, faults);
        }
    }
}

fn check_keys(keys: &Node<Keys>, faults: &mut Faults) {
    fields::at_least_one(keys, "`keys`", &[&keys.public_keys, &keys.kms, &keys.secret], faults);
    let algorithm = &keys.algorithm;
    if keys.public_keys.is_set() && algorithm.is_set() && !ALGORITHMS.contains(&&**algorithm) {
        let message = format!("unknown signature algorithm `{algorithm}`");
        faults.refuse(Mark::Value(algorithm), "invalid-value", message, suggest(algorithm, &ALGORITHMS));
    }
}
