//! `globalContext`: the data of a GlobalContextEntry.

use crate::cel::function::{Call, Function, global};
use crate::cel::{Error, Val};

pub(super) const FUNCTIONS: &[Function] =
    &[global("globalContext.Get", 1, get).up_to(2).impure(), global("globalContext.get", 1, get).up_to(2).impure()];

fn get(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (name, projection) = match arguments {
        [Val::String(name)] => (name, ""),
        [Val::String(name), Val::String(projection)] => (name, projection.as_str()),
        _ => return Err(Error::NoOverload),
    };
    Ok((&call.host.global_context(name, projection)?).into())
}
