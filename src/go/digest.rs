//! Digests of text, as Kyverno's hash functions print them.

pub(crate) fn hexadecimal<D: sha2::Digest>(text: impl AsRef<[u8]>) -> String {
    let digest = D::digest(text);
    let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
