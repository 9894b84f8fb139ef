//! `hash`: digests of text, in hexadecimal.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::{Error, Val};
use crate::go::digest;

functions! {
    in Kyverno;
    "hash.md5(string) -> string" => hash::<md5::Md5>, "gives the MD5 digest, in hexadecimal", also("md5");
    "hash.sha1(string) -> string" => hash::<sha1::Sha1>, "gives the SHA-1 digest, in hexadecimal", also("sha1");
    "hash.sha256(string) -> string" => hash::<sha2::Sha256>, "gives the SHA-256 digest, in hexadecimal", also("sha256");
}

fn hash<D: sha2::Digest>(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    Ok(digest::hexadecimal::<D>(first_text(arguments, call)?).into())
}
