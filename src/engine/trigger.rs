//! What the requests for one resource have in common: what they are about, its Namespace, and the world around them.

use std::cell::{Cell, OnceCell, RefCell};

use super::error::Evidence;
use super::explanation::Trace;
use super::settings::Settings;
use crate::cluster::Client;
use crate::jmespath::{self, Root};
use crate::kube::Identity;
use crate::policy::PolicyInfo;
use crate::value::{Map, Str, Value, object};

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
    pub(super) background: Option<&'a Value>,
    namespace: OnceCell<Value>,
    plural: OnceCell<Str>,
    pub(super) trace: Trace,
    /// An image that a CEL policy asked a registry for, and that no context file describes.
    pub(super) missing_image: Cell<Option<Str>>,
    /// Whether an expression has called `random`.
    pub(super) has_drawn: Cell<bool>,
    pub(super) evidence: RefCell<Evidence>,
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
            has_drawn: Cell::default(),
            evidence: RefCell::default(),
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

    /// CEL's `namespaceObject`. It is null for a cluster-scoped object, and if not known, unless `is_assumed`.
    pub(super) fn namespace_object(&self, is_assumed: bool) -> Value {
        let name = &self.identity.namespace;
        match self.namespace() {
            Value::Null if is_assumed && !name.is_empty() => {
                object! { "metadata" => object! { "name" => name.clone() }, "spec" => Map::new(), "status" => Map::new() }
            }
            known => known.clone(),
        }
    }

    /// What the user gave as variables for this resource under `policy`.
    pub(super) fn values(&self, policy: &PolicyInfo) -> &'a Map {
        self.settings.values.for_resource(&policy.name, &self.identity.name)
    }

    pub(super) fn plural(&self) -> &str {
        self.plural.get_or_init(|| self.cluster.snapshot().plural(self.group, self.kind))
    }

    pub(super) fn namespace_labels(&self) -> &Value {
        self.namespace().field("metadata").field("labels")
    }
}

/// For an expression that is given its input, and has no variables.
impl Root for Trigger<'_> {
    fn variable(&self, _: &str) -> Result<Option<&Value>, jmespath::Error> {
        Ok(None)
    }

    fn whole(&self) -> Value {
        Value::Null
    }

    fn now(&self) -> jiff::Timestamp {
        self.settings.now
    }

    fn seed(&self) -> u64 {
        self.has_drawn.set(true);
        (self.settings.seed)()
    }
}
