//! The baseline file, and the names by which it knows a violation wherever that moves.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::palette::push_visible;
use super::position::rule_label;
use crate::kube::Identity;
use crate::schema::Schema;
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Step, Str, Value, object};
use crate::yaml;

const VERSION: i64 = 2;
const KEYS: [&str; 6] = ["policy", "rule", "resource", "target", "file", "field"];
const KEYS_OF_VERSION_1: [&str; 4] = ["policy", "rule", "resource", "field"];
const COUNT: &str = "count";

/// What a baseline file holds.
#[derive(Default)]
pub(crate) struct Known {
    /// Each with the number of resources that it waives.
    pub(crate) entries: BTreeMap<Entry, usize>,
    /// Version 1 knows no files, and waives every resource of a name.
    pub(crate) goes_by_name: bool,
}

/// One offending field. Sorts as the file does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) policy: Str,
    /// Empty for a kind of policy that has no rules.
    pub(crate) rule: Str,
    pub(crate) resource: Str,
    /// What the resource was rendered from. Empty for one that is read as it is written.
    pub(crate) target: Str,
    /// From the baseline's folder. Empty for a resource that no file holds.
    pub(crate) file: Str,
    /// Empty when the resource as a whole is at fault.
    pub(crate) field: Str,
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = if self.field.is_empty() { "" } else { " at " };
        let rule = rule_label(&self.policy, &self.rule);
        let mut text = String::new();
        let home = if self.target.is_empty() { &self.file } else { &self.target };
        let within = if home.is_empty() { "" } else { " in " };
        push_visible(&mut text, &format!("[{rule}]: {}{at}{}{within}{home}", self.resource, self.field));
        formatter.write_str(&text.replace('\n', " "))
    }
}

/// `namespace/Kind.group/name`. The version is left out, since the same object may be written in another.
pub(crate) fn resource_name(identity: &Identity) -> Str {
    match identity.group() {
        "" => identity.to_string().into(),
        group => Identity { kind: format!("{}.{group}", identity.kind).into(), ..identity.clone() }.to_string().into(),
    }
}

/// For each step of `path`, what names the list item that it leads to, such as `name=web`.
pub(crate) fn item_names(path: &Path, object: &Value) -> Vec<Option<String>> {
    let mut schema = Schema::builtin(object.field("apiVersion").text(), object.field("kind").text());
    let mut node = object;
    let name = |step: &Step| match step {
        Step::Key(key) => {
            (node, schema) = (node.field(key), schema.and_then(|schema| schema.field(key)));
            None
        }
        Step::Index(index) => {
            let merge_key = schema.and_then(Schema::patch_merge_key);
            (node, schema) = (node.items().get(*index).unwrap_or(&Value::Null), schema.and_then(Schema::item));
            let keyed = |key| Some(format!("{key}={}", scalar(node.get(key)?)?));
            merge_key.into_iter().chain(["name"]).find_map(keyed).or_else(|| Some(format!("={}", scalar(node)?)))
        }
    };
    path.steps().iter().map(name).collect()
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::List(_) | Value::Map(_) => None,
        Value::String(text) => Some(text.to_string()),
        other => Some(other.to_json()),
    }
}

/// Such as `spec.containers[name=web].image`. Only an item with nothing to name it keeps its index.
pub(crate) fn field_name(path: &Path, object: &Value) -> Str {
    let mut text = String::new();
    for (step, name) in path.steps().iter().zip(item_names(path, object)) {
        // Writing to a string cannot fail.
        let _ = match (step, name) {
            (Step::Key(key), _) => write!(text, "{}{key}", if text.is_empty() { "" } else { "." }),
            (Step::Index(_), Some(name)) => write!(text, "[{name}]"),
            (Step::Index(index), None) => write!(text, "[{index}]"),
        };
    }
    text.into()
}

pub(crate) fn encode(entries: &BTreeMap<Entry, usize>) -> String {
    let item = |(Entry { policy, rule, resource, target, file, field }, count): (&Entry, &usize)| {
        let texts = KEYS.into_iter().zip([policy, rule, resource, target, file, field]);
        let pairs = texts.filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key.into(), text.clone().into()));
        Value::Map(pairs.chain((*count > 1).then(|| (COUNT.into(), (*count).into()))).collect())
    };
    let mut text = String::from("# Known violations, written by `kyverno-rs apply --write-baseline`.\n");
    yaml::emit(
        &object! { "version" => VERSION, "violations" => entries.iter().map(item).collect::<Value>() },
        &mut text,
    );
    text
}

pub(crate) fn decode(file: &Value, origin: &Origin) -> Result<Known, Vec<Diagnostic>> {
    let refuse = |path: &Path, message: String, help: &str| {
        vec![Diagnostic::error("bad-baseline", message).at(yaml::locate(origin, path).value).with_help(help)]
    };
    let malformed = |path: &Path, message| refuse(path, message, "write the file again with `--write-baseline`");
    let only_keys = |node: &Value, path: &Path, keys: &[&str]| {
        let unknown = node.entries().iter().find(|(key, _)| !keys.contains(&key.as_str()));
        unknown.map_or(Ok(()), |(key, _)| Err(malformed(&path.child(key), format!("unknown key `{key}`"))))
    };
    let goes_by_name = match file.get("version") {
        None => return Err(malformed(&Path::root(), "this is no baseline: it has no `version`".into())),
        Some(version) if version.as_i64() == Some(1) => true,
        Some(version) if version.as_i64() == Some(VERSION) => false,
        Some(version) => {
            let message =
                format!("unknown baseline version `{}`; this release reads 1 and {VERSION}", version.to_json());
            let help = "upgrade kyverno-rs, or write the file again with `--write-baseline`";
            return Err(refuse(&Path::of_keys(&["version"]), message, help));
        }
    };
    let keys = if goes_by_name { KEYS_OF_VERSION_1.to_vec() } else { [&KEYS[..], &[COUNT]].concat() };
    only_keys(file, &Path::root(), &["version", "violations"])?;
    let list = Path::of_keys(&["violations"]);
    // Deleting the last entry by hand leaves a null.
    let items = file.get("violations").filter(|items| items.is_null() || items.as_list().is_some());
    let items = items.ok_or_else(|| malformed(&list, "`violations` must be a list".into()))?.items();
    let entry = |(index, item): (usize, &Value)| {
        let path = list.child(index);
        only_keys(item, &path, &keys)?;
        let [policy, rule, resource, target, file, field] = KEYS.map(|key| match item.get(key) {
            Some(Value::String(text)) => Ok(text.clone()),
            Some(_) => Err(malformed(&path.child(key), format!("`{key}` must be a string"))),
            None if !matches!(key, "policy" | "resource") => Ok(Str::default()),
            None => Err(malformed(&path, format!("the entry has no `{key}`"))),
        });
        let count = match item.get(COUNT) {
            None if goes_by_name => usize::MAX,
            None => 1,
            Some(count) => (count.as_i64().and_then(|count| count.try_into().ok()).filter(|count| *count > 0))
                .ok_or_else(|| malformed(&path.child(COUNT), "`count` must be a number from 1 up".into()))?,
        };
        Ok((
            Entry { policy: policy?, rule: rule?, resource: resource?, target: target?, file: file?, field: field? },
            count,
        ))
    };
    let entries = items.iter().enumerate().map(entry).collect::<Result<_, Vec<_>>>()?;
    Ok(Known { entries, goes_by_name })
}
