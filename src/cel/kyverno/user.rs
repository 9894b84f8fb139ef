//! `user`: the service account behind a user name.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::{Error, Val};
use crate::value::object;

functions! {
    in Kyverno;
    "user.parseServiceAccount(string) -> ServiceAccount" => parse,
        "gives the `Namespace` and `Name` in a user name; both are empty if it is no service account",
        also("parseServiceAccount");
}

/// Both fields are empty for a user who is no service account.
fn parse(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let account = first_text(arguments, call)?.strip_prefix("system:serviceaccount:");
    let (namespace, name) = account.and_then(|account| account.split_once(':')).unwrap_or_default();
    Ok((&object! { "Name" => name, "Namespace" => namespace }).into())
}
