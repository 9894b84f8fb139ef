//! Applies the PolicyExceptions of `policies.kyverno.io`.

use super::Frame;
use crate::cel::Error;
use crate::engine::outcome::{Detail, Status, Verdict};
use crate::engine::request::Request;
use crate::kube::Identity;
use crate::plan::{BoundRule, CelTerms, Exception, Fact};
use crate::policy::Phase;
use crate::value::{Str, Value, object};

pub(super) enum Waiver {
    /// The policy runs, and reads this as `exceptions`. Null if no exception applies.
    Allowances(Value),
    Whole(Verdict),
}

pub(super) fn waiver(rule: &BoundRule, request: &Request<'_>, ignores_errors: bool) -> Result<Waiver, Error> {
    let mut applying: Vec<(&Exception, &CelTerms)> = Vec::new();
    // Policies that verify images or delete read neither allowances nor `reportResult`, and forgive no error.
    let only_skips = matches!(rule.info().phase, Phase::VerifyImages | Phase::Delete);
    let is_whole = |applying: &[(&Exception, &CelTerms)]| applying.iter().any(|(_, own)| only_skips || own.is_whole());
    // A payload is known by its file, but the index goes by the `metadata` that conditions read.
    let of_payload = request.trigger.identity.api_version.is_empty().then(|| Identity::of(request.subject()));
    let read = |fact: &Fact| match fact {
        Fact::Term(program, index) => Some(vec![program.read_term(*index, &Frame::new(request, rule.info(), &[]))?]),
        _ => None,
    };
    let identity = of_payload.as_ref().unwrap_or(request.trigger.identity);
    for exception in rule.exceptions.candidates(identity, (!request.trigger.trace.is_on()).then_some(&read)) {
        let Some(terms) = &exception.cel else { continue };
        request.trigger.trace.note(|| format!("exception: trying `{}`", exception.key));
        match Frame::new(request, rule.info(), &[]).all_hold(&terms.conditions) {
            Ok(true) => applying.push((exception, terms)),
            Err((_, error)) if !ignores_errors && (only_skips || !is_whole(&applying)) => {
                return Err(Error::failed(format_args!("{error} (in exception {})", exception.key)));
            }
            _ => {}
        }
    }
    if !is_whole(&applying) {
        let all = |list: fn(&CelTerms) -> &Value| {
            applying.iter().flat_map(|(_, terms)| list(terms).items()).cloned().collect::<Value>()
        };
        let allowances = (!applying.is_empty()).then(
            || object! { "allowedImages" => all(|terms| &terms.images), "allowedValues" => all(|terms| &terms.values) },
        );
        return Ok(Waiver::Allowances(allowances.unwrap_or_default()));
    }
    let reports_pass =
        applying.iter().rev().max_by_key(|(_, terms)| terms.priority).is_some_and(|(_, terms)| terms.reports_pass);
    let (status, word) = if reports_pass && !only_skips { (Status::Pass, "passed") } else { (Status::Skip, "skipped") };
    let keys: Vec<Str> = applying.iter().map(|(exception, _)| exception.key.clone()).collect();
    let verdict =
        Verdict { status, ..Verdict::pass(format!("rule is {word} due to policy exception: {}", keys.join(", "))) };
    Ok(Waiver::Whole(verdict.with(Detail { exceptions: keys, ..Detail::default() })))
}
