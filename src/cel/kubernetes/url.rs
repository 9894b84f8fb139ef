//! Kubernetes' URL library.

use std::collections::BTreeMap;

use ecow::EcoVec;

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::go::url::{Url, unescape};
use crate::value::{Str, Value};

functions! {
    in Kubernetes;
    "url(string) -> URL" => parse, "reads an absolute URL or an absolute path";
    "isURL(string) -> bool" => |args, call| Ok(Url::check_request(super::first_text(args, call)?).is_ok().into()),
        "tests whether text is an absolute URL or an absolute path";
    "<URL>.getScheme() -> string" => |args, call| Ok(receiver(args, call)?.scheme.to_ascii_lowercase().into()),
        "gives the scheme, in lower case";
    "<URL>.getHost() -> string" => |args, call| Ok(decoded(receiver(args, call)?.host)), "gives the host and port";
    "<URL>.getHostname() -> string" => |args, call| Ok(decoded(receiver(args, call)?.hostname())),
        "gives the host, without a port or brackets";
    "<URL>.getPort() -> string" => |args, call| Ok(receiver(args, call)?.port().into()), "gives the port, if any";
    "<URL>.getEscapedPath() -> string" => |args, call| Ok(receiver(args, call)?.escaped_path().into()),
        "gives the path, with percent escapes";
    "<URL>.getQuery() -> map<string, list<string>>" => query, "gives the decoded values of each key of the query";
}

/// The text of a URL that is known to parse.
#[derive(Debug)]
struct CheckedUrl(Str);

impl CheckedUrl {
    /// All that tells one URL from another.
    fn identity(&self) -> Option<(String, String, Url<'_>)> {
        let url = Url::parse(&self.0).ok()?;
        Some((url.scheme.to_ascii_lowercase(), url.escaped_path(), Url { scheme: "", path: "", ..url }))
    }
}

impl Opaque for CheckedUrl {
    fn type_name(&self) -> &'static str {
        "kubernetes.URL"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.identity() == other.identity())
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.clone())
    }
}

fn parse(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let text = super::first_text(args, call)?;
    Url::check_request(text)
        .and_then(|()| Url::parse(text))
        .map_err(|cause| Error::failed(format_args!("URL parse error during conversion from string: {cause}")))?;
    Ok(Val::opaque(CheckedUrl(text.into())))
}

fn receiver<'a>(args: &'a [Val], call: &Call<'_>) -> Result<Url<'a>, Error> {
    let CheckedUrl(text) = super::argument(args, 0)?;
    call.charge(text.len() / 10)?;
    Url::parse(text).map_err(Error::failed)
}

fn decoded(host: &str) -> Val {
    unescape(host).map_or_else(|_| host.into(), Val::from)
}

fn query(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut groups = BTreeMap::<_, EcoVec<Val>>::new();
    for (key, value) in receiver(args, call)?.query_pairs() {
        call.charge(1)?;
        groups.entry(key).or_default().push(value.into());
    }
    Ok(Val::Map(groups.into_iter().map(|(key, values)| (key.into(), Val::List(values))).collect()))
}
