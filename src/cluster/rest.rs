//! Answers a GET on one of the API server's paths.

use super::{Client, Error, FieldSelector, Form, ListQuery, discovery};
use crate::go::url::unescape;
use crate::kube::selector::Selector;
use crate::kube::{Identity, split_api_version};
use crate::value::{Map, Value, object};

impl Client<'_> {
    /// Serves objects, lists, the `status` and `scale` subresources, and discovery.
    pub(crate) fn get_path(&self, url_path: &str) -> Result<Value, Error> {
        self.get_path_as(url_path, None)
    }

    /// As `get_path`, but a list's items take `form` before a field selector reads them.
    pub(crate) fn get_path_as(&self, url_path: &str, form: Option<Form<'_>>) -> Result<Value, Error> {
        let (path, query) = url_path.split_once('?').unwrap_or((url_path, ""));
        let path = unescape(path).map_err(Error::Invalid)?;
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match segments.as_slice() {
            ["api"] => Ok(object! { "kind" => "APIVersions", "versions" => vec![Value::from("v1")] }),
            ["apis"] => Ok(discovery::groups(self.snapshot())),
            ["apis", group] => discovery::group(self.snapshot(), group),
            ["api", "v1", rest @ ..] => self.get_under("v1", rest, query, form),
            ["apis", group, version, rest @ ..] => self.get_under(&format!("{group}/{version}"), rest, query, form),
            _ => Err(Error::unknown_path()),
        }
    }

    fn get_under(
        &self,
        api_version: &str,
        segments: &[&str],
        query: &str,
        form: Option<Form<'_>>,
    ) -> Result<Value, Error> {
        let (namespace, plural, rest) = match *segments {
            [] => return discovery::resources(self.snapshot(), api_version),
            ["namespaces", namespace, plural, ref rest @ ..] if plural != "status" => (namespace, plural, rest),
            [plural, ref rest @ ..] => ("", plural, rest),
        };
        let group = split_api_version(api_version).0;
        let kind = self.kind_of(group, plural).ok_or_else(Error::unknown_path)?;
        let get = |name: &str| {
            let (api_version, namespace) = (api_version.into(), namespace.into());
            self.get(&Identity { api_version, kind: kind.clone(), namespace, name: name.into() })
        };
        match (self.snapshot().declared_scope(group, &kind), rest) {
            (Some(false), _) if !namespace.is_empty() => Err(Error::unknown_path()),
            (_, []) => {
                self.get_list(ListQuery { api_version, kind: &kind, namespace, ..ListQuery::default() }, query, form)
            }
            (Some(true), _) if namespace.is_empty() => Err(Error::unknown_path()),
            (_, [name] | [name, "status"]) => get(name),
            (_, [name, "scale"]) => scale_of(&get(name)?),
            _ => Err(Error::unknown_path()),
        }
    }

    fn get_list(&self, all: ListQuery<'_>, query: &str, form: Option<Form<'_>>) -> Result<Value, Error> {
        let labels =
            Selector::parse(&parameter(query, "labelSelector")?).map_err(|cause| Error::Invalid(cause.to_string()))?;
        let fields = FieldSelector::parse(&parameter(query, "fieldSelector")?)?;
        let (limit, start) = (count(query, "limit")?, count(query, "continue")?);
        let listed = self.list(&ListQuery { labels: Some(&labels), fields: Some(&fields), form, ..all });
        let mut items = listed.get(start..).unwrap_or_default();
        let mut metadata = Value::from(Map::new());
        if limit > 0 && items.len() > limit {
            let next = start.saturating_add(limit).to_string();
            metadata = object! { "continue" => next, "remainingItemCount" => items.len() - limit };
            items = items.split_at(limit).0;
        }
        let items = Value::List(if items.len() == listed.len() { listed.clone() } else { items.into() });
        let kind = format!("{}List", all.kind);
        Ok(object! { "apiVersion" => all.api_version, "kind" => kind, "metadata" => metadata, "items" => items })
    }
}

/// The first value of a query parameter, decoded, or `""`.
fn parameter(query: &str, name: &str) -> Result<String, Error> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    unescape(&value.unwrap_or_default().replace('+', " ")).map_err(Error::Invalid)
}

fn count(query: &str, name: &str) -> Result<usize, Error> {
    match parameter(query, name)?.as_str() {
        "" => Ok(0),
        text => text.parse().map_err(|_| Error::Invalid(format!("`{name}` must be a whole number, not `{text}`"))),
    }
}

fn scale_of(object: &Value) -> Result<Value, Error> {
    const SCALABLE: [&str; 4] = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"];
    const METADATA: [&str; 5] = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"];
    let replicas = |part| object.field(part).field("replicas").as_i64();
    let by_default = SCALABLE.contains(&object.field("kind").text()).then_some(1);
    let wanted = replicas("spec").or(by_default).ok_or_else(Error::unknown_path)?;
    let metadata = object.field("metadata").entries().iter().filter(|(key, _)| METADATA.contains(&key.as_str()));
    Ok(object! {
        "apiVersion" => "autoscaling/v1",
        "kind" => "Scale",
        "metadata" => metadata.cloned().collect::<Map>(),
        "spec" => object! { "replicas" => wanted },
        "status" => object! { "replicas" => replicas("status").unwrap_or(0) },
    })
}
