//! Runs a CleanupPolicy or ClusterCleanupPolicy: says whether it would delete the resource.

use super::conditions::decide;
use super::scope::{Gaps, Scope};
use crate::engine::outcome::Verdict;
use crate::engine::request::Request;
use crate::engine::{selection, targets};
use crate::plan::classic::{Action, Rule};
use crate::source::Diagnostic;
use crate::value::object;

pub(super) fn clean_up(rule: &Rule, request: &Request<'_>, notices: &mut Vec<Diagnostic>) -> Option<Verdict> {
    // Upstream quirk: a resource outside `match` fails too, where other policies have nothing to say.
    if !selection::rule_applies(rule, request) {
        return targets::deletion(false, request);
    }
    let body = rule.body();
    let Action::Delete(conditions) = &body.action else { return None };
    let gaps = Gaps::default();
    let variables = object! { "target" => request.subject().clone() };
    let holds = Scope::new(request, &rule.info, &gaps).with_variables(&variables, |scope| {
        scope.with_context(&body.context, |scope| decide(conditions, scope).map(|decision| decision.holds))
    });
    let verdict = holds.map_or_else(|cause| Some(Verdict::error(cause)), |holds| targets::deletion(holds, request));
    gaps.settle(verdict, notices)
}
