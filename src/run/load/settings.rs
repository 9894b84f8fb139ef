//! Loads what a run fixes for all of its requests: values, the user, prepared answers and Kyverno's ConfigMap.

use std::path::PathBuf;

use crate::engine::{Answers, Exemptions, Settings, User, Values};
use crate::kube::Resource;
use crate::plan::Filter;
use crate::run::load;
use crate::run::load::unused_values::Given;
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Str, Value};

pub(crate) use crate::engine::DEFAULT_NAMESPACE;

/// The settings of a run that starts now, before any flag has changed them.
pub(crate) fn starting_now(values: Values, answers: Answers, user: Option<User>) -> Settings {
    Settings { answers, ..Settings::at(jiff::Timestamp::now(), || fastrand::u64(..), values, user) }
}

/// Decodes a values file, and keeps it as written.
pub(crate) fn values_of(document: &Value, origin: &Origin) -> Result<(Values, Given), Vec<Diagnostic>> {
    Ok((Values::from_file(document, origin)?, Given::Written(document.clone(), origin.clone(), Path::root())))
}

/// The flags that `apply` and `compare` make their settings from.
pub(crate) struct Sources {
    pub(crate) variables: Variables,
    pub(crate) context_file: Option<PathBuf>,
    pub(crate) user_file: Option<PathBuf>,
    pub(crate) namespace: Str,
    pub(crate) audit_warn: bool,
    pub(crate) as_cluster: bool,
    pub(crate) filter: Filter,
    pub(crate) kyverno_config: Option<PathBuf>,
}

pub(crate) enum Variables {
    File(PathBuf),
    Assignments(Vec<String>),
}

pub(crate) struct Loaded {
    pub(crate) settings: Settings,
    pub(crate) given: Given,
    /// What the context file adds to the cluster.
    pub(crate) existing: Vec<Resource>,
    /// False if a file was refused, and a default stands in for it.
    pub(crate) is_usable: bool,
}

impl Sources {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let values = if let Variables::File(path) = &self.variables { Some(path) } else { None };
        values.into_iter().chain(&self.context_file).chain(&self.user_file).chain(&self.kyverno_config)
    }

    pub(crate) fn load(&self, problems: &mut Vec<Diagnostic>) -> Loaded {
        let values = match &self.variables {
            Variables::File(path) => load::single_noting(path, problems, values_of),
            Variables::Assignments(assignments) => {
                let (values, notices) = Values::from_assignments(assignments);
                problems.extend(notices);
                Ok((values, Given::Assignments(assignments.clone())))
            }
        };
        let user =
            self.user_file.as_deref().map(|path| load::single_noting(path, problems, User::from_file)).transpose();
        let context = self
            .context_file
            .as_deref()
            .map(|path| load::single_noting(path, problems, Answers::from_file))
            .transpose();
        let config = self.kyverno_config.as_deref();
        let config = config.map(|path| load::single_noting(path, problems, Exemptions::from_file)).transpose();
        let is_usable = values.is_ok() && user.is_ok() && context.is_ok() && config.is_ok();
        let (exemptions, notices) = or_default(config, problems).unwrap_or_default();
        problems.extend(notices);
        let (answers, existing) = or_default(context, problems).unwrap_or_default();
        let (values, given) = or_default(values, problems);
        let plain = starting_now(values, answers, or_default(user, problems));
        let (namespace, filter) = (self.namespace.clone(), self.filter.clone());
        let settings = Settings {
            namespace,
            audit_warn: self.audit_warn,
            as_cluster: self.as_cluster,
            filter,
            exemptions,
            ..plain
        };
        Loaded { settings, given, existing, is_usable }
    }
}

fn or_default<T: Default>(loaded: Result<T, Vec<Diagnostic>>, problems: &mut Vec<Diagnostic>) -> T {
    loaded.map_err(|own| problems.extend(own)).unwrap_or_default()
}
