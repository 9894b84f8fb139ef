//! The signature checks of an ImageValidatingPolicy. All that they verify is in a registry.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::value::Value;

functions! {
    in Kyverno;
    "verifyImageSignatures(string, list<dyn>) -> int" => count_signatures,
        "counts the attestors that have signed an image", impure;
    "verifyAttestationSignatures(string, string, list<dyn>) -> int" => count_signatures,
        "counts the attestors that have signed an attestation of an image", impure;
}

/// An entry of `attestors`. It tells the policy that a signature was asked for, since an expression may absorb the error.
#[derive(Debug)]
pub(crate) struct Attestor {
    pub(crate) spec: Value,
    pub(crate) is_asked: Arc<AtomicBool>,
}

impl Opaque for Attestor {
    fn type_name(&self) -> &'static str {
        "attestor"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some_and(|other| other.spec == self.spec)
    }

    fn to_value(&self) -> Value {
        self.spec.clone()
    }

    fn field(&self, name: &str) -> Option<Val> {
        self.spec.get(name).map(Val::from)
    }
}

fn count_signatures(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let ([Val::String(image), attestors] | [Val::String(image), Val::String(_), attestors]) = arguments else {
        return Err(Error::NoOverload);
    };
    let first = attestors.as_list().ok_or(Error::NoOverload)?.get(0).unwrap_or_default();
    if let Some(attestor) = first.downcast::<Attestor>() {
        attestor.is_asked.store(true, Ordering::Relaxed);
    }
    Err(Error::Offline(format!("the signatures of `{image}` need a registry").into()))
}
