//! The conditional defaults of a Pod, and of the parts that it shares with templates.

use std::collections::BTreeMap;

use super::rules::{first_of_list, inherit};
use super::{at, at_mut, fill, items_mut, remove_annotations, scalar};
use crate::kube::image::Image;
use crate::kube::quantity::Quantity;
use crate::value::{Map, Str, Value};

pub(super) const CONTAINER_LISTS: [&str; 2] = ["initContainers", "containers"];
/// They once stood for `initContainers`.
pub(super) const INIT_ANNOTATIONS: [&str; 4] = [
    "pod.alpha.kubernetes.io/init-containers",
    "pod.beta.kubernetes.io/init-containers",
    "pod.alpha.kubernetes.io/init-container-statuses",
    "pod.beta.kubernetes.io/init-container-statuses",
];

/// What a Pod gets, and a template does not.
pub(super) fn pod(pod: &mut Value, written: &Value) {
    remove_annotations(pod, &INIT_ANNOTATIONS);
    let Some(spec @ Value::Map(_)) = at_mut(pod, &["spec"]) else { return };
    let is_on_host = spec.field("hostNetwork").as_bool() == Some(true);
    for list in CONTAINER_LISTS {
        for container in items_mut(spec, &[list]) {
            if let Some(resources) = at_mut(container, &["resources"]) {
                inherit(resources, "requests", "limits");
            }
            if is_on_host {
                items_mut(container, &["ports"]).iter_mut().for_each(host_port);
            }
        }
    }
    if let Some(resources) = at_mut(spec, &["resources"]).filter(|it| !it.entries().is_empty()) {
        pod_resources(resources, written.field("spec"));
    }
    fill(spec, &["enableServiceLinks"], true);
    if spec.field("terminationGracePeriodSeconds").as_i64().is_some_and(|seconds| seconds < 0) {
        spec.set(&["terminationGracePeriodSeconds"], Value::Int(1));
    }
}

fn host_port(port: &mut Value) {
    if let Some(number) = port.field("containerPort").as_i64().filter(|number| *number != 0) {
        fill(port, &["hostPort"], number);
    }
}

pub(super) fn account_alias(spec: &mut Value, _: &Value) {
    if let Some(name) = spec.get("serviceAccountName").or_else(|| spec.get("serviceAccount")).cloned() {
        spec.set(&["serviceAccountName"], name.clone());
        spec.set(&["serviceAccount"], name);
    }
}

pub(super) fn addresses(status: &mut Value, _: &Value) {
    first_of_list(status, "podIP", "podIPs", Some("ip"));
}

pub(super) fn pull_policy(container: &mut Value, _: &Value) {
    if container.get("imagePullPolicy").is_none() {
        let policy = if is_latest(container.field("image").text()) { "Always" } else { "IfNotPresent" };
        container.set(&["imagePullPolicy"], policy.into());
    }
}

/// A reference that cannot be parsed has no tag, and nor has a bare image ID.
fn is_latest(image: &str) -> bool {
    let last = image.rsplit('/').next().unwrap_or_default();
    let is_id = image.len() == 64 && image.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let may_be = !last.contains(':') || last.contains(":latest");
    may_be && !is_id && Image::parse(image).is_ok_and(|image| image.tag == "latest")
}

pub(super) fn volume(volume: &mut Value, _: &Value) {
    if volume.entries().iter().all(|(key, _)| key == "name") {
        volume.set(&["emptyDir"], Map::new().into());
    }
}

/// Completes the Pod's own resources from those of its containers, which are summed before they are rounded.
fn pod_resources(resources: &mut Value, written_spec: &Value) {
    let is_huge = |name: &str| name.starts_with("hugepages-");
    let is_plain = |name: &str| matches!(name, "cpu" | "memory");
    let add = |resources: &mut Value, side: &str, more: Vec<(Str, Value)>| {
        let own = resources.field(side).entries();
        let merged: Map = more.into_iter().chain(own.iter().cloned()).collect();
        if !merged.is_empty() {
            resources.set(&[side], merged.into());
        }
    };
    if resources.get("limits").is_some() || resources.get("requests").is_some() {
        let mut limits = total(written_spec, &["limits"]);
        limits.retain(|(name, _)| is_huge(name) && resources.field("requests").get(name).is_none());
        add(resources, "limits", limits);
    }
    if resources.get("limits").is_some() {
        let mut requests = resources.field("limits").entries().to_vec();
        requests.retain(|(name, _)| is_plain(name) || is_huge(name));
        requests.extend(total(written_spec, &["limits", "requests"]).into_iter().filter(|(name, _)| is_plain(name)));
        add(resources, "requests", requests);
    }
}

/// Each amount, with its spelling as long as nothing was added to it.
type Amounts = BTreeMap<Str, (Quantity, Option<Value>)>;

/// The most that the containers need at one time. Of the `sides` that name a resource, the last counts.
fn total(spec: &Value, sides: &[&str]) -> Vec<(Str, Value)> {
    let amounts = |container: &Value| -> Amounts {
        let entries = sides.iter().flat_map(|side| at(container, &["resources", side]).entries());
        let read = |value: &Value| Some((Quantity::parse(&scalar::spelling(value)?)?, Some(value.clone())));
        let mut amounts = Amounts::new();
        amounts.extend(entries.filter_map(|(name, value)| Some((name.clone(), read(value)?))));
        amounts
    };
    let (mut running, mut sidecars, mut starting) = (Amounts::new(), Amounts::new(), Amounts::new());
    spec.field("containers").items().iter().for_each(|container| add_to(&mut running, &amounts(container)));
    for container in spec.field("initContainers").items() {
        let mut own = amounts(container);
        if container.field("restartPolicy").text() == "Always" {
            add_to(&mut running, &own);
            add_to(&mut sidecars, &own);
            raise_to(&mut starting, &sidecars);
        } else {
            add_to(&mut own, &sidecars);
            raise_to(&mut starting, &own);
        }
    }
    raise_to(&mut running, &starting);
    let spelt = |(name, (amount, written)): (Str, (Quantity, Option<Value>))| {
        Some((name, scalar::canonical(&written.unwrap_or_else(|| amount.to_string().into()), true)?.into()))
    };
    running.into_iter().filter_map(spelt).collect()
}

fn add_to(sum: &mut Amounts, more: &Amounts) {
    for (name, term) in more {
        let add = |own: &mut (Quantity, _)| *own = (own.0.checked_add(term.0).unwrap_or(own.0.max(term.0)), None);
        sum.entry(name.clone()).and_modify(add).or_insert_with(|| term.clone());
    }
}

fn raise_to(peak: &mut Amounts, other: &Amounts) {
    for (name, term) in other {
        if peak.get(name).is_none_or(|own| term.0 > own.0) {
            peak.insert(name.clone(), term.clone());
        }
    }
}
