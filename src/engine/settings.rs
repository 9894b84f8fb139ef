//! What a run fixes for all of its requests: values, answers, user, default namespace, clock and randomness.

use rustc_hash::FxHashMap;

use super::{Answers, Exemptions};
use crate::cluster::{Existing, Snapshot, label_with_name};
use crate::kube::{Identity, Resource};
use crate::plan::Filter;
use crate::policy::model::check_structure;
use crate::source::{Diagnostic, Origin};
use crate::value::{Map, Str, Value, object};

pub(crate) const DEFAULT_NAMESPACE: &str = "default";

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) values: Values,
    pub(crate) answers: Answers,
    pub(crate) user: Option<User>,
    /// Where a resource that names no namespace is taken to be.
    pub(crate) namespace: Str,
    pub(crate) audit_warn: bool,
    /// Whether policies see objects in the form that the API server gives them.
    pub(crate) as_cluster: bool,
    pub(crate) filter: Filter,
    pub(crate) exemptions: Exemptions,
    pub(crate) now: jiff::Timestamp,
    /// Gives a new seed for each call of `random`.
    pub(crate) seed: fn() -> u64,
}

impl Settings {
    /// Those of a run in which no flag has changed anything.
    pub(crate) fn at(now: jiff::Timestamp, seed: fn() -> u64, values: Values, user: Option<User>) -> Self {
        let (answers, filter, exemptions) = Default::default();
        let namespace = DEFAULT_NAMESPACE.into();
        Self { values, answers, user, namespace, audit_warn: false, as_cluster: false, filter, exemptions, now, seed }
    }

    /// The cluster that the run's requests are sent to. For `inputs`, see `Snapshot::new`.
    pub(crate) fn snapshot<'a>(
        &self,
        existing: impl IntoIterator<Item = impl Into<Existing>>,
        inputs: &'a (dyn Fn(&str) -> Vec<Resource> + Sync),
    ) -> Snapshot<'a> {
        Snapshot::new(existing.into_iter().map(Into::into).collect(), inputs, self.namespace.clone())
    }
}

/// Variables and cluster facts from a values file or `--set`. Keys are dotted paths.
#[derive(Debug, Default)]
pub(crate) struct Values {
    pub(super) global: Map,
    policies: FxHashMap<Str, PolicyValues>,
    namespaces: FxHashMap<Str, Value>,
    subresources: Value,
}

#[derive(Debug, Default)]
struct PolicyValues {
    by_resource: FxHashMap<Str, Map>,
    by_rule: FxHashMap<Str, Map>,
}

const CLI_VERSION: &str = "cli.kyverno.io/v1alpha1";

/// Checks a file of the CLI, which may leave out `apiVersion` and `kind`, and returns it in the schema's spelling.
pub(crate) fn decode_file(document: &Value, origin: &Origin, kind: &str) -> Result<Value, Vec<Diagnostic>> {
    let written = document.field("kind").text();
    if !(document.is_null() || document.as_map().is_some()) || !(written.is_empty() || kind.starts_with(written)) {
        let place = crate::yaml::locate(origin, &crate::value::Path::root()).value;
        return Err(vec![Diagnostic::error("wrong-kind", format!("expected a `{kind}` document")).at(place)]);
    }
    let mut value = document.clone();
    value.set(&["apiVersion"], CLI_VERSION.into());
    value.set(&["kind"], kind.into());
    if value.field("metadata").field("name").is_null() {
        value.set(&["metadata", "name"], "unnamed".into());
    }
    let problems = check_structure(&value).unwrap_or_default().placed(origin);
    if problems.is_empty() { Ok(crate::schema::respelt(document, CLI_VERSION, kind)) } else { Err(problems) }
}

impl Values {
    pub(crate) fn from_file(document: &Value, origin: &Origin) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self::from_spec(&decode_file(document, origin, "Values")?))
    }

    /// Reads a decoded values file, or the `values` of a test.
    pub(crate) fn from_spec(document: &Value) -> Self {
        let global = document.field("globalValues").as_map().cloned().unwrap_or_default();
        let mut values = Self { global, subresources: document.field("subresources").clone(), ..Self::default() };
        for policy in document.field("policies").items() {
            let own = values.policies.entry(name_of(policy)).or_default();
            for resource in policy.field("resources").items() {
                let all = own.by_resource.entry(name_of(resource)).or_insert_with(|| values.global.clone());
                *all = all.entries().iter().chain(resource.field("values").entries()).cloned().collect();
            }
            for rule in policy.field("rules").items() {
                // Upstream quirk: every element of a `foreach` gets the first of the `foreachValues`.
                let per_element = rule.field("foreachValues").entries().iter();
                let first = per_element.filter_map(|(key, list)| Some((key.clone(), list.items().first()?.clone())));
                let all = rule.field("values").entries().iter().cloned().chain(first).collect();
                own.by_rule.entry(name_of(rule)).or_insert(all);
            }
        }
        for entry in document.field("namespaceSelector").items() {
            let metadata = object! { "name" => name_of(entry), "labels" => entry.field("labels").clone() };
            values.namespaces.insert(
                name_of(entry),
                label_with_name(object! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }),
            );
        }
        for namespace in document.field("namespaces").items() {
            values.namespaces.insert(name_of(namespace.field("metadata")), label_with_name(namespace.clone()));
        }
        values
    }

    /// Makes every request one of `operation`, whatever the values said.
    pub(crate) fn set_operation(&mut self, operation: &str) {
        let own = self.policies.values_mut().flat_map(|own| own.by_resource.values_mut());
        own.chain([&mut self.global]).for_each(|values| values.insert("request.operation", operation.into()));
    }

    /// Reads `--set` arguments. Those that upstream ignores are ignored here too, with a notice.
    pub(crate) fn from_assignments(assignments: &[String]) -> (Self, Vec<Diagnostic>) {
        let mut values = Self::default();
        let mut notices = Vec::new();
        for assignment in assignments {
            let (key, value) = assignment.split_once('=').map_or(("", ""), |(key, value)| (key.trim(), value.trim()));
            let fault = if key.is_empty() || value.is_empty() || value.contains('=') {
                "it is not of the form `key=value`"
            } else if key.contains("request.object.") {
                "`request.object` comes from the resource"
            } else if values.global.get(key).is_some() {
                "its key is already set"
            } else {
                values.global.insert(key, value.into());
                continue;
            };
            let notice =
                Diagnostic::notice("ignored-value", format!("`--set {assignment}` is ignored, because {fault}"));
            notices.push(notice.with_help("a values file (`-f`) can set any variable to any value"));
        }
        (values, notices)
    }

    /// The global values, overridden by those for this policy and resource name.
    pub(super) fn for_resource(&self, policy: &str, resource: &str) -> &Map {
        self.policies.get(policy).and_then(|own| own.by_resource.get(resource)).unwrap_or(&self.global)
    }

    /// An autogen copy without values of its own gets those of its original.
    pub(super) fn for_rule(&self, policy: &str, rule: &str) -> Option<&Map> {
        let by_rule = &self.policies.get(policy)?.by_rule;
        ["", "autogen-", "autogen-cronjob-"].into_iter().find_map(|prefix| by_rule.get(rule.strip_prefix(prefix)?))
    }

    pub(super) fn namespace(&self, name: &str) -> Option<&Value> {
        self.namespaces.get(name)
    }

    /// The parent resource's description and the subresource's name, if objects of this kind stand for one.
    pub(super) fn subresource(&self, identity: &Identity) -> Option<(&Value, &str)> {
        let entry = self.subresources.items().iter().find(|entry| {
            let own = |key: &str| entry.field("subresource").field(key).text();
            (own("group"), own("version"), own("kind")) == (identity.group(), identity.version(), &identity.kind)
        })?;
        Some((entry.field("parentResource"), entry.field("subresource").field("name").text().split('/').nth(1)?))
    }
}

fn name_of(entry: &Value) -> Str {
    entry.field("name").text().into()
}

/// Who makes the requests.
#[derive(Debug)]
pub(crate) struct User {
    /// `roles`, `clusterRoles` and `userInfo`, as they appear in `request`.
    pub(super) fields: Value,
}

impl User {
    pub(crate) fn from_file(document: &Value, origin: &Origin) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self::of(&decode_file(document, origin, "UserInfo")?))
    }

    pub(crate) fn of(document: &Value) -> Self {
        let mut fields = object! { "userInfo" => Map::new() };
        for key in ["roles", "clusterRoles", "userInfo"].into_iter().filter(|key| !document.field(key).is_null()) {
            fields.set(&[key], document.field(key).clone());
        }
        Self { fields }
    }

    pub(super) fn name(&self) -> &str {
        self.fields.field("userInfo").field("username").text()
    }

    pub(super) fn groups(&self) -> &[Value] {
        self.fields.field("userInfo").field("groups").items()
    }

    /// The namespace and name of the service account, or empty strings.
    pub(super) fn service_account(&self) -> (&str, &str) {
        // Upstream quirk: the prefix is cut off by length, without a look at it.
        let mut parts = self.name().get("system:serviceaccount:".len()..).unwrap_or_default().split(':');
        parts.next().zip(parts.next()).unwrap_or_default()
    }

    pub(super) fn is_anonymous(&self) -> bool {
        self.fields.entries().iter().all(|(_, field)| field.items().is_empty() && field.entries().is_empty())
    }
}
