//! The `verifyImages` entries of a classic rule.

use super::node::{Flag, INLINE, Integer, List, blocks};
use super::{Conditions, Denial};
use crate::value::Value;

/// The transparency log of an attestor that names none.
pub(crate) const PUBLIC_REKOR: &str = "https://rekor.sigstore.dev";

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
        repository: str = "repository",
        credentials: Value = "imageRegistryCredentials",
        uses_referrers: Flag = "cosignOCI11",
        ..["useCache"]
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
        kind: str = "type",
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
        annotations: Value = "annotations",
        repository: str = "repository",
        algorithm: str = "signatureAlgorithm",
    }

    Keys {
        public_keys: str = "publicKeys",
        kms: str = "kms",
        secret: SecretName = "secret",
        algorithm: str = "signatureAlgorithm",
        logs: Logs = INLINE,
    }

    SecretName {
        name: str = "name",
        namespace: str = "namespace",
    }

    Certificates {
        certificate: str = "cert",
        chain: str = "certChain",
        logs: Logs = INLINE,
    }

    Keyless {
        logs: Logs = INLINE,
        roots: str = "roots",
        issuer: str = "issuer",
        issuer_regex: str = "issuerRegExp",
        subject: str = "subject",
        subject_regex: str = "subjectRegExp",
        additional_extensions: Value = "additionalExtensions",
    }

    /// The transparency logs that an attestor consults.
    Logs {
        rekor: Rekor = "rekor",
        certificates: CertificateLog = "ctlog",
    }

    CertificateLog {
        is_ignored: Flag = "ignoreSCT",
        public_key: str = "pubkey",
        timestamp_chain: str = "tsaCertChain",
    }

    Rekor {
        url: str = "url",
        is_ignored: Flag = "ignoreTlog",
        public_key: str = "pubkey",
    }
}
