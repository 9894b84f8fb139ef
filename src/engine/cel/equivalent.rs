//! `matchPolicy: Equivalent`: hands a policy the request in the version that the policy names.

use super::selection::{lists, names_in_any_version, names_version};
use crate::engine::outcome::{Change, Detail, Verdict};
use crate::engine::request::Request;
use crate::engine::stored::replay;
use crate::kube::conversion::convert;
use crate::plan::cel::{Rule, Versions};
use crate::source::Diagnostic;

/// `None` if the policy names the version that was sent, or no equivalent one.
pub(super) fn converted<'a>(rule: &Rule, request: &Request<'a>, notices: &mut Vec<Diagnostic>) -> Option<Request<'a>> {
    let constraints = rule.constraints.as_ref().filter(|own| own.versions != Versions::Sent)?;
    let (trigger, sent) = (request.trigger, request.group_version());
    // The first of these tests is the cheap one, and it settles nearly every request.
    if constraints.rules.iter().all(|own| names_version(own, sent)) {
        return None;
    }
    let rules = || constraints.rules.iter().filter(|own| names_in_any_version(own, request));
    if rules().next().is_none() || rules().any(|own| names_version(own, sent)) {
        return None;
    }
    let (policy, kind, api_version) = (&rule.info.policy.key, trigger.kind, &trigger.identity.api_version);
    let target = rules().find_map(|own| trigger.equivalents().iter().find(|other| names_version(own, other.parts())));
    match trigger.cluster.snapshot().has_conversion_webhook(trigger.group, kind) {
        None if rules().any(|own| lists(&own.groups, trigger.group)) => {
            let message = format!("`{policy}` does not check a {kind} in `{api_version}`, as it names other versions");
            let help =
                "a cluster converts between the versions of a CustomResourceDefinition; supply it with `--crd-paths`";
            notices.push(Diagnostic::notice("other-version", message).with_help(help));
        }
        Some(true) if target.is_some() => {
            let message =
                format!("`{policy}` checks a {kind} with the fields of `{api_version}`, and names another version");
            let help = "a cluster would call its conversion webhook; write the manifest in the policy's version";
            notices.push(Diagnostic::notice("other-version", message).with_help(help));
        }
        _ => {}
    }
    target.map(|target| request.converted(target))
}

/// Turns a change to the object of `converted` into one to the object of `sent`.
pub(super) fn converted_back(mut verdict: Verdict, converted: &Request<'_>, sent: &Request<'_>) -> Verdict {
    if let Some(Detail { change: Some(change), defaulted, .. }) = verdict.detail.as_deref_mut() {
        *defaulted = None;
        let back = |object| convert(object, converted.group_version(), sent.group_version());
        // Replaying keeps the fields that the other version lacks.
        let after = replay(&sent.object, &back(&change.before), &back(&change.after));
        *change = Change { before: sent.object.clone(), after };
    }
    verdict
}
