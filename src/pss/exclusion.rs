//! Exclusions, which waive some findings of one control.

use super::checks::{CHECKS, Check};
use super::finding::Finding;
use super::pod::Pod;
use super::standard::Standard;
use super::{Refusal, expect_fields, optional_list, optional_text, refuse};
use crate::kube::wildcard;
use crate::value::{Path, Str, Value};

const CONTAINER_CONTROLS: &[&str] =
    &["Capabilities", "Privileged Containers", "Host Ports", "/proc Mount Type", "Privilege Escalation"];
const POD_CONTROLS: &[&str] = &["Host Namespaces", "HostPath Volumes", "Sysctls", "Volume Types"];

/// One entry of a rule's `podSecurity.exclude`, or of an exception's `podSecurity`.
#[derive(Debug)]
pub(crate) struct Exclusion {
    control: Str,
    /// Empty when the exclusion is about the Pod's own fields.
    images: Vec<Str>,
    /// Empty, as is `values`, when the exclusion covers the whole control.
    restricted_field: Str,
    values: Vec<Str>,
}

impl Exclusion {
    pub(crate) fn compile(entry: &Value) -> Result<Self, Refusal> {
        expect_fields(entry, &["controlName", "images", "restrictedField", "values"])?;
        let control = optional_text(entry, "controlName")?;
        let restricted_field = optional_text(entry, "restrictedField")?;
        let (images, values) = (patterns(entry, "images")?, patterns(entry, "values")?);
        if control.is_empty() {
            refuse("controlName", "an exclusion needs a `controlName`")
        } else if CHECKS.iter().all(|check| check.control != control) {
            let mut known: Vec<_> = CHECKS.iter().map(|check| check.control).filter(|name| !name.is_empty()).collect();
            known.dedup();
            refuse("controlName", format!("unknown control `{control}`; expected one of `{}`", known.join("`, `")))
        } else if images.is_empty() && CONTAINER_CONTROLS.contains(&control) {
            refuse("controlName", format!("`{control}` is a control on containers, so it needs `images`"))
        } else if !images.is_empty() && POD_CONTROLS.contains(&control) {
            refuse("images", format!("`{control}` is a control on the whole Pod, so it takes no `images`"))
        } else if values.is_empty() && !restricted_field.is_empty() {
            refuse("restrictedField", "`restrictedField` needs `values`")
        } else if !values.is_empty() && restricted_field.is_empty() {
            refuse("values", "`values` needs a `restrictedField`")
        } else {
            Ok(Self { control: control.into(), images, restricted_field: restricted_field.into(), values })
        }
    }

    /// Refuses a control that the standard does not have.
    pub(super) fn allowed_at(self, standard: &Standard) -> Result<Self, Refusal> {
        if standard.is_restricted() || CHECKS.iter().any(|check| check.control == self.control && !check.restricted) {
            return Ok(self);
        }
        refuse("controlName", format!("`{}` is not a control of the `baseline` level", self.control))
    }

    /// Drops from `findings` those of `check` that this waives.
    ///
    /// Upstream quirk: the check runs again on the excluded part of the Pod, and each finding there cancels the first of
    /// the same field, whatever its value. Among one list's items we cancel the waived one, so the rest point true.
    pub(super) fn waive(&self, check: &Check, pod: &Pod<'_>, minor: u32, findings: &mut Vec<Finding>) {
        if check.control != self.control {
            return;
        }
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

fn patterns(entry: &Value, key: &str) -> Result<Vec<Str>, Refusal> {
    let pattern = |(index, item): (usize, &Value)| {
        item.as_str().map(Str::from).ok_or_else(|| {
            (Path::of_keys(&[key]).child(index), format!("`{key}` must hold strings, found {}", item.type_name()))
        })
    };
    optional_list(entry, key)?.iter().enumerate().map(pattern).collect()
}
