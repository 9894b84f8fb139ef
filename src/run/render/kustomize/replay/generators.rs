//! Replays the generators of ConfigMaps and Secrets.

use std::path::Path;

use base64::Engine;

use super::super::mark::Mark;
use super::super::node::Node;
use super::{Layer, Object};
use crate::source::Document;
use crate::value::{Map, Value};

/// `entry` is an item of `configMapGenerator` or `secretGenerator`, or the configuration of such a plugin.
pub(super) fn generate(layer: Layer<'_>, kind: &str, entry: &Node, shared_options: &Node, objects: &mut Vec<Object>) {
    let made = |value: Value| Node::new(value, entry.mark.clone());
    let options = [shared_options.clone(), entry.field("options")];
    let (mut node, mut metadata, mut data) =
        (made(Map::new().into()), made(Map::new().into()), made(Map::new().into()));
    for key in ["name", "namespace"] {
        let given = [entry.field(key), entry.field("metadata").field(key)].into_iter().find(|it| !it.is_null());
        given.into_iter().for_each(|given| metadata.insert(key, given));
    }
    for key in ["labels", "annotations"] {
        options.iter().for_each(|options| overlay(&mut metadata, key, options.field(key)));
    }
    for (key, value, mark) in pairs(layer, entry) {
        let value = if kind == "Secret" { base64::engine::general_purpose::STANDARD.encode(value) } else { value };
        data.insert(&key, Node::new(value.as_str(), mark));
    }
    node.insert("apiVersion", made("v1".into()));
    node.insert("kind", made(kind.into()));
    node.insert("metadata", metadata);
    overlay(&mut node, "data", data);
    if kind == "Secret" {
        node.insert(
            "type",
            Some(entry.field("type")).filter(|it| !it.is_null()).unwrap_or_else(|| made("Opaque".into())),
        );
    }
    for immutable in options.iter().map(|options| options.field("immutable")).filter(Node::is_true) {
        node.insert("immutable", immutable);
    }
    let is_hashed = !options.iter().any(|options| options.field("disableNameSuffixHash").is_true());
    absorb(Object { is_hashed, ..Object::new(node) }, entry.field("behavior").text(), objects);
}

fn absorb(new: Object, behavior: &str, objects: &mut Vec<Object>) {
    let id = new.id();
    let old = objects.iter_mut().find(|old| old.ids.iter().any(|own| own.is_same(&id)));
    let Some(old) = old.filter(|_| matches!(behavior, "merge" | "replace")) else { return objects.push(new) };
    let (mut node, mut metadata) = (new.node, old.node.field("metadata"));
    for key in ["labels", "annotations"] {
        overlay(&mut metadata, key, node.field("metadata").field(key));
    }
    node.insert("metadata", metadata);
    if behavior == "merge" {
        let data = node.remove("data").unwrap_or_default();
        overlay(&mut node, "data", old.node.field("data"));
        overlay(&mut node, "data", data);
    }
    (old.node, old.is_hashed) = (node, old.is_hashed && new.is_hashed);
}

/// Adds `pairs` to the map at `key`.
fn overlay(holder: &mut Node, key: &str, pairs: Node) {
    let entries = pairs.entries();
    match holder.child_mut(&key.into()).filter(|map| map.is_map()) {
        Some(map) => entries.into_iter().for_each(|(key, value)| map.insert(&key, value)),
        None if entries.is_empty() => {}
        None => holder.insert(key, pairs),
    }
}

fn pairs(layer: Layer<'_>, entry: &Node) -> Vec<(String, String, Option<Mark>)> {
    let mut pairs = Vec::new();
    let env_files = entry.field("envs").items().into_iter().chain([entry.field("env")]);
    for file in env_files.filter_map(|name| layer.file(name.text())?.whole().ok()) {
        for (line, text) in (1..).zip(file.text.lines()) {
            let Some((key, value)) = text.trim_start().split_once('=').filter(|(key, _)| !key.starts_with('#')) else {
                continue;
            };
            let alone = Document { first_line: line, ..Document::whole(&file.file, text) };
            let place = alone.place(text.len() - text.trim_start().len()..text.len());
            pairs.push((key.into(), value.into(), Some(Mark::Line(place.into()))));
        }
    }
    for literal in entry.field("literals").items() {
        let Some((key, value)) = literal.text().split_once('=') else { continue };
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        pairs.push((key.into(), unquoted.unwrap_or(value).into(), literal.mark.clone()));
    }
    for file in entry.field("files").items() {
        let base_name = || Path::new(file.text()).file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let (key, name) = file.text().split_once('=').unwrap_or_else(|| (base_name(), file.text()));
        let content = layer.file(name).and_then(|source| source.whole().ok());
        pairs.extend(content.map(|content| (key.into(), content.text, file.mark.clone())));
    }
    pairs
}
