//! `resource`: reads the cluster. A namespaced policy gives no namespace, and gets its own.

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Collection, Error, Val};
use crate::kube::selector::Selector;
use crate::kube::split_api_version;
use crate::value::{Str, Value, object};

functions! {
    in Kyverno;
    "resource.get(string, string, string, string?) -> map<string, dyn>",
    "resource.get(GroupVersionResource, string, string?) -> map<string, dyn>" => get,
        "reads an object by API version, plural, namespace and name, or gives null; \
        a namespaced policy gives no namespace", impure, also("resource.Get");
    "resource.list(string, string, string, map<string, string>?) -> map<string, dyn>",
    "resource.list(string, string, map<string, string>?) -> map<string, dyn>",
    "resource.list(GroupVersionResource, string, map<string, string>?) -> map<string, dyn>",
    "resource.list(GroupVersionResource, map<string, string>?) -> map<string, dyn>" => list,
        "gives as `items` the objects of an API version, plural, namespace and labels; \
        a namespaced policy gives no namespace", impure, also("resource.List");
    "resource.post(string, string, string, map<string, dyn>) -> map<string, dyn>",
    "resource.post(string, string, map<string, dyn>) -> map<string, dyn>" => post,
        "gives the answer to an object sent to an API version, plural and namespace", impure, also("resource.Post");
    "resource.toGVR(string, string) -> GroupVersionResource" => to_gvr,
        "finds the resource type of an API version and kind", impure, also("resource.ToGVR");
}

#[derive(Debug, PartialEq)]
struct ResourceType {
    api_version: Str,
    plural: Str,
}

impl Opaque for ResourceType {
    fn type_name(&self) -> &'static str {
        "schema.GroupVersionResource"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast() == Some(self)
    }

    fn to_value(&self) -> Value {
        let (group, version) = split_api_version(&self.api_version);
        object! { "Group" => group, "Version" => version, "Resource" => self.plural.clone() }
    }

    fn field(&self, name: &str) -> Option<Val> {
        self.to_value().get(name).map(Val::from)
    }
}

/// Reads a resource type and a namespace, and gives the arguments that follow them.
fn collection<'a>(arguments: &'a [Val], call: &Call<'a>) -> Result<(Collection<'a>, &'a [Val]), Error> {
    let (api_version, resource, rest) = match arguments {
        [Val::String(api_version), Val::String(resource), rest @ ..] => (api_version, resource, rest),
        [first, rest @ ..] => {
            let known = first.downcast::<ResourceType>().ok_or(Error::NoOverload)?;
            (&known.api_version, &known.plural, rest)
        }
        [] => return Err(Error::NoOverload),
    };
    let (namespace, rest) = match (call.host.policy_namespace(), rest) {
        ("", [Val::String(namespace), rest @ ..]) => (namespace.as_str(), rest),
        ("", _) => return Err(Error::NoOverload),
        confined => confined,
    };
    Ok((Collection { api_version, resource, namespace }, rest))
}

fn get(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (from, [Val::String(name)]) = collection(arguments, call)? else { return Err(Error::NoOverload) };
    Ok((&call.host.get(from, name)?).into())
}

fn list(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (from, labels) = match collection(arguments, call)? {
        (from, []) => (from, Value::Null),
        (from, [labels]) if labels.as_map().is_some() => (from, labels.to_value()?),
        _ => return Err(Error::NoOverload),
    };
    let labels = Selector::from_value(&object! { "matchLabels" => labels })
        .map_err(|cause| Error::failed(format_args!("failed to list resource: {cause}")))?;
    let list = call.host.list(from, &labels)?;
    call.charge(list.field("items").items().len())?;
    Ok((&list).into())
}

fn post(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (to, rest) = match arguments {
        [Val::String(api_version), Val::String(resource), rest @ ..] if rest.len() == 1 => {
            (Collection { api_version, resource, namespace: call.host.policy_namespace() }, rest)
        }
        _ => collection(arguments, call)?,
    };
    match rest {
        [object] if object.as_map().is_some() => Ok((&call.host.post(to, &object.to_value()?)?).into()),
        _ => Err(Error::NoOverload),
    }
}

fn to_gvr(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(api_version), Val::String(kind)] = arguments else { return Err(Error::NoOverload) };
    Ok(Val::opaque(ResourceType { api_version: api_version.clone(), plural: call.host.plural(api_version, kind) }))
}
