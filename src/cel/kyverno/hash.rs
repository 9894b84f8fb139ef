//! `hash`: digests of text, in hexadecimal.

use crate::cel::function::{Call, Function, first_text, global};
use crate::cel::{Error, Val};
use crate::go::digest;

pub(super) const FUNCTIONS: &[Function] = &[
    global("md5", 1, hash::<md5::Md5>),
    global("hash.md5", 1, hash::<md5::Md5>),
    global("sha1", 1, hash::<sha1::Sha1>),
    global("hash.sha1", 1, hash::<sha1::Sha1>),
    global("sha256", 1, hash::<sha2::Sha256>),
    global("hash.sha256", 1, hash::<sha2::Sha256>),
];

fn hash<D: sha2::Digest>(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    Ok(digest::hexadecimal::<D>(first_text(arguments, call)?).into())
}
