//! Checks the body of a `verifyImages` rule.

use super::{Policy, conditions, fields};
use crate::policy::schema::{Findings, Mark};
use crate::source::spelling::suggest;
use crate::value::Value;

const ALGORITHMS: [&str; 4] = ["sha224", "sha256", "sha384", "sha512"];

pub(super) fn check(rule: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let mut action = policy.spec.field("validationFailureAction");
    let mut mutates_digest = false;
    for entry in rule.field("verifyImages").items().iter().filter(|entry| !fields::is_blank(entry)) {
        // Upstream quirk: an entry without an action takes that of the entry before it.
        action = entry.get("failureAction").filter(|own| !own.is_null()).unwrap_or(action);
        // The CRD turns `mutateDigest` on by default.
        if entry.field("mutateDigest").as_bool() != Some(false) {
            mutates_digest = true;
            if !action.text().eq_ignore_ascii_case("enforce") {
                let message = "a rule that only audits cannot add digests to images";
                let help = "set `mutateDigest: false`, or `failureAction: Enforce`";
                findings.refuse(fields::mark(entry, "mutateDigest"), "conflicting-fields", message, help);
            }
        }
        check_entry(entry, findings);
    }
    let extractors = rule.field("imageExtractors").entries().iter().flat_map(|(_, extractors)| extractors.items());
    for query in extractors.map(|extractor| extractor.field("jmesPath")) {
        if mutates_digest && fields::is_set(query) {
            let message = "a digest cannot be added to an image that is extracted with `jmesPath`";
            findings.refuse(Mark::Key(query), "conflicting-fields", message, "set `mutateDigest: false`");
        }
    }
}

fn check_entry(entry: &Value, findings: &mut Findings) {
    fields::at_least_one(entry, "the `verifyImages` entry", &["imageReferences", "image"], findings);
    conditions::check(entry.field("validate").field("deny").field("conditions"), findings);
    let owners = std::iter::once(entry).chain(entry.field("attestations").items());
    for set in owners.flat_map(|owner| owner.field("attestors").items()) {
        check_attestors(set, findings);
    }
    for block in entry.field("attestations").items().iter().flat_map(|each| each.field("conditions").items()) {
        conditions::check_operators(block, findings);
    }
    if entry.field("type").text() == "Notary" {
        let attestors = entry.field("attestors").items().iter().flat_map(|set| set.field("entries").items());
        for (key, field) in attestors.flat_map(Value::entries) {
            if matches!(key.as_str(), "keys" | "keyless") && !field.is_null() {
                let message = format!("`type: Notary` cannot verify with `{key}`");
                findings.refuse(Mark::Key(field), "conflicting-fields", message, "use `certificates`");
            }
        }
    }
}

fn check_attestors(set: &Value, findings: &mut Findings) {
    fields::require(set, "the set of attestors", &["entries"], findings);
    let (count, attestors) = (set.field("count"), set.field("entries").items());
    if count.as_i64().and_then(|count| usize::try_from(count).ok()) > Some(attestors.len()) {
        let help = format!("use {} or less", attestors.len());
        findings.refuse(Mark::Value(count), "invalid-value", "`count` is more than the number of `entries`", help);
    }
    for attestor in attestors {
        fields::exactly_one(attestor, "the attestor", &["keys", "certificates", "keyless", "attestor"], findings);
        for (key, body) in attestor.entries().iter().filter(|(_, body)| body.as_map().is_some()) {
            match key.as_str() {
                "keys" => check_keys(body, findings),
                "certificates" => fields::at_least_one(body, "`certificates`", &["cert", "certChain"], findings),
                "keyless" if body.field("rekor").is_null() => {
                    fields::at_least_one(body, "`keyless`", &["rekor", "roots"], findings);
                }
                "keyless" => fields::require(body.field("rekor"), "`rekor`", &["url"], findings),
                "attestor" => check_attestors(body, findings),
                _ => {}
            }
        }
    }
}

fn check_keys(keys: &Value, findings: &mut Findings) {
    fields::at_least_one(keys, "`keys`", &["publicKeys", "kms", "secret"], findings);
    let algorithm = keys.field("signatureAlgorithm");
    if fields::is_set(keys.field("publicKeys")) && fields::is_set(algorithm) && !ALGORITHMS.contains(&algorithm.text())
    {
        let message = format!("unknown signature algorithm `{}`", algorithm.text());
        findings.refuse(Mark::Value(algorithm), "invalid-value", message, suggest(algorithm.text(), &ALGORITHMS));
    }
}
