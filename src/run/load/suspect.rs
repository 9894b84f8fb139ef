//! Objects that load, but that policies would pass over or misjudge: a type that does not exist, or a placeholder.

use super::place_of;
use crate::kube::kinds::{self, KindInfo};
use crate::kube::{pod_spec_keys, split_api_version};
use crate::source::{Diagnostic, Help, Origin};
use crate::value::{Path, Value};
use crate::yaml;

/// No policy for the type that was meant would match.
pub(super) fn unknown_type(object: &Value, origin: &Origin) -> Option<Diagnostic> {
    let (api_version, kind) = (object.field("apiVersion").text(), object.field("kind").text());
    let (group, version) = split_api_version(api_version);
    let meant = match kinds::builtin(group, kind) {
        Some(known) if lacks_version(known, version) => Some(known),
        Some(_) => return None,
        None => kinds::all()
            .filter(|known| known.kind == kind && is_slip_for(group, known.group))
            .min_by_key(|known| known.group == "extensions"),
    };
    let (key, fault, help) = match meant {
        Some(known) => {
            let right = format!("{}/{}", known.group, known.versions().next().unwrap_or_default());
            let help = Help::did_you_mean(api_version, right.trim_start_matches('/'));
            ("apiVersion", format!("`{api_version}` has no kind `{kind}`"), help)
        }
        None => ("kind", format!("there is no kind `{kind}`"), help_with_kind(group, kind)?),
    };
    let warning = Diagnostic::warning("unknown-kind", format!("{fault}, so policies may pass over this object"));
    Some(warning.at(place_of(origin, &[key])).with_help(help))
}

/// A kind that is still in alpha or beta may have a newer version than the table knows, and Kyverno's have older ones.
fn lacks_version(known: &KindInfo, version: &str) -> bool {
    let is_well_formed = || {
        let number = |text: &str| text.parse::<u8>().is_ok();
        let rest = version.strip_prefix('v').unwrap_or_default();
        rest.split_once("alpha").or(rest.split_once("beta")).map_or(number(rest), |it| number(it.0) && number(it.1))
    };
    let is_settled = || is_of_kubernetes(known.group) && known.versions().any(|own| own == "v1");
    known.versions().all(|own| own != version) && (is_settled() || !is_well_formed())
}

fn is_of_kubernetes(group: &str) -> bool {
    !group.contains('.') || group.ends_with(".k8s.io")
}

/// Whether `group` can hardly be that of a custom kind which has the name of one in `right`.
fn is_slip_for(group: &str, right: &str) -> bool {
    let is_borrowed = |label| right.split('.').chain(["core", "k8s", "kubernetes", "io"]).any(|own| own == label);
    // The group of a custom kind has a dot.
    !group.contains('.')
        || kinds::all().any(|known| known.group == group)
        || group.split('.').all(is_borrowed)
        || (!group.ends_with(".x-k8s.io") && strsim::osa_distance(group, right) <= 2)
}

fn help_with_kind(group: &str, kind: &str) -> Option<Help> {
    let is_near = |known: &&KindInfo| {
        (known.group == group || (!group.contains('.') && is_of_kubernetes(known.group)))
            && strsim::osa_distance(&known.kind.to_lowercase(), &kind.to_lowercase()) <= known.kind.len() / 6 + 1
    };
    match kinds::all().filter(is_near).min_by_key(|known| known.group != group) {
        Some(known) => Some(Help::did_you_mean(kind, known.kind)),
        None => (!kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
            .then(|| "a kind has only ASCII letters and digits".into()),
    }
}

/// A variable of Helm, Flux or `envsubst` in a name, a label or an image. Elsewhere it may be meant, as in a script.
pub(super) fn placeholder(object: &Value, origin: &Origin) -> Option<Diagnostic> {
    let is_unfilled = |value: &Value| {
        let text = value.text().as_bytes();
        text.contains(&b'{') && text.array_windows().any(|pair| matches!(pair, b"${" | b"{{"))
    };
    let metadata = object.field("metadata");
    let in_name = || {
        let key = ["name", "generateName", "namespace"].into_iter().find(|key| is_unfilled(metadata.field(key)))?;
        Some(Path::of_keys(&["metadata", key]))
    };
    let in_label = || {
        let (key, _) = metadata.field("labels").entries().iter().find(|(_, text)| is_unfilled(text))?;
        Some(Path::of_keys(&["metadata", "labels", key]))
    };
    let in_image = || {
        let keys = pod_spec_keys(object.field("kind").text())?;
        let spec = keys.iter().fold(object, |node, key| node.field(key));
        ["containers", "initContainers"].into_iter().find_map(|list| {
            let index = spec.field(list).items().iter().position(|container| is_unfilled(container.field("image")))?;
            Some(Path::of_keys(keys).child(list).child(index).child("image"))
        })
    };
    let path = in_name().or_else(in_label).or_else(in_image)?;
    let message = format!("`{path}` holds a placeholder, so policies do not see the value that a cluster gets");
    let notice = Diagnostic::notice("unfilled-placeholder", message).at(yaml::locate(origin, &path).value);
    Some(notice.with_help("check what is deployed, with `--flux`, `--argocd` or `--render`"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::source::Document;

    fn help(api_version: &str, kind: &str) -> Option<String> {
        let document = Arc::new(Document::whole("a", format!("apiVersion: {api_version}\nkind: {kind}")));
        unknown_type(&yaml::parse(&document).unwrap(), &Origin::of(document))?.help
    }

    #[test]
    fn a_slip_in_the_type_of_a_built_in_gets_the_right_one() {
        for (api_version, kind, right) in [
            ("v1", "Deployment", "apps/v1"),
            ("app/v1", "Deployment", "apps/v1"),
            ("apps", "Deployment", "apps/v1"),
            ("apps/v2", "Deployment", "apps/v1"),
            ("apps.k8s.io/v1", "Deployment", "apps/v1"),
            ("core/v1", "Pod", "v1"),
            ("V1", "Pod", "v1"),
            ("networking.k8s.io/v1", "Service", "v1"),
            ("networking.k8s.com/v1", "Ingress", "networking.k8s.io/v1"),
            ("rbac.k8s.io/v1", "Role", "rbac.authorization.k8s.io/v1"),
            ("apps/v1", "Deploymnet", "Deployment"),
            ("v1", "deployment", "Deployment"),
        ] {
            assert_eq!(help(api_version, kind), Some(format!("did you mean `{right}`?")), "{api_version} {kind}");
        }
    }

    #[test]
    fn a_custom_namesake_and_an_old_or_coming_version_are_no_slip() {
        for (api_version, kind) in [
            ("serving.knative.dev/v1", "Service"),
            ("apps.kruise.io/v1beta1", "StatefulSet"),
            ("projectcalico.org/v3", "NetworkPolicy"),
            ("scheduling.x-k8s.io/v1alpha1", "PodGroup"),
            ("nvidia.com/v1", "ClusterPolicy"),
            ("audit.k8s.io/v1", "Policy"),
            ("extensions/v1beta1", "Ingress"),
            ("certificates.k8s.io/v1", "ClusterTrustBundle"),
            ("autoscaling/v1", "Scale"),
            ("v1", "Route"),
        ] {
            assert_eq!(help(api_version, kind), None, "{api_version} {kind}");
        }
    }
}
