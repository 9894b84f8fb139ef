//! Works out the data of a GlobalContextEntry.

use super::answers::GlobalEntry;
use super::api_call;
use super::request::Trigger;
use crate::jmespath::{Clock, Error, Expression};
use crate::kube::Identity;
use crate::value::{Map, Value};

/// Each variant holds the whole message.
pub(super) enum Failure {
    NoEntry(String),
    /// The entry's call needs a network, and no response is prepared.
    Unanswered(String),
    Unusable(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::NoEntry(message) | Self::Unanswered(message) | Self::Unusable(message)) = self;
        formatter.write_str(message)
    }
}

/// The entry's data, or its projection if `projection` is not empty. A prepared answer wins over the cluster.
pub(super) fn resolve(name: &str, projection: &str, trigger: &Trigger<'_>) -> Result<Value, Failure> {
    let clock = Clock(trigger.settings.now);
    let no_projection =
        || Failure::Unusable(format!("projection \"{projection}\" not found in the global context entry `{name}`"));
    let unusable = |error: Error| {
        Failure::Unusable(format!("failed to apply a projection of the global context entry `{name}`: {error}"))
    };
    if let Some(entry) = trigger.settings.answers.global_entry(name) {
        let data = prepared(entry, &clock).map_err(unusable)?;
        return if projection.is_empty() { Ok(data) } else { data.get(projection).cloned().ok_or_else(no_projection) };
    }
    let identity = Identity {
        api_version: "kyverno.io/v2".into(),
        kind: "GlobalContextEntry".into(),
        namespace: "".into(),
        name: name.into(),
    };
    let entry = trigger.cluster.get(&identity).map_err(|_| {
        Failure::NoEntry(format!(
            "failed to fetch entry key={name}; add the GlobalContextEntry with `--cluster-state`, \
             or its data to `globalContextEntries` of a `--context-file`"
        ))
    })?;
    let spec = entry.field("spec");
    let data = fetch(name, spec, trigger)?;
    if projection.is_empty() {
        return Ok(data);
    }
    let wanted = spec.field("projections").items().iter().find(|own| own.field("name").text() == projection);
    let query = wanted.ok_or_else(no_projection)?.field("jmesPath").text();
    let query =
        Expression::parse(query).map_err(|error| Failure::Unusable(format!("incorrect query {query}: {error}")))?;
    query.search(&data, &clock).map_err(unusable)
}

fn prepared(entry: &GlobalEntry, clock: &Clock) -> Result<Value, Error> {
    let root =
        entry.field_path.as_ref().map_or_else(|| Ok(entry.data.clone()), |path| path.search(&entry.data, clock))?;
    if entry.projections.is_empty() {
        return Ok(root);
    }
    let projected = entry.projections.iter().map(|(name, path)| Ok((name.clone(), path.search(&root, clock)?)));
    projected.collect::<Result<Map, Error>>().map(Value::Map)
}

fn fetch(name: &str, spec: &Value, trigger: &Trigger<'_>) -> Result<Value, Failure> {
    let failed = |cause: &str| format!("failed to load the global context entry `{name}`: {cause}");
    let send = |method: &str, url: &str| {
        api_call::send(method, url, trigger).map_err(|failure| {
            let message = failed(&failure.explain(method, url));
            if matches!(failure, api_call::Failure::Unanswered) {
                Failure::Unanswered(message)
            } else {
                Failure::Unusable(message)
            }
        })
    };
    let (resource, call) = (spec.field("kubernetesResource"), spec.field("apiCall"));
    if !resource.is_null() {
        return Ok(send("GET", &list_path(resource))?.field("items").clone());
    }
    let urls = [call.field("urlPath").text(), call.field("service").field("url").text()];
    let url = urls
        .into_iter()
        .find(|url| !url.is_empty())
        .ok_or_else(|| Failure::Unusable(failed("it has neither `kubernetesResource` nor `apiCall`")))?;
    send(call.field("method").as_str().filter(|method| !method.is_empty()).unwrap_or("GET"), url)
}

fn list_path(resource: &Value) -> String {
    let [group, version, plural, namespace] =
        ["group", "version", "resource", "namespace"].map(|key| resource.field(key).text());
    let api = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
    if namespace.is_empty() { format!("{api}/{plural}") } else { format!("{api}/namespaces/{namespace}/{plural}") }
}
