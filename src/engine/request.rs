//! Builds the admission request that one policy sees for one resource. Both families read it from here.

use std::cell::OnceCell;

use super::dotted::{key_parts, merge_at};
use super::error::RuleError;
use super::images;
use super::settings::User;
use super::trigger::Trigger;
use crate::value::{Map, Value, object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    pub(crate) const ALL: [Self; 3] = [Self::Create, Self::Update, Self::Delete];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

/// The fields of `request` for each family, in the order that it sees them. `Request::field` has their values.
const CLASSIC_FIELDS: [&str; 7] =
    ["object", "namespace", "operation", "oldObject", "userInfo", "roles", "clusterRoles"];
const CEL_FIELDS: [&str; 15] = [
    "uid",
    "kind",
    "resource",
    "subResource",
    "requestKind",
    "requestResource",
    "requestSubResource",
    "name",
    "namespace",
    "operation",
    "userInfo",
    "object",
    "oldObject",
    "dryRun",
    "options",
];

#[derive(Clone)]
pub(super) struct Request<'a> {
    pub(super) trigger: &'a Trigger<'a>,
    pub(super) operation: Operation,
    pub(super) user: Option<&'a User>,
    /// Null for a DELETE.
    pub(super) object: Value,
    /// Null for a CREATE.
    pub(super) old_object: Value,
    /// What a classic rule reads: `request`, the service account, and the given values.
    pub(super) variables: Value,
    /// Upstream quirk: `images` describes the object as the policy got it, before the policy's own mutations.
    image_source: Value,
    images: OnceCell<Result<Value, RuleError>>,
    /// The request as CEL reads it, once that is needed.
    admission: OnceCell<Value>,
}

impl<'a> Request<'a> {
    pub(super) fn new(trigger: &'a Trigger<'a>, object: &Value, values: &Map) -> Self {
        let Trigger { settings, identity, background, cluster, .. } = *trigger;
        let given = || {
            Operation::ALL
                .into_iter()
                .find(|own| values.get("request.operation").is_some_and(|name| name.text() == own.name()))
        };
        let operation = match background {
            Some(Value::Map(_)) => Operation::Update,
            Some(_) => Operation::Create,
            None => given().unwrap_or(Operation::Create),
        };
        // With nothing in the cluster state, an object is its own old object, as upstream.
        let existing = || background.cloned().or_else(|| cluster.snapshot().existing_object(identity));
        let (object, old_object) = match operation {
            Operation::Create => (object.clone(), Value::Null),
            Operation::Update => (object.clone(), existing().unwrap_or_else(|| object.clone())),
            Operation::Delete => (Value::Null, object.clone()),
        };
        let mut request = Self {
            trigger,
            operation,
            user: settings.user.as_ref().filter(|user| !user.is_anonymous()),
            object,
            old_object,
            variables: Value::Null,
            image_source: Value::Null,
            images: OnceCell::new(),
            admission: OnceCell::new(),
        };
        request.variables = request.classic_variables(values);
        // The values may have changed an object, but they add none that the operation lacks.
        let given = request.variables.field("request");
        for (key, side) in [("object", &mut request.object), ("oldObject", &mut request.old_object)] {
            if !side.is_null() {
                *side = given.field(key).clone();
            }
        }
        request.image_source = request.object.clone();
        request
    }

    /// One field of the AdmissionRequest. Null if it has none.
    fn field(&self, name: &str) -> Value {
        let Trigger { settings, identity, group, version, kind, subresource, .. } = *self.trigger;
        match name {
            "uid" => "".into(),
            "kind" | "requestKind" => object! { "group" => group, "version" => version, "kind" => kind },
            "resource" | "requestResource" => {
                object! { "group" => group, "version" => version, "resource" => self.trigger.plural() }
            }
            "subResource" | "requestSubResource" => subresource.into(),
            "name" => self.subject().field("metadata").field("name").text().into(),
            "namespace" => identity.namespace.clone().into(),
            "operation" => self.operation.name().into(),
            "userInfo" | "roles" | "clusterRoles" => {
                settings.user.as_ref().map(|user| user.fields.field(name).clone()).unwrap_or_default()
            }
            "object" => self.object.clone(),
            "oldObject" => self.old_object.clone(),
            "dryRun" => false.into(),
            _ => Value::Null,
        }
    }

    fn classic_variables(&self, values: &Map) -> Value {
        let fields = CLASSIC_FIELDS.into_iter().map(|name| (name, self.field(name)));
        let present = fields.filter(|(name, value)| *name == "object" || !value.is_null());
        let mut variables = object! { "request" => present.map(|(name, value)| (name.into(), value)).collect::<Map>() };
        if let Some((namespace, name)) = self.trigger.settings.user.as_ref().map(User::service_account) {
            variables.set(&["serviceAccountName"], name.into());
            variables.set(&["serviceAccountNamespace"], namespace.into());
        }
        // What the values say of the user's request does not hold for Kyverno's own.
        let holds = |key: &str| self.trigger.background.is_none() || !key.starts_with("request.");
        for (key, value) in values.entries().iter().filter(|(key, _)| holds(key)) {
            merge_at(&mut variables, &key_parts(key), value);
        }
        variables
    }

    /// CEL's `request`. As in its JSON form, an empty name, namespace or subresource is absent.
    pub(super) fn admission(&self) -> &Value {
        let present = |name: &str| match self.field(name) {
            Value::String(text) if text.is_empty() && name != "uid" => None,
            Value::Null if name == "userInfo" => Some((name.into(), Map::new().into())),
            value => Some((name.into(), value)),
        };
        self.admission.get_or_init(|| CEL_FIELDS.into_iter().filter_map(present).collect::<Map>().into())
    }

    /// The object that the request is about, also when it is being deleted.
    pub(super) fn subject(&self) -> &Value {
        if self.object.is_null() { &self.old_object } else { &self.object }
    }

    pub(super) fn set_object(&mut self, object: Value) {
        self.variables.set(&["request", "object"], object.clone());
        self.object = object;
        self.admission.take();
    }

    /// The request that would have created the old object.
    pub(super) fn creation_of_old_object(&self) -> Self {
        let mut request = Self { operation: Operation::Create, old_object: Value::Null, ..self.clone() };
        request.set_object(self.old_object.clone());
        request.variables.set(&["request", "oldObject"], Map::new().into());
        request.variables.set(&["request", "operation"], Operation::Create.name().into());
        request
    }

    /// The `images` variable. It is null if there are none.
    pub(super) fn images(&self) -> &Result<Value, RuleError> {
        self.images.get_or_init(|| {
            let mut images = self.variables.field("images").clone();
            let found = images::of_containers(&self.image_source)?;
            if !found.is_empty() {
                merge_at(&mut images, &[], &found.into());
            }
            Ok(images)
        })
    }
}
