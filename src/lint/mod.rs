//! Finds what is wrong with policies, exceptions and tests, with no resource to run them on.
//!
//! An error is what a cluster refuses. Whatever a cluster accepts is at most a warning.

mod cancelled;
mod cel;
mod classic;
mod deprecated;
mod exceptions;
mod fields;
mod kinds;
mod position;
mod silence;
mod test_file;
mod text;
mod unused;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use deprecated::Mend;
pub(crate) use deprecated::test_file::{header, tidy};
pub(crate) use position::{CelScope, Position};
pub(crate) use silence::{Silences, check_id};
pub(crate) use test_file::{TestFolder, names_file};

use crate::kube::{Identity, Resource};
use crate::plan::{CompiledPolicy, Exception, Plan};
use crate::policy::model::{Model, Sited, Spec, check_structure};
use crate::policy::{self, PolicyInfo};
use crate::schema::typed::Definitions;
use crate::source::Diagnostic;
use crate::value::{Arrange, Str, Value};
use crate::yaml::Change;

/// One object's own findings, and what the checks across objects need of it.
pub(crate) struct Linted {
    findings: Vec<Diagnostic>,
    /// The findings of what is outdated, which are not among the others.
    mends: Vec<Mend>,
    /// Whether its errors keep `mends` from having changes.
    is_misread: bool,
    subject: Subject,
    /// A policy with CEL, which is checked again if the inputs turn out to define custom kinds.
    with_cel: Option<Resource>,
}

impl Linted {
    /// A policy that is not checked itself, but that the checked objects may name.
    pub(crate) fn beside(policy: Result<CompiledPolicy, Arc<PolicyInfo>>) -> Self {
        let subject = policy.map_or_else(Subject::RefusedPolicy, Subject::Policy);
        Self { findings: Vec::new(), mends: Vec::new(), is_misread: false, subject, with_cel: None }
    }

    pub(crate) fn mends(&self) -> &[Mend] {
        &self.mends
    }

    /// The changes that mend what is not silenced, and the findings that call for a change by hand.
    pub(crate) fn fix(&self, silences: &Silences) -> (Vec<Change>, Vec<&Diagnostic>) {
        let (hidden, shown): (Vec<_>, Vec<_>) = self.mends.iter().partition(|mend| silences.hide(&mend.finding));
        // The changes that were met, by their last path, and whether they are silenced.
        let mut met: FxHashMap<_, Vec<(&[Change], bool)>> = FxHashMap::default();
        for Mend { changes, .. } in hidden {
            met.entry(changes.last().map(Change::path)).or_default().push((changes, true));
        }
        let (mut taken, mut left) = (Vec::new(), Vec::new());
        for Mend { finding, changes } in shown {
            let alike = met.entry(changes.last().map(Change::path)).or_default();
            let is_silenced =
                alike.iter().find(|(other, _)| *other == changes.as_slice()).map(|(_, is_silenced)| *is_silenced);
            if changes.is_empty() || is_silenced == Some(true) {
                left.push(finding);
            } else if is_silenced.is_none() {
                alike.push((changes, false));
                taken.extend_from_slice(changes);
            }
        }
        if self.is_misread && !left.is_empty() {
            left.extend(self.findings.iter().filter(|finding| finding.is_error()));
        }
        (taken, left)
    }
}

enum Subject {
    Policy(CompiledPolicy),
    RefusedPolicy(Arc<PolicyInfo>),
    Exception(Arc<Exception>),
    Other,
}

/// `None` for an object that is not Kyverno's to read.
pub(crate) fn object(object: &Resource) -> Option<Linted> {
    object_with(object, &Definitions::default())
}

fn object_with(object: &Resource, definitions: &Definitions) -> Option<Linted> {
    if !policy::is_policy(&object.value) {
        let findings = check_structure(&object.value)?.placed(&object.origin);
        return Some(Linted {
            findings,
            mends: Vec::new(),
            is_misread: false,
            subject: Subject::Other,
            with_cel: None,
        });
    }
    let (info, mut faults) = PolicyInfo::decode(object);
    let subject = match info.model.spec {
        Spec::Exception(_) | Spec::CelException(_) => Subject::Exception(Exception::of(&info, &mut faults).into()),
        _ => Subject::Policy(CompiledPolicy::of(&info, &mut faults)),
    };
    // A rewrite could hide that a namespaced policy has overrides, or move what is misspelt or mistyped.
    let is_misread =
        faults.has_errors() && (faults.has("outside-namespace") || Model::decode(&object.value).1.has_errors());
    let subject = if faults.has_errors() { Subject::RefusedPolicy(info.clone()) } else { subject };
    policy::check::cluster::check(&info.model, &mut faults);
    let mut outdated = Vec::new();
    match &info.model.spec {
        Spec::Classic(spec) => outdated = classic::policy(spec, definitions, &mut faults, None),
        Spec::Cleanup(spec) => outdated = classic::cleanup(spec, &mut faults, None),
        Spec::Exception(spec) => outdated = classic::exception(spec, &mut faults, None),
        Spec::Cel(policy) => cel::policy(policy, definitions, &mut faults, None),
        Spec::CelException(spec) => cel::exception(spec, &mut faults, None),
        Spec::Binding(spec) => _ = cel::matched(&[&spec.constraints], definitions, &mut faults),
        Spec::Unknown => {}
    }
    let has_cel = match &info.model.spec {
        Spec::Classic(spec) => spec.rules.iter().any(|rule| rule.validate.cel.is_given()),
        other => matches!(other, Spec::Cel(_)),
    };
    let mends = outdated.into_iter().map(|one| one.unless_misread(is_misread).placed(&object.origin)).collect();
    Some(Linted {
        findings: faults.placed(&object.origin),
        mends,
        is_misread,
        subject,
        with_cel: has_cel.then(|| object.clone()),
    })
}

/// Checks a file of the group `cli.kyverno.io`, such as a test or its values. As `written`, it may lack its kind.
pub(crate) fn cli_file(file: &Resource, written: &Value, folder: &dyn TestFolder) -> Linted {
    let is_test = Identity::of(&file.value).kind == "Test";
    let outdated = if is_test { deprecated::test_file::outdated(written) } else { Vec::new() };
    let mends: Vec<_> = outdated.into_iter().map(|one| one.placed(&file.origin)).collect();
    let mut findings = test_file::check(file, folder);
    // A field that was removed is no unknown one.
    findings.retain(|finding| !mends.iter().any(|mend| mend.finding.is_error() && mend.finding.place == finding.place));
    Linted { findings, mends, is_misread: false, subject: Subject::Other, with_cel: None }
}

/// The findings of `objects`, those that lie between them, and `findings` from reading them, by file and position.
pub(crate) fn conclude(
    objects: Vec<Linted>,
    definitions: &Definitions,
    mut findings: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let (mut policies, mut refused, mut exceptions) = (Vec::new(), Vec::new(), Vec::new());
    for linted in objects {
        let again = linted.with_cel.as_ref().filter(|_| !definitions.is_empty());
        let linted = match again.and_then(|policy| object_with(policy, definitions)) {
            Some(again) => Linted { mends: linted.mends, ..again },
            None => linted,
        };
        findings.extend(linted.findings);
        findings.extend(linted.mends.into_iter().map(|mend| mend.finding));
        match linted.subject {
            Subject::Policy(policy) => policies.push(policy),
            Subject::RefusedPolicy(policy) => refused.push(policy.key.clone()),
            Subject::Exception(exception) => exceptions.push(exception),
            Subject::Other => {}
        }
    }
    let plan = Plan::new(policies, exceptions.clone());
    findings.extend(exceptions.iter().flat_map(|exception| exceptions::missed_autogen(exception, &plan)));
    // An exception or binding may be checked without its policy, and a refused policy is no missing one.
    let has_policies = plan.policies().next().is_some();
    let is_due = |absent: &Str| has_policies && !refused.contains(absent);
    let warnings = plan.warnings.into_iter().filter(|warning| warning.absent_policy.as_ref().is_none_or(is_due));
    findings.extend(warnings.map(|warning| warning.diagnostic));
    findings.iter_mut().for_each(ensure_help);
    findings.arrange_by_key(|finding| {
        let position = finding.place.as_ref().map(|place| (place.line, place.column));
        (finding.file.clone(), position, finding.severity, finding.message.clone())
    });
    findings.dedup();
    findings
}

/// Gives the fix for its kind of fault to a finding that has none of its own.
fn ensure_help(finding: &mut Diagnostic) {
    let help = match finding.code {
        "invalid-cel" => "correct the expression; `kyverno-rs cel query` tries one out",
        "invalid-yaml" => "check the indentation and the quotes at this place",
        "invalid-encoding" => "save the file as UTF-8",
        "missing-field" => "add the field",
        "missing-path" => "check the spelling, and the folder that the command runs in",
        "unreadable-file" => "name a regular file that you may read",
        "unknown-policy" => "set `policyName` to the name of the policy, or lint that policy too",
        _ => "change the value as the message says",
    };
    finding.help.get_or_insert_with(|| help.to_owned());
}
