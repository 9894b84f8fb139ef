//! Answers an HTTP call from the prepared responses or from the cluster.

use super::request::Trigger;
use crate::cluster;
use crate::value::Value;

pub(super) enum Failure {
    /// The call needs a network, and no response is prepared.
    Unanswered,
    Status(i64),
    Cluster(cluster::Error),
}

impl Failure {
    /// Says what is missing and how to supply it.
    pub(super) fn explain(&self, method: &str, url: &str) -> String {
        match self {
            Self::Unanswered => format!(
                "`{method} {url}` needs a network; put its response in `apiCallResponses` of a `--context-file`"
            ),
            Self::Status(code) => format!("HTTP {code} from `{method} {url}`"),
            Self::Cluster(error @ cluster::Error::NotFound(_)) => {
                format!("failed to {method} resource with raw url: {url}: {error}; add it with `--cluster-state`")
            }
            Self::Cluster(error) => format!("failed to {method} resource with raw url: {url}: {error}"),
        }
    }
}

/// `url` is a path on the API server, or the URL of a service.
pub(super) fn send(method: &str, url: &str, trigger: &Trigger<'_>) -> Result<Value, Failure> {
    match trigger.settings.answers.http(method, url) {
        Some(response) if (200..300).contains(&response.status) => Ok(response.body.clone()),
        Some(response) => Err(Failure::Status(response.status)),
        None if method == "GET" && !url.split('?').next().is_some_and(|start| start.contains("://")) => {
            trigger.cluster.get_path(url).map_err(Failure::Cluster)
        }
        None => Err(Failure::Unanswered),
    }
}
