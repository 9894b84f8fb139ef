//! `yaml`: reads YAML text.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::json::with_doubles;
use crate::cel::{Error, Val};

functions! {
    in Kyverno;
    "yaml.parse(string) -> dyn" => parse, "reads YAML; every number becomes a double";
}

fn parse(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let value = crate::yaml::parse_str(first_text(arguments, call)?).map_err(Error::failed)?;
    Ok((&with_doubles(&value)).into())
}
