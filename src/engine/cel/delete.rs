//! Runs a DeletingPolicy: says whether it would delete the resource.

use super::{Frame, selection};
use crate::engine::outcome::Verdict;
use crate::engine::request::Request;
use crate::engine::targets;
use crate::plan::cel::{Action, Deletion, Rule};

/// Whether the request is about a JSON payload, or about a resource that the policy's constraints cover.
pub(super) fn covers(rule: &Rule, request: &Request<'_>) -> bool {
    let Action::Delete(Deletion { constraints, .. }) = &rule.body().action else { return false };
    request.trigger.identity.api_version.is_empty()
        || constraints.as_ref().is_some_and(|constraints| {
            super::is_in_reach(&rule.info.policy, request) && selection::covers(constraints, request)
        })
}

pub(super) fn delete(deletion: &Deletion, frame: &Frame<'_>) -> Option<Verdict> {
    match frame.all_hold(&deletion.conditions) {
        Ok(holds) => targets::deletion(holds, frame.request),
        Err((expression, error)) => Some(Verdict::error(error.to_string()).with(frame.blame(expression))),
    }
}
