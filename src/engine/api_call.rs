//! Answers an HTTP call from the prepared responses or from the cluster.

use super::error::{RuleError, Unanswered};
use super::trigger::Trigger;
use crate::cluster;
use crate::value::Value;

/// `url` is a path on the API server, or the URL of a service. An error says how to supply what is missing.
pub(super) fn send(method: &str, url: &str, trigger: &Trigger<'_>) -> Result<Value, RuleError> {
    match trigger.settings.answers.http(method, url) {
        Some(response) if (200..300).contains(&response.status) => Ok(response.body.clone()),
        Some(response) => Err(format!("HTTP {} from `{method} {url}`", response.status).into()),
        None if method == "GET" && !url.split('?').next().is_some_and(|start| start.contains("://")) => {
            trigger.served_answer(url).map_err(|error| {
                let remedy =
                    if let cluster::Error::NotFound(_) = error { "; add it with `--cluster-state`" } else { "" };
                format!("failed to {method} resource with raw url: {url}: {error}{remedy}").into()
            })
        }
        None => {
            let remedy = "put its response in `apiCallResponses` of a `--context-file`";
            Err(RuleError::Unanswered(Unanswered::Other(format!("`{method} {url}` needs a network; {remedy}").into())))
        }
    }
}
