//! The JSON Patch library.

use crate::cel::function::{Call, Function, global};
use crate::cel::{Error, Val};

pub(super) const FUNCTIONS: &[Function] = &[global("jsonpatch.escapeKey", 1, escape_key)];

fn escape_key(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(key)] = args else { return Err(Error::NoOverload) };
    call.charge(key.len() / 5)?;
    Ok(key.replace('~', "~0").replace('/', "~1").into())
}
