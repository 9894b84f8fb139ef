//! The defaults and conversions that look at more than one field, by the type that has them.

use base64::Engine;

use super::{at, at_mut, fill, items_mut, pod, remove, remove_annotations, scalar, workload};
use crate::value::{Map, Value, object};

/// Completes a struct whose fields are decoded. The second argument is the struct as it was written.
type Rule = fn(&mut Value, &Value);

pub(super) fn of(type_name: &str) -> Option<Rule> {
    Some(match type_name {
        "Pod@v1" => pod::pod,
        "PodSpec@core.v1" => pod::account_alias,
        "PodTemplateSpec@core.v1" => |template, _| remove_annotations(template, &pod::INIT_ANNOTATIONS),
        "PodStatus@core.v1" => pod::addresses,
        "Container@core.v1" | "EphemeralContainer@core.v1" => pod::pull_policy,
        "Volume@core.v1" => pod::volume,
        "DeploymentStrategy@apps.v1" => |strategy, _| workload::rolling_update(strategy, "25%".into(), "25%".into()),
        "DaemonSetUpdateStrategy@apps.v1" => {
            |strategy, _| workload::rolling_update(strategy, Value::Int(1), Value::Int(0))
        }
        "Deployment@apps/v1" => workload::deployment,
        "DaemonSet@apps/v1" => workload::daemon_set,
        "StatefulSetSpec@apps.v1" => workload::stateful_set,
        "ReplicationController@v1" => workload::replication_controller,
        "Job@batch/v1" => workload::job,
        "HorizontalPodAutoscaler@autoscaling/v1" => workload::autoscaler_v1,
        "HorizontalPodAutoscaler@autoscaling/v2" => workload::autoscaler_v2,
        "Service@v1" => service,
        "ServicePort@core.v1" => service_port,
        "Secret@v1" => secret,
        "PersistentVolume@v1" => persistent_volume,
        "Namespace@v1" => namespace,
        "NodeSpec@core.v1" => |spec, _| first_of_list(spec, "podCIDR", "podCIDRs", None),
        "NodeStatus@core.v1" => node_status,
        "LimitRangeItem@core.v1" => limit_range_item,
        "NetworkPolicySpec@networking.v1" => network_policy,
        "Subject@rbac.v1" => subject,
        "ExactDeviceRequest@resource.v1" | "DeviceSubRequest@resource.v1" => device_request,
        "CustomResourceDefinition@apiextensions.k8s.io/v1" => definition,
        _ => return None,
    })
}

fn service(service: &mut Value, _: &Value) {
    let Some(spec @ Value::Map(_)) = at_mut(service, &["spec"]) else { return };
    match spec.field("sessionAffinity").text() {
        "None" => _ = remove(spec, &["sessionAffinityConfig"]),
        "ClientIP" => fill(spec, &["sessionAffinityConfig", "clientIP", "timeoutSeconds"], 10_800_i64),
        _ => {}
    }
    let kind = spec.field("type").clone();
    let has_node_ports = matches!(kind.text(), "NodePort" | "LoadBalancer");
    if has_node_ports || (kind.text() == "ClusterIP" && spec.get("externalIPs").is_some()) {
        fill(spec, &["externalTrafficPolicy"], "Cluster");
    }
    if has_node_ports || kind.text() == "ClusterIP" {
        fill(spec, &["internalTrafficPolicy"], "Cluster");
    }
    if kind.text() == "LoadBalancer" {
        fill(spec, &["allocateLoadBalancerNodePorts"], true);
        let entrances = items_mut(service, &["status", "loadBalancer", "ingress"]).iter_mut();
        entrances.filter(|it| it.get("ip").is_some()).for_each(|it| fill(it, &["ipMode"], "VIP"));
    }
}

fn service_port(port: &mut Value, _: &Value) {
    let target = port.field("targetPort");
    if target.is_null() || target.as_i64() == Some(0) || target.as_str() == Some("") {
        port.set(&["targetPort"], port.field("port").clone());
    }
}

fn secret(secret: &mut Value, _: &Value) {
    let Some(Value::Map(plain)) = remove(secret, &["stringData"]) else { return };
    let encoded = plain.entries().iter().map(|(key, text)| (key.clone(), scalar::GO_BASE64.encode(text.text()).into()));
    let data: Map = secret.field("data").entries().iter().cloned().chain(encoded).collect();
    secret.set(&["data"], data.into());
}

/// The same spec within a VolumeAttachment gets neither.
fn persistent_volume(volume: &mut Value, _: &Value) {
    let Some(spec @ Value::Map(_)) = at_mut(volume, &["spec"]) else { return };
    fill(spec, &["persistentVolumeReclaimPolicy"], "Retain");
    fill(spec, &["volumeMode"], "Filesystem");
}

fn namespace(namespace: &mut Value, _: &Value) {
    if let Some(name) = namespace.field("metadata").get("name").cloned() {
        namespace.set(&["metadata", "labels", "kubernetes.io/metadata.name"], name);
    }
}

/// Keeps an older single field and the list that succeeded it in step. The single one wins where they differ.
/// `member` is the key under which an item holds the value, if it is a struct.
pub(super) fn first_of_list(parent: &mut Value, single: &str, list: &str, member: Option<&str>) {
    let first = parent.field(list).items().first().map(|item| member.map_or(item, |key| item.field(key)));
    match parent.get(single).cloned() {
        Some(own) if first != Some(&own) => {
            let item = member.map_or_else(|| own.clone(), |key| object! { key => own.clone() });
            parent.set(&[list], vec![item].into());
        }
        Some(_) => {}
        None => {
            if let Some(first) = first.filter(|first| !first.text().is_empty()).cloned() {
                parent.set(&[single], first);
            }
        }
    }
}

fn node_status(status: &mut Value, written: &Value) {
    if written.field("allocatable").is_null() {
        inherit(status, "allocatable", "capacity");
    }
}

fn limit_range_item(item: &mut Value, _: &Value) {
    if item.field("type").text() == "Container" {
        inherit(item, "default", "max");
        inherit(item, "defaultRequest", "default");
        inherit(item, "defaultRequest", "min");
    }
}

/// Adds to the map under `heir` each entry of the map under `source` that it lacks.
pub(super) fn inherit(parent: &mut Value, heir: &str, source: &str) {
    let (own, given) = (parent.field(heir).entries(), parent.field(source).entries());
    if !given.is_empty() {
        // A repeated key keeps its first place and its last value.
        let merged: Map = own.iter().chain(given).chain(own).cloned().collect();
        if merged.len() > own.len() {
            parent.set(&[heir], merged.into());
        }
    }
}

fn network_policy(spec: &mut Value, _: &Value) {
    let types = ["Ingress"].into_iter().chain(spec.get("egress").map(|_| "Egress"));
    fill(spec, &["policyTypes"], types.map(Value::from).collect::<Value>());
}

fn subject(subject: &mut Value, _: &Value) {
    if matches!(subject.field("kind").text(), "User" | "Group") {
        fill(subject, &["apiGroup"], "rbac.authorization.k8s.io");
    }
}

fn device_request(request: &mut Value, _: &Value) {
    if request.field("allocationMode").text() == "ExactCount" {
        fill(request, &["count"], 1_i64);
    }
}

fn definition(definition: &mut Value, written: &Value) {
    if at(written, &["spec", "conversion"]).is_null() {
        definition.set(&["spec", "conversion", "strategy"], "None".into());
    }
    let kind = at(definition, &["spec", "names", "kind"]).clone();
    if !kind.text().is_empty() {
        fill(definition, &["spec", "names", "singular"], kind.text().to_lowercase());
        fill(definition, &["spec", "names", "listKind"], format!("{}List", kind.text()));
    }
    let versions = at(definition, &["spec", "versions"]).items();
    let stored = versions.iter().find(|version| version.field("storage").as_bool() == Some(true));
    if let Some(name) = stored.map(|version| version.field("name").clone())
        && at(definition, &["status", "storedVersions"]).items().is_empty()
    {
        definition.set(&["status", "storedVersions"], vec![name].into());
    }
    let webhook = at(definition, &["spec", "conversion", "webhook"]);
    if webhook.get("clientConfig").is_none() && webhook.field("conversionReviewVersions").is_null() {
        remove(definition, &["spec", "conversion", "webhook"]);
    }
}
