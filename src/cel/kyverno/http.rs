//! `http`: calls to a service, answered from the prepared responses alone.

use super::json::with_doubles;
use crate::cel::function::{Call, Function, global, method};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::value::{Map, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    global("http.Get", 1, get).up_to(2).impure(),
    global("http.get", 1, get).up_to(2).impure(),
    global("http.Post", 2, post).up_to(3).impure(),
    global("http.post", 2, post).up_to(3).impure(),
    global("http.Client", 1, client),
    global("http.client", 1, client),
    method("Get", 2, |arguments, call| get(after_client(arguments)?, call)).up_to(3).impure(),
    method("get", 2, |arguments, call| get(after_client(arguments)?, call)).up_to(3).impure(),
    method("Post", 3, |arguments, call| post(after_client(arguments)?, call)).up_to(4).impure(),
    method("post", 3, |arguments, call| post(after_client(arguments)?, call)).up_to(4).impure(),
    method("Client", 2, |arguments, call| client(after_client(arguments)?, call)),
    method("client", 2, |arguments, call| client(after_client(arguments)?, call)),
];

/// Holds no certificates, since it never connects.
#[derive(Debug)]
struct Client;

impl Opaque for Client {
    fn type_name(&self) -> &'static str {
        "http.Context"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some()
    }

    fn to_value(&self) -> Value {
        Map::new().into()
    }
}

fn after_client(arguments: &[Val]) -> Result<&[Val], Error> {
    match arguments {
        [receiver, rest @ ..] if receiver.downcast::<Client>().is_some() => Ok(rest),
        _ => Err(Error::NoOverload),
    }
}

fn client(arguments: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(bundle)] = arguments else { return Err(Error::NoOverload) };
    if !bundle.is_empty() && !bundle.contains("-----BEGIN CERTIFICATE-----") {
        return Err(Error::failed("request failed: failed to parse PEM CA bundle for APICall"));
    }
    Ok(Val::opaque(Client))
}

fn get(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(url), headers @ ..] = arguments else { return Err(Error::NoOverload) };
    send("GET", url, headers, call)
}

fn post(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(url), _body, headers @ ..] = arguments else { return Err(Error::NoOverload) };
    send("POST", url, headers, call)
}

fn send(method: &str, url: &str, headers: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    if headers.iter().any(|headers| headers.as_map().is_none()) {
        return Err(Error::NoOverload);
    }
    let (status, body) = call.host.response(method, url).ok_or_else(|| match call.host.policy_namespace() {
        "" => Error::unanswered(method, url),
        _ => Error::failed(
            "request failed: http calls are not allowed in namespaced policies: \
             set --allowHTTPInNamespacedPolicies to enable",
        ),
    })?;
    // Upstream quirk: a cluster gives the fields of a map at the top, and the CLI under `body`. Both work here.
    let body = with_doubles(body);
    let mut response = body.as_map().cloned().unwrap_or_default();
    response.insert("body", body);
    response.insert("statusCode", status.into());
    Ok(Val::JsonMap(response))
}
