//! The values of a release as Helm merges them, and which file or setting has the last word on each.

use std::fs;

use super::super::package::{parse_all, scalar_text, shown_path};
use super::super::values::Given;
use super::library::Mounted;
use crate::source::{Document, Origin, Place, Traced};
use crate::value::{Arrange, Map, Path, Step, Value};
use crate::yaml;

const GLOBAL: &str = "global";

struct Layer {
    /// From the root of the release's values.
    value: Value,
    /// How many steps of a path lead to what is written.
    depth: usize,
    /// Where that is written, unless it is in an archive.
    written: Option<(Origin, Path)>,
}

pub(super) struct Layers {
    /// Strongest first.
    layers: Vec<Layer>,
    mounts: Vec<Path>,
    pub(super) merged: Value,
}

impl Layers {
    /// `None` if the values take a way that is not followed here.
    pub(super) fn new(charts: &[Mounted<'_>], given: &[Given]) -> Option<Self> {
        let mut layers = Vec::new();
        for chart in charts.iter().rev() {
            if chart.package.dependencies().iter().any(|it| !it.field("import-values").items().is_empty()) {
                return None;
            }
            layers.push(Layer { value: nested(chart.mount.steps(), Map::new().into()), depth: 0, written: None });
            if let Some(bytes) = chart.package.files.get("values.yaml") {
                let name = chart.package.folder.as_ref().map(|folder| shown_path(folder, "values.yaml"));
                layers.extend(of_file(name.as_deref(), bytes, &chart.mount)?);
            }
        }
        // Helm takes all files, then each `--set`, then each `--set-string`.
        let mut given: Vec<_> = given.iter().collect();
        given.arrange_by_key(
            |given| if let Given::Parameter { is_string, .. } = given { Some(*is_string) } else { None },
        );
        for given in given {
            match given {
                Given::File { name, bytes, is_editable } => {
                    layers.extend(of_file(is_editable.then_some(name), bytes, &Path::root())?);
                }
                Given::Inline(setting) => {
                    let written = Some((setting.origin.clone(), setting.path.clone()));
                    layers.push(Layer { value: setting.value.clone(), depth: 0, written });
                }
                Given::Parameter { name, value, is_string } => {
                    let (steps, scalar) = parameter(name, &scalar_text(&value.value), *is_string)?;
                    let written = Some((value.origin.clone(), value.path.clone()));
                    layers.push(Layer { value: nested(&steps, scalar), depth: steps.len(), written });
                }
            }
        }
        layers.retain(|layer| layer.value.as_map().is_some());
        let mut merged = layers.iter().fold(Value::Null, |weaker, layer| merge(&weaker, &layer.value));
        let mounts: Vec<_> = charts.iter().map(|chart| chart.mount.clone()).collect();
        for mount in mounts.iter().skip(1) {
            let mut parent = mount.clone();
            parent.pop();
            let global = merged.at(&parent.child(GLOBAL)).cloned().unwrap_or_else(|| Map::new().into());
            merged = merge(&merged, &nested(mount.child(GLOBAL).steps(), global));
        }
        layers.reverse();
        Some(Self { layers, mounts, merged })
    }

    /// Where the strongest layer that has `path` writes it. `None` if that is in an archive.
    pub(super) fn trace(&self, path: &Path) -> Option<Traced> {
        let (layer, path) = self
            .aliases(path)
            .into_iter()
            .find_map(|path| Some((self.layers.iter().find(|layer| layer.value.at(&path).is_some())?, path)))?;
        let (origin, base) = layer.written.as_ref()?;
        let inner: Path = path.steps().iter().skip(layer.depth).cloned().collect();
        let located = Some(yaml::locate(origin, &base.join(&inner))).filter(|located| located.key.is_exact())?;
        let block = (layer.depth == 0).then(|| block_scalar(&located.key, &layer.value)).flatten();
        let located = block.map_or(located, |block| yaml::locate(&block, &inner));
        Some(Traced { key: located.key, value: located.value })
    }

    /// The paths that a value may be set at, strongest first. A global one may be set in any chart above its own.
    fn aliases(&self, path: &Path) -> Vec<Path> {
        let is_under = |mount: &&Path| path.steps().starts_with(mount.steps());
        let own = self.mounts.iter().rfind(is_under).map_or(0, |mount| mount.steps().len());
        let inner: Path = path.steps().iter().skip(own).cloned().collect();
        if inner.steps().first() != Some(&GLOBAL.into()) {
            return vec![path.clone()];
        }
        self.mounts.iter().filter(is_under).map(|mount| mount.join(&inner)).collect()
    }
}

/// The lines under `key: |`, if they hold `values`, as in an Application or a ConfigMap.
fn block_scalar(key: &Place, values: &Value) -> Option<Origin> {
    if !key.line_text.trim_end().trim_end_matches(['-', '+']).ends_with('|')
        || !fs::metadata(&*key.file).ok()?.is_file()
    {
        return None;
    }
    let file = fs::read_to_string(&*key.file).ok()?;
    let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() >= key.column;
    let text: String = file.split_inclusive('\n').skip(key.line).take_while(is_inside).collect();
    let block = Document { first_line: key.line + 1, ..Document::whole(&key.file, text) };
    (yaml::parse(&block).ok()? == *values).then(|| Origin::of(block.into()))
}

fn of_file(name: Option<&str>, bytes: &[u8], mount: &Path) -> Option<Vec<Layer>> {
    let documents = parse_all(name.unwrap_or_default(), bytes).ok()?.into_iter();
    let layers = documents.map(|(document, value)| Layer {
        value: nested(mount.steps(), value),
        depth: mount.steps().len(),
        written: name.map(|_| (Origin::of(document), Path::root())),
    });
    Some(layers.collect())
}

/// The path and the value of a `--set` that gives one scalar to one key.
fn parameter(name: &str, text: &str, is_string: bool) -> Option<(Vec<Step>, Value)> {
    let is_several = text.starts_with('{') || text.replace("\\,", "").contains([',', '\\']);
    if is_several || name.contains(['[', ',', '=', '\0']) || name.matches('.').count() > 30 {
        return None;
    }
    let steps = name.replace("\\.", "\0").split('.').map(|key| Step::Key(key.replace('\0', ".").into())).collect();
    let value = match text.to_lowercase().as_str() {
        "true" | "false" if !is_string => Value::Bool(text.eq_ignore_ascii_case("true")),
        "null" if !is_string => Value::Null,
        _ if !is_string && let Some(number) = text.parse().ok().filter(|_| text == "0" || !text.starts_with('0')) => {
            Value::Int(number)
        }
        _ => text.replace("\\,", ",").as_str().into(),
    };
    Some((steps, value))
}

fn nested(keys: &[Step], value: Value) -> Value {
    keys.iter().rev().fold(value, |inner, step| match step {
        Step::Key(key) => Map::from_entries([(key.clone(), inner)]).into(),
        Step::Index(_) => inner,
    })
}

/// Maps are merged, a null removes what it overrides, and anything else replaces it.
fn merge(weaker: &Value, stronger: &Value) -> Value {
    let (Value::Map(weaker), Value::Map(stronger)) = (weaker, stronger) else { return stronger.clone() };
    let mut merged = weaker.clone();
    for (key, value) in stronger.entries() {
        match weaker.get(key) {
            Some(_) if value.is_null() => _ = merged.remove(key),
            Some(own) => merged.insert(key.clone(), merge(own, value)),
            None => merged.insert(key.clone(), value.clone()),
        }
    }
    merged.into()
}
