//! Translates JMESPath.

use super::scope::Scope;
use super::term::Term;
use super::{Converted, Refusal};

/// The value of the JMESPath `text`, on `current` or else on the rule's variables.
pub(super) fn translate(text: &str, current: Option<&Term>, scope: &Scope<'_>) -> Converted<Term> {
    let _ = (text, current, scope);
    Err(Refusal::new("this is not converted yet"))
}
