//! X.509 certificates and signing requests, in the shape that Go's `crypto/x509` types have as JSON.

mod extensions;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use x509_parser::asn1_rs::{Any, FromDer, Oid, Tag};
use x509_parser::num_bigint::BigUint;
use x509_parser::prelude::{
    ASN1Time, AlgorithmIdentifier, ParsedCriAttribute, SubjectPublicKeyInfo, X509Certificate, X509CertificationRequest,
    X509Extension, X509Name,
};
use x509_parser::public_key::PublicKey;
use x509_parser::signature_algorithm::RsaSsaPssParams;

use super::time::Time;
use crate::value::{Map, Value, object};

/// Go's number for RSA, the one kind of key that Kyverno decodes.
const RSA: i64 = 1;

/// Decodes the first PEM block of `text`.
pub(crate) fn decode(text: &str) -> Result<Value, String> {
    let (label, der) = pem_block(text).ok_or("failed to decode PEM block")?;
    let mut fields = match label {
        "CERTIFICATE" => certificate(&whole(&der)?)?,
        "CERTIFICATE REQUEST" => request(&whole(&der)?)?,
        _ => return Err("PEM block neither contains a CERTIFICATE or CERTIFICATE REQUEST".into()),
    };
    fields.insert("Raw", bytes(&der));
    Ok(fields.into())
}

fn pem_block(text: &str) -> Option<(&str, Vec<u8>)> {
    let mut lines = text.lines().map(str::trim_end);
    let label = lines.find_map(|line| line.strip_prefix("-----BEGIN ")?.strip_suffix("-----"))?;
    let mut body = String::new();
    for line in lines {
        match line.strip_prefix("-----END ") {
            Some(end) if end.strip_suffix("-----") == Some(label) => return Some((label, STANDARD.decode(body).ok()?)),
            None if body.is_empty() && line.contains(':') => {}
            _ => body.extend(line.split([' ', '\t'])),
        }
    }
    None
}

fn whole<'a, T: FromDer<'a, x509_parser::error::X509Error>>(der: &'a [u8]) -> Result<T, String> {
    match T::from_der(der) {
        Ok(([], parsed)) => Ok(parsed),
        Ok(_) => Err("x509: trailing data".into()),
        Err(_) => Err("x509: malformed certificate".into()),
    }
}

fn certificate(certificate: &X509Certificate<'_>) -> Result<Map, String> {
    let time = |time: ASN1Time| Time::from_unix_seconds(time.timestamp()).to_rfc3339().unwrap_or_default();
    let own = object! {
        "Version" => i64::from(certificate.version.0) + 1,
        // Upstream quirk: the serial number passes through a float, and loses digits.
        "SerialNumber" => Value::from_json(&certificate.serial.to_string()).unwrap_or_default(),
        "Issuer" => name(&certificate.issuer),
        "RawIssuer" => bytes(certificate.issuer.as_raw()),
        "NotBefore" => time(certificate.validity.not_before),
        "NotAfter" => time(certificate.validity.not_after),
        "RawTBSCertificate" => bytes(certificate.tbs_certificate.as_ref()),
    };
    Ok(merged([
        own,
        subject(&certificate.subject, &certificate.subject_pki)?,
        signature(&certificate.signature_algorithm, &certificate.signature_value.data),
        extensions::listed(certificate.extensions())?,
        extensions::interpreted(certificate.extensions())?,
    ]))
}

fn request(request: &X509CertificationRequest<'_>) -> Result<Map, String> {
    let info = &request.certification_request_info;
    let (mut attributes, mut requested) = (Vec::new(), Vec::new());
    for attribute in info.attributes() {
        if let ParsedCriAttribute::ExtensionRequest(wanted) = attribute.parsed_attribute() {
            // Go takes the field after the identifier for the value, even when that is the critical flag.
            let pair = |extension: &X509Extension<'_>| {
                let value = if extension.critical { true.into() } else { bytes(extension.value) };
                object! { "Type" => arcs(&extension.oid), "Value" => value }
            };
            let pairs: Value = wanted.extensions.iter().map(pair).collect();
            attributes.push(object! { "Type" => arcs(&attribute.oid), "Value" => vec![pairs] });
            requested.extend(wanted.extensions.iter().cloned());
        }
    }
    let own = object! {
        "Version" => i64::from(info.version.0),
        "Attributes" => list(attributes),
        "RawTBSCertificateRequest" => bytes(info.raw),
    };
    Ok(merged([
        own,
        subject(&info.subject, &info.subject_pki)?,
        signature(&request.signature_algorithm, &request.signature_value.data),
        extensions::listed(&requested)?,
    ]))
}

fn subject(subject: &X509Name<'_>, key_info: &SubjectPublicKeyInfo<'_>) -> Result<Value, String> {
    let Ok(PublicKey::RSA(key)) = key_info.parsed() else { return Err("certificate should use rsa algorithm".into()) };
    let exponent = key.try_exponent().ok().and_then(|exponent| i64::try_from(exponent).ok());
    Ok(object! {
        "Subject" => name(subject),
        "RawSubject" => bytes(subject.as_raw()),
        "PublicKey" => object! {
            "N" => BigUint::from_bytes_be(key.modulus).to_string(),
            "E" => exponent.ok_or("failed to parse subject public key info")?,
        },
        "PublicKeyAlgorithm" => RSA,
        "RawSubjectPublicKeyInfo" => bytes(key_info.raw),
    })
}

fn signature(algorithm: &AlgorithmIdentifier<'_>, signature: &[u8]) -> Value {
    let pss_hash =
        || Some(RsaSsaPssParams::try_from(algorithm.parameters()?).ok()?.hash_algorithm_oid().to_id_string());
    // The numbers are those of Go's `SignatureAlgorithm`.
    let number: i64 = match algorithm.algorithm.to_id_string().as_str() {
        "1.2.840.113549.1.1.4" => 2,
        "1.2.840.113549.1.1.5" | "1.3.14.3.2.29" => 3,
        "1.2.840.113549.1.1.11" => 4,
        "1.2.840.113549.1.1.12" => 5,
        "1.2.840.113549.1.1.13" => 6,
        "1.2.840.10040.4.3" => 7,
        "2.16.840.1.101.3.4.3.2" => 8,
        "1.2.840.10045.4.1" => 9,
        "1.2.840.10045.4.3.2" => 10,
        "1.2.840.10045.4.3.3" => 11,
        "1.2.840.10045.4.3.4" => 12,
        "1.2.840.113549.1.1.10" => match pss_hash().as_deref() {
            Some("2.16.840.1.101.3.4.2.1") => 13,
            Some("2.16.840.1.101.3.4.2.2") => 14,
            Some("2.16.840.1.101.3.4.2.3") => 15,
            _ => 0,
        },
        "1.3.101.112" => 16,
        _ => 0,
    };
    object! { "SignatureAlgorithm" => number, "Signature" => bytes(signature) }
}

fn name(name: &X509Name<'_>) -> Value {
    let attributes: Vec<_> = name.iter_attributes().map(|pair| (pair.attr_type(), text(pair.attr_value()))).collect();
    // The standard attributes are 2.5.4.n, whose first two arcs encode as 0x55.
    let all = |last_arc: u8| {
        let matching = attributes.iter().filter(move |(kind, _)| kind.as_bytes() == [0x55, 4, last_arc]);
        matching.map(|(_, text)| Value::from(text.as_str()))
    };
    let last = |last_arc| all(last_arc).next_back().unwrap_or_else(|| "".into());
    object! {
        "CommonName" => last(3),
        "SerialNumber" => last(5),
        "Country" => list(all(6)),
        "Locality" => list(all(7)),
        "Province" => list(all(8)),
        "StreetAddress" => list(all(9)),
        "Organization" => list(all(10)),
        "OrganizationalUnit" => list(all(11)),
        "PostalCode" => list(all(17)),
        "Names" => list(attributes.iter().map(|(kind, text)| object! { "Type" => arcs(kind), "Value" => text.as_str() })),
        "ExtraNames" => Value::Null,
    }
}

fn text(string: &Any<'_>) -> String {
    match string.tag() {
        Tag::BmpString => {
            let units: Vec<u16> = string.data.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).collect();
            String::from_utf16_lossy(&units)
        }
        Tag::T61String => string.data.iter().copied().map(char::from).collect(),
        _ => String::from_utf8_lossy(string.data).into_owned(),
    }
}

fn merged<const N: usize>(objects: [Value; N]) -> Map {
    objects.iter().flat_map(Value::entries).cloned().collect()
}

/// An empty Go slice is nil, which is null.
fn list(items: impl IntoIterator<Item = Value>) -> Value {
    let list: Value = items.into_iter().collect();
    if list.items().is_empty() { Value::Null } else { list }
}

fn bytes(bytes: &[u8]) -> Value {
    STANDARD.encode(bytes).into()
}

fn arcs(oid: &Oid<'_>) -> Value {
    oid.iter().into_iter().flatten().map(|arc| Value::Int(arc as i64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CERTIFICATE: &str = include_str!("../../../testdata/x509/certificate.pem");
    const REQUEST: &str = include_str!("../../../testdata/x509/request.pem");

    #[test]
    fn decodes_as_go_does() {
        for (pem, field, wanted) in [
            (CERTIFICATE, "Version", "3"),
            (CERTIFICATE, "SerialNumber", "8.596805827263855e+22"),
            (CERTIFICATE, "SignatureAlgorithm", "4"),
            (CERTIFICATE, "IPAddresses", r#"["10.0.0.1","::1"]"#),
            (CERTIFICATE, "KeyUsage", "289"),
            (CERTIFICATE, "ExtKeyUsage", "[1,2]"),
            (CERTIFICATE, "MaxPathLenZero", "true"),
            (CERTIFICATE, "ExcludedIPRanges", r#"[{"IP":"10.0.0.0","Mask":"/wAAAA=="}]"#),
            (CERTIFICATE, "UnhandledCriticalExtensions", "[[1,2,3,9]]"),
            (REQUEST, "DNSNames", r#"["web.example"]"#),
            (REQUEST, "URIs", "null"),
        ] {
            assert_eq!(decode(pem).unwrap().get(field).unwrap().to_json(), wanted, "{field}");
        }
        let decoded = decode(CERTIFICATE).unwrap();
        assert_eq!(decoded.field("Subject").field("Organization").to_json(), r#"["Acme","Two"]"#);
        assert_eq!(decoded.field("PublicKey").field("E").to_json(), "65537");
    }

    #[test]
    fn refuses_anything_else() {
        assert_eq!(decode("text").unwrap_err(), "failed to decode PEM block");
        assert_eq!(decode(&REQUEST.replace(" REQUEST", "")).unwrap_err(), "x509: malformed certificate");
        assert!(decode(&CERTIFICATE.replace("CERTIFICATE", "KEY")).unwrap_err().contains("neither"));
    }
}
