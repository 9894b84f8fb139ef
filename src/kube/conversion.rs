//! The versions that stand for one resource, and what the API server makes of an object in another of them.

use super::kinds::KindInfo;
use super::split_api_version;
use crate::value::{Str, Value, object};

const EVENTS: &str = "events.k8s.io";
/// The fields of an Event that have one name in the core group, and another in `events.k8s.io`.
const EVENT_FIELDS: [(&str, &str); 7] = [
    ("involvedObject", "regarding"),
    ("message", "note"),
    ("reportingComponent", "reportingController"),
    ("source", "deprecatedSource"),
    ("firstTimestamp", "deprecatedFirstTimestamp"),
    ("lastTimestamp", "deprecatedLastTimestamp"),
    ("count", "deprecatedCount"),
];
const CPU_TARGET: &str = "targetCPUUtilizationPercentage";

#[derive(Debug)]
pub(crate) struct GroupVersion(Str, Str);

impl GroupVersion {
    pub(crate) fn new(group: &str, version: &str) -> Self {
        Self(group.into(), version.into())
    }

    pub(crate) fn parts(&self) -> (&str, &str) {
        (&self.0, &self.1)
    }
}

/// The other versions of a built-in kind. One that Kubernetes no longer serves has none, and is none.
pub(crate) fn equivalents(info: &KindInfo, version: &str) -> Vec<GroupVersion> {
    // The table has Kyverno's kinds from its definitions, so none of their versions is a removed one.
    let is_served = |version: &&str| {
        info.group.ends_with("kyverno.io") || info.current_versions().any(|current| current == *version)
    };
    match (info.group, info.kind) {
        _ if !info.versions().filter(is_served).any(|served| served == version) => Vec::new(),
        ("", "Event") => vec![GroupVersion::new(EVENTS, "v1")],
        (EVENTS, "Event") => vec![GroupVersion::new("", "v1")],
        (group, _) => {
            let others = info.versions().filter(|other| *other != version).filter(is_served);
            others.map(|other| GroupVersion::new(group, other)).collect()
        }
    }
}

/// `object` in the group and version `to`. One that is not in `from`, such as a subresource's, stays as it is.
pub(crate) fn convert(object: &Value, from: (&str, &str), to: (&str, &str)) -> Value {
    let mut converted = object.clone();
    if object.is_null() || split_api_version(object.field("apiVersion").text()) != from {
        return converted;
    }
    converted.set(&["apiVersion"], if to.0.is_empty() { to.1.into() } else { format!("{}/{}", to.0, to.1).into() });
    match (object.field("kind").text(), to) {
        ("Event", (EVENTS, _)) => rename(&mut converted, EVENT_FIELDS),
        ("Event", ("", _)) => rename(&mut converted, EVENT_FIELDS.map(|(core, other)| (other, core))),
        ("HorizontalPodAutoscaler", ("autoscaling", "v1")) => to_cpu_target(&mut converted),
        ("HorizontalPodAutoscaler", ("autoscaling", "v2")) => to_metrics(&mut converted),
        _ => {}
    }
    converted
}

fn rename(object: &mut Value, names: impl IntoIterator<Item = (&'static str, &'static str)>) {
    for (old, new) in names {
        if let Some(value) = object.as_map_mut().and_then(|fields| fields.remove(old)) {
            object.set(&[new], value);
        }
    }
}

fn take_from_spec(object: &mut Value, key: &str) -> Option<Value> {
    object.as_map_mut()?.get_mut("spec")?.as_map_mut()?.remove(key)
}

fn to_metrics(autoscaler: &mut Value) {
    if let Some(percentage) = take_from_spec(autoscaler, CPU_TARGET) {
        let target = object! { "type" => "Utilization", "averageUtilization" => percentage };
        let metric = object! { "type" => "Resource", "resource" => object! { "name" => "cpu", "target" => target } };
        autoscaler.set(&["spec", "metrics"], vec![metric].into());
    }
}

/// The API server keeps the other metrics and the behaviour in annotations, which are left out here.
fn to_cpu_target(autoscaler: &mut Value) {
    take_from_spec(autoscaler, "behavior");
    let metrics = take_from_spec(autoscaler, "metrics").unwrap_or_default();
    let resources = metrics.items().iter().map(|metric| metric.field("resource"));
    let mut for_cpu = resources.filter(|resource| resource.field("name").text() == "cpu");
    if let Some(percentage) = for_cpu.find_map(|cpu| cpu.field("target").get("averageUtilization")) {
        autoscaler.set(&["spec", CPU_TARGET], percentage.clone());
    }
}
