//! Prepared answers for what a cluster would fetch over the network: HTTP calls, global context and image data.

use rustc_hash::FxHashMap;

use super::settings::decode_file;
use crate::jmespath::Expression;
use crate::kube::Resource;
use crate::kube::image::Image;
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Str, Value};
use crate::yaml;

const RESPONSES: &str = "apiCallResponses";
const GLOBAL_ENTRIES: &str = "globalContextEntries";

#[derive(Debug, Default)]
pub(crate) struct Answers {
    /// By URL or path.
    responses: FxHashMap<Str, Vec<Response>>,
    global_entries: FxHashMap<Str, GlobalEntry>,
    /// By `image_key`.
    images: FxHashMap<String, Value>,
    /// The lists that all this was read from, for a digest.
    pub(super) written: Vec<Value>,
}

#[derive(Debug)]
pub(super) struct Response {
    /// Empty for any method.
    method: Str,
    pub(super) status: i64,
    pub(super) body: Value,
}

/// Stands in for a GlobalContextEntry.
#[derive(Debug)]
pub(super) struct GlobalEntry {
    pub(super) data: Value,
    pub(super) field_path: Option<Expression>,
    pub(super) projections: Vec<(Str, Expression)>,
}

/// What is wrong, and where in the document.
type Fault = (Path, String);

impl Answers {
    /// Reads a `Context` document. Also returns its `resources`, which belong to the cluster.
    pub(crate) fn from_file(document: &Value, origin: &Origin) -> Result<(Self, Vec<Resource>), Vec<Diagnostic>> {
        let spec = document.field("spec");
        let mut standard = document.clone();
        if let Some(spec) = standard.as_map_mut().and_then(|map| map.get_mut("spec")?.as_map_mut()) {
            spec.remove(RESPONSES);
            spec.remove(GLOBAL_ENTRIES);
        }
        let standard = decode_file(&standard, origin, "Context")?;
        let mut answers = Self::default();
        answers.add_lists(spec, &Path::of_keys(&["spec"]), origin)?;
        let spec = standard.field("spec");
        answers.written.push(spec.field("images").clone());
        for image in spec.field("images").items() {
            answers.images.insert(image_key(image.field("image").text()), image.clone());
        }
        for image in spec.field("images").items() {
            answers.images.entry(image_key(image.field("resolvedImage").text())).or_insert_with(|| image.clone());
        }
        let resources = spec.field("resources").items().iter();
        Ok((answers, resources.map(|value| Resource { value: value.clone(), origin: origin.clone() }).collect()))
    }

    /// Adds the `apiCallResponses` and `globalContextEntries` of `owner`, which stands at `at` in its document.
    pub(crate) fn add_lists(&mut self, owner: &Value, at: &Path, origin: &Origin) -> Result<(), Vec<Diagnostic>> {
        let mut faults = Vec::new();
        for key in [RESPONSES, GLOBAL_ENTRIES] {
            self.written.push(owner.field(key).clone());
            let add = if key == RESPONSES { Self::add_response } else { Self::add_global_entry };
            match list(owner, key, at) {
                Ok(entries) => faults.extend(entries.filter_map(|(entry, at)| add(self, entry, &at).err())),
                Err(fault) => faults.push(fault),
            }
        }
        let diagnose =
            |(at, message): Fault| Diagnostic::error("invalid-answer", message).at(yaml::locate(origin, &at).key);
        if faults.is_empty() { Ok(()) } else { Err(faults.into_iter().map(diagnose).collect()) }
    }

    fn add_response(&mut self, entry: &Value, at: &Path) -> Result<(), Fault> {
        check_fields(entry, &["url", "urlPath", "method", "response"], at)?;
        let url = match (entry.field("url").text().trim(), entry.field("urlPath").text().trim()) {
            (url, "") | ("", url) if !url.is_empty() => url,
            _ => return Err((at.clone(), "a response needs either `url` or `urlPath`".to_owned())),
        };
        let method = Str::from(entry.field("method").text().trim().to_uppercase());
        if !["", "GET", "POST"].contains(&method.as_str()) {
            return Err((at.child("method"), format!("the method `{method}` is neither `GET` nor `POST`")));
        }
        let response = entry.field("response");
        check_fields(response, &["statusCode", "body"], &at.child("response"))?;
        let status = match response.field("statusCode") {
            Value::Null => 200,
            code => code.as_i64().filter(|code| (100..600).contains(code)).ok_or_else(|| {
                (at.child("response").child("statusCode"), "`statusCode` must be a number from 100 to 599".to_owned())
            })?,
        };
        let others = self.responses.entry(url.into()).or_default();
        if others.iter().any(|other| other.method == method) {
            return Err((at.clone(), format!("`{url}` already has a response for this method")));
        }
        others.push(Response { method, status, body: response.field("body").clone() });
        Ok(())
    }

    fn add_global_entry(&mut self, entry: &Value, at: &Path) -> Result<(), Fault> {
        check_fields(entry, &["name", "data", "resources", "fieldPath", "projections"], at)?;
        let name = required_text(entry, "name", at)?;
        let data = match (entry.field("data"), entry.field("resources")) {
            (data, Value::Null) | (Value::Null, data) if !data.is_null() => data.clone(),
            _ => return Err((at.clone(), format!("the entry `{name}` needs either `data` or `resources`"))),
        };
        let field_path = (!entry.field("fieldPath").text().is_empty()).then(|| query(entry, "fieldPath", at));
        let projections = list(entry, "projections", at)?.map(|(projection, at)| {
            check_fields(projection, &["name", "path"], &at)?;
            Ok((required_text(projection, "name", &at)?.into(), query(projection, "path", &at)?))
        });
        let projections = projections.collect::<Result<_, Fault>>()?;
        let entry = GlobalEntry { data, field_path: field_path.transpose()?, projections };
        match self.global_entries.insert(name.into(), entry) {
            Some(_) => Err((at.clone(), format!("the entry `{name}` is given twice"))),
            None => Ok(()),
        }
    }

    /// The response for this method, or else the one for any method.
    pub(super) fn http(&self, method: &str, url: &str) -> Option<&Response> {
        let responses = self.responses.get(url)?;
        [method, ""].into_iter().find_map(|method| responses.iter().find(|response| response.method == method))
    }

    pub(super) fn global_entry(&self, name: &str) -> Option<&GlobalEntry> {
        self.global_entries.get(name)
    }

    /// The item of `spec.images` for this image, however its reference is spelt.
    pub(super) fn image(&self, reference: &str) -> Option<&Value> {
        self.images.get(&image_key(reference))
    }

    /// The digest that this image resolves to.
    pub(super) fn digest(&self, reference: &str) -> Option<&str> {
        let image = self.image(reference)?;
        let resolved = || Some(image.field("resolvedImage").text().split_once('@')?.1);
        Some(image.field("digest").text()).filter(|digest| !digest.is_empty()).or_else(resolved)
    }
}

/// The same for `nginx`, `nginx:latest` and `index.docker.io/library/nginx:latest`.
fn image_key(reference: &str) -> String {
    let Ok(image) = Image::parse(reference) else { return reference.to_owned() };
    let (registry, path) = match image.registry.as_str() {
        "docker.io" | "index.docker.io" => ("docker.io", image.path.strip_prefix("library/").unwrap_or(&image.path)),
        registry => (registry, image.path.as_str()),
    };
    format!("{registry}/{path} {}", if image.digest.is_empty() { &image.tag } else { &image.digest })
}

/// The items under `key`, each with its place.
fn list<'a>(
    owner: &'a Value,
    key: &str,
    at: &Path,
) -> Result<impl Iterator<Item = (&'a Value, Path)> + use<'a>, Fault> {
    let (value, at) = (owner.field(key), at.child(key));
    if !value.is_null() && value.as_list().is_none() {
        return Err((at, format!("`{key}` must be a list")));
    }
    Ok(value.items().iter().enumerate().map(move |(index, item)| (item, at.child(index))))
}

fn check_fields(node: &Value, known: &[&str], at: &Path) -> Result<(), Fault> {
    let expected = || known.join("`, `");
    let map = node.as_map().ok_or_else(|| (at.clone(), format!("expected a map with the fields `{}`", expected())))?;
    match map.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err((at.child(key), format!("unknown field `{key}`, expected one of `{}`", expected()))),
        None => Ok(()),
    }
}

fn required_text<'a>(node: &'a Value, key: &str, at: &Path) -> Result<&'a str, Fault> {
    Some(node.field(key).text())
        .filter(|text| !text.is_empty())
        .ok_or_else(|| (at.clone(), format!("`{key}` is missing")))
}

fn query(node: &Value, key: &str, at: &Path) -> Result<Expression, Fault> {
    Expression::parse(required_text(node, key, at)?)
        .map_err(|error| (at.child(key), format!("`{key}` is not valid JMESPath: {error}")))
}
