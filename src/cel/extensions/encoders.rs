//! The encoders extension.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine};

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};

functions! {
    in Extension;
    "base64.encode(bytes) -> string" => encode, "writes padded base64";
    "base64.decode(string) -> bytes" => decode, "reads base64, with or without padding";
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

fn encode(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::Bytes(bytes)] = args else { return Err(Error::NoOverload) };
    call.charge(bytes.len() / 7)?;
    Ok(BASE64.encode(bytes).into())
}

fn decode(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(text)] = args else { return Err(Error::NoOverload) };
    call.charge(text.len() / 10)?;
    let letters = text.replace(['\n', '\r'], "");
    let decoded = BASE64.decode(&letters).and_then(|bytes| {
        // Padding may be absent, but not partial.
        if letters.ends_with('=') && letters.len() % 4 != 0 { Err(DecodeError::InvalidPadding) } else { Ok(bytes) }
    });
    decoded.map(Val::from).map_err(|_| {
        // Upstream's last try is without padding, so `=` counts as a fault.
        let fault = text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"+/\n\r".contains(letter));
        let offset = fault.unwrap_or(text.len().saturating_sub(1));
        Error::failed(format_args!("illegal base64 data at input byte {offset}"))
    })
}
