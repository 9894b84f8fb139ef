//! Each check, its versions and exclusions, and the objects that cannot be read.

use super::*;
use crate::value::object;

const BASELINE: &str = "{level: baseline}";

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn compile(rule: &str) -> PodSecurity {
    crate::plan::classic::pod_security(&crate::policy::model::Node::of(&yaml(rule)))
}

fn check(rule: &str, object: &Value) -> Violations {
    compile(rule).check(object).unwrap()
}

fn pod(spec: &str) -> Value {
    object! { "kind" => "Pod", "spec" => yaml(spec) }
}

fn paths(violations: &Violations) -> String {
    violations.fields().iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>().join(" ")
}

fn controls(violations: &Violations) -> String {
    violations.properties().first().map(|(_, ids)| ids.to_string()).unwrap_or_default()
}

/// A Pod that meets `restricted`, but for one field.
fn hardened_with(keys: &str, value: &str) -> Value {
    let mut container =
        yaml("{name: a, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}");
    let mut object = pod("securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}");
    match keys.split('.').collect::<Vec<_>>().as_slice() {
        ["container", rest @ ..] => container.set(rest, yaml(value)),
        all => object.set(all, yaml(value)),
    }
    object.set(&["spec", "initContainers"], vec![container].into());
    object
}

#[test]
fn each_field_fails_its_own_checks() {
    for (keys, value, expected) in [
        ("spec.hostNetwork", "false", ""),
        ("spec.hostIPC", "true", "hostNamespaces"),
        ("spec.hostpid", "true", "hostNamespaces"),
        ("spec.volumes", "[{secret: {}}, {image: {}}]", ""),
        ("spec.volumes", "[{hostPath: {path: /}}]", "hostPathVolumes,restrictedVolumes"),
        ("spec.volumes", "[{emptyDir: null}]", "restrictedVolumes"),
        ("spec.securityContext.runAsNonRoot", "null", "runAsNonRoot"),
        ("spec.securityContext.runAsUser", "0", "runAsUser"),
        ("spec.securityContext.seccompProfile", "null", "seccompProfile_restricted"),
        ("spec.securityContext.seccompProfile", "{}", "seccompProfile_baseline,seccompProfile_restricted"),
        ("spec.securityContext.seLinuxOptions", "{type: container_t, level: s0}", ""),
        ("spec.securityContext.seLinuxOptions", "{role: container_t}", "seLinuxOptions"),
        ("spec.securityContext.sysctls", "[{name: kernel.msgmax}]", "sysctls"),
        ("spec.securityContext.windowsOptions.hostProcess", "true", "windowsHostProcess"),
        ("metadata.annotations", "{container.apparmor.security.beta.kubernetes.io/a: localhost/x}", ""),
        ("metadata.annotations", "{container.apparmor.security.beta.kubernetes.io/a: unconfined}", "appArmorProfile"),
        ("container.ports", "[{hostPort: 0}]", ""),
        ("container.ports", "[{hostPort: 80}]", "hostPorts"),
        ("container.lifecycle.preStop.httpGet.host", "example", "hostProbesAndHostLifecycle"),
        ("container.securityContext.allowPrivilegeEscalation", "null", "allowPrivilegeEscalation"),
        ("container.securityContext.appArmorProfile.type", "Unconfined", "appArmorProfile"),
        ("container.securityContext.capabilities.add", "[NET_BIND_SERVICE]", ""),
        ("container.securityContext.capabilities.add", "[CHOWN]", "capabilities_restricted"),
        ("container.securityContext.capabilities.add", "[NET_RAW]", "capabilities_baseline,capabilities_restricted"),
        ("container.securityContext.capabilities.drop", "[all]", "capabilities_restricted"),
        ("container.securityContext.privileged", "true", "privileged"),
        ("container.securityContext.procMount", "Unmasked", "procMount"),
        ("container.securityContext.runAsNonRoot", "false", "runAsNonRoot"),
    ] {
        assert_eq!(controls(&check("{level: restricted}", &hardened_with(keys, value))), expected, "{keys}: {value}");
    }
}

#[test]
fn a_volume_without_a_source_is_itself_the_offending_field() {
    let violations = check("{level: restricted}", &hardened_with("spec.volumes", "[{name: a}]"));
    assert_eq!(paths(&violations), "spec.volumes[0]");
    assert!(violations.message("r").contains("spec.volumes[0].unknown: Forbidden"));
}

#[test]
fn a_later_version_allows_more() {
    for (level, spec, first_allowed) in [
        ("baseline", "securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports}]}", 27),
        ("baseline", "securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}]}", 29),
        ("baseline", "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}", 32),
        ("baseline", "securityContext: {seLinuxOptions: {type: container_engine_t}}", 31),
        ("restricted", "{os: {name: windows}, securityContext: {runAsNonRoot: true}, containers: [{}]}", 25),
    ] {
        let passes = |minor: u32| check(&format!("{{level: {level}, version: v1.{minor}}}"), &pod(spec)).is_empty();
        assert_eq!((passes(first_allowed - 1), passes(first_allowed)), (false, true), "{spec}");
    }
}

#[test]
fn only_baseline_leaves_out_the_restricted_checks() {
    let plain = pod("containers: [{name: a}]");
    assert!(check(BASELINE, &plain).is_empty());
    assert_eq!(paths(&check("{level: privileged}", &plain)), paths(&check("{level: restricted}", &plain)));
}

#[test]
fn exclusions_waive_by_image_field_and_value() {
    let object = pod("
        containers:
        - {name: a, image: 'web:1', ports: [{hostPort: 80}, {hostPort: 443}]}
        - {name: b, image: 'db:1', ports: [{hostPort: 80}]}");
    let field = "restrictedField: 'spec.containers[*].ports[*].hostPort'";
    let (first, second, third) = (
        "spec.containers[0].ports[0].hostPort",
        "spec.containers[0].ports[1].hostPort",
        "spec.containers[1].ports[0].hostPort",
    );
    for (exclusion, left) in [
        ("images: ['*']".to_owned(), vec![]),
        ("images: ['web:*']".to_owned(), vec![third]),
        ("images: [web]".to_owned(), vec![first, second, third]),
        (format!("images: ['*'], {field}, values: ['4?3']"), vec![first, third]),
        ("images: ['*'], restrictedField: spec.other, values: ['*']".to_owned(), vec![first, second, third]),
    ] {
        let rule = format!("{{level: baseline, exclude: [{{controlName: Host Ports, {exclusion}}}]}}");
        assert_eq!(paths(&check(&rule, &object)), left.join(" "), "{exclusion}");
    }
}

#[test]
fn an_exclusion_without_images_waives_a_required_field_in_one_container() {
    let object = pod("containers: [{name: a}, {name: b}]");
    let mut violations = check("{level: restricted}", &object);
    let exclusions = [Exclusion::of_control("Running as Non-root", None).unwrap()];
    violations.waive(&exclusions, &object);
    assert!(!paths(&violations).contains("containers[0].securityContext.runAsNonRoot"));
    assert!(paths(&violations).contains("containers[1].securityContext.runAsNonRoot"));
    violations.waive(&exclusions, &object);
    assert!(!controls(&violations).contains("runAsNonRoot"));
}

#[test]
fn an_exclusion_without_images_takes_a_set_field_before_a_missing_one() {
    let object =
        pod("containers: [{name: a, image: web}, {name: b, image: db, securityContext: {runAsNonRoot: false}}]");
    let exclude = "[{controlName: Running as Non-root}, {controlName: Running as Non-root, images: [web]}]";
    let violations = check(&format!("{{level: restricted, exclude: {exclude}}}"), &object);
    assert!(!controls(&violations).contains("runAsNonRoot"));
}

#[test]
fn a_controller_is_reported_at_its_template() {
    let mut object = yaml("kind: CronJob");
    let spec = yaml("containers: [{name: a, image: web, securityContext: {capabilities: {add: [B, A, KILL]}}}]");
    object.set(&["spec", "jobTemplate", "spec", "template", "spec"], spec);
    let violations = check("{level: baseline, version: latest}", &object);
    let path = "spec.jobTemplate.spec.template.spec.containers[0].securityContext.capabilities.add";
    assert_eq!(paths(&violations), path);
    assert_eq!(violations.headline(), "violates the `baseline` Pod Security level: Capabilities");
    assert_eq!(
        violations.message("r"),
        format!(
            "Validation rule 'r' failed. It violates PodSecurity \"baseline:latest\": (Forbidden reason: non-default \
             capabilities, field error list: [{path} is forbidden, forbidden values found: [A B]])"
        )
    );
    assert_eq!(
        violations.properties()[1].1,
        r#"[{"ID":"capabilities_baseline","Name":"Capabilities","Images":["docker.io/web:latest"]}]"#
    );
}

#[test]
fn an_object_that_does_not_decode_is_an_error() {
    let rule = compile(BASELINE);
    for (object, ending) in [
        (yaml("kind: Service"), "could not find correct resource type"),
        (
            pod("containers: [{env: [{value: 1}]}]"),
            "number into Go struct field EnvVar.spec.containers.env.value of type string",
        ),
        (pod("containers: [{ports: [{hostPort: 1.5}]}]"), "ContainerPort.spec.containers.ports.hostPort of type int32"),
        (pod("containers: [{livenessProbe: {exec: 1}}]"), "livenessProbe.ProbeHandler.exec of type v1.ExecAction"),
        (pod("containers: [{securityContext: {capabilities: {add: A}}}]"), "add of type []v1.Capability"),
        (pod("containers: [{resources: {limits: {cpu: lots}}}]"), "[-+]?[0-9]*)$'"),
    ] {
        let message = rule.check(&object).unwrap_err();
        assert!(message.starts_with("Error while getting new resource: ") && message.ends_with(ending), "{message}");
    }
}
