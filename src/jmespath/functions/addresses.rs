//! Kyverno's functions on image references and URLs.

use std::net::IpAddr;

use super::{Arguments, Returned, functions};
use crate::go::url::Url;
use crate::jmespath::Error;
use crate::kube::image::Image;

functions! {
    image_normalize(String) -> String =>
        |it| Ok(Image::parse(it.text(0)).map_err(|cause| it.error(cause))?.reference().into()),
        "spells out the default registry and tag of an image reference";
    is_external_url(String) -> Bool => is_external_url,
        "tests whether a URL's host is neither loopback nor private; a name other than `localhost` is an error";
}

fn is_external_url(arguments: &Arguments<'_>) -> Returned {
    let host = Url::parse(arguments.text(0)).map_err(Error::Failed)?.hostname();
    let is_internal = match host.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
        Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
        Err(_) if host.strip_suffix('.').unwrap_or(host).eq_ignore_ascii_case("localhost") => true,
        Err(_) if host.is_empty() => return Err(Error::failed("lookup : no such host")),
        Err(_) => {
            let cause = format!("`{host}` needs a DNS lookup; offline, only IP addresses and `localhost` are decided");
            return Err(arguments.evaluator.abort(arguments.error(cause).to_string()));
        }
    };
    Ok((!is_internal).into())
}
