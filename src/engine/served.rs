//! Under `--as-cluster`, gives policies each object in the API server's form. The cluster itself keeps it as written.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::outcome::Change;
use super::searches::Searches;
use super::stored;
use super::trigger::Trigger;
use crate::cluster::{self, Form, ListQuery};
use crate::kube::Identity;
use crate::schema::server;
use crate::value::{List, Value};

/// The kinds that the server's form of other objects depends on.
pub(crate) const FORMING_KINDS: [&str; 2] = ["CustomResourceDefinition", "ServiceAccount"];

/// The server clears these from a new object, and keeps them on one that exists.
const LIVE_METADATA: [&str; 5] =
    ["uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"];

/// What has been worked out from listings, since the next trigger is likely to list the same.
#[derive(Default)]
pub(super) struct Listed {
    /// Each object with its server's form.
    forms: RwLock<FxHashMap<Identity, (Value, Value)>>,
    pub(super) searches: Searches,
}

impl Trigger<'_> {
    /// The server's form of a stored object, with what is wrong with it.
    pub(super) fn admit(&self, object: &Value) -> server::Admitted {
        let mut admitted = server::admit(object, self.cluster.snapshot());
        // An object that is written with these stands for one that exists.
        for (key, value) in object.field("metadata").entries() {
            if LIVE_METADATA.contains(&key.as_str()) && !value.is_null() {
                admitted.object.set(&["metadata", key], value.clone());
            }
        }
        admitted
    }

    /// What the server makes of an object that a mutation has just left.
    pub(super) fn default_again(&self, object: &Value) -> server::Admitted {
        server::default_again(object, self.cluster.snapshot())
    }

    /// An object of the cluster as policies see it.
    pub(super) fn served(&self, object: Value) -> Value {
        let is_object = || object.get("metadata").is_some();
        if self.settings.as_cluster && is_object() { self.admit(&object).object } else { object }
    }

    /// As `served`, for an object that the next trigger is likely to ask for too.
    pub(super) fn served_again(&self, object: &Value) -> Value {
        if !self.settings.as_cluster {
            return object.clone();
        }
        let (identity, forms) = (Identity::of(object), &self.listed.forms);
        let known = forms.read().unwrap_or_else(PoisonError::into_inner).get(&identity).cloned();
        known.filter(|(stored, _)| stored == object).map(|(_, served)| served).unwrap_or_else(|| {
            let served = self.admit(object).object;
            forms.write().unwrap_or_else(PoisonError::into_inner).insert(identity, (object.clone(), served.clone()));
            served
        })
    }

    pub(super) fn served_list(&self, query: ListQuery<'_>) -> List {
        let form: Form<'_> = &|object| self.served_again(object);
        self.cluster.list(&ListQuery { form: self.settings.as_cluster.then_some(form), ..query })
    }

    /// The answer to a GET, which may be an object or a list of them.
    pub(super) fn served_answer(&self, url_path: &str) -> Result<Value, cluster::Error> {
        let form: Form<'_> = &|object| self.served_again(object);
        let answer = self.cluster.get_path_as(url_path, self.settings.as_cluster.then_some(form))?;
        Ok(if answer.field("metadata").get("name").is_some() { self.served(answer) } else { answer })
    }

    /// `target` with a change that was made to it as policies see it.
    pub(super) fn changed_target(&self, target: &Value, Change { before, after }: Change) -> Value {
        if self.settings.as_cluster { stored::replay(target, &before, &after) } else { after }
    }
}
