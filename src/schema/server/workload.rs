//! The conditional defaults of the kinds that run Pods, and of autoscalers.

use super::{at, at_mut, fill, items_mut, remove_annotations};
use crate::value::{Value, object};

const TEMPLATE_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];
const TEMPLATE_GENERATION: [&str; 3] = ["metadata", "annotations", "deprecated.daemonset.template.generation"];
const ROLLBACK_ANNOTATION: &str = "deprecated.deployment.rollback.to";
const METRICS_ANNOTATION: &str = "autoscaling.alpha.kubernetes.io/metrics";
/// In these, `autoscaling/v1` carries what only `autoscaling/v2` has fields for.
const AUTOSCALER_ANNOTATIONS: [&str; 6] = [
    METRICS_ANNOTATION,
    "autoscaling.alpha.kubernetes.io/current-metrics",
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/behavior",
    "autoscaling.alpha.kubernetes.io/scale-up-tolerance",
    "autoscaling.alpha.kubernetes.io/scale-down-tolerance",
];

pub(super) fn rolling_update(strategy: &mut Value, max_unavailable: Value, max_surge: Value) {
    if strategy.field("type").text() == "RollingUpdate" {
        fill(strategy, &["rollingUpdate", "maxUnavailable"], max_unavailable);
        fill(strategy, &["rollingUpdate", "maxSurge"], max_surge);
    } else if let Some(unused) = at_mut(strategy, &["rollingUpdate"]) {
        // The server's own type cannot leave these out.
        fill(unused, &["maxUnavailable"], 0_i64);
        fill(unused, &["maxSurge"], 0_i64);
    }
}

pub(super) fn deployment(deployment: &mut Value, _: &Value) {
    let keys = ["metadata", "annotations", ROLLBACK_ANNOTATION];
    match at(deployment, &keys).as_str().map(str::parse::<i64>) {
        Some(Ok(revision)) => deployment.set(&keys, revision.to_string().into()),
        Some(Err(_)) => remove_annotations(deployment, &[ROLLBACK_ANNOTATION]),
        None => {}
    }
}

pub(super) fn daemon_set(set: &mut Value, _: &Value) {
    let generation = at(set, &TEMPLATE_GENERATION).text().parse::<i64>().unwrap_or_default();
    set.set(&TEMPLATE_GENERATION, generation.to_string().into());
}

pub(super) fn stateful_set(spec: &mut Value, _: &Value) {
    if let Some(strategy @ Value::Map(_)) = at_mut(spec, &["updateStrategy"]) {
        // A strategy whose type is written gets no `rollingUpdate`.
        if strategy.get("type").is_none() || strategy.get("rollingUpdate").is_some() {
            fill(strategy, &["type"], "RollingUpdate");
            fill(strategy, &["rollingUpdate", "partition"], 0_i64);
        }
    }
    for claim in items_mut(spec, &["volumeClaimTemplates"]) {
        claim.set(&["apiVersion"], "v1".into());
        claim.set(&["kind"], "PersistentVolumeClaim".into());
    }
}

pub(super) fn replication_controller(controller: &mut Value, _: &Value) {
    copy_template_labels(controller, &["spec", "selector"]);
    copy_template_labels(controller, &["metadata", "labels"]);
}

fn copy_template_labels(object: &mut Value, to: &[&str]) {
    let labels = at(object, &TEMPLATE_LABELS).clone();
    if !labels.is_null() {
        fill(object, to, labels);
    }
}

/// A CronJob's template gets none of this.
pub(super) fn job(job: &mut Value, _: &Value) {
    copy_template_labels(job, &["metadata", "labels"]);
    let Some(spec @ Value::Map(_)) = at_mut(job, &["spec"]) else { return };
    if spec.get("parallelism").is_none() {
        fill(spec, &["completions"], 1_i64);
        fill(spec, &["parallelism"], 1_i64);
    }
    let retries = if spec.get("backoffLimitPerIndex").is_some() { i64::from(i32::MAX) } else { 6 };
    fill(spec, &["backoffLimit"], retries);
    fill(spec, &["completionMode"], "NonIndexed");
    fill(spec, &["suspend"], false);
    fill(spec, &["manualSelector"], false);
    let replaced = if spec.get("podFailurePolicy").is_some() { "Failed" } else { "TerminatingOrFailed" };
    fill(spec, &["podReplacementPolicy"], replaced);
}

pub(super) fn autoscaler_v1(autoscaler: &mut Value, _: &Value) {
    let metrics = Value::from_json(at(autoscaler, &["metadata", "annotations", METRICS_ANNOTATION]).text());
    if metrics.unwrap_or_default().items().is_empty() {
        remove_annotations(autoscaler, &[METRICS_ANNOTATION]);
        fill(autoscaler, &["spec", "targetCPUUtilizationPercentage"], 80_i64);
    }
    if let Some(percent) = at(autoscaler, &["status", "currentCPUUtilizationPercentage"]).as_i64() {
        let cpu = object! { "name" => "cpu", "currentAverageUtilization" => percent, "currentAverageValue" => "0" };
        let current = Value::from(vec![object! { "type" => "Resource", "resource" => cpu }]);
        let key = "autoscaling.alpha.kubernetes.io/current-metrics";
        fill(autoscaler, &["metadata", "annotations", key], current.to_json());
    }
}

pub(super) fn autoscaler_v2(autoscaler: &mut Value, written: &Value) {
    remove_annotations(autoscaler, &AUTOSCALER_ANNOTATIONS);
    let Some(behavior @ Value::Map(_)) = at_mut(autoscaler, &["spec", "behavior"]) else { return };
    let policy = |kind: &str, value: i64| object! { "type" => kind, "value" => value, "periodSeconds" => 15_i64 };
    fill(behavior, &["scaleUp", "stabilizationWindowSeconds"], 0_i64);
    for (direction, policies) in
        [("scaleUp", vec![policy("Pods", 4), policy("Percent", 100)]), ("scaleDown", vec![policy("Percent", 100)])]
    {
        fill(behavior, &[direction, "selectPolicy"], "Max");
        // An empty list is left out, and yet gets no default.
        if at(written, &["spec", "behavior", direction, "policies"]).is_null() {
            fill(behavior, &[direction, "policies"], policies);
        }
    }
}
