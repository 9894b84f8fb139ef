//! What the libraries ask of the world outside the expression.

use super::Error;
use crate::kube::selector::Selector;
use crate::kube::{kinds, split_api_version};
use crate::value::{Str, Value, object};

/// The objects of one resource type, in one namespace or in all.
#[derive(Clone, Copy)]
pub(crate) struct Collection<'a> {
    pub(crate) api_version: &'a str,
    /// The plural, which a slash and a subresource may follow.
    pub(crate) resource: &'a str,
    pub(crate) namespace: &'a str,
}

/// The defaults answer as an empty cluster with no network does.
pub(crate) trait Host {
    fn now(&self) -> jiff::Timestamp;

    /// A new seed, for one call of `random`.
    fn seed(&self) -> u64;

    /// The namespace that a namespaced policy is confined to. Empty for any other policy.
    fn policy_namespace(&self) -> &str {
        ""
    }

    /// Null if there is no such object.
    fn get(&self, _from: Collection<'_>, _name: &str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    /// A map with the objects in `items`.
    fn list(&self, _from: Collection<'_>, _labels: &Selector) -> Result<Value, Error> {
        Ok(object! { "items" => Vec::new() })
    }

    fn post(&self, to: Collection<'_>, _object: &Value) -> Result<Value, Error> {
        Err(Error::unanswered("POST", &to.path()))
    }

    fn plural(&self, api_version: &str, kind: &str) -> Str {
        kinds::plural(split_api_version(api_version).0, kind).into()
    }

    /// Null if there is no such entry.
    fn global_context(&self, _name: &str, _projection: &str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    /// What a registry would say of the image.
    fn image_data(&self, _reference: &str) -> Option<&Value> {
        None
    }

    /// The status and body that are prepared for this call.
    fn response(&self, _method: &str, _url: &str) -> Option<(i64, &Value)> {
        None
    }

    /// Takes an object that a GeneratingPolicy makes.
    fn generate(&self, _namespace: &str, _object: Value) -> Result<(), Error> {
        Err(Error::failed("only a GeneratingPolicy can generate resources"))
    }

    /// From the `spec` of a SubjectAccessReview to its `status`.
    fn authorize(&self, _review: &Value) -> Value {
        object! { "allowed" => false }
    }
}

impl Collection<'_> {
    /// Where the API server serves it.
    pub(crate) fn path(&self) -> String {
        let Self { api_version, resource, namespace } = self;
        let root = if api_version.contains('/') { "apis" } else { "api" };
        let scope = if namespace.is_empty() { "" } else { "/namespaces/" };
        format!("/{root}/{api_version}{scope}{namespace}/{resource}")
    }
}

impl Error {
    /// For an HTTP call that has no prepared response.
    pub(crate) fn unanswered(method: &str, url: &str) -> Self {
        let remedy = "put its response in `apiCallResponses` of a `--context-file`";
        Self::Offline(format!("`{method} {url}` needs a network; {remedy}").into())
    }
}
