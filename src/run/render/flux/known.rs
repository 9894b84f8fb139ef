//! The objects found so far that a Kustomization or a HelmRelease can refer to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::run::render::Setting;
use crate::run::render::gitops::{Object, is_encrypted};
use crate::value::Str;

#[derive(Default)]
pub(super) struct Known(Vec<Object>);

/// What a ConfigMap or a Secret holds under one key.
pub(super) enum Datum {
    Text(Setting),
    Encrypted,
}

impl Known {
    pub(super) fn learn(&mut self, object: &Object) {
        let (group, kind) = object.group_and_kind();
        let is_data = matches!(kind, "ConfigMap" | "Secret" | "ExternalSecret" | "SealedSecret");
        if is_data || group.ends_with(".fluxcd.io") || kind == "FluxInstance" {
            self.0.push(object.clone());
        }
    }

    pub(super) fn all<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Object> {
        self.0.iter().filter(move |object| object.kind() == kind)
    }

    /// What a `reference` of `owner` names.
    pub(super) fn find(&self, owner: &Object, reference: &Setting) -> Option<&Object> {
        self.0.iter().find(|object| is_named(object, owner, reference))
    }

    /// Whether an operator is going to make the Secret that `reference` names.
    pub(super) fn promises(&self, owner: &Object, reference: &Setting) -> bool {
        let makers = self.all("ExternalSecret").chain(self.all("SealedSecret"));
        let mut names = makers.filter(|maker| maker.namespace() == owner.namespace()).map(|maker| {
            maker.value.field("spec").field("target").field("name").as_str().unwrap_or_else(|| maker.name())
        });
        reference.value.field("kind").text() == "Secret"
            && names.any(|name| name == reference.value.field("name").text())
    }
}

pub(super) fn is_named(object: &Object, owner: &Object, reference: &Setting) -> bool {
    let field = |key| reference.value.field(key).text();
    object.kind() == field("kind")
        && object.name() == field("name")
        && object.namespace() == namespace(owner, reference)
}

pub(super) fn namespace<'a>(owner: &'a Object, reference: &'a Setting) -> &'a str {
    reference.value.field("namespace").as_str().filter(|name| !name.is_empty()).unwrap_or_else(|| owner.namespace())
}

/// How a message names what `reference` names.
pub(super) fn title(reference: &Setting) -> String {
    format!("the {} `{}`", reference.value.field("kind").text(), reference.value.field("name").text())
}

/// The entries of a ConfigMap or a Secret, weakest first.
pub(super) fn data(object: &Object) -> Vec<(Str, Datum)> {
    let datum = |entry: Setting, is_encoded: bool| {
        let text = if entry.value.is_null() { String::new() } else { entry.value.to_text() };
        let bytes = if is_encoded { STANDARD.decode(text.replace('\n', "")).ok() } else { Some(text.into_bytes()) };
        // A generator may have put a whole encrypted file under the key.
        let text = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        text.filter(|text| !is_encrypted(text)).map_or(Datum::Encrypted, |text| Datum::Text(entry.holding(text)))
    };
    let root = object.root();
    let mut entries = Vec::new();
    for (field, is_encoded) in [("data", object.kind() == "Secret"), ("stringData", false)] {
        entries.extend(root.entry(field).entries().map(|(key, entry)| (key, datum(entry, is_encoded))));
    }
    entries
}
