//! Works out the data of a GlobalContextEntry.

use super::answers::GlobalEntry;
use super::api_call;
use super::error::RuleError;
use super::trigger::Trigger;
use crate::jmespath::{Error, Expression};
use crate::kube::Identity;
use crate::value::{Map, Value};

/// The entry's data, or its projection if `projection` is not empty. `None` if there is no such entry.
/// A prepared answer wins over the cluster.
pub(super) fn resolve(name: &str, projection: &str, trigger: &Trigger<'_>) -> Result<Option<Value>, RuleError> {
    let no_projection = || format!("projection \"{projection}\" not found in the global context entry `{name}`");
    let unusable = |error: Error| {
        RuleError::from(error).within(format_args!("failed to apply a projection of the global context entry `{name}`"))
    };
    if let Some(entry) = trigger.settings.answers.global_entry(name) {
        let data = prepared(entry, trigger).map_err(unusable)?;
        return Ok(Some(if projection.is_empty() {
            data
        } else {
            data.get(projection).ok_or_else(no_projection)?.clone()
        }));
    }
    let identity = Identity {
        api_version: "kyverno.io/v2".into(),
        kind: "GlobalContextEntry".into(),
        namespace: "".into(),
        name: name.into(),
    };
    let Ok(entry) = trigger.cluster.get(&identity) else { return Ok(None) };
    let spec = entry.field("spec");
    let data = fetch(spec, trigger)
        .map_err(|cause| cause.within(format_args!("failed to load the global context entry `{name}`")))?;
    if projection.is_empty() {
        return Ok(Some(data));
    }
    let wanted = spec.field("projections").items().iter().find(|own| own.field("name").text() == projection);
    let text = wanted.ok_or_else(no_projection)?.field("jmesPath").text();
    let query = Expression::parse(text).map_err(|error| format!("incorrect query {text}: {error}"))?;
    trigger.search_answer(text, &query, &data).map(Some).map_err(unusable)
}

fn prepared(entry: &GlobalEntry, trigger: &Trigger<'_>) -> Result<Value, Error> {
    // The entry outlives the cache, and no query has the empty text.
    let key = (std::ptr::from_ref(entry).addr(), String::new());
    trigger.remembered(key, &entry.data, &|| projected(entry, trigger))
}

fn projected(entry: &GlobalEntry, trigger: &Trigger<'_>) -> Result<Value, Error> {
    let root =
        entry.field_path.as_ref().map_or_else(|| Ok(entry.data.clone()), |path| path.search(&entry.data, trigger))?;
    if entry.projections.is_empty() {
        return Ok(root);
    }
    let projected = entry.projections.iter().map(|(name, path)| Ok((name.clone(), path.search(&root, trigger)?)));
    projected.collect::<Result<Map, Error>>().map(Value::Map)
}

fn fetch(spec: &Value, trigger: &Trigger<'_>) -> Result<Value, RuleError> {
    let send = |method: &str, url: &str| api_call::send(method, url, trigger);
    let (resource, call) = (spec.field("kubernetesResource"), spec.field("apiCall"));
    if !resource.is_null() {
        return Ok(send("GET", &list_path(resource))?.field("items").clone());
    }
    let urls = [call.field("urlPath").text(), call.field("service").field("url").text()];
    let url =
        urls.into_iter().find(|url| !url.is_empty()).ok_or("it has neither `kubernetesResource` nor `apiCall`")?;
    send(call.field("method").as_str().filter(|method| !method.is_empty()).unwrap_or("GET"), url)
}

fn list_path(resource: &Value) -> String {
    let [group, version, plural, namespace] =
        ["group", "version", "resource", "namespace"].map(|key| resource.field(key).text());
    let api = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
    if namespace.is_empty() { format!("{api}/{plural}") } else { format!("{api}/namespaces/{namespace}/{plural}") }
}
