//! Where Pods and their controllers keep a Pod's spec.

/// The keys that lead to it. The kind alone decides, so a caller that minds the API group checks that itself.
pub(crate) fn pod_spec_keys(kind: &str) -> Option<&'static [&'static str]> {
    match kind {
        "Pod" => Some(&["spec"]),
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            Some(&["spec", "template", "spec"])
        }
        "CronJob" => Some(&["spec", "jobTemplate", "spec", "template", "spec"]),
        _ => None,
    }
}
