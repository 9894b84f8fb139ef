//! The `verifyImages` entries of a classic rule.

use super::node::{Flag, Integer, List, blocks};
use super::{Conditions, Denial};
use crate::value::Value;

blocks! {
    ImageExtractor {
        name: str = "name",
        route: str = "path",
        image_field: str = "value",
        key_field: str = "key",
        query: str = "jmesPath",
    }

    ImageVerification {
        references: List<str> = "imageReferences",
        skipped_references: List<str> = "skipImageReferences",
        signature_type: str = "type",
        attestors: List<AttestorSet> = "attestors",
        attestations: List<Attestation> = "attestations",
        validate: AttestationCheck = "validate",
        failure_action: str = "failureAction",
        mutate_digest: Flag = "mutateDigest",
        verify_digest: Flag = "verifyDigest",
        required: Flag = "required",
        image: str = "image",
        public_key: str = "key",
        roots: str = "roots",
        subject: str = "subject",
        issuer: str = "issuer",
        additional_extensions: Value = "additionalExtensions",
        annotations: Value = "annotations",
        ..["cosignOCI11", "imageRegistryCredentials", "repository", "useCache"]
    }

    AttestationCheck {
        deny: Denial = "deny",
        ..["message"]
    }

    Attestation {
        name: str = "name",
        attestors: List<AttestorSet> = "attestors",
        conditions: List<Conditions> = "conditions",
        predicate_type: str = "predicateType",
        ..["type"]
    }

    AttestorSet {
        count: Integer = "count",
        attestors: List<Attestor> = "entries",
    }

    Attestor {
        keys: Keys = "keys",
        certificates: Certificates = "certificates",
        keyless: Keyless = "keyless",
        nested: AttestorSet = "attestor",
        ..["annotations", "repository", "signatureAlgorithm"]
    }

    Keys {
        public_keys: str = "publicKeys",
        kms: str = "kms",
        secret: Value = "secret",
        algorithm: str = "signatureAlgorithm",
        ..["ctlog", "rekor"]
    }

    Certificates {
        certificate: str = "cert",
        chain: str = "certChain",
        ..["ctlog", "rekor"]
    }

    Keyless {
        rekor: Rekor = "rekor",
        roots: str = "roots",
        ..["additionalExtensions", "ctlog", "issuer", "issuerRegExp", "subject", "subjectRegExp"]
    }

    Rekor {
        url: str = "url",
        ..["ignoreTlog", "pubkey"]
    }
}
