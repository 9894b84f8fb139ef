//! Cuts Helm's output into objects, and puts each in the namespace that it would have in a cluster.

use std::sync::Arc;

use super::trace::{ManifestTracer, Release};
use crate::run::load::Source;
use crate::run::render::Piece;
use crate::run::render::scopes::Scopes;
use crate::source::{Diagnostic, Document};
use crate::value::Value;
use crate::yaml;

/// A document of the output.
pub(super) struct Manifest {
    pub(super) document: Arc<Document>,
    /// The template, as Helm names it.
    pub(super) source: Arc<str>,
}

pub(super) fn documents(stream: Vec<u8>) -> Result<Vec<Manifest>, Diagnostic> {
    let mut source = Arc::<str>::from("");
    let manifests = Source::in_memory("helm template", stream).documents().map(|document| {
        let document = document?;
        // Of a file in `crds/`, only the first document is named.
        if let Some(named) = yaml::helm_source(&document) {
            source = named.into();
        }
        Ok(Manifest { document, source: source.clone() })
    });
    manifests.collect()
}

pub(super) fn pieces(manifests: Vec<Manifest>, release: &Arc<Release>, namespace: Option<&str>) -> Vec<Piece> {
    let parsed: Vec<_> = manifests.iter().map(|manifest| yaml::parse(&manifest.document).ok()).collect();
    let mut scopes = Scopes::default();
    scopes.learn_from(parsed.iter().flatten());
    let placed = |object: &Value| {
        let lacks_one = object.as_map().is_some() && object.field("metadata").field("namespace").text().is_empty();
        let namespace = namespace.filter(|_| lacks_one && scopes.is_namespaced(object))?;
        let mut object = object.clone();
        object.set(&["metadata", "namespace"], namespace.into());
        Some(object)
    };
    let mut pieces = Vec::new();
    for (manifest, object) in manifests.into_iter().zip(&parsed) {
        let document = &manifest.document;
        let texts = match object {
            Some(Value::Null) => continue,
            Some(list) if is_list(list) => {
                let items = list.field("items").items().iter();
                items.map(|item| emitted(placed(item).as_ref().unwrap_or(item))).collect()
            }
            _ => vec![match object.as_ref().and_then(placed) {
                Some(object) => yaml::edit(document, &object).unwrap_or_else(|_| emitted(&object)),
                None => document.text.clone(),
            }],
        };
        let tracer = Arc::new(ManifestTracer::new(release.clone(), manifest));
        pieces.extend(texts.into_iter().map(|text| Piece { text, tracer: tracer.clone() }));
    }
    pieces
}

pub(super) fn is_list(object: &Value) -> bool {
    object.field("kind").text().ends_with("List") && object.field("items").as_list().is_some()
}

fn emitted(object: &Value) -> String {
    let mut text = String::new();
    yaml::emit(object, &mut text);
    text
}
