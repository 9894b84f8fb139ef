//! `gzip`: compresses text, and reads it back.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, MultiGzDecoder};

use crate::cel::function::{Call, first_text, functions};
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "gzip.compress(dyn) -> bytes" => compress, "compresses a string";
    "gzip.decompress(bytes) -> string" => decompress, "unpacks compressed text";
}

fn compress(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut packed = Vec::new();
    let mut encoder = GzEncoder::new(first_text(arguments, call)?.as_bytes(), Compression::default());
    encoder.read_to_end(&mut packed).map_err(Error::failed)?;
    Ok(packed.into())
}

fn decompress(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::Bytes(packed)] = arguments else { return Err(Error::NoOverload) };
    // A little more than the budget pays for, so that text which is cut short is never returned.
    let most = (call.budget.0.get() as u64).saturating_add(1).saturating_mul(10);
    let mut text = Vec::new();
    let outcome = MultiGzDecoder::new(packed.as_slice()).take(most).read_to_end(&mut text);
    call.charge(text.len() / 10)?;
    outcome.map_err(|cause| Error::failed(format_args!("gzip: {cause}")))?;
    Ok(String::from_utf8_lossy(&text).as_ref().into())
}
