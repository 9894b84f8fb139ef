//! `user`: the service account behind a user name.

use crate::cel::function::{Call, Function, first_text, global};
use crate::cel::{Error, Val};
use crate::value::object;

pub(super) const FUNCTIONS: &[Function] =
    &[global("parseServiceAccount", 1, parse), global("user.parseServiceAccount", 1, parse)];

/// Both fields are empty for a user who is no service account.
fn parse(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let account = first_text(arguments, call)?.strip_prefix("system:serviceaccount:");
    let (namespace, name) = account.and_then(|account| account.split_once(':')).unwrap_or_default();
    Ok((&object! { "Name" => name, "Namespace" => namespace }).into())
}
