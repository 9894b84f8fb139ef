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
mod refusals;
mod site;
mod test_file;
mod unused;

use std::sync::Arc;

pub(crate) use test_file::TestFolder;

use crate::kube::{Identity, Resource};
use crate::plan::{CompiledPolicy, Exception, Plan};
use crate::policy::{self, PolicyInfo};
use crate::source::Diagnostic;
use site::{Notes, Site};

/// One object's own findings, and what the checks across objects need of it.
pub(crate) struct Linted {
    findings: Vec<Diagnostic>,
    subject: Subject,
}

enum Subject {
    Policy(CompiledPolicy),
    RefusedPolicy(PolicyInfo),
    Exception(Arc<Exception>),
    Other,
}

/// `None` for an object that is not Kyverno's to read.
pub(crate) fn object(object: &Resource) -> Option<Linted> {
    let kind = Identity::of(&object.value).kind;
    if !policy::is_policy(&object.value) {
        return policy::schema::check(object).map(|findings| Linted { findings, subject: Subject::Other });
    }
    let compiled = match kind.as_str() {
        "PolicyException" => Exception::compile(object).map(|exception| Subject::Exception(exception.into())),
        _ => CompiledPolicy::compile(object).map(Subject::Policy),
    };
    let (subject, refusals) = match compiled {
        Ok(subject) => (subject, Vec::new()),
        Err(problems) => (Subject::RefusedPolicy(PolicyInfo::of(object)), refusals::complete(object, problems)),
    };
    let (spec, mut notes) = (Site::root(&object.value).field("spec"), Notes::new(&object.origin, refusals));
    match kind.as_str() {
        "ClusterPolicy" | "Policy" => {
            deprecated::settings(&spec, &mut notes);
            spec.field("rules").items().for_each(|rule| classic::rule(&rule, &spec, &mut notes));
        }
        _ if Identity::of(&object.value).group() == "kyverno.io" => classic::rule(&spec, &spec, &mut notes),
        _ => cel::policy(&spec, &kind, &mut notes),
    }
    Some(Linted { findings: notes.finish(), subject })
}

/// Checks a file of the group `cli.kyverno.io`, such as a test or its values.
pub(crate) fn cli_file(file: &Resource, folder: &dyn TestFolder) -> Linted {
    Linted { findings: test_file::check(file, folder), subject: Subject::Other }
}

/// The findings of `objects`, those that lie between them, and `findings` from reading them, by file and position.
pub(crate) fn conclude(objects: Vec<Linted>, mut findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut policies, mut refused, mut exceptions) = (Vec::new(), Vec::new(), Vec::new());
    for linted in objects {
        findings.extend(linted.findings);
        match linted.subject {
            Subject::Policy(policy) => policies.push(policy),
            Subject::RefusedPolicy(policy) => refused.push(format!("`{}`", policy.key)),
            Subject::Exception(exception) => exceptions.push(exception),
            Subject::Other => {}
        }
    }
    let plan = Plan::new(policies, exceptions.clone());
    findings.extend(exceptions.iter().flat_map(|exception| exceptions::missed_autogen(exception, &plan)));
    // An exception or binding may be checked without its policy, and a refused policy is no missing one.
    let has_policies = plan.policies().next().is_some();
    findings.extend(plan.warnings.into_iter().filter(|warning| {
        let absent = warning.message.split_once("there is no ").map(|(_, absent)| absent);
        absent.is_none_or(|absent| has_policies && !refused.iter().any(|name| absent.ends_with(name)))
    }));
    findings.iter_mut().for_each(refusals::ensure_help);
    findings.sort_by_cached_key(|finding| {
        let position = finding.place.as_ref().map(|place| (place.line, place.column));
        (finding.file.clone(), position, finding.severity, finding.message.clone())
    });
    findings.dedup();
    findings
}
