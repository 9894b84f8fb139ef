//! The kinds that Kubernetes and Kyverno serve, with their plurals and scopes.

use std::sync::LazyLock;

const TABLE: &str = include_str!("tables/kinds.txt");

static KINDS: LazyLock<Vec<KindInfo>> = LazyLock::new(|| TABLE.lines().filter_map(KindInfo::read).collect());

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct KindInfo {
    /// Empty for the core group.
    pub(crate) group: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
    pub(crate) namespaced: bool,
    /// The preferred version first. Versions that Kubernetes has removed are included.
    pub(crate) versions: Vec<&'static str>,
}

impl KindInfo {
    fn read(line: &'static str) -> Option<Self> {
        let mut columns = line.split(' ');
        let (kind, group) = columns.next()?.split_once('@')?;
        let (plural, scope, versions) = (columns.next()?, columns.next()?, columns.next()?);
        Some(Self { group, kind, plural, namespaced: scope == "namespaced", versions: versions.split(',').collect() })
    }
}

pub(crate) fn builtin(group: &str, kind: &str) -> Option<&'static KindInfo> {
    KINDS.get(KINDS.binary_search_by(|info| (info.kind, info.group).cmp(&(kind, group))).ok()?)
}

/// Every built-in kind, by name and then by group.
#[cfg(test)]
pub(crate) fn all() -> impl Iterator<Item = &'static KindInfo> {
    KINDS.iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_can_be_found() {
        assert_eq!(all().count(), TABLE.lines().count());
        for info in all() {
            assert_eq!(builtin(info.group, info.kind), Some(info));
        }
    }

    #[test]
    fn knows_plurals_scopes_and_preferred_versions() {
        for (group, kind, expected) in [
            ("", "Pod", ("pods", true, "v1")),
            ("", "Namespace", ("namespaces", false, "v1")),
            ("autoscaling", "HorizontalPodAutoscaler", ("horizontalpodautoscalers", true, "v2")),
            ("extensions", "Ingress", ("ingresses", true, "v1beta1")),
            ("policy", "PodSecurityPolicy", ("podsecuritypolicies", false, "v1beta1")),
            ("apiextensions.k8s.io", "CustomResourceDefinition", ("customresourcedefinitions", false, "v1")),
            ("apiregistration.k8s.io", "APIService", ("apiservices", false, "v1")),
            ("kyverno.io", "ClusterPolicy", ("clusterpolicies", false, "v1")),
        ] {
            let info = builtin(group, kind).unwrap();
            assert_eq!((info.plural, info.namespaced, info.versions[0]), expected);
        }
        assert_eq!(builtin("serving.knative.dev", "Service"), None);
    }
}
