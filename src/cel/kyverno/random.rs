//! `random`: text that a regular expression matches.

use crate::cel::function::{Call, Function, first_text, global};
use crate::cel::{Error, Val};
use crate::go::random_text;

pub(super) const FUNCTIONS: &[Function] =
    &[global("random", 0, random).up_to(1).impure(), global("random.random", 0, random).up_to(1).impure()];

fn random(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let pattern = if arguments.is_empty() { "[0-9a-z]{8}" } else { first_text(arguments, call)? };
    let text = random_text::matching(pattern).map_err(Error::failed)?;
    call.charge(text.len())?;
    Ok(text.into())
}
