//! Kubernetes' regex library.

use crate::cel::function::{Call, functions, limit};
use crate::cel::{Error, Val};

functions! {
    in Kubernetes;
    "<string>.find(regex) -> string" => find, "gives the first match, or an empty string";
    "<string>.findAll(regex, int?) -> list<string>" => find_all, "lists the matches, or at most so many";
}

fn illegal(cause: Error) -> Error {
    if let Error::Failed(cause) = cause { Error::failed(format_args!("Illegal regex: {cause}")) } else { cause }
}

fn find(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(text), Val::String(pattern)] = args else { return Err(Error::NoOverload) };
    call.charge((text.len() + pattern.len()) / 10)?;
    Ok(call.regex(pattern).map_err(illegal)?.matches(text).next().map_or("", |found| found.group(0)).into())
}

fn find_all(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(text), Val::String(pattern), rest @ ..] = args else { return Err(Error::NoOverload) };
    let most = limit(rest)?;
    call.charge((text.len() + pattern.len()) / 10)?;
    let regex = call.regex(pattern).map_err(illegal)?;
    regex.matches(text).take(most).map(|found| call.charge(1).map(|()| found.group(0).into())).collect()
}
