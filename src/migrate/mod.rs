//! Turns the model of a classic policy into CEL policies that do the same, or says why a rule has no such form.

mod cleanup;
mod conditions;
mod context;
mod difference;
mod draft;
mod exception;
mod generate;
mod images;
mod mutate;
mod operand;
mod pattern;
mod pod_security;
mod policy;
mod probes;
mod proof;
mod query;
mod required;
mod scope;
mod template;
mod term;
mod validate;

pub(crate) use difference::has_acted;
pub(crate) use exception::convert_exception;
pub(crate) use policy::convert_apart;
pub(crate) use probes::{PROBE_NAME, Probe};
pub(crate) use proof::{Bench, Proof, prove};

use crate::policy::model::{AtSite, Sited};
use crate::value::{Path, Str, Value};

/// What has become of one policy.
#[derive(Default)]
pub(crate) struct Migration {
    pub(crate) policies: Vec<Migrated>,
    /// Each rule that is not converted, by its name.
    pub(crate) refusals: Vec<(Str, Refusal)>,
}

/// A new policy.
pub(crate) struct Migrated {
    pub(crate) document: Value,
    /// The names of the rules that it stands for, as they are written.
    pub(crate) rules: Vec<Str>,
}

/// Why a part of a rule has no faithful translation.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// A clause in lower case, such as "CEL has no function like `time_to_cron`".
    pub(crate) reason: String,
    /// The part to blame, once that is known.
    pub(crate) path: Option<Path>,
}

pub(crate) type Converted<T> = Result<T, Refusal>;

impl Refusal {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), path: None }
    }

    /// Blames `part`, unless something inside it is blamed already.
    pub(crate) fn at(self, part: &dyn AtSite) -> Self {
        Self { path: self.path.or_else(|| Some(part.path())), ..self }
    }
}
