//! Loads what a run fixes for all of its requests: values, the user and prepared answers.

use std::path::PathBuf;

use crate::engine::{Answers, Settings, User, Values};
use crate::kube::Resource;
use crate::run::load;
use crate::source::Diagnostic;
use crate::value::Str;

pub(crate) const DEFAULT_NAMESPACE: &str = "default";

/// The settings of a run that starts now, before any flag has changed them.
pub(crate) fn starting_now(values: Values, answers: Answers, user: Option<User>) -> Settings {
    let (now, seed) = (jiff::Timestamp::now(), || fastrand::u64(..));
    Settings { values, answers, user, namespace: DEFAULT_NAMESPACE.into(), audit_warn: false, now, seed }
}

/// The flags that `apply` and `compare` make their settings from.
pub(crate) struct Sources {
    pub(crate) variables: Variables,
    pub(crate) context_file: Option<PathBuf>,
    pub(crate) user_file: Option<PathBuf>,
    pub(crate) namespace: Str,
    pub(crate) audit_warn: bool,
}

pub(crate) enum Variables {
    File(PathBuf),
    Assignments(Vec<String>),
}

pub(crate) struct Loaded {
    pub(crate) settings: Settings,
    /// What the context file adds to the cluster.
    pub(crate) existing: Vec<Resource>,
    /// False if a file was refused, and a default stands in for it.
    pub(crate) is_usable: bool,
}

impl Sources {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let values = if let Variables::File(path) = &self.variables { Some(path) } else { None };
        values.into_iter().chain(&self.context_file).chain(&self.user_file)
    }

    pub(crate) fn load(&self, problems: &mut Vec<Diagnostic>) -> Loaded {
        let values = match &self.variables {
            Variables::File(path) => load::single(path, Values::from_file),
            Variables::Assignments(assignments) => {
                let (values, notices) = Values::from_assignments(assignments);
                problems.extend(notices);
                Ok(values)
            }
        };
        let user = self.user_file.as_deref().map(|path| load::single(path, User::from_file)).transpose();
        let context = self.context_file.as_deref().map(|path| load::single(path, Answers::from_file)).transpose();
        let is_usable = values.is_ok() && user.is_ok() && context.is_ok();
        let (answers, existing) = or_default(context, problems).unwrap_or_default();
        let plain = starting_now(or_default(values, problems), answers, or_default(user, problems));
        let settings = Settings { namespace: self.namespace.clone(), audit_warn: self.audit_warn, ..plain };
        Loaded { settings, existing, is_usable }
    }
}

fn or_default<T: Default>(loaded: Result<T, Vec<Diagnostic>>, problems: &mut Vec<Diagnostic>) -> T {
    loaded.map_err(|own| problems.extend(own)).unwrap_or_default()
}
