//! Kubernetes' URL library.

use std::collections::BTreeMap;

use ecow::EcoVec;

use crate::cel::function::{Call, Function, global, method};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::go::url::{Url, unescape};
use crate::value::{Str, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    global("url", 1, parse),
    global("isURL", 1, |args, call| Ok(Url::check_request(super::first_text(args, call)?).is_ok().into())),
    method("getScheme", 1, |args, call| Ok(receiver(args, call)?.scheme.to_ascii_lowercase().into())),
    method("getHost", 1, |args, call| Ok(decoded(receiver(args, call)?.host))),
    method("getHostname", 1, |args, call| Ok(decoded(receiver(args, call)?.hostname()))),
    method("getPort", 1, |args, call| Ok(receiver(args, call)?.port().into())),
    method("getEscapedPath", 1, |args, call| Ok(receiver(args, call)?.escaped_path().into())),
    method("getQuery", 1, query),
];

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
