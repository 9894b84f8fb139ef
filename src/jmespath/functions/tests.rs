//! Runs the cases of the functions, and holds the declarations to them.

use std::cell::RefCell;

use super::{Function, Returned, Type, names};
use crate::jmespath::ast::Node;
use crate::jmespath::go_values;
use crate::jmespath::tests::{check, evaluate};
use crate::value::Value;

thread_local! {
    static ANSWERED: RefCell<Vec<&'static str>> = RefCell::default();
}

/// Sees every call in a unit test. Any function may give null, for "no such value".
pub(super) fn note_call(function: &Function, returned: &Returned) {
    let Ok(value) = returned else { return };
    let value = go_values::settled(value);
    let is_declared = match (function.returns, &value) {
        (_, Value::Null) | (Type::Bool, Value::Bool(_)) => true,
        (declared, value) => declared.admits(value, &Node::Current),
    };
    assert!(is_declared, "{} gave {value:?}", function.signature());
    ANSWERED.with_borrow_mut(|answered| answered.push(function.name));
}

#[test]
fn every_function_has_a_case() {
    check(include_str!("../../../testdata/jmespath/functions.txt"));
    let certificate = include_str!("../../../testdata/x509/certificate.pem");
    assert_eq!(evaluate(&format!("x509_decode('{certificate}').PublicKey.E")).unwrap().to_json(), "65537");
    let answered = ANSWERED.take();
    let untested: Vec<_> = names().filter(|name| !answered.contains(name)).collect();
    assert!(untested.is_empty(), "no case in testdata/jmespath/ gets a value from {untested:?}");
}

#[test]
fn a_host_name_is_not_looked_up() {
    let undecided = evaluate("[is_external_url('https://web.example')][]").unwrap_err();
    assert!(undecided.to_string().contains("needs a DNS lookup"));
}
