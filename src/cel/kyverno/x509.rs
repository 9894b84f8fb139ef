//! `x509`: reads a PEM certificate or signing request.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::json::with_doubles;
use crate::cel::{Error, Val};
use crate::go::certificate;

functions! {
    in Kyverno;
    "x509.decode(string) -> dyn" => decode, "reads a PEM certificate or signing request that has an RSA key";
}

/// Upstream quirk: a certificate lacks these fields in CEL, though it has them in JMESPath.
const LEFT_OUT: &str = "Subject SubjectKeyId Version SignatureAlgorithm URIs UnhandledCriticalExtensions \
    UnknownExtKeyUsage Policies PolicyMappings InhibitAnyPolicy InhibitAnyPolicyZero InhibitPolicyMapping \
    InhibitPolicyMappingZero RequireExplicitPolicy RequireExplicitPolicyZero";

fn decode(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut decoded = certificate::decode(first_text(arguments, call)?).map_err(Error::failed)?;
    if let Some(certificate) = decoded.as_map_mut().filter(|fields| fields.get("Issuer").is_some()) {
        LEFT_OUT.split(' ').for_each(|field| _ = certificate.remove(field));
    }
    Ok((&with_doubles(&decoded)).into())
}
