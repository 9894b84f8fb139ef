//! What Kyverno's ConfigMap keeps from every Kyverno policy: resources, users, and what its webhooks do not select.

use super::settings::User;
use super::trigger::Trigger;
use crate::cluster::label_with_name;
use crate::kube::selector::Selector;
use crate::kube::wildcard::matches;
use crate::policy::kind_selector::KindSelector;
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Value};
use crate::yaml;

/// Each setting that exempts users, and where a request has what it lists.
const USER_KEYS: [(&str, &[&str]); 4] = [
    ("excludeUsernames", &["userInfo", "username"]),
    ("excludeGroups", &["userInfo", "groups"]),
    ("excludeRoles", &["roles"]),
    ("excludeClusterRoles", &["clusterRoles"]),
];

/// The settings that bear on verdicts but are not applied, with the values that change nothing.
const UNAPPLIED: [(&str, &[&str]); 3] = [
    ("matchConditions", &["", "[]", "null"]),
    ("defaultRegistry", &["", "docker.io"]),
    ("enableDefaultRegistryMutation", &["", "true"]),
];

/// The default exempts nothing.
#[derive(Debug, Default)]
pub(crate) struct Exemptions {
    filters: Vec<ResourceFilter>,
    users: Vec<UserPattern>,
    namespaces: Option<Selector>,
    objects: Option<Selector>,
}

/// `[kind,namespace,name]`
#[derive(Debug)]
struct ResourceFilter {
    kind: KindSelector,
    namespace: String,
    name: String,
}

#[derive(Debug)]
struct UserPattern {
    key: &'static str,
    field: Path,
    pattern: String,
    /// Written with `!`. It outweighs every exclusion.
    includes: bool,
}

impl Exemptions {
    /// Also gives notices for what Kyverno would ignore in it, and for what is not applied here.
    pub(crate) fn from_file(document: &Value, origin: &Origin) -> Result<(Self, Vec<Diagnostic>), Vec<Diagnostic>> {
        let at = |keys: &[&str]| yaml::locate(origin, &Path::of_keys(keys));
        if document.field("kind").text() != "ConfigMap" {
            let problem = Diagnostic::error("wrong-kind", "expected Kyverno's ConfigMap").at(at(&["kind"]).value);
            return Err(vec![problem.with_help("save it with `kubectl -n kyverno get configmap kyverno -o yaml`")]);
        }
        let data = document.field("data");
        let mistyped = data.entries().iter().filter(|(_, value)| value.as_str().is_none() && !value.is_null());
        let refusal = |key: &str| {
            let problem =
                Diagnostic::error("wrong-type", format!("`{key}` must be a string, as all data of a ConfigMap"));
            problem.at(at(&["data", key]).key).with_help("put the value in quotes")
        };
        let refusals: Vec<_> = mistyped.map(|(key, _)| refusal(key)).collect();
        if !refusals.is_empty() {
            return Err(refusals);
        }

        let mut notices = Vec::new();
        let mut notice = |key: &str, message: String, help: &str| {
            notices.push(Diagnostic::notice("kyverno-config", message).at(at(&["data", key]).key).with_help(help));
        };
        let mut exemptions = Self { users: user_patterns(data), ..Self::default() };
        for entry in bracketed(data.field("resourceFilters").text()) {
            let filter = ResourceFilter::parse(entry);
            if filter.as_ref().is_none_or(ResourceFilter::is_idle) {
                let message =
                    format!("the resource filter `[{entry}]` matches no named resource, here or in a cluster");
                notice("resourceFilters", message, "write `[KIND,NAMESPACE,NAME]`, without spaces");
            }
            exemptions.filters.extend(filter);
        }
        match selectors(data.field("webhooks").text()) {
            Ok([namespaces, objects]) => (exemptions.namespaces, exemptions.objects) = (namespaces, objects),
            Err(cause) => {
                let help = "write one JSON object, with `namespaceSelector` or `objectSelector`";
                notice("webhooks", format!("`webhooks` is not applied: {cause}"), help);
            }
        }
        for (key, _) in UNAPPLIED.iter().filter(|(key, neutral)| !neutral.contains(&data.field(key).text().trim())) {
            notice(key, format!("`{key}` is not applied"), "resources are checked as if it were not set");
        }
        let mut keys = USER_KEYS.iter().map(|(key, _)| *key).chain(["resourceFilters", "webhooks"]);
        if keys.all(|key| data.get(key).is_none()) {
            let help = "Kyverno's own ConfigMap has `resourceFilters` under `data`";
            notice("resourceFilters", "this ConfigMap leaves no resource out".into(), help);
        }
        Ok((exemptions, notices))
    }

    /// The setting by which Kyverno never sees `object`, if there is one.
    pub(super) fn cover(&self, trigger: &Trigger<'_>, object: &Value) -> Option<&'static str> {
        if self.filters.iter().any(|filter| filter.matches(trigger, object)) {
            return Some("resourceFilters");
        }
        // The rest is about a user's own request.
        if trigger.background.is_some() {
            return None;
        }
        let is_passed_over = self.objects.as_ref().is_some_and(|selector| !selector.matches(labels(object)))
            || self.namespaces.as_ref().is_some_and(|selector| is_outside(selector, trigger, object));
        is_passed_over.then_some("webhooks").or_else(|| self.cover_user(trigger.settings.user.as_ref()?))
    }

    fn cover_user(&self, user: &User) -> Option<&'static str> {
        let matching = self.users.iter().filter(|own| {
            user.fields.at(&own.field).is_some_and(|field| {
                let mut names = field.as_str().into_iter().chain(field.items().iter().map(Value::text));
                names.any(|name| matches(&own.pattern, name))
            })
        });
        if matching.clone().any(|own| own.includes) { None } else { matching.map(|own| own.key).next() }
    }
}

fn labels(object: &Value) -> &Value {
    object.field("metadata").field("labels")
}

/// A resource whose Namespace has labels that are not known is checked, with a notice.
fn is_outside(selector: &Selector, trigger: &Trigger<'_>, object: &Value) -> bool {
    let name = &trigger.identity.namespace;
    if trigger.is_for_namespace() {
        return !selector.matches(labels(&label_with_name(object.clone())));
    }
    if name.is_empty() {
        return false;
    }
    if trigger.namespace().is_null() && selector.needs_more_than_name(name) {
        trigger.misses_labels.set(true);
        return false;
    }
    !selector.matches(trigger.namespace_labels())
}

/// The text inside each innermost pair of square brackets.
fn bracketed(text: &str) -> impl Iterator<Item = &str> {
    text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0))
}

impl ResourceFilter {
    /// Upstream quirk: spaces count, and a part that is left out matches only what is empty.
    fn parse(entry: &str) -> Option<Self> {
        let mut parts = entry.split(',');
        let [kind, namespace, name] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        let filter = || Self { kind: KindSelector::parse(kind), namespace: namespace.into(), name: name.into() };
        (!kind.is_empty() && parts.next().is_none()).then(filter)
    }

    fn is_idle(&self) -> bool {
        let parts = [self.kind.kind.as_str(), &self.namespace, &self.name];
        let is_for_namespaces = matches(&self.kind.kind, "Namespace") && !self.namespace.is_empty();
        parts.iter().any(|part| part.trim() != *part) || (self.name.is_empty() && !is_for_namespaces)
    }

    fn matches(&self, trigger: &Trigger<'_>, object: &Value) -> bool {
        let KindSelector { group, version, kind, subresource, .. } = &self.kind;
        let name = object.field("metadata").field("name").text();
        matches(kind, trigger.kind)
            && matches(group, trigger.group)
            && matches(version, trigger.version)
            && matches(subresource, trigger.subresource)
            && ((matches(&self.namespace, &trigger.identity.namespace) && matches(&self.name, name))
                || (trigger.is_for_namespace() && matches(&self.namespace, name)))
    }
}

fn user_patterns(data: &Value) -> Vec<UserPattern> {
    let mut patterns = Vec::new();
    for (key, field) in USER_KEYS {
        for entry in data.field(key).text().split(',').map(str::trim) {
            let (pattern, includes) = entry.strip_prefix('!').map_or((entry, false), |rest| (rest.trim(), true));
            if !pattern.is_empty() {
                patterns.push(UserPattern { key, field: Path::of_keys(field), pattern: pattern.into(), includes });
            }
        }
    }
    patterns
}

/// The selectors of namespaces and of objects.
fn selectors(text: &str) -> Result<[Option<Selector>; 2], String> {
    if text.trim().is_empty() {
        return Ok([None, None]);
    }
    let webhook = Value::from_json(text).ok().filter(|value| value.as_map().is_some() || value.is_null());
    let webhook = webhook.ok_or("it is no JSON object, so Kyverno 1.19 ignores it too")?;
    let read = |key: &str| webhook.get(key).map(Selector::from_value).transpose().map_err(|cause| cause.to_string());
    Ok([read("namespaceSelector")?, read("objectSelector")?])
}
