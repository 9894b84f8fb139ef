//! The admission request that one policy sees for one resource.

use std::cell::{Cell, OnceCell};

use super::dotted::{key_parts, merge_at};
use super::explanation::Trace;
use super::images;
use super::settings::{Settings, User};
use crate::cluster::Client;
use crate::kube::Identity;
use crate::value::{Map, Str, Value, object};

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

/// What the requests for one resource have in common.
pub(super) struct Trigger<'a> {
    pub(super) settings: &'a Settings,
    pub(super) identity: &'a Identity,
    /// For a subresource, group, version and kind are those of its parent.
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    pub(super) kind: &'a str,
    pub(super) subresource: &'a str,
    pub(super) cluster: &'a Client<'a>,
    /// Set if the request is Kyverno's own and not the user's: the object that it replaces, or null.
    background: Option<&'a Value>,
    namespace: OnceCell<Value>,
    plural: OnceCell<Str>,
    pub(super) trace: Trace,
    /// An image that a CEL policy asked a registry for, and that no context file describes.
    pub(super) missing_image: Cell<Option<Str>>,
}

impl<'a> Trigger<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        identity: &'a Identity,
        background: Option<&'a Value>,
        cluster: &'a Client<'a>,
    ) -> Self {
        let (group, version, kind, subresource) = match settings.values.subresource(identity) {
            Some((parent, name)) => {
                (parent.field("group").text(), parent.field("version").text(), parent.field("kind").text(), name)
            }
            None => (identity.group(), identity.version(), identity.kind.as_str(), ""),
        };
        Self {
            settings,
            identity,
            group,
            version,
            kind,
            subresource,
            cluster,
            background,
            namespace: OnceCell::new(),
            plural: OnceCell::new(),
            trace: Trace::default(),
            missing_image: Cell::default(),
        }
    }

    /// The resource's Namespace object, from the values file or else the cluster. Null if neither has it.
    pub(super) fn namespace(&self) -> &Value {
        self.namespace.get_or_init(|| {
            let name = &self.identity.namespace;
            let identity = Identity {
                api_version: "v1".into(),
                kind: "Namespace".into(),
                namespace: "".into(),
                name: name.clone(),
            };
            let in_cluster = || self.cluster.get(&identity).ok();
            self.settings.values.namespace(name).cloned().or_else(in_cluster).unwrap_or_default()
        })
    }

    pub(super) fn plural(&self) -> &str {
        self.plural.get_or_init(|| self.cluster.snapshot().plural(self.group, self.kind))
    }

    pub(super) fn namespace_labels(&self) -> &Value {
        self.namespace().field("metadata").field("labels")
    }
}

#[derive(Clone)]
pub(super) struct Request<'a> {
    pub(super) trigger: &'a Trigger<'a>,
    pub(super) operation: Operation,
    pub(super) user: Option<&'a User>,
    /// Null for a DELETE.
    pub(super) object: Value,
    /// Null for a CREATE.
    pub(super) old_object: Value,
    /// `request`, the service account, and the given values.
    pub(super) variables: Value,
    /// Upstream quirk: `images` describes the object as the policy got it, before the policy's own mutations.
    image_source: Value,
    images: OnceCell<Result<Value, String>>,
    /// The request as CEL reads it, once that is needed.
    pub(super) admission: OnceCell<Value>,
}

impl<'a> Request<'a> {
    pub(super) fn new(trigger: &'a Trigger<'a>, object: &Value, values: &Map) -> Self {
        let operation = match (trigger.background, values.get("request.operation").map(Value::text)) {
            (Some(Value::Map(_)), _) | (None, Some("UPDATE")) => Operation::Update,
            (None, Some("DELETE")) => Operation::Delete,
            _ => Operation::Create,
        };
        let mut request = object! {
            "object" => if operation == Operation::Delete { Value::Null } else { object.clone() },
            "namespace" => trigger.identity.namespace.clone(),
            "operation" => operation.name(),
        };
        if operation != Operation::Create {
            // With nothing in the cluster state, an object is its own old object, as upstream.
            let existing = (operation == Operation::Update).then(|| {
                trigger.background.cloned().or_else(|| trigger.cluster.snapshot().existing_object(trigger.identity))
            });
            request.set(&["oldObject"], existing.flatten().unwrap_or_else(|| object.clone()));
        }
        let mut variables = object! { "request" => request };
        let user = trigger.settings.user.as_ref();
        if let Some(user) = user {
            let (namespace, name) = user.service_account();
            merge_at(&mut variables, &["request"], &user.fields);
            variables.set(&["serviceAccountName"], name.into());
            variables.set(&["serviceAccountNamespace"], namespace.into());
        }
        // What the values say of the user's request does not hold for Kyverno's own.
        let holds = |key: &str| trigger.background.is_none() || !key.starts_with("request.");
        for (key, value) in values.entries().iter().filter(|(key, _)| holds(key)) {
            merge_at(&mut variables, &key_parts(key), value);
        }
        let side = |key: &str, absent_in: Operation| {
            if operation == absent_in { Value::Null } else { variables.field("request").field(key).clone() }
        };
        let (object, old_object) = (side("object", Operation::Delete), side("oldObject", Operation::Create));
        let user = user.filter(|user| !user.is_anonymous());
        Self {
            trigger,
            operation,
            user,
            image_source: object.clone(),
            object,
            old_object,
            variables,
            images: OnceCell::new(),
            admission: OnceCell::new(),
        }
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
    pub(super) fn images(&self) -> &Result<Value, String> {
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
