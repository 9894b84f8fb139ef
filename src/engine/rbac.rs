//! Decides a SubjectAccessReview from the roles and bindings of the cluster, as Kubernetes' RBAC authorizer does.

use crate::cluster::{Client, ListQuery};
use crate::kube::Identity;
use crate::kube::selector::Selector;
use crate::value::{Value, object};

const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// From the review's `spec` to its `status`.
pub(super) fn review(spec: &Value, cluster: &Client<'_>) -> Value {
    if has(spec.field("groups"), "system:masters") {
        return object! { "allowed" => true };
    }
    let namespace = spec.field("resourceAttributes").field("namespace").text();
    let user = spec.field("user").text();
    // A service account's user ends in its name, which may itself hold a colon.
    let names = user.match_indices(':').filter_map(|(colon, _)| user.get(colon + 1..)).chain([user]);
    let names: Vec<&str> = names.chain(spec.field("groups").items().iter().map(Value::text)).collect();
    let mut bindings = list("ClusterRoleBinding", "", &names, cluster);
    if !namespace.is_empty() {
        bindings.extend(list("RoleBinding", namespace, &names, cluster));
    }
    let mut missing = Vec::new();
    for binding in &bindings {
        let id = Identity::of(binding);
        let home = if id.kind == "RoleBinding" { namespace } else { "" };
        let Some(subject) = binding.field("subjects").items().iter().find_map(|subject| asker(subject, home, spec))
        else {
            continue;
        };
        let [kind, name] = ["kind", "name"].map(|key| binding.field("roleRef").field(key).text());
        match role_allows(kind, name, home, spec, cluster) {
            Some(true) => {
                let binding = format!("{} \"{}\"", id.kind, qualified(&id.name, home));
                let reason = format!("RBAC: allowed by {binding} of {kind} \"{name}\" to {subject}");
                return object! { "allowed" => true, "reason" => reason };
            }
            Some(false) => {}
            None => missing.push(format!("{}.rbac.authorization.k8s.io \"{name}\" not found", kind.to_lowercase())),
        }
    }
    match missing.as_slice() {
        [] => object! { "allowed" => false },
        [only] => object! { "allowed" => false, "reason" => format!("RBAC: {only}") },
        all => object! { "allowed" => false, "reason" => format!("RBAC: [{}]", all.join(", ")) },
    }
}

fn list(kind: &str, namespace: &str, subjects: &[&str], cluster: &Client<'_>) -> Vec<Value> {
    cluster.list(&ListQuery { api_version: API_VERSION, kind, namespace, subjects, ..ListQuery::default() }).to_vec()
}

fn has(list: &Value, wanted: &str) -> bool {
    list.items().iter().any(|item| item.as_str() == Some(wanted))
}

fn qualified(name: &str, namespace: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{name}/{namespace}") }
}

/// Describes `subject` if it stands for the user under review. `home` is the namespace of its binding.
fn asker(subject: &Value, home: &str, spec: &Value) -> Option<String> {
    let [kind, name, namespace] = ["kind", "name", "namespace"].map(|key| subject.field(key).text());
    let namespace = if namespace.is_empty() { home } else { namespace };
    let user = spec.field("user").text();
    match kind {
        "User" if user == name && !name.is_empty() => Some(format!("User \"{name}\"")),
        "Group" if has(spec.field("groups"), name) => Some(format!("Group \"{name}\"")),
        "ServiceAccount" if !namespace.is_empty() && user == format!("system:serviceaccount:{namespace}:{name}") => {
            Some(format!("ServiceAccount \"{}\"", qualified(name, namespace)))
        }
        _ => None,
    }
}

/// `None` if there is no such role.
fn role_allows(kind: &str, name: &str, home: &str, spec: &Value, cluster: &Client<'_>) -> Option<bool> {
    let namespace = match kind {
        "ClusterRole" => "",
        "Role" if !home.is_empty() => home,
        _ => return None,
    };
    let id =
        Identity { api_version: API_VERSION.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() };
    let Ok(role) = cluster.get(&id) else {
        // Every cluster has this role, so manifests bind it without defining it.
        return (kind == "ClusterRole" && name == "cluster-admin").then_some(true);
    };
    let mut unvisited =
        if role.get("aggregationRule").is_some() { list("ClusterRole", "", &[], cluster) } else { Vec::new() };
    let mut pending = vec![role];
    while let Some(role) = pending.pop() {
        if role.field("rules").items().iter().any(|rule| rule_allows(rule, spec)) {
            return Some(true);
        }
        let selectors = role.field("aggregationRule").field("clusterRoleSelectors").items();
        for selector in selectors.iter().filter_map(|selector| Selector::from_value(selector).ok()) {
            pending.extend(unvisited.extract_if(.., |other| selector.matches(other.field("metadata").field("labels"))));
        }
    }
    Some(false)
}

fn rule_allows(rule: &Value, spec: &Value) -> bool {
    let covers = |key: &str, wanted: &str| has(rule.field(key), "*") || has(rule.field(key), wanted);
    let attributes = spec.field("resourceAttributes");
    if attributes.is_null() {
        let [verb, path] = ["verb", "path"].map(|key| spec.field("nonResourceAttributes").field(key).text());
        let serves = |url: &str| url == path || (url.ends_with('*') && path.starts_with(url.trim_end_matches('*')));
        return covers("verbs", verb) && rule.field("nonResourceURLs").items().iter().map(Value::text).any(serves);
    }
    let [verb, group, resource, subresource, name] =
        ["verb", "group", "resource", "subresource", "name"].map(|key| attributes.field(key).text());
    let covers_resource = match subresource {
        "" => covers("resources", resource),
        _ => [resource, "*"].iter().any(|parent| covers("resources", &format!("{parent}/{subresource}"))),
    };
    let names = rule.field("resourceNames");
    covers("verbs", verb)
        && covers("apiGroups", group)
        && covers_resource
        && (names.items().is_empty() || has(names, name))
}
