//! Builds the admission request that one policy sees for one resource. Both families read it from here.

use std::cell::OnceCell;

use super::dotted::{key_parts, merge_at};
use super::error::RuleError;
use super::images;
use super::settings::User;
use super::trigger::Trigger;
use crate::kube::conversion::{GroupVersion, convert};
use crate::value::{Map, Str, Value, object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

impl Operation {
    pub(crate) const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }

    /// `request.options`, for a client that sets none.
    fn options(self) -> Value {
        let kind = match self {
            Self::Create => "CreateOptions",
            Self::Update => "UpdateOptions",
            Self::Delete => "DeleteOptions",
            Self::Connect => return Value::Null,
        };
        object! { "apiVersion" => "meta.k8s.io/v1", "kind" => kind }
    }
}

/// The fields of an AdmissionRequest, those that rules read most coming first. `Request::field` has their values.
const FIELDS: [&str; 15] = [
    "object",
    "operation",
    "namespace",
    "oldObject",
    "userInfo",
    "name",
    "uid",
    "kind",
    "resource",
    "subResource",
    "requestKind",
    "requestResource",
    "requestSubResource",
    "dryRun",
    "options",
];
/// What Kyverno adds for classic rules.
const ROLE_FIELDS: [&str; 2] = ["roles", "clusterRoles"];

#[derive(Clone)]
pub(super) struct Request<'a> {
    pub(super) trigger: &'a Trigger<'a>,
    pub(super) operation: Operation,
    operation_name: Value,
    pub(super) user: Option<&'a User>,
    /// Null for a DELETE.
    pub(super) object: Value,
    /// Null for a CREATE or a CONNECT.
    pub(super) old_object: Value,
    /// The object whose labels an `objectSelector` reads, if that is not `object`.
    pub(super) selected: Option<Value>,
    /// Set if it has been converted for a policy that names another version than the one that was sent.
    converted_to: Option<&'a GroupVersion>,
    variables: OnceCell<Value>,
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
        let existing = || existing().map(|object| trigger.served(object));
        let (object, old_object) = match operation {
            Operation::Create | Operation::Connect => (object.clone(), Value::Null),
            Operation::Update => (object.clone(), existing().unwrap_or_else(|| object.clone())),
            Operation::Delete => (Value::Null, object.clone()),
        };
        let mut request = Self {
            trigger,
            operation,
            operation_name: Str::new_static(operation.name()).into(),
            user: settings.user.as_ref().filter(|user| !user.is_anonymous()),
            object,
            old_object,
            selected: None,
            converted_to: None,
            variables: OnceCell::new(),
            image_source: Value::Null,
            images: OnceCell::new(),
            admission: OnceCell::new(),
        };
        if !values.is_empty() {
            let variables = request.classic_variables(values);
            // The values may have changed an object, but they add none that the operation lacks.
            for (key, side) in [("object", &mut request.object), ("oldObject", &mut request.old_object)] {
                if !side.is_null() {
                    *side = variables.field("request").field(key).clone();
                }
            }
            request.variables = variables.into();
        }
        request.image_source = request.object.clone();
        request
    }

    /// One field of the AdmissionRequest. Null if it has none, as for an empty name or subresource.
    fn field(&self, name: &str) -> Value {
        let Trigger { settings, identity, subresource, .. } = *self.trigger;
        let sent = (self.trigger.group, self.trigger.version);
        let unless_empty = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
        let own_name = || self.subject().field("metadata").field("name").text();
        let kind = |of_resource| {
            // A subresource's object has a kind of its own, such as `Scale`.
            let is_own = !subresource.is_empty() && identity.kind != self.trigger.kind;
            let (group, version) = if is_own { (identity.group(), identity.version()) } else { of_resource };
            object! { "group" => group, "version" => version, "kind" => identity.kind.clone() }
        };
        let resource = |(group, version): (&str, &str)| {
            object! { "group" => group, "version" => version, "resource" => self.trigger.plural() }
        };
        match name {
            "uid" => "".into(),
            "kind" => kind(self.group_version()),
            "requestKind" => kind(sent),
            "resource" => resource(self.group_version()),
            "requestResource" => resource(sent),
            "subResource" | "requestSubResource" => unless_empty(subresource),
            "name" => unless_empty(own_name()),
            "namespace" => unless_empty(if self.trigger.is_for_namespace() { own_name() } else { &identity.namespace }),
            "operation" => self.operation.name().into(),
            "userInfo" | "roles" | "clusterRoles" => {
                settings.user.as_ref().map(|user| user.fields.field(name).clone()).unwrap_or_default()
            }
            "object" => self.object.clone(),
            "oldObject" => self.old_object.clone(),
            "dryRun" => false.into(),
            "options" => self.operation.options(),
            _ => Value::Null,
        }
    }

    /// The group and version of the resource, as the policy gets it.
    pub(super) fn group_version(&self) -> (&str, &str) {
        self.converted_to.map_or((self.trigger.group, self.trigger.version), GroupVersion::parts)
    }

    /// What a classic rule reads: `request`, the service account, and the given values.
    pub(super) fn variables(&self) -> &Value {
        self.variables.get_or_init(|| self.classic_variables(&Map::new()))
    }

    /// A field of a classic rule's `request`, if it is one of those that most rules read. The others need not be built then.
    pub(super) fn classic_field(&self, name: &str) -> Option<&Value> {
        match name {
            _ if self.variables.get().is_some() => None,
            "object" => Some(&self.object),
            "operation" => Some(&self.operation_name),
            _ => None,
        }
    }

    fn classic_variables(&self, values: &Map) -> Value {
        let present = |name: &'static str| match (name, self.field(name)) {
            // Upstream quirk: in its CLI, a cluster-scoped object has the empty namespace.
            ("namespace", Value::Null) => Some((Str::new_static(name), "".into())),
            (_, Value::Null) if !matches!(name, "object" | "oldObject" | "options") => None,
            (_, value) => Some((Str::new_static(name), value)),
        };
        let mut fields = Vec::with_capacity(FIELDS.len() + ROLE_FIELDS.len());
        fields.extend(FIELDS.into_iter().chain(ROLE_FIELDS).filter_map(present));
        let mut variables = object! { "request" => Map::from_drain(fields.drain(..)) };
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
        let present = |name: &'static str| match (name, self.field(name)) {
            ("userInfo", Value::Null) => Some((Str::new_static(name), Map::new().into())),
            (_, Value::Null) if !matches!(name, "object" | "oldObject" | "options") => None,
            (_, value) => Some((Str::new_static(name), value)),
        };
        self.admission.get_or_init(|| FIELDS.into_iter().filter_map(present).collect::<Map>().into())
    }

    /// The object that the request is about, also when it is being deleted.
    pub(super) fn subject(&self) -> &Value {
        if self.object.is_null() { &self.old_object } else { &self.object }
    }

    /// The uid of that object, or `""`. A manifest has none, but the object that it stands for may.
    pub(super) fn subject_uid(&self) -> Str {
        let uid_of = |object: &Value| object.field("metadata").field("uid").as_str().map(Str::new);
        let existing = || uid_of(&self.trigger.cluster.snapshot().existing_object(self.trigger.identity)?);
        uid_of(self.subject()).or_else(existing).unwrap_or_default()
    }

    pub(super) fn set_object(&mut self, object: Value) {
        if let Some(variables) = self.variables.get_mut() {
            variables.set(&["request", "object"], object.clone());
        }
        self.object = object;
        self.admission.take();
    }

    /// The same request, with the old object in place of the new one.
    pub(super) fn with_old_object(&self) -> Self {
        let mut request = self.clone();
        request.set_object(self.old_object.clone());
        request
    }

    /// The request that would have created the old object.
    pub(super) fn creation_of_old_object(&self) -> Self {
        self.creation_of(&self.old_object)
    }

    pub(super) fn creation_of(&self, object: &Value) -> Self {
        let mut variables = self.variables().clone();
        variables.set(&["request", "oldObject"], Map::new().into());
        variables.set(&["request", "operation"], Operation::Create.name().into());
        variables.set(&["request", "options"], Operation::Create.options());
        let (operation, variables) = (Operation::Create, variables.into());
        let mut request = Self { operation, old_object: Value::Null, variables, ..self.clone() };
        request.set_object(object.clone());
        request
    }

    /// The request as the API server hands it to a CEL policy that names the version `to`.
    pub(super) fn converted(&self, to: &'a GroupVersion) -> Self {
        let from = self.group_version();
        let [object, old_object] = [&self.object, &self.old_object].map(|side| convert(side, from, to.parts()));
        Self { object, old_object, converted_to: Some(to), admission: OnceCell::new(), ..self.clone() }
    }

    /// The `images` variable. It is null if there are none.
    pub(super) fn images(&self) -> &Result<Value, RuleError> {
        self.images.get_or_init(|| {
            let mut images = self.variables.get().map(|given| given.field("images").clone()).unwrap_or_default();
            let found = images::of_containers(&self.image_source)?;
            if !found.is_empty() {
                merge_at(&mut images, &[], &found.into());
            }
            Ok(images)
        })
    }
}
