//! X.509 certificates and signing requests, in the shape that Go's `crypto/x509` types have as JSON.

mod element;
mod extensions;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use num_bigint::BigUint;

use self::element::{CONSTRUCTED, Element};
use self::extensions::Extension;
use crate::value::{Map, Value, object};

/// Go's number for RSA, the one kind of key that Kyverno decodes.
const RSA: i64 = 1;
const RSA_KEY: &str = "1.2.840.113549.1.1.1";
const EXTENSION_REQUEST: &str = "1.2.840.113549.1.9.14";
const MALFORMED: &str = "x509: malformed certificate";

/// Decodes the first PEM block of `text`.
pub(crate) fn decode(text: &str) -> Result<Value, String> {
    let (label, der) = pem_block(text).ok_or("failed to decode PEM block")?;
    let read = match label {
        "CERTIFICATE" => certificate,
        "CERTIFICATE REQUEST" => request,
        _ => return Err("PEM block neither contains a CERTIFICATE or CERTIFICATE REQUEST".into()),
    };
    let parts = Element::only(&der).and_then(Element::children).ok_or(MALFORMED)?;
    let [body, algorithm, signed] = *parts else { return Err(MALFORMED.into()) };
    let mut fields = read(body, signature(algorithm, signed).ok_or(MALFORMED)?)?;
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

fn certificate(body: Element<'_>, signature: Value) -> Result<Map, String> {
    let parts = body.children().ok_or(MALFORMED)?;
    let version = body.child(CONSTRUCTED);
    let Some(&[serial, _, issuer, validity, holder, key, ..]) = parts.get(usize::from(version.is_some())..) else {
        return Err(MALFORMED.into());
    };
    let own = || {
        let [start, end] = validity.pair()?;
        Some(object! {
            "Version" => version.map_or(Some(0), |version| Element::only(version.content)?.count())?.checked_add(1)?,
            // Upstream quirk: the serial number passes through a float, and loses digits.
            "SerialNumber" => Value::from_json(&decimal(serial)).unwrap_or_default(),
            "Issuer" => name(issuer)?,
            "RawIssuer" => bytes(issuer.raw),
            "NotBefore" => start.time()?,
            "NotAfter" => end.time()?,
            "RawTBSCertificate" => bytes(body.raw),
        })
    };
    let extensions = body.child(CONSTRUCTED + 3).map_or(Some(Vec::new()), Extension::all_in).ok_or(MALFORMED)?;
    Ok(merged(&[
        own().ok_or(MALFORMED)?,
        subject(holder, key)?,
        signature,
        extensions::listed(&extensions)?,
        extensions::interpreted(&extensions)?,
    ]))
}

fn request(body: Element<'_>, signature: Value) -> Result<Map, String> {
    let [version, holder, key, ..] = *body.children().ok_or(MALFORMED)? else { return Err(MALFORMED.into()) };
    let (mut attributes, mut requested) = (Vec::new(), Vec::new());
    for attribute in body.child(CONSTRUCTED).map_or(Some(Vec::new()), Element::children).ok_or(MALFORMED)? {
        let Some([id, values]) = attribute.pair().filter(|[id, _]| id.dotted() == EXTENSION_REQUEST) else { continue };
        let wanted = Extension::all_in(values).ok_or(MALFORMED)?;
        // Go takes the field after the identifier for the value, even when that is the critical flag.
        let pair = |extension: &Extension<'_>| {
            let value = if extension.is_critical { true.into() } else { bytes(extension.value) };
            object! { "Type" => extension.id.arcs(), "Value" => value }
        };
        attributes.push(object! { "Type" => id.arcs(), "Value" => vec![wanted.iter().map(pair).collect()] });
        requested.extend(wanted);
    }
    let own = object! {
        "Version" => version.count().ok_or(MALFORMED)?,
        "Attributes" => list(attributes),
        "RawTBSCertificateRequest" => bytes(body.raw),
    };
    Ok(merged(&[own, subject(holder, key)?, signature, extensions::listed(&requested)?]))
}

fn subject(holder: Element<'_>, key_info: Element<'_>) -> Result<Value, String> {
    let [algorithm, key] = key_info.pair().ok_or(MALFORMED)?;
    if identifier(algorithm).is_none_or(|id| id != RSA_KEY) {
        return Err("certificate should use rsa algorithm".into());
    }
    let numbers =
        || Element::only(key.bits())?.pair().and_then(|[modulus, exponent]| Some((modulus, exponent.count()?)));
    let (modulus, exponent) = numbers().ok_or("failed to parse subject public key info")?;
    Ok(object! {
        "Subject" => name(holder).ok_or(MALFORMED)?,
        "RawSubject" => bytes(holder.raw),
        "PublicKey" => object! { "N" => decimal(modulus), "E" => exponent },
        "PublicKeyAlgorithm" => RSA,
        "RawSubjectPublicKeyInfo" => bytes(key_info.raw),
    })
}

fn identifier(algorithm: Element<'_>) -> Option<String> {
    Some(algorithm.children()?.first()?.dotted())
}

fn signature(algorithm: Element<'_>, signed: Element<'_>) -> Option<Value> {
    let pss_hash = || identifier(Element::only(algorithm.children()?.get(1)?.child(CONSTRUCTED)?.content)?);
    // The numbers are those of Go's `SignatureAlgorithm`.
    let number: i64 = match identifier(algorithm)?.as_str() {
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
    Some(object! { "SignatureAlgorithm" => number, "Signature" => bytes(signed.bits()) })
}

fn name(name: Element<'_>) -> Option<Value> {
    let mut attributes = Vec::new();
    for set in name.children()? {
        for attribute in set.children()? {
            attributes.push(attribute.pair().map(|[kind, text]| (kind, text.text()))?);
        }
    }
    // The standard attributes are 2.5.4.n, whose first two arcs encode as 0x55.
    let all = |last_arc: u8| {
        let matching = attributes.iter().filter(move |(kind, _)| kind.content == [0x55, 4, last_arc]);
        matching.map(|(_, text)| Value::from(text.as_str())).collect::<Vec<_>>()
    };
    let last = |last_arc| all(last_arc).pop().unwrap_or_else(|| "".into());
    Some(object! {
        "CommonName" => last(3),
        "SerialNumber" => last(5),
        "Country" => list(all(6)),
        "Locality" => list(all(7)),
        "Province" => list(all(8)),
        "StreetAddress" => list(all(9)),
        "Organization" => list(all(10)),
        "OrganizationalUnit" => list(all(11)),
        "PostalCode" => list(all(17)),
        "Names" => list(attributes.iter().map(|(kind, text)| object! { "Type" => kind.arcs(), "Value" => text.as_str() }).collect()),
        "ExtraNames" => Value::Null,
    })
}

fn decimal(number: Element<'_>) -> String {
    BigUint::from_bytes_be(number.content).to_string()
}

fn merged(objects: &[Value]) -> Map {
    objects.iter().flat_map(Value::entries).cloned().collect()
}

/// An empty Go slice is nil, which is null.
fn list(items: Vec<Value>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

fn bytes(bytes: &[u8]) -> Value {
    STANDARD.encode(bytes).into()
}
