//! The fields that Go fills from a certificate's extensions.

use std::net::IpAddr;

use super::element::{BOOLEAN, CONSTRUCTED, Element, INTEGER, PRIMITIVE};
use super::{MALFORMED, bytes};
use crate::go::url::{Url, unescape};
use crate::value::{Map, Value, object};

/// The extended key usages, in the order of Go's numbers for them.
const USAGES: [&str; 14] = [
    "2.5.29.37.0",
    "1.3.6.1.5.5.7.3.1",
    "1.3.6.1.5.5.7.3.2",
    "1.3.6.1.5.5.7.3.3",
    "1.3.6.1.5.5.7.3.4",
    "1.3.6.1.5.5.7.3.5",
    "1.3.6.1.5.5.7.3.6",
    "1.3.6.1.5.5.7.3.7",
    "1.3.6.1.5.5.7.3.8",
    "1.3.6.1.5.5.7.3.9",
    "1.3.6.1.4.1.311.10.3.3",
    "2.16.840.1.113730.4.1",
    "1.3.6.1.4.1.311.2.1.22",
    "1.3.6.1.4.1.311.61.1.1",
];
const OCSP: &str = "1.3.6.1.5.5.7.48.1";
const CA_ISSUERS: &str = "1.3.6.1.5.5.7.48.2";

/// The fields of `interpreted`, by the value that they have when no extension sets them.
const NULL_FIELDS: &str = "AuthorityKeyId SubjectKeyId CRLDistributionPoints OCSPServer IssuingCertificateURL \
    ExtKeyUsage UnknownExtKeyUsage Policies PolicyIdentifiers PolicyMappings UnhandledCriticalExtensions \
    PermittedDNSDomains PermittedEmailAddresses PermittedIPRanges PermittedURIDomains \
    ExcludedDNSDomains ExcludedEmailAddresses ExcludedIPRanges ExcludedURIDomains";
const FALSE_FIELDS: &str = "BasicConstraintsValid IsCA PermittedDNSDomainsCritical \
    MaxPathLenZero InhibitAnyPolicyZero InhibitPolicyMappingZero RequireExplicitPolicyZero";
const ZERO_FIELDS: &str = "KeyUsage MaxPathLen InhibitAnyPolicy InhibitPolicyMapping RequireExplicitPolicy";

/// The tags of the sorts of name.
const EMAIL: u8 = PRIMITIVE + 1;
const DNS: u8 = PRIMITIVE + 2;
const URI: u8 = PRIMITIVE + 6;
const IP: u8 = PRIMITIVE + 7;
const ALTERNATIVE_NAMES: &str = "2.5.29.17";

pub(super) struct Extension<'a> {
    pub(super) id: Element<'a>,
    pub(super) is_critical: bool,
    pub(super) value: &'a [u8],
}

impl<'a> Extension<'a> {
    /// Those in the one list that `holder` has.
    pub(super) fn all_in(holder: Element<'a>) -> Option<Vec<Self>> {
        let read = |own: Element<'a>| {
            let [id, .., value] = *own.children()? else { return None };
            Some(Self { id, is_critical: own.child(BOOLEAN).is_some_and(Element::is_true), value: value.content })
        };
        Element::only(holder.content)?.children()?.into_iter().map(read).collect()
    }
}

struct Fields(Map);

/// The extensions as they stand, and the alternative names: all that a signing request shows.
pub(super) fn listed(extensions: &[Extension<'_>]) -> Result<Value, String> {
    let mut fields = Fields(Map::new());
    fields.declare("Extensions ExtraExtensions DNSNames EmailAddresses IPAddresses URIs", &Value::Null);
    for &Extension { id, is_critical, value } in extensions {
        fields.push("Extensions", object! { "Id" => id.arcs(), "Critical" => is_critical, "Value" => bytes(value) });
        let names = Element::only(value).filter(|_| id.dotted() == ALTERNATIVE_NAMES).and_then(Element::children);
        for name in names.unwrap_or_default() {
            match name.tag {
                DNS => fields.push("DNSNames", name.text()),
                EMAIL => fields.push("EmailAddresses", name.text()),
                IP => fields.push("IPAddresses", address(name.content)?),
                URI => fields.push("URIs", url(&name.text())?),
                _ => {}
            }
        }
    }
    Ok(fields.0.into())
}

/// What the other extensions of a certificate mean.
pub(super) fn interpreted(extensions: &[Extension<'_>]) -> Result<Value, String> {
    let mut fields = Fields(Map::new());
    fields.declare(NULL_FIELDS, &Value::Null);
    fields.declare(FALSE_FIELDS, &Value::Bool(false));
    fields.declare(ZERO_FIELDS, &Value::Int(0));
    extensions.iter().try_for_each(|extension| fields.interpret(extension)).ok_or(MALFORMED)?;
    Ok(fields.0.into())
}

impl Fields {
    fn declare(&mut self, names: &str, value: &Value) {
        names.split(' ').for_each(|name| self.set(name, value.clone()));
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name, value.into());
    }

    fn push(&mut self, name: &str, item: impl Into<Value>) {
        match self.0.get_mut(name) {
            Some(Value::List(items)) => items.push(item.into()),
            _ => self.set(name, vec![item.into()]),
        }
    }

    /// Go tells a zero from an absent number by a second field.
    fn set_count(&mut self, name: &str, count: i64) {
        self.set(name, count);
        self.set(&format!("{name}Zero"), count == 0);
    }

    fn push_uri(&mut self, field: &str, name: Element<'_>) {
        if name.tag == URI {
            self.push(field, name.text());
        }
    }

    /// `None` if an extension that Go reads is malformed.
    fn interpret(&mut self, extension: &Extension<'_>) -> Option<()> {
        let own = Element::only(extension.value);
        match extension.id.dotted().as_str() {
            ALTERNATIVE_NAMES => {}
            "2.5.29.14" => self.set("SubjectKeyId", bytes(own?.content)),
            "2.5.29.15" => {
                let flags = own?.bits().iter().take(2).rfold(0, |sum, byte| sum << 8 | i64::from(byte.reverse_bits()));
                self.set("KeyUsage", flags);
            }
            "2.5.29.19" => {
                self.set("BasicConstraintsValid", true);
                self.set("IsCA", own?.child(BOOLEAN).is_some_and(Element::is_true));
                self.set_count("MaxPathLen", own?.child(INTEGER).map_or(Some(-1), Element::count)?);
            }
            "2.5.29.30" => {
                self.set("PermittedDNSDomainsCritical", extension.is_critical);
                for subtrees in own?.children()? {
                    self.subtrees(if subtrees.tag == CONSTRUCTED { "Permitted" } else { "Excluded" }, subtrees)?;
                }
            }
            "2.5.29.31" => {
                for point in own?.children()? {
                    let names = point.child(CONSTRUCTED).and_then(|point| point.child(CONSTRUCTED)?.children());
                    names.into_iter().flatten().for_each(|name| self.push_uri("CRLDistributionPoints", name));
                }
            }
            "2.5.29.32" => {
                for policy in own?.children()? {
                    let id = *policy.children()?.first()?;
                    self.push("Policies", id.dotted());
                    self.push("PolicyIdentifiers", id.arcs());
                }
            }
            "2.5.29.33" => {
                for mapping in own?.children()? {
                    let [issuer, subject] = mapping.pair()?.map(Element::dotted);
                    self.push(
                        "PolicyMappings",
                        object! { "IssuerDomainPolicy" => issuer, "SubjectDomainPolicy" => subject },
                    );
                }
            }
            "2.5.29.35" => {
                self.set("AuthorityKeyId", own?.child(PRIMITIVE).map(|id| bytes(id.content)).unwrap_or_default())
            }
            "2.5.29.36" => {
                for limit in own?.children()? {
                    let name = if limit.tag == PRIMITIVE { "RequireExplicitPolicy" } else { "InhibitPolicyMapping" };
                    self.set_count(name, limit.count()?);
                }
            }
            "2.5.29.37" => {
                for usage in own?.children()? {
                    match USAGES.iter().position(|known| *known == usage.dotted()) {
                        Some(number) => self.push("ExtKeyUsage", number),
                        None => self.push("UnknownExtKeyUsage", usage.arcs()),
                    }
                }
            }
            "2.5.29.54" => self.set_count("InhibitAnyPolicy", own?.count()?),
            "1.3.6.1.5.5.7.1.1" => {
                for access in own?.children()? {
                    let [method, location] = access.pair()?;
                    match method.dotted().as_str() {
                        OCSP => self.push_uri("OCSPServer", location),
                        CA_ISSUERS => self.push_uri("IssuingCertificateURL", location),
                        _ => {}
                    }
                }
            }
            _ if extension.is_critical => self.push("UnhandledCriticalExtensions", extension.id.arcs()),
            _ => {}
        }
        Some(())
    }

    fn subtrees(&mut self, prefix: &str, subtrees: Element<'_>) -> Option<()> {
        for subtree in subtrees.children()? {
            let base = *subtree.children()?.first()?;
            let (field, item) = match base.tag {
                DNS => ("DNSDomains", base.text().into()),
                EMAIL => ("EmailAddresses", base.text().into()),
                URI => ("URIDomains", base.text().into()),
                IP => {
                    let (network, mask) = base.content.split_at(base.content.len() / 2);
                    ("IPRanges", object! { "IP" => address(network).ok()?, "Mask" => bytes(mask) })
                }
                _ => continue,
            };
            self.push(&format!("{prefix}{field}"), item);
        }
        Some(())
    }
}

fn address(octets: &[u8]) -> Result<String, String> {
    <[u8; 4]>::try_from(octets)
        .map(IpAddr::from)
        .or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from))
        .map(|address| address.to_canonical().to_string())
        .map_err(|_| format!("x509: cannot parse IP address of length {}", octets.len()))
}

fn url(text: &str) -> Result<Value, String> {
    let url = Url::parse(text).map_err(|cause| format!("x509: cannot parse URI {text:?}: {cause}"))?;
    // Go keeps the written form only where escaping the decoded one would not give it back.
    let raw = |part: &str| if part.contains("%2F") || part.contains("%2f") { part.to_owned() } else { String::new() };
    Ok(object! {
        "Scheme" => url.scheme.to_ascii_lowercase(),
        "Opaque" => url.opaque,
        "User" => url.user.map_or(Value::Null, |_| Map::new().into()),
        "Host" => url.host,
        "OmitHost" => !url.scheme.is_empty() && !url.path.is_empty() && !text.contains("://"),
        "Path" => unescape(url.path)?,
        "RawPath" => raw(url.path),
        "ForceQuery" => url.query == Some(""),
        "RawQuery" => url.query.unwrap_or_default(),
        "Fragment" => unescape(url.fragment)?,
        "RawFragment" => raw(url.fragment),
    })
}
