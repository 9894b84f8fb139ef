//! The fields of a `verifyImages` entry from before it had lists of references and attestors.

use super::{Outdated, Rewrite, field, move_into_list, remove, replace, set, with_item};
use crate::policy::model::{AtSite, ImageVerification, PUBLIC_REKOR, Sited};
use crate::value::object;

pub(super) fn entry(entry: &ImageVerification, found: &mut Vec<Outdated>) {
    let signer: [(&dyn AtSite, &str); 6] = [
        (&entry.public_key, "keys.publicKeys"),
        (&entry.roots, "keyless.roots"),
        (&entry.subject, "keyless.subject"),
        (&entry.issuer, "keyless.issuer"),
        (&entry.additional_extensions, "keyless.additionalExtensions"),
        (&entry.annotations, "annotations"),
    ];
    let given: Vec<_> = signer.iter().map(|(old, _)| *old).filter(|old| old.is_given()).collect();
    // Whether `image` is set bears on how Kyverno reads the others, so all move together.
    let rewrite = || {
        let mut changes = if given.is_empty() { Vec::new() } else { attestor(entry)? };
        changes.extend(given.iter().map(|old| remove(*old)));
        changes.extend(entry.image.given().into_iter().flat_map(|image| move_into_list(image, &entry.references)));
        Ok(changes)
    };
    field(&entry.image, "use `imageReferences`", found, &rewrite);
    for (old, new) in signer {
        field(old, &format!("use `{new}` in an entry of `attestors`"), found, &rewrite);
    }
    for attestation in entry.attestations.iter() {
        let (old, new) = (&attestation.predicate_type, &attestation.kind);
        field(old, "use `type`", found, &|| {
            Ok(if new.is_set() { vec![remove(old)] } else { replace(old, new, old.written()) })
        });
    }
}

/// Adds the attestor that Kyverno makes of the old fields.
fn attestor(entry: &ImageVerification) -> Rewrite {
    let mut attestor = if !entry.attestations.is_empty() {
        return Err("Kyverno ignores the old signer beside `attestations`, and would start to check it");
    } else if !entry.additional_extensions.is_blank() {
        return Err("Kyverno ignores `additionalExtensions` here, and would start to check them");
    } else if !entry.annotations.is_blank() && !entry.attestors.is_empty() {
        return Err("`annotations` also holds for the other attestors");
    } else if entry.public_key.is_set() {
        object! { "keys" => object! { "publicKeys" => entry.public_key.to_str() } }
    } else if entry.issuer.is_set() {
        let mut keyless = object! { "rekor" => object! { "url" => PUBLIC_REKOR } };
        for old in [&entry.issuer, &entry.subject, &entry.roots].into_iter().filter(|old| old.is_set()) {
            keyless.set(&[old.key()], old.written().clone());
        }
        object! { "keyless" => keyless }
    } else {
        return Err("the entry has neither `key` nor `issuer` to make an attestor of");
    };
    if !entry.annotations.is_blank() {
        attestor.set(&[entry.annotations.key()], entry.annotations.written().clone());
    }
    Ok(vec![set(&entry.attestors, &with_item(&entry.attestors, &object! { "entries" => vec![attestor] }))])
}
