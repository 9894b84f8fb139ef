//! The checks of the Pod Security Standards.
//!
//! Upstream quirk: a check also runs for versions older than itself, and a restricted check does not replace its
//! baseline twin, so one field can be reported twice.

use super::finding::{Fault, Finding};
use super::pod::{Holder, Pod, read};
use crate::value::{Arrange, Path, Str, Value};

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) id: &'static str,
    /// The `controlName` that excludes it. Empty when none does.
    pub(crate) control: &'static str,
    /// Upstream's words for a failure.
    pub(super) reason: &'static str,
    /// Our words for what an offending field must be.
    pub(crate) demand: &'static str,
    /// Whether `baseline` leaves it out.
    pub(crate) restricted: bool,
    pub(super) telling: Telling,
    /// Fills an empty list with the Pod's findings at a minor version of Kubernetes.
    pub(super) find: fn(&Pod<'_>, u32, &mut Vec<Finding>),
}

/// How much upstream's result tells of a failed check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Telling {
    Reason,
    Fields,
    FieldsAndImages,
}

/// In the order that results list them.
pub(crate) static CHECKS: &[Check] = &[
    Check {
        id: "allowPrivilegeEscalation",
        control: "Privilege Escalation",
        reason: "allowPrivilegeEscalation != false",
        demand: "must be `false`",
        restricted: true,
        telling: Telling::FieldsAndImages,
        find: privilege_escalation,
    },
    Check {
        id: "appArmorProfile",
        control: "AppArmor",
        reason: "forbidden AppArmor profile",
        demand: "must be the runtime's default or a localhost profile",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: app_armor,
    },
    Check {
        id: "capabilities_baseline",
        control: "Capabilities",
        reason: "non-default capabilities",
        demand: "may add only default capabilities",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: default_capabilities,
    },
    Check {
        id: "capabilities_restricted",
        control: "Capabilities",
        reason: "unrestricted capabilities",
        demand: "must drop `ALL`, and may add only `NET_BIND_SERVICE`",
        restricted: true,
        telling: Telling::FieldsAndImages,
        find: dropped_capabilities,
    },
    Check {
        id: "hostNamespaces",
        control: "Host Namespaces",
        reason: "host namespaces",
        demand: "must be `false` or unset",
        restricted: false,
        telling: Telling::Fields,
        find: host_namespaces,
    },
    Check {
        id: "hostPathVolumes",
        control: "HostPath Volumes",
        reason: "hostPath volumes",
        demand: "must be unset",
        restricted: false,
        telling: Telling::Fields,
        find: host_path_volumes,
    },
    Check {
        id: "hostPorts",
        control: "Host Ports",
        reason: "hostPort",
        demand: "must be `0` or unset",
        restricted: false,
        telling: Telling::Fields,
        find: host_ports,
    },
    Check {
        id: "hostProbesAndHostLifecycle",
        control: "",
        reason: "probe or lifecycle host",
        demand: "must be unset",
        restricted: false,
        telling: Telling::Reason,
        find: probe_hosts,
    },
    Check {
        id: "privileged",
        control: "Privileged Containers",
        reason: "privileged",
        demand: "must be `false` or unset",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: privileged,
    },
    Check {
        id: "procMount",
        control: "/proc Mount Type",
        reason: "procMount",
        demand: "must be `Default` or unset",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: proc_mount,
    },
    Check {
        id: "restrictedVolumes",
        control: "Volume Types",
        reason: "restricted volume types",
        demand: "must be an allowed type of volume",
        restricted: true,
        telling: Telling::Fields,
        find: volume_types,
    },
    Check {
        id: "runAsNonRoot",
        control: "Running as Non-root",
        reason: "runAsNonRoot != true",
        demand: "must be `true`",
        restricted: true,
        telling: Telling::FieldsAndImages,
        find: run_as_non_root,
    },
    Check {
        id: "runAsUser",
        control: "Running as Non-root user",
        reason: "runAsUser=0",
        demand: "must not be `0`",
        restricted: true,
        telling: Telling::FieldsAndImages,
        find: run_as_user,
    },
    Check {
        id: "seLinuxOptions",
        control: "SELinux",
        reason: "seLinuxOptions",
        demand: "may set only a container type, and no user or role",
        restricted: false,
        telling: Telling::Fields,
        find: se_linux,
    },
    Check {
        id: "seccompProfile_baseline",
        control: "Seccomp",
        reason: "seccompProfile",
        demand: "must be `RuntimeDefault` or `Localhost`",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: seccomp_confined,
    },
    Check {
        id: "seccompProfile_restricted",
        control: "Seccomp",
        reason: "seccompProfile",
        demand: "must be `RuntimeDefault` or `Localhost`",
        restricted: true,
        telling: Telling::FieldsAndImages,
        find: seccomp_set,
    },
    Check {
        id: "sysctls",
        control: "Sysctls",
        reason: "forbidden sysctls",
        demand: "must be a safe sysctl",
        restricted: false,
        telling: Telling::Fields,
        find: sysctls,
    },
    Check {
        id: "windowsHostProcess",
        control: "HostProcess",
        reason: "hostProcess",
        demand: "must be `false` or unset",
        restricted: false,
        telling: Telling::FieldsAndImages,
        find: host_process,
    },
];

const CONTEXT: &str = "securityContext";
const ADDED: &[&str] = &[CONTEXT, "capabilities", "add"];
const DROPPED: &[&str] = &[CONTEXT, "capabilities", "drop"];

#[rustfmt::skip]
pub(crate) const DEFAULT_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP",
    "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
];

#[rustfmt::skip]
pub(crate) const ALLOWED_VOLUMES: &[&str] = &[
    "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret",
];

/// A volume with several of these is reported under the first.
#[rustfmt::skip]
pub(crate) const FORBIDDEN_VOLUMES: &[&str] = &[
    "hostPath", "gcePersistentDisk", "awsElasticBlockStore", "gitRepo", "nfs", "iscsi", "glusterfs", "rbd",
    "flexVolume", "cinder", "cephfs", "flocker", "fc", "azureFile", "vsphereVolume", "quobyte", "azureDisk",
    "photonPersistentDisk", "portworxVolume", "scaleIO", "storageos",
];

/// Stands in upstream's path for the source of a volume that has no known one.
pub(crate) const UNKNOWN_VOLUME: &str = "unknown";

/// Each with the minor version that made it safe.
pub(crate) const SAFE_SYSCTLS: &[(&str, u32)] = &[
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

/// Each with the minor version that allowed it.
pub(crate) const SE_LINUX_TYPES: &[(&str, u32)] =
    &[("container_t", 0), ("container_init_t", 0), ("container_kvm_t", 0), ("container_engine_t", 31)];

/// Where a container has probes and hooks.
pub(crate) const HANDLERS: [&[&str]; 5] = [
    &["livenessProbe"],
    &["readinessProbe"],
    &["startupProbe"],
    &["lifecycle", "postStart"],
    &["lifecycle", "preStop"],
];

pub(crate) const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

fn is_listed(list: &[(&str, u32)], name: &str, minor: u32) -> bool {
    list.iter().any(|&(listed, since)| listed == name && minor >= since)
}

/// From v1.25, a Windows Pod is spared the restricted checks on Linux-only fields.
fn is_spared(pod: &Pod<'_>, minor: u32) -> bool {
    minor >= 25 && pod.is_windows()
}

fn forbid_flag(holder: Holder<'_>, keys: &[&str], forbidden: bool) -> Option<Finding> {
    (holder.read(keys).as_bool() == Some(forbidden))
        .then(|| Finding::new(holder, keys, Fault::value(if forbidden { "true" } else { "false" })))
}

/// Finds an AppArmor or seccomp profile that is set, but confines nothing.
fn forbid_unconfined(holder: Holder<'_>, profile: &str) -> Option<Finding> {
    let settings = holder.read(&[CONTEXT, profile]);
    let kind = read(settings, &["type"]).text();
    (!settings.is_null() && !matches!(kind, "RuntimeDefault" | "Localhost"))
        .then(|| Finding::new(holder, &[CONTEXT, profile, "type"], Fault::value(kind)))
}

fn forbid_added(container: Holder<'_>, allowed: &[&str]) -> Option<Finding> {
    let names = sorted(container.read(ADDED).items().iter().map(Value::text).filter(|name| !allowed.contains(name)));
    (!names.is_empty()).then(|| Finding::new(container, ADDED, Fault::Values(names)))
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Str> {
    let mut names: Vec<Str> = names.map(Str::from).collect();
    names.arrange();
    names.dedup();
    names
}

fn privilege_escalation(pod: &Pod<'_>, minor: u32, found: &mut Vec<Finding>) {
    if is_spared(pod, minor) {
        return;
    }
    let keys = &[CONTEXT, "allowPrivilegeEscalation"];
    for container in pod.containers() {
        let fault = match container.read(keys).as_bool() {
            Some(false) => continue,
            Some(true) => Fault::value("true"),
            None if container.read(&[CONTEXT]).is_null() => Fault::Missing,
            None => Fault::Nil,
        };
        found.push(Finding::new(container, keys, fault));
    }
}

fn app_armor(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(pod.holders().filter_map(|holder| forbid_unconfined(holder, "appArmorProfile")));
    for (key, value) in pod.annotations.entries() {
        let profile = value.text();
        let confined = matches!(profile, "" | "runtime/default") || profile.starts_with("localhost/");
        if !confined && key.starts_with(APP_ARMOR_PREFIX) {
            let path = Path::of_keys(&["metadata", "annotations", key]);
            found.push(Finding { path, container: None, fault: Fault::value(profile) });
        }
    }
}

fn default_capabilities(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(pod.containers().filter_map(|container| forbid_added(container, DEFAULT_CAPABILITIES)));
}

fn dropped_capabilities(pod: &Pod<'_>, minor: u32, found: &mut Vec<Finding>) {
    if is_spared(pod, minor) {
        return;
    }
    for container in pod.containers() {
        let dropped = container.read(DROPPED).items();
        if dropped.is_empty() {
            found.push(Finding::new(container, DROPPED, Fault::Missing));
        } else if dropped.iter().all(|name| name.text() != "ALL") {
            found.push(Finding::new(container, DROPPED, Fault::Values(sorted(dropped.iter().map(Value::text)))));
        }
    }
    found.extend(pod.containers().filter_map(|container| forbid_added(container, &["NET_BIND_SERVICE"])));
}

fn host_namespaces(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(["hostNetwork", "hostPID", "hostIPC"].iter().filter_map(|key| forbid_flag(pod.spec, &[key], true)));
}

fn host_path_volumes(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    for (index, volume) in pod.spec.read(&["volumes"]).items().iter().enumerate() {
        let source = read(volume, &["hostPath"]);
        if !source.is_null() {
            let fault = Fault::value(read(source, &["path"]).text());
            found.push(Finding::new(pod.spec, &["volumes"], fault).in_item(index, "hostPath"));
        }
    }
}

fn host_ports(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    for container in pod.containers() {
        for (index, port) in container.read(&["ports"]).items().iter().enumerate() {
            if let Some(number) = read(port, &["hostPort"]).as_i64().filter(|number| *number != 0) {
                let fault = Fault::value(itoa::Buffer::new().format(number));
                found.push(Finding::new(container, &["ports"], fault).in_item(index, "hostPort"));
            }
        }
    }
}

fn probe_hosts(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    for container in pod.containers() {
        for keys in HANDLERS {
            let handler = container.read(keys);
            for action in [["httpGet", "host"], ["tcpSocket", "host"]] {
                let host = read(handler, &action).text();
                if !host.is_empty() {
                    found.push(Finding::new(container, &[keys, &action].concat(), Fault::value(host)));
                }
            }
        }
    }
}

fn privileged(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(pod.containers().filter_map(|container| forbid_flag(container, &[CONTEXT, "privileged"], true)));
}

fn proc_mount(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    let keys = &[CONTEXT, "procMount"];
    for container in pod.containers() {
        if let Some(kind) = container.read(keys).as_str().filter(|kind| *kind != "Default") {
            found.push(Finding::new(container, keys, Fault::value(kind)));
        }
    }
}

fn volume_types(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    for (index, volume) in pod.spec.read(&["volumes"]).items().iter().enumerate() {
        let source_among = |kinds: &[&'static str]| kinds.iter().copied().find(|kind| !read(volume, &[kind]).is_null());
        if source_among(ALLOWED_VOLUMES).is_none() {
            let kind = source_among(FORBIDDEN_VOLUMES).unwrap_or(UNKNOWN_VOLUME);
            found.push(Finding::new(pod.spec, &["volumes"], Fault::Present).in_item(index, kind));
        }
    }
}

fn run_as_non_root(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    let keys = &[CONTEXT, "runAsNonRoot"];
    found.extend(pod.holders().filter_map(|holder| forbid_flag(holder, keys, false)));
    if pod.spec.read(keys).as_bool() != Some(true) {
        let unset = pod.containers().filter(|container| container.read(keys).is_null());
        found.extend(unset.map(|container| Finding::new(container, keys, Fault::Missing)));
    }
}

fn run_as_user(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    let keys = &[CONTEXT, "runAsUser"];
    let roots = pod.holders().filter(|holder| holder.read(keys).as_i64() == Some(0));
    found.extend(roots.map(|holder| Finding::new(holder, keys, Fault::value("0"))));
}

fn se_linux(pod: &Pod<'_>, minor: u32, found: &mut Vec<Finding>) {
    for holder in pod.holders() {
        let options = holder.read(&[CONTEXT, "seLinuxOptions"]);
        for key in ["type", "user", "role"] {
            let text = read(options, &[key]).text();
            let allowed = text.is_empty() || (key == "type" && is_listed(SE_LINUX_TYPES, text, minor));
            if !allowed {
                found.push(Finding::new(holder, &[CONTEXT, "seLinuxOptions", key], Fault::value(text)));
            }
        }
    }
}

fn seccomp_confined(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(pod.holders().filter_map(|holder| forbid_unconfined(holder, "seccompProfile")));
}

fn seccomp_set(pod: &Pod<'_>, minor: u32, found: &mut Vec<Finding>) {
    if is_spared(pod, minor) {
        return;
    }
    seccomp_confined(pod, minor, found);
    // Upstream quirk: a bad profile hides the missing ones, even once an exclusion waives it.
    if found.is_empty() && has_no_profile(&pod.spec) {
        let unset = pod.containers().filter(has_no_profile);
        found.extend(
            unset.map(|container| Finding::new(container, &[CONTEXT, "seccompProfile", "type"], Fault::Missing)),
        );
    }
}

fn has_no_profile(holder: &Holder<'_>) -> bool {
    holder.read(&[CONTEXT, "seccompProfile"]).is_null()
}

/// Whether one container's bad seccomp profile hides that another has none.
pub(super) fn hides_missing_profile(pod: &Pod<'_>) -> bool {
    pod.containers().any(|container| forbid_unconfined(container, "seccompProfile").is_some())
        && has_no_profile(&pod.spec)
        && pod.containers().any(|container| has_no_profile(&container))
}

fn sysctls(pod: &Pod<'_>, minor: u32, found: &mut Vec<Finding>) {
    let keys = &[CONTEXT, "sysctls"];
    for (index, sysctl) in pod.spec.read(keys).items().iter().enumerate() {
        let name = read(sysctl, &["name"]).text();
        if !is_listed(SAFE_SYSCTLS, name, minor) {
            found.push(Finding::new(pod.spec, keys, Fault::value(name)).in_item(index, "name"));
        }
    }
}

fn host_process(pod: &Pod<'_>, _: u32, found: &mut Vec<Finding>) {
    found.extend(
        pod.holders().filter_map(|holder| forbid_flag(holder, &[CONTEXT, "windowsOptions", "hostProcess"], true)),
    );
}
