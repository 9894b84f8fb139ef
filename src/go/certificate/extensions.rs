//! The fields that Go fills from a certificate's extensions.

use std::net::IpAddr;

use x509_parser::asn1_rs::{FromDer, Oid};
use x509_parser::prelude::{
    DistributionPointName, GeneralName, GeneralSubtree, NameConstraints, ParsedExtension, X509Extension,
};

use super::{arcs, bytes, list};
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

struct Fields(Map);

/// The extensions as they stand, and the alternative names: all that a signing request shows.
pub(super) fn listed(extensions: &[X509Extension<'_>]) -> Result<Value, String> {
    let mut fields = Fields(Map::new());
    fields.declare("Extensions ExtraExtensions DNSNames EmailAddresses IPAddresses URIs", &Value::Null);
    for extension in extensions {
        let X509Extension { oid, critical, value, .. } = extension;
        fields.push("Extensions", object! { "Id" => arcs(oid), "Critical" => *critical, "Value" => bytes(value) });
        let ParsedExtension::SubjectAlternativeName(names) = extension.parsed_extension() else { continue };
        for name in &names.general_names {
            match name {
                GeneralName::DNSName(name) => fields.push("DNSNames", *name),
                GeneralName::RFC822Name(name) => fields.push("EmailAddresses", *name),
                GeneralName::IPAddress(octets) => fields.push("IPAddresses", address(octets)?),
                GeneralName::URI(text) => fields.push("URIs", url(text)?),
                _ => {}
            }
        }
    }
    Ok(fields.0.into())
}

/// What the other extensions of a certificate mean.
pub(super) fn interpreted(extensions: &[X509Extension<'_>]) -> Result<Value, String> {
    let mut fields = Fields(Map::new());
    fields.declare(NULL_FIELDS, &Value::Null);
    fields.declare(FALSE_FIELDS, &Value::Bool(false));
    fields.declare(ZERO_FIELDS, &Value::Int(0));
    extensions.iter().try_for_each(|extension| fields.interpret(extension))?;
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

    fn push_uri(&mut self, field: &str, name: &GeneralName<'_>) {
        if let GeneralName::URI(uri) = name {
            self.push(field, *uri);
        }
    }

    fn interpret(&mut self, extension: &X509Extension<'_>) -> Result<(), String> {
        match extension.parsed_extension() {
            ParsedExtension::SubjectAlternativeName(_) => {}
            ParsedExtension::KeyUsage(usage) => self.set("KeyUsage", i64::from(usage.flags)),
            ParsedExtension::ExtendedKeyUsage(_) => self.usages(extension.value),
            ParsedExtension::SubjectKeyIdentifier(id) => self.set("SubjectKeyId", bytes(id.0)),
            ParsedExtension::AuthorityKeyIdentifier(authority) => {
                self.set("AuthorityKeyId", authority.key_identifier.as_ref().map(|id| bytes(id.0)).unwrap_or_default());
            }
            ParsedExtension::BasicConstraints(constraints) => {
                self.set("BasicConstraintsValid", true);
                self.set("IsCA", constraints.ca);
                self.set_count("MaxPathLen", constraints.path_len_constraint.map_or(-1, i64::from));
            }
            ParsedExtension::NameConstraints(NameConstraints { permitted_subtrees, excluded_subtrees }) => {
                self.set("PermittedDNSDomainsCritical", extension.critical);
                self.subtrees("Permitted", permitted_subtrees.as_deref().unwrap_or_default())?;
                self.subtrees("Excluded", excluded_subtrees.as_deref().unwrap_or_default())?;
            }
            ParsedExtension::CRLDistributionPoints(points) => {
                for point in points.iter() {
                    if let Some(DistributionPointName::FullName(names)) = &point.distribution_point {
                        names.iter().for_each(|name| self.push_uri("CRLDistributionPoints", name));
                    }
                }
            }
            ParsedExtension::AuthorityInfoAccess(access) => {
                for entry in access.iter() {
                    match entry.access_method.to_id_string().as_str() {
                        OCSP => self.push_uri("OCSPServer", &entry.access_location),
                        CA_ISSUERS => self.push_uri("IssuingCertificateURL", &entry.access_location),
                        _ => {}
                    }
                }
            }
            ParsedExtension::CertificatePolicies(policies) => {
                self.set("Policies", list(policies.iter().map(|policy| policy.policy_id.to_id_string().into())));
                self.set("PolicyIdentifiers", list(policies.iter().map(|policy| arcs(&policy.policy_id))));
            }
            ParsedExtension::PolicyMappings(all) => {
                for mapping in &all.mappings {
                    let (issuer, subject) = (&mapping.issuer_domain_policy, &mapping.subject_domain_policy);
                    let (issuer, subject) = (issuer.to_id_string(), subject.to_id_string());
                    self.push(
                        "PolicyMappings",
                        object! { "IssuerDomainPolicy" => issuer, "SubjectDomainPolicy" => subject },
                    );
                }
            }
            ParsedExtension::PolicyConstraints(constraints) => {
                if let Some(count) = constraints.require_explicit_policy {
                    self.set_count("RequireExplicitPolicy", count.into());
                }
                if let Some(count) = constraints.inhibit_policy_mapping {
                    self.set_count("InhibitPolicyMapping", count.into());
                }
            }
            ParsedExtension::InhibitAnyPolicy(inhibit) => self.set_count("InhibitAnyPolicy", inhibit.skip_certs.into()),
            _ if extension.critical => self.push("UnhandledCriticalExtensions", arcs(&extension.oid)),
            _ => {}
        }
        Ok(())
    }

    /// Reads the encoded list, since the parsed extension has lost its order.
    fn usages(&mut self, der: &[u8]) {
        for usage in Vec::<Oid<'_>>::from_der(der).map(|(_, usages)| usages).unwrap_or_default() {
            let id = usage.to_id_string();
            match USAGES.iter().position(|known| *known == id) {
                Some(number) => self.push("ExtKeyUsage", number),
                None => self.push("UnknownExtKeyUsage", arcs(&usage)),
            }
        }
    }

    fn subtrees(&mut self, prefix: &str, subtrees: &[GeneralSubtree<'_>]) -> Result<(), String> {
        for subtree in subtrees {
            let (field, item) = match subtree.base {
                GeneralName::DNSName(name) => ("DNSDomains", name.into()),
                GeneralName::RFC822Name(name) => ("EmailAddresses", name.into()),
                GeneralName::URI(name) => ("URIDomains", name.into()),
                GeneralName::IPAddress(octets) => {
                    let (network, mask) = octets.split_at(octets.len() / 2);
                    ("IPRanges", object! { "IP" => address(network)?, "Mask" => bytes(mask) })
                }
                _ => continue,
            };
            self.push(&format!("{prefix}{field}"), item);
        }
        Ok(())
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
