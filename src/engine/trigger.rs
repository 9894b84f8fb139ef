//! What the requests for one resource have in common: what they are about, its Namespace, and the world around them.

use std::cell::{Cell, OnceCell, RefCell};

use super::error::Evidence;
use super::explanation::Trace;
use super::served::Listed;
use super::settings::Settings;
use crate::cluster::{Client, label_with_name};
use crate::jmespath::{self, Root};
use crate::kube::Identity;
use crate::kube::conversion::GroupVersion;
use crate::policy::PolicyInfo;
use crate::value::{Map, Str, Value, object};

pub(super) struct Trigger<'a> {
    pub(super) settings: &'a Settings,
    pub(super) listed: &'a Listed,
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
    assumed_namespace: OnceCell<Value>,
    plural: OnceCell<Str>,
    equivalents: OnceCell<Vec<GroupVersion>>,
    pub(super) trace: Trace,
    /// An image that a CEL policy asked a registry for, and that no context file describes.
    pub(super) missing_image: Cell<Option<Str>>,
    /// Whether an expression has called `random`.
    pub(super) has_drawn: Cell<bool>,
    pub(super) evidence: RefCell<Evidence>,
    /// Whether the running rule has asked for the labels of a Namespace that is only named.
    pub(super) misses_labels: Cell<bool>,
}

impl<'a> Trigger<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        listed: &'a Listed,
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
            listed,
            identity,
            group,
            version,
            kind,
            subresource,
            cluster,
            background,
            namespace: OnceCell::new(),
            assumed_namespace: OnceCell::new(),
            plural: OnceCell::new(),
            equivalents: OnceCell::new(),
            trace: Trace::default(),
            missing_image: Cell::default(),
            has_drawn: Cell::default(),
            evidence: RefCell::default(),
            misses_labels: Cell::default(),
        }
    }

    /// The resource's Namespace object, from the values file or else the cluster. Null if it is only named.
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
            self.served(self.settings.values.namespace(name).cloned().or_else(in_cluster).unwrap_or_default())
        })
    }

    /// As `namespace`, but one that is only named has what every Namespace has. Null for a cluster-scoped object.
    pub(super) fn namespace_object(&self) -> &Value {
        let name = &self.identity.namespace;
        match self.namespace() {
            Value::Null if !name.is_empty() => self.assumed_namespace.get_or_init(|| {
                self.served(label_with_name(object! {
                    "apiVersion" => "v1",
                    "kind" => "Namespace",
                    "metadata" => object! { "name" => name.clone() },
                    "spec" => Map::new(),
                    "status" => Map::new(),
                }))
            }),
            known => known,
        }
    }

    /// What the user gave as variables for this resource under `policy`.
    pub(super) fn values(&self, policy: &PolicyInfo) -> &'a Map {
        self.settings.values.for_resource(&policy.name, &self.identity.name)
    }

    pub(super) fn plural(&self) -> &str {
        self.plural.get_or_init(|| {
            let parent = self.settings.values.subresource(self.identity).map(|(parent, _)| parent.field("name").text());
            let given = parent.filter(|name| !name.is_empty()).map(Str::new);
            given.unwrap_or_else(|| self.cluster.snapshot().plural(self.group, self.kind))
        })
    }

    /// The other versions in which the cluster serves the same objects.
    pub(super) fn equivalents(&self) -> &[GroupVersion] {
        self.equivalents.get_or_init(|| self.cluster.snapshot().equivalents(self.group, self.version, self.kind))
    }

    pub(super) fn is_for_namespace(&self) -> bool {
        (self.group, self.kind) == ("", "Namespace")
    }

    pub(super) fn namespace_labels(&self) -> &Value {
        self.namespace_object().field("metadata").field("labels")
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
