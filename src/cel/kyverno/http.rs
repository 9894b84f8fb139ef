//! `http`: calls to a service, answered from the prepared responses alone.

use crate::cel::function::{Call, functions};
use crate::cel::json::with_doubles;
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::value::{Map, Value};

functions! {
    in Kyverno;
    "http.get(string, map<string, string>?) -> dyn" => get,
        "gives the response to a GET of a URL, with headers", impure, also("http.Get");
    "http.post(string, dyn, map<string, string>?) -> dyn" => post,
        "gives the response to a POST to a URL, with a body and headers", impure, also("http.Post");
    "http.client(string) -> http.Context" => client, "makes a client that trusts a PEM bundle", also("http.Client");
    "<http.Context>.get(string, map<string, string>?) -> dyn" => |args, call| get(after_client(args)?, call),
        "is `http.get` on this client", impure, also("Get");
    "<http.Context>.post(string, dyn, map<string, string>?) -> dyn" => |args, call| post(after_client(args)?, call),
        "is `http.post` on this client", impure, also("Post");
    "<http.Context>.client(string) -> http.Context" => |args, call| client(after_client(args)?, call),
        "is `http.client` on this client", also("Client");
}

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
