//! Kubernetes' IP address library.

use std::net::IpAddr;

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::value::Value;

functions! {
    in Kubernetes;
    "ip(string) -> IP" => |args, call| parse(super::first_text(args, call)?).map(Val::opaque),
        "reads an IPv4 or IPv6 address that has no zone";
    "isIP(string) -> bool" => |args, call| Ok(parse(super::first_text(args, call)?).is_ok().into()),
        "tests whether `ip` would succeed";
    "ip.isCanonical(string) -> bool" => is_canonical, "tests whether an address is written as `string` would write it";
    "string(IP) -> string" => |args, _| Ok(receiver(args)?.to_string().into()), "writes an address as text";
    "<IP>.family() -> int" => |args, _| Ok(Val::Int(if receiver(args)?.is_ipv4() { 4 } else { 6 })), "gives 4 or 6";
    "<IP>.isUnspecified() -> bool" => |args, _| Ok(receiver(args)?.is_unspecified().into()),
        "tests for `0.0.0.0` and `::`";
    "<IP>.isLoopback() -> bool" => |args, _| Ok(receiver(args)?.is_loopback().into()),
        "tests for `127.0.0.0/8` and `::1`";
    "<IP>.isLinkLocalMulticast() -> bool" => |args, _| Ok(is_link_local_multicast(receiver(args)?).into()),
        "tests for `224.0.0.0/24` and IPv6 multicast of link scope";
    "<IP>.isLinkLocalUnicast() -> bool" => |args, _| Ok(is_link_local_unicast(receiver(args)?).into()),
        "tests for `169.254.0.0/16` and `fe80::/10`";
    "<IP>.isGlobalUnicast() -> bool" => |args, _| Ok(is_global_unicast(receiver(args)?).into()),
        "tests for the address of one host beyond the link, which may be a private one";
}

impl Opaque for IpAddr {
    fn type_name(&self) -> &'static str {
        "net.IP"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast() == Some(self)
    }

    fn to_value(&self) -> Value {
        Value::String(self.to_string().into())
    }
}

fn receiver(args: &[Val]) -> Result<IpAddr, Error> {
    super::argument(args, 0).copied()
}

pub(super) fn parse(text: &str) -> Result<IpAddr, Error> {
    match read(text) {
        Err(cause) => Err(format!("IP Address {text:?} parse error during conversion from string: {cause}")),
        Ok(_) if text.contains('%') => Err(format!("IP address {text:?} with zone value is not allowed")),
        Ok(address) if is_mapped(address) => Err(format!("IPv4-mapped IPv6 address {text:?} is not allowed")),
        Ok(address) => Ok(address),
    }
    .map_err(Error::failed)
}

pub(super) fn is_mapped(address: IpAddr) -> bool {
    address.to_canonical() != address
}

/// Reads what Go's `netip.ParseAddr` reads, and drops any zone.
pub(super) fn read(text: &str) -> Result<IpAddr, String> {
    let zoned = text.split_once('%').filter(|(address, zone)| address.contains(':') && !zone.is_empty());
    zoned.map_or(text, |(address, _)| address).parse().map_err(|_| {
        let cause = match text.matches(['.', ':', '%']).next() {
            Some(".") => ipv4_fault(text),
            Some(":") => "invalid IPv6 address".into(),
            Some(_) => "missing IPv6 address".into(),
            None => "unable to parse IP".into(),
        };
        format!("ParseAddr({text:?}): {cause}")
    })
}

/// Go's words for the first fault in a dotted address.
fn ipv4_fault(text: &str) -> String {
    let (mut value, mut digits, mut dots) = (0, 0, 0);
    for (offset, letter) in text.char_indices() {
        let rest = text.split_at(offset).1;
        match letter.to_digit(10) {
            Some(_) if digits == 1 && value == 0 => return "IPv4 field has octet with leading zero".into(),
            Some(digit) if value * 10 + digit > 255 => return "IPv4 field has value >255".into(),
            Some(digit) => (value, digits) = (value * 10 + digit, digits + 1),
            None if letter != '.' => return format!("unexpected character (at {rest:?})"),
            None if digits == 0 || rest == "." => {
                return format!("IPv4 field must have at least one digit (at {rest:?})");
            }
            None if dots == 3 => return "IPv4 address too long".into(),
            None => (value, digits, dots) = (0, 0, dots + 1),
        }
    }
    "IPv4 address too short".into()
}

fn is_canonical(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let text = super::first_text(args, call)?;
    Ok((parse(text)?.to_string() == text).into())
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// As in Go, a private address counts as global.
fn is_global_unicast(address: IpAddr) -> bool {
    !(matches!(address, IpAddr::V4(address) if address.is_broadcast())
        || address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address))
}
