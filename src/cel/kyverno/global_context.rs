//! `globalContext`: the data of a GlobalContextEntry.

use crate::cel::function::{Call, functions};
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "globalContext.get(string, string?) -> dyn" => get,
        "gives the data of a GlobalContextEntry, or one of its projections", impure, also("globalContext.Get");
}

fn get(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (name, projection) = match arguments {
        [Val::String(name)] => (name, ""),
        [Val::String(name), Val::String(projection)] => (name, projection.as_str()),
        _ => return Err(Error::NoOverload),
    };
    Ok((&call.host.global_context(name, projection)?).into())
}
