//! Keeps a `values.schema.json` from making Helm fetch a URL or read a file.

use super::package::{Package, shown_path};
use super::refusal;
use crate::source::Diagnostic;
use crate::value::Value;

const FILE: &str = "values.schema.json";

/// The dialects that Helm has built in.
const DIALECTS: [&str; 6] =
    ["schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"];

pub(super) fn check(package: &mut Package, allow_remote: bool) -> Result<(), Diagnostic> {
    if let Some(bytes) = package.files.get(FILE).filter(|bytes| !bytes.is_empty()) {
        let file = package.folder.as_ref().map(|folder| shown_path(folder, FILE));
        let subject = file.map_or_else(|| format!("the {FILE} of `{}`", package.name()), |file| format!("`{file}`"));
        let schema = Value::from_json(&String::from_utf8_lossy(bytes));
        let schema = schema.map_err(|cause| refusal(format!("{subject} is not JSON: {cause}")))?;
        let mut links = Links::default();
        links.collect(&schema);
        let (own, foreign): (Vec<&str>, Vec<&str>) = links.addresses.iter().partition(|link| links.ids.contains(link));
        match foreign.iter().find(|link| !(allow_remote && is_http(link))) {
            Some(link) if is_http(link) => {
                return Err(Diagnostic::error("remote-schema", format!("{subject} would make Helm fetch `{link}`"))
                    .with_help("add `--allow-remote`, or copy that schema into this one"));
            }
            Some(link) => {
                return Err(refusal(format!("{subject} refers to `{link}`, which is outside it"))
                    .with_help("copy that schema into this one"));
            }
            // Whether an `$id` counts depends on its place and on Helm's version, and one that does not is fetched.
            // A schema changes nothing in the output, so it is left out.
            None if !own.is_empty() => _ = package.files.remove(FILE),
            None => {}
        }
    }
    package.subcharts.iter_mut().try_for_each(|subchart| check(subchart, allow_remote))
}

/// URLs without their fragments.
#[derive(Default)]
struct Links<'a> {
    /// The documents that the schema refers to.
    addresses: Vec<&'a str>,
    /// What it calls itself and its parts.
    ids: Vec<&'a str>,
}

impl<'a> Links<'a> {
    /// A `$ref` can make a schema of any part, even of an example, so every part is searched.
    fn collect(&mut self, node: &'a Value) {
        for (key, value) in node.entries() {
            let address = value.text().split('#').next().unwrap_or_default();
            match key.as_str() {
                _ if address.is_empty() || address.starts_with("urn:") => self.collect(value),
                "$schema" if is_built_in(address) => {}
                "$schema" | "$ref" | "$dynamicRef" | "$recursiveRef" => self.addresses.push(address),
                "$id" | "id" => self.ids.push(address),
                _ => {}
            }
        }
        node.items().iter().for_each(|item| self.collect(item));
    }
}

fn is_http(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

fn is_built_in(address: &str) -> bool {
    let dialect = address.split_once("://json-schema.org/").filter(|(scheme, _)| matches!(*scheme, "http" | "https"));
    dialect.is_some_and(|(_, dialect)| DIALECTS.contains(&dialect))
}
