//! Kubernetes' CIDR library.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::ip;
use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::value::Value;

functions! {
    in Kubernetes;
    "cidr(string) -> CIDR" => |args, call| parse(super::first_text(args, call)?).map(Val::opaque),
        "reads a network such as `10.0.0.0/8`";
    "isCIDR(string) -> bool" => |args, call| Ok(parse(super::first_text(args, call)?).is_ok().into()),
        "tests whether text is a network";
    "string(CIDR) -> string" => |args, _| Ok(receiver(args)?.to_string().into()), "writes a network as text";
    "<CIDR>.containsIP(IP|string) -> bool" => contains_ip, "tests whether an address is in the network";
    "<CIDR>.containsCIDR(CIDR|string) -> bool" => contains_cidr, "tests whether all of another network is in it";
    "<CIDR>.ip() -> IP" => |args, _| Ok(Val::opaque(receiver(args)?.address)), "gives the address, as written";
    "<CIDR>.masked() -> CIDR" => |args, _| Ok(Val::opaque(receiver(args)?.masked())),
        "clears the bits after the prefix";
    "<CIDR>.prefixLength() -> int" => |args, _| Ok(Val::Int(receiver(args)?.length.into())),
        "counts the bits of the prefix";
}

/// The address keeps any bits that follow the prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cidr {
    address: IpAddr,
    length: u32,
}

impl Cidr {
    fn masked(self) -> Self {
        let address = match self.address {
            IpAddr::V4(address) => (address & !Ipv4Addr::from_bits(u32::MAX.unbounded_shr(self.length))).into(),
            IpAddr::V6(address) => (address & !Ipv6Addr::from_bits(u128::MAX.unbounded_shr(self.length))).into(),
        };
        Self { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.address, self.length)
    }
}

impl Opaque for Cidr {
    fn type_name(&self) -> &'static str {
        "net.CIDR"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast() == Some(self)
    }

    fn to_value(&self) -> Value {
        Value::String(self.to_string().into())
    }
}

fn receiver(args: &[Val]) -> Result<Cidr, Error> {
    super::argument(args, 0).copied()
}

fn parse(text: &str) -> Result<Cidr, Error> {
    // Upstream quirk: a syntax error has this opening twice.
    const OPENING: &str = "network address parse error during conversion from string";
    match read(text) {
        Err(cause) => Err(format!("{OPENING}: {OPENING}: netip.ParsePrefix({text:?}): {cause}")),
        Ok(cidr) if ip::is_mapped(cidr.address) => {
            Err(format!("{OPENING}: IPv4-mapped IPv6 address {text:?} is not allowed"))
        }
        Ok(cidr) => Ok(cidr),
    }
    .map_err(Error::failed)
}

fn read(text: &str) -> Result<Cidr, String> {
    let (written, digits) = text.rsplit_once('/').ok_or("no '/'")?;
    let address = ip::read(written)?;
    if written.contains('%') {
        return Err("IPv6 zones cannot be present in a prefix".into());
    }
    match digits.parse::<u32>().ok().filter(|length| length.to_string() == digits) {
        None => Err(format!("bad bits after slash: {digits:?}")),
        Some(length) if length > if address.is_ipv4() { 32 } else { 128 } => Err("prefix length out of range".into()),
        Some(length) => Ok(Cidr { address, length }),
    }
}

fn contains_ip(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let address = match args {
        // Upstream quirk: the reason why the text is no address is lost.
        [_, Val::String(text)] => ip::parse(text).map_err(|_| Error::failed(Error::NoOverload))?,
        _ => *super::argument(args, 1)?,
    };
    Ok(receiver(args)?.contains(address).into())
}

fn contains_cidr(args: &[Val], _: &Call<'_>) -> Result<Val, Error> {
    let outer = receiver(args)?;
    let inner = match args {
        [_, Val::String(text)] => parse(text)?,
        _ => *super::argument(args, 1)?,
    };
    Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
}
