//! Translates text and data that hold `{{ }}` variables.

use super::scope::Scope;
use super::term::Term;
use super::{Converted, Refusal};
use crate::value::Value;

/// `written` with its variables filled in, at any depth. It is a constant if it has none.
pub(super) fn translate(written: &Value, scope: &Scope<'_>) -> Converted<Term> {
    let _ = scope;
    if written.to_json().contains("{{") {
        Err(Refusal::new("this is not converted yet"))
    } else {
        Ok(Term::constant(written))
    }
}

/// The string that `term` becomes inside a longer text.
pub(super) fn to_text(term: &Term) -> Converted<crate::cel::Expr> {
    Ok(crate::cel::Expr::call("string", &[term.present().expr]))
}
