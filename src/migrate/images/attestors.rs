//! Gives each signer a name, and counts the signatures of a set of them.

use super::{constant, numbered};
use crate::cel::Expr;
use crate::kube::wildcard::has_wildcard;
use crate::migrate::draft::Part;
use crate::migrate::scope::Scope;
use crate::migrate::{Converted, Refusal, template};
use crate::policy::model::{
    AtSite, Attestor, AttestorSet, ImageVerification, Keyless, List, Logs, PUBLIC_REKOR, Sited,
};
use crate::value::{Map, Value, object};

const END_OF_KEY: &str = "-----END PUBLIC KEY-----";

type Fields = Vec<(&'static str, Part)>;

pub(super) struct Attestors<'a> {
    /// Each with its tool, `cosign` or `notary`.
    named: Vec<(String, &'static str, Fields)>,
    scope: &'a Scope<'a>,
}

impl<'a> Attestors<'a> {
    pub(super) fn new(scope: &'a Scope<'a>) -> Self {
        Self { named: Vec::new(), scope }
    }

    pub(super) fn finish(self) -> Part {
        let entry =
            |(name, tool, fields): (String, _, _)| Part::Map(vec![("name", data(&name)), (tool, Part::Map(fields))]);
        Part::List(self.named.into_iter().map(entry).collect())
    }

    /// Whether each set has signed `subject`, which is an image, or an image and the name of its attestation.
    pub(super) fn sets(
        &mut self,
        sets: &List<AttestorSet>,
        entry: &ImageVerification,
        subject: &[Expr],
    ) -> Converted<Expr> {
        Ok(Expr::all(&sets.iter().map(|set| self.set(set, entry, subject)).collect::<Converted<Vec<_>>>()?))
    }

    fn set(&mut self, set: &AttestorSet, entry: &ImageVerification, subject: &[Expr]) -> Converted<Expr> {
        let (mut signers, mut nested, is_attestation) = (Vec::new(), Vec::new(), subject.len() > 1);
        for attestor in set.attestors.iter() {
            let keys = attestor.keys.public_keys.split_inclusive(END_OF_KEY).map(str::trim);
            let keys: Vec<_> = keys.filter(|key| key.ends_with(END_OF_KEY)).collect();
            if is_attestation && (attestor.nested.is_given() || keys.len() > 1) {
                let reason = "Kyverno reads neither a nested attestor nor several keys in one entry for an attestation";
                return Err(Refusal::new(reason).at(attestor));
            } else if attestor.nested.is_given() {
                nested.push(self.set(&attestor.nested, entry, subject)?);
                continue;
            }
            for key in if keys.len() > 1 { keys } else { vec![&*attestor.keys.public_keys] } {
                signers.push(self.signer(attestor, key, entry).map_err(|refusal| refusal.at(attestor))?);
            }
        }
        let size = |parts: &[Expr]| i64::try_from(parts.len()).unwrap_or(i64::MAX);
        let wanted = set.count.filter(|count| *count > 0).unwrap_or(size(&signers) + size(&nested));
        let function = if is_attestation { "verifyAttestationSignatures" } else { "verifyImageSignatures" };
        let signed = (!signers.is_empty()).then(|| Expr::call(function, &[subject, &[Expr::list(&signers)]].concat()));
        let counts = signed.into_iter().chain(nested.iter().map(|holds| holds.choose(&1.into(), &0.into())));
        let sum =
            counts.reduce(|sum, count| sum.infix("+", &count)).ok_or_else(|| Refusal::new("a set has no attestor"))?;
        Ok(if wanted == 1 { sum.infix(">", &0.into()) } else { sum.infix(">=", &wanted.into()) })
    }

    fn signer(&mut self, attestor: &Attestor, key: &str, entry: &ImageVerification) -> Converted<Expr> {
        let (tool, fields) = if entry.signature_type.is("Notary") {
            let both = [&*attestor.certificates.certificate, &*attestor.certificates.chain].join("\n");
            ("notary", vec![("certs", Part::Map(vec![self.text("value", both.trim_matches('\n'))?]))])
        } else {
            ("cosign", self.cosign(attestor, key, entry)?)
        };
        let known = self.named.iter().find(|(_, _, own)| *own == fields).map(|(name, ..)| name.clone());
        let name = known.unwrap_or_else(|| {
            let name = numbered(tool, self.named.iter().filter(|(_, own, _)| *own == tool).count());
            self.named.push((name.clone(), tool, fields));
            name
        });
        Ok(Expr::name("attestors").field(&name))
    }

    fn cosign(&self, attestor: &Attestor, key: &str, entry: &ImageVerification) -> Converted<Fields> {
        let (keys, certificates) = (&attestor.keys, &attestor.certificates);
        let (signer, logs) = if keys.is_given() {
            (("key", Part::Map(self.key(attestor, key)?)), &keys.logs)
        } else if certificates.is_given() {
            let mut parts = Vec::new();
            for (name, own) in [("cert", &certificates.certificate), ("certChain", &certificates.chain)] {
                parts.extend(own.is_set().then_some((name, Part::Map(vec![self.text("value", own)?]))));
            }
            (("certificate", Part::Map(parts)), &certificates.logs)
        } else {
            (("keyless", Part::Data(keyless(&attestor.keyless)?)), &attestor.keyless.logs)
        };
        let repository = constant(if attestor.repository.is_set() { &attestor.repository } else { &entry.repository })?;
        let annotations = constant(attestor.annotations.given().unwrap_or(&entry.annotations))?;
        let mut fields = vec![signer, ("ctlog", Part::Data(transparency_log(logs)?))];
        fields.extend(repository.as_str().map(|name| ("source", Part::Data(object! { "repository" => name }))));
        fields.extend((!annotations.entries().is_empty()).then(|| ("annotations", Part::Data(annotations.clone()))));
        Ok(fields)
    }

    fn key(&self, attestor: &Attestor, key: &str) -> Converted<Fields> {
        let keys = &attestor.keys;
        let mut fields = vec![match key {
            "" if keys.secret.is_given() => {
                constant(&keys.secret)?;
                ("kms", data(&format!("k8s://{}/{}", keys.secret.namespace, keys.secret.name)))
            }
            "" => ("kms", Part::Data(constant(&keys.kms)?.clone())),
            // Kyverno takes what is no PEM for the address of a key.
            _ if key.contains("://") => ("kms", Part::Data(constant(&keys.public_keys)?.clone())),
            _ => self.text("data", key)?,
        }];
        let algorithm = constant(if keys.algorithm.is_set() { &keys.algorithm } else { &attestor.algorithm })?;
        fields.extend(algorithm.as_str().map(|name| ("hashAlgorithm", data(name))));
        Ok(fields)
    }

    /// `text` under `key`, or the `expression` that fills in its variables.
    fn text(&self, key: &'static str, text: &str) -> Converted<(&'static str, Part)> {
        let term = template::translate(&text.into(), self.scope)?;
        Ok(match term.as_constant() {
            Some(text) => (key, Part::Data(text.clone())),
            None => ("expression", Part::Cel(Expr::call("string", &[term.present().expr]))),
        })
    }
}

fn data(text: &str) -> Part {
    Part::Data(text.into())
}

fn keyless(keyless: &Keyless) -> Converted<Value> {
    if !keyless.additional_extensions.is_blank() {
        let reason = "an ImageValidatingPolicy of Kyverno 1.19 does not check `additionalExtensions`";
        return Err(Refusal::new(reason).at(&keyless.additional_extensions));
    }
    let mut identity = Value::from(Map::new());
    for (name, regex) in [(&keyless.subject, &keyless.subject_regex), (&keyless.issuer, &keyless.issuer_regex)] {
        match (constant(name)?.text(), constant(regex)?.text()) {
            ("", "") => {}
            ("", text) => identity.set(&[regex.key()], text.into()),
            (text, "") if has_wildcard(text) => identity.set(&[regex.key()], as_regex(text).into()),
            (text, "") => identity.set(&[name.key()], text.into()),
            _ => {
                return Err(
                    Refusal::new(format!("an identity cannot have both `{}` and a pattern", name.key())).at(regex)
                );
            }
        }
    }
    let mut fields = object! { "identities" => vec![identity] };
    constant(&keyless.roots)?.as_str().into_iter().for_each(|roots| fields.set(&["roots"], roots.into()));
    Ok(fields)
}

/// Rekor and the log of certificates share one block, which needs an address unless Rekor is ignored.
fn transparency_log(logs: &Logs) -> Converted<Value> {
    let (rekor, certificates) = (&logs.rekor, &logs.certificates);
    let mut block = object! { "url" => PUBLIC_REKOR };
    let fields: [(&str, &dyn AtSite); 6] = [
        ("url", &rekor.url),
        ("rekorPubKey", &rekor.public_key),
        ("insecureIgnoreTlog", &rekor.is_ignored),
        ("ctLogPubKey", &certificates.public_key),
        ("tsaCertChain", &certificates.timestamp_chain),
        ("insecureIgnoreSCT", &certificates.is_ignored),
    ];
    for (key, field) in fields.into_iter().filter(|(_, field)| !field.is_blank()) {
        block.set(&[key], constant(field)?.clone());
    }
    Ok(block)
}

fn as_regex(wildcard: &str) -> String {
    let mut regex = "^".to_owned();
    for letter in wildcard.chars() {
        match letter {
            '*' => regex.push_str(".*"),
            '?' => regex.push('.'),
            _ => regex.extend(r"\.+()|[]{}^$".contains(letter).then_some('\\').into_iter().chain([letter])),
        }
    }
    regex + "$"
}
