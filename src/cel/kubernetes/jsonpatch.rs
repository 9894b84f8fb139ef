//! The JSON Patch library.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};

functions! {
    in Kubernetes;
    "jsonpatch.escapeKey(string) -> string" => escape_key, "escapes `~` and `/`, for a key in the path of a JSON Patch";
}

fn escape_key(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(key)] = args else { return Err(Error::NoOverload) };
    call.charge(key.len() / 5)?;
    Ok(key.replace('~', "~0").replace('/', "~1").into())
}
