//! Exclusions, which waive some findings of one control.

use super::checks::Check;
use super::finding::Finding;
use super::pod::Pod;
use crate::kube::wildcard;
use crate::value::Str;

/// An exclusion from one of these takes no `images`.
pub(crate) const POD_CONTROLS: [&str; 4] = ["Host Namespaces", "HostPath Volumes", "Sysctls", "Volume Types"];
/// An exclusion from one of these needs `images`.
pub(crate) const CONTAINER_CONTROLS: [&str; 5] =
    ["Capabilities", "Privileged Containers", "Host Ports", "/proc Mount Type", "Privilege Escalation"];

/// One entry of a rule's `podSecurity.exclude`, or of an exception's `podSecurity`.
#[derive(Debug, Default)]
pub(crate) struct Exclusion {
    pub(crate) control: Str,
    /// Empty when the exclusion is about the Pod's own fields.
    pub(crate) images: Vec<Str>,
    /// Empty, as is `values`, when the exclusion covers the whole control.
    pub(crate) restricted_field: Str,
    pub(crate) values: Vec<Str>,
}

impl Exclusion {
    /// Waives all of a control, for the Pod itself or for one image. `None` if a cluster would refuse that.
    pub(crate) fn of_control(control: &str, image: Option<&str>) -> Option<Self> {
        let refused: &[&str] = if image.is_some() { &POD_CONTROLS } else { &CONTAINER_CONTROLS };
        let images = image.into_iter().map(Str::new).collect();
        (!control.is_empty() && !refused.contains(&control)).then(|| Self {
            control: control.into(),
            images,
            ..Self::default()
        })
    }

    /// Drops from `findings` those of `check`, which is of its control, that this waives.
    ///
    /// Upstream quirk: the check runs again on the excluded part of the Pod, and each finding there cancels the first of
    /// the same field, whatever its value. Among one list's items we cancel the waived one, so the rest point true.
    pub(super) fn waive(&self, check: &Check, pod: &Pod<'_>, minor: u32, findings: &mut Vec<Finding>) {
        let part = if self.images.is_empty() { pod.without_containers() } else { pod.only_containers(&self.images) };
        let mut covered = Vec::new();
        (check.find)(&part, minor, &mut covered);
        covered.retain(|finding| self.covers(finding));
        if covered.is_empty() {
            return;
        }
        let mut left: Vec<_> = findings.drain(..).map(|finding| (self.likeness(&finding), finding)).collect();
        for waived in &covered {
            let likeness = self.likeness(waived);
            let Some((first, (_, alike))) = left.iter().enumerate().find(|(_, (other, _))| *other == likeness) else {
                continue;
            };
            let itself =
                left.iter().position(|(_, other)| other.path == waived.path && other.container == alike.container);
            left.swap(first, itself.unwrap_or(first));
            // The order that this leaves decides which container the next exclusion without images waives.
            left.swap_remove(first);
        }
        findings.extend(left.into_iter().map(|(_, finding)| finding));
    }

    fn covers(&self, finding: &Finding) -> bool {
        let is_listed = |value: &Str| self.values.iter().any(|pattern| wildcard::matches(pattern, value));
        self.restricted_field.is_empty()
            || (finding.restricted_field() == self.restricted_field && finding.fault.values().iter().all(is_listed))
    }

    /// Equal for findings that can cancel each other.
    fn likeness(&self, finding: &Finding) -> (String, Option<Str>) {
        let container = finding.container.as_ref().filter(|_| !self.images.is_empty());
        (finding.restricted_field(), container.map(|container| container.name.clone()))
    }
}
