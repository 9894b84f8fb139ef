//! Kyverno's functions that encode, decode and hash text.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use sha2::Digest;

use super::{Arguments, Returned, functions};
use crate::go::{certificate, digest};
use crate::jmespath::{Error, go_values};
use crate::value::Value;
use crate::yaml;

/// Go ignores the spare bits of the last letter.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

functions! {
    base64_decode(String) -> String => base64_decode, "reads padded base64 as text";
    base64_encode(String) -> String => base64_encode, "writes text as padded base64";
    md5(String) -> String => hash::<md5::Md5>, "gives the MD5 digest, in hexadecimal";
    parse_json(String) -> Any => parse_json, "reads JSON text as a value";
    parse_yaml(String) -> Any => |it| yaml::parse_str(it.text(0)).map_err(|cause| it.error(cause)),
        "reads the first document of YAML text as a value";
    sha1(String) -> String => hash::<sha1::Sha1>, "gives the SHA-1 digest, in hexadecimal";
    sha256(String) -> String => hash::<sha2::Sha256>, "gives the SHA-256 digest, in hexadecimal";
    x509_decode(String) -> Object => |it| certificate::decode(it.text(0)).map_err(Error::Failed),
        "reads a PEM certificate or signing request that has an RSA key";
}

fn base64_encode(arguments: &Arguments<'_>) -> Returned {
    Ok(BASE64.encode(arguments.bytes(0)).into())
}

fn base64_decode(arguments: &Arguments<'_>) -> Returned {
    let text = arguments.text(0).replace(['\r', '\n'], "");
    match BASE64.decode(&text) {
        Ok(bytes) => Ok(String::from_utf8(bytes).map_or_else(
            |raw| {
                arguments.evaluator.has_go_values.set(true);
                go_values::from_bytes(raw.as_bytes()).into()
            },
            Value::from,
        )),
        Err(_) => {
            let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
            let place = text.bytes().position(|byte| !is_letter(&byte)).unwrap_or(text.len() - text.len() % 4);
            Err(Error::Failed(format!("illegal base64 data at input byte {place}")))
        }
    }
}

fn hash<D: Digest>(arguments: &Arguments<'_>) -> Returned {
    Ok(digest::hexadecimal::<D>(arguments.bytes(0)).into())
}

fn parse_json(arguments: &Arguments<'_>) -> Returned {
    Value::from_json(arguments.text(0)).map_err(|error| arguments.error(error))
}
