//! Answers CEL's libraries from the cluster state and the prepared answers.

use super::Frame;
use crate::cel::{Collection, Error, Host};
use crate::cluster::ListQuery;
use crate::engine::{global_context, rbac};
use crate::jmespath::Root;
use crate::kube::selector::Selector;
use crate::kube::{Identity, split_api_version};
use crate::value::{Str, Value, object};

impl Host for Frame<'_> {
    fn now(&self) -> jiff::Timestamp {
        self.request.trigger.now()
    }

    fn seed(&self) -> u64 {
        self.request.trigger.seed()
    }

    fn policy_namespace(&self) -> &str {
        &self.rule.policy.namespace
    }

    fn get(&self, from: Collection<'_>, name: &str) -> Result<Value, Error> {
        let (trigger, cluster) = (self.request.trigger, self.request.trigger.cluster);
        if name.is_empty() {
            return Err(Error::failed("failed to get resource: name is required"));
        }
        if let Some((resource, subresource)) = from.resource.split_once('/') {
            let path = format!("{}/{name}/{subresource}", Collection { resource, ..from }.path());
            return Ok(trigger.served(cluster.get_path(&path).unwrap_or_default()));
        }
        let Some(kind) = self.kind_in(from) else { return Ok(Value::Null) };
        let (api_version, namespace) = (from.api_version.into(), from.namespace.into());
        Ok(trigger
            .served(cluster.get(&Identity { api_version, kind, namespace, name: name.into() }).unwrap_or_default()))
    }

    fn list(&self, from: Collection<'_>, labels: &Selector) -> Result<Value, Error> {
        let Collection { api_version, namespace, .. } = from;
        let kind = self.kind_in(from).ok_or_else(|| {
            Error::failed(format_args!(
                "failed to list resource: the server could not find the requested resource `{}`; \
                 add a custom resource's definition with `--cluster-state`",
                from.path()
            ))
        })?;
        let query = ListQuery { api_version, kind: &kind, namespace, labels: Some(labels), ..ListQuery::default() };
        let items = Value::List(self.request.trigger.served_list(query));
        Ok(object! { "apiVersion" => api_version, "kind" => format!("{kind}List"), "items" => items })
    }

    fn post(&self, to: Collection<'_>, object: &Value) -> Result<Value, Error> {
        let path = to.path();
        match self.response("POST", &path) {
            Some((200..300, body)) => return Ok(body.clone()),
            Some((status, _)) => {
                return Err(Error::failed(format_args!("failed to create resource: HTTP {status} from `POST {path}`")));
            }
            None => {}
        }
        if !matches!(
            (split_api_version(to.api_version).0, to.resource),
            ("authorization.k8s.io", "subjectaccessreviews" | "localsubjectaccessreviews")
        ) {
            return Err(Error::unanswered("POST", &path));
        }
        let mut review = object.clone();
        review.set(&["status"], self.authorize(object.field("spec")));
        Ok(review)
    }

    fn plural(&self, api_version: &str, kind: &str) -> Str {
        self.request.trigger.cluster.snapshot().plural(split_api_version(api_version).0, kind)
    }

    fn global_context(&self, name: &str, projection: &str) -> Result<Value, Error> {
        let found = global_context::resolve(name, projection, self.request.trigger);
        // Upstream quirk: in CEL, an entry that does not exist is null.
        Ok(found.map_err(|cause| cause.within("failed to get global reference"))?.unwrap_or_default())
    }

    fn image_data(&self, reference: &str) -> Option<&Value> {
        let trigger = self.request.trigger;
        let data = trigger.settings.answers.image(reference);
        if data.is_none() {
            trigger.missing_image.set(Some(reference.into()));
        }
        data
    }

    fn response(&self, method: &str, url: &str) -> Option<(i64, &Value)> {
        self.request.trigger.settings.answers.http(method, url).map(|response| (response.status, &response.body))
    }

    fn generate(&self, namespace: &str, object: Value) -> Result<(), Error> {
        self.generated.borrow_mut().push((namespace.to_owned(), object));
        Ok(())
    }

    fn authorize(&self, review: &Value) -> Value {
        rbac::review(review, self.request.trigger.cluster)
    }
}

impl Frame<'_> {
    /// The kind of the objects. A cluster-wide kind is not served inside a namespace.
    fn kind_in(&self, collection: Collection<'_>) -> Option<Str> {
        let (cluster, group) = (self.request.trigger.cluster, split_api_version(collection.api_version).0);
        let kind = cluster.kind_of(group, collection.resource)?;
        (collection.namespace.is_empty() || cluster.snapshot().is_namespaced(group, &kind)).then_some(kind)
    }
}
