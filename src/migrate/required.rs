//! The fields without which the API server refuses an object. They need no guard.

use crate::schema::{Schema, Shape};

/// By the name of their struct. Fields that the server fills in are left out, since a manifest may lack them.
/// So is the `spec` of a controller, which partial manifests lack.
const REQUIRED: &str = "\
    Pod.spec PodTemplateSpec.spec PodSpec.containers Container.name Container.image EphemeralContainer.name \
    EphemeralContainer.image ContainerPort.containerPort EnvVar.name Volume.name VolumeMount.name \
    VolumeMount.mountPath HostPathVolumeSource.path NFSVolumeSource.path CSIVolumeSource.driver \
    PersistentVolumeClaimVolumeSource.claimName SeccompProfile.type AppArmorProfile.type Sysctl.name \
    SecretKeySelector.key ConfigMapKeySelector.key KeyToPath.key KeyToPath.path ObjectFieldSelector.fieldPath \
    HTTPGetAction.port TCPSocketAction.port GRPCAction.port PodAffinityTerm.topologyKey \
    TopologySpreadConstraint.maxSkew TopologySpreadConstraint.topologyKey TopologySpreadConstraint.whenUnsatisfiable \
    NodeSelector.nodeSelectorTerms NodeSelectorRequirement.key NodeSelectorRequirement.operator \
    LabelSelectorRequirement.key LabelSelectorRequirement.operator OwnerReference.apiVersion OwnerReference.kind \
    OwnerReference.name DeploymentSpec.selector DeploymentSpec.template \
    DaemonSetSpec.selector DaemonSetSpec.template StatefulSetSpec.selector StatefulSetSpec.template \
    ReplicaSet.spec ReplicaSetSpec.selector ReplicaSetSpec.template JobSpec.template \
    CronJobSpec.schedule CronJobSpec.jobTemplate JobTemplateSpec.spec Service.spec ServicePort.port Ingress.spec \
    HTTPIngressRuleValue.paths HTTPIngressPath.backend IngressServiceBackend.name IPBlock.cidr PersistentVolume.spec \
    StorageClass.provisioner HorizontalPodAutoscaler.spec \
    HorizontalPodAutoscalerSpec.scaleTargetRef HorizontalPodAutoscalerSpec.maxReplicas \
    CrossVersionObjectReference.kind CrossVersionObjectReference.name RoleBinding.roleRef ClusterRoleBinding.roleRef \
    RoleRef.kind RoleRef.name Subject.kind PolicyRule.verbs";

/// Lists that the server writes as null when they are empty, and for which `has` is true all the same.
const NULLABLE: &str =
    "Role.rules ClusterRole.rules ProjectedVolumeSource.sources EndpointSlice.endpoints EndpointSlice.ports";

fn is_listed(table: &str, schema: Schema<'_>, key: &str) -> bool {
    table.split(' ').any(|entry| entry.split_once('.') == schema.struct_name().map(|name| (name, key)))
}

pub(super) fn is_nullable(schema: Schema<'_>, key: &str) -> bool {
    is_listed(NULLABLE, schema, key)
}

pub(super) fn is_required(schema: Schema<'_>, key: &str) -> bool {
    let name = schema.struct_name().unwrap_or_default();
    // A claim also stands inside a StatefulSet, without its type.
    let is_object = schema.shape() == Shape::Struct
        && schema.field("kind").is_some()
        && schema.field("metadata").and_then(Schema::struct_name) == Some("ObjectMeta");
    match key {
        "metadata" => is_object,
        "apiVersion" | "kind" if is_object => name != "PersistentVolumeClaim",
        _ => is_listed(REQUIRED, schema, key),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_has_metadata_and_a_template_need_not() {
        let deployment = Schema::builtin("apps/v1", "Deployment").unwrap();
        let template = deployment.field("spec").and_then(|spec| spec.field("template")).unwrap();
        assert_eq!(
            ["kind", "metadata", "spec", "status"].map(|key| is_required(deployment, key)),
            [true, true, false, false]
        );
        assert_eq!(["kind", "metadata", "spec"].map(|key| is_required(template, key)), [false, false, true]);
    }
}
