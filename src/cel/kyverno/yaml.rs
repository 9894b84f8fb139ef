//! `yaml`: reads YAML text.

use super::json::with_doubles;
use crate::cel::function::{Call, Function, first_text, global};
use crate::cel::{Error, Val};

pub(super) const FUNCTIONS: &[Function] = &[global("yaml.parse", 1, parse)];

fn parse(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let value = crate::yaml::parse_str(first_text(arguments, call)?).map_err(Error::failed)?;
    Ok((&with_doubles(&value)).into())
}
