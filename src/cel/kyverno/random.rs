//! `random`: text that a regular expression matches.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::{Error, Val};
use crate::go::random_text;

functions! {
    in Kyverno;
    "random.random(string?) -> string" => random,
        "makes up text that matches a POSIX regular expression, by default `[0-9a-z]{8}`; not fit for secrets",
        impure, also("random");
}

fn random(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let pattern = if arguments.is_empty() { "[0-9a-z]{8}" } else { first_text(arguments, call)? };
    let text = random_text::matching(pattern, call.host.seed()).map_err(Error::failed)?;
    call.charge(text.len())?;
    Ok(text.into())
}
