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
    versions: &'static str,
}

impl KindInfo {
    fn read(line: &'static str) -> Option<Self> {
        let mut columns = line.split_ascii_whitespace();
        let (kind, group) = columns.next()?.split_once('@')?;
        let (plural, scope, versions) = (columns.next()?, columns.next()?, columns.next()?);
        Some(Self { group, kind, plural, namespaced: scope == "namespaced", versions })
    }

    /// The preferred version first. Versions that Kubernetes has removed are included.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.versions.split(',')
    }

    /// The preferred version and the stable ones, which a cluster can be expected to serve.
    pub(crate) fn current_versions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.versions().enumerate().filter(|(rank, version)| *rank == 0 || is_stable(version)).map(|(_, it)| it)
    }
}

pub(crate) fn is_stable(version: &str) -> bool {
    !version.contains("alpha") && !version.contains("beta")
}

pub(crate) fn builtin(group: &str, kind: &str) -> Option<&'static KindInfo> {
    // Each resource asks several times. A search by the first letter compares fewer texts than one by the name.
    let first = kind.as_bytes().first();
    let from_first = KINDS.get(KINDS.partition_point(|info| info.kind.as_bytes().first() < first)..)?;
    let mut alike = from_first.iter().take_while(|info| info.kind.as_bytes().first() == first);
    alike.find(|info| info.kind == kind && info.group == group)
}

/// Every built-in kind, by name and then by group.
pub(crate) fn all() -> impl Iterator<Item = &'static KindInfo> {
    KINDS.iter()
}

/// The built-in kind that a name without a group stands for. Kubernetes no longer serves the group `extensions`.
pub(crate) fn named(kind: &str) -> Option<&'static KindInfo> {
    let from_first = KINDS.get(KINDS.partition_point(|info| info.kind < kind)..)?;
    from_first.iter().take_while(|info| info.kind == kind).find(|info| info.group != "extensions")
}

/// The plural that a kind's definition most likely declares.
pub(crate) fn guess_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if singular.is_empty() || singular.ends_with("endpoints") => singular,
        _ if ["s", "x", "ch", "sh"].iter().any(|ending| singular.ends_with(ending)) => singular + "es",
        _ => singular + "s",
    }
}

/// That of a built-in kind, or else a guess.
pub(crate) fn plural(group: &str, kind: &str) -> String {
    builtin(group, kind).map_or_else(|| guess_plural(kind), |known| known.plural.to_owned())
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
            assert_eq!((info.plural, info.namespaced, info.versions().next().unwrap()), expected);
        }
        assert_eq!(builtin("serving.knative.dev", "Service"), None);
    }

    #[test]
    fn a_bare_name_stands_for_the_group_that_serves_it() {
        let groups = ["Ingress", "Event", "Deployment", "Widget"].map(|kind| named(kind).map(|info| info.group));
        assert_eq!(groups, [Some("networking.k8s.io"), Some(""), Some("apps"), None]);
    }

    #[test]
    fn guesses_plurals() {
        let guesses = ["Widget", "Class", "Gateway", "Proxy", "Mesh", "Endpoints", ""].map(guess_plural);
        assert_eq!(guesses, ["widgets", "classes", "gateways", "proxies", "meshes", "endpoints", ""]);
    }
}
