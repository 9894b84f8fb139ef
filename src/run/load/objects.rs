//! The Kubernetes objects in one document: `List`s are unwrapped, and each object must say what it is.

use std::sync::Arc;

use super::suspect::{placeholder, unknown_type};
use crate::kube::{Resource, split_api_version};
use crate::policy::is_policy;
use crate::run::render::traced_by_source;
use crate::source::{Cuts, Diagnostic, Document, Origin, Place};
use crate::value::{Map, Path, Value, with_article};
use crate::yaml;

/// A shorter `List` is read whole, which takes a few megabytes at most.
const LONG_LIST_BYTES: usize = 64 * 1024;

#[derive(Debug, Default)]
pub(crate) struct Objects {
    pub(crate) resources: Vec<Resource>,
    pub(crate) problems: Vec<Diagnostic>,
    /// How many documents were passed over because they are plainly no manifests.
    pub(crate) skipped: usize,
}

/// Reads a document. One from a file that was `named` has to be a manifest; a folder may hold other YAML too.
pub(crate) fn objects(document: &Arc<Document>, named: bool) -> Objects {
    objects_among(document, named, &|_| true)
}

/// As `objects`, but a long `List` may leave out the items whose text is not wanted.
pub(super) fn objects_among(document: &Arc<Document>, named: bool, is_wanted: &dyn Fn(&str) -> bool) -> Objects {
    let by_item = |cuts: &Cuts| {
        // The items of a `PodList` need not say what they are.
        let text = |key| cuts.envelope.field(key).text();
        let are_all_wanted = text("kind") != "List" && (is_wanted(text("kind")) || is_wanted(text("apiVersion")));
        let mut all = Objects::default();
        for index in 0..cuts.items.len() {
            let found = objects_of_item(document, index)?;
            all.problems.extend(found.problems);
            if are_all_wanted || is_wanted(document.item(index)?.1) {
                all.resources.extend(found.resources);
            }
        }
        Some(all)
    };
    cut_long_list(document).and_then(by_item).unwrap_or_else(|| objects_of_whole(document, named))
}

fn objects_of_whole(document: &Arc<Document>, named: bool) -> Objects {
    let mut found = Objects::default();
    let origin = Origin::of(document.clone());
    match yaml::parse_noting_repeats(document) {
        Err(problem) => found.problems.push(problem),
        Ok((Value::Null, _)) => {}
        Ok((value, repeats)) => {
            let foreign = Foreign::of(&value);
            if !matches!(foreign, Some(Foreign::Untyped)) {
                found.problems.extend(repeats.notice(document, telling_depth(&value)));
            }
            match foreign {
                None => found.add(value, origin),
                Some(_) if !named => found.skipped += 1,
                Some(foreign) => found.problems.push(foreign.diagnostic().at(key_place(&origin, &[]))),
            }
        }
    }
    found
}

/// As `objects`. The resources of a document that `helm template` has printed are placed in their template.
pub(crate) fn objects_of_stream(document: &Arc<Document>, named: bool) -> Objects {
    let mut found = objects(document, named);
    if let Some(traced) = traced_by_source(document) {
        found.resources.iter_mut().for_each(|resource| resource.origin.document = traced.clone());
    }
    found
}

/// How deep a repeated key can lose a check, or an object. Further down in a manifest, a cluster loses the value too.
fn telling_depth(value: &Value) -> usize {
    const ITEM_OF_LIST: usize = 3;
    match value {
        _ if is_policy(value) => usize::MAX,
        _ if is_list(value) => ITEM_OF_LIST,
        _ => 1,
    }
}

/// Cuts a `List`, a `PodList` or their like into items, unless something is to be said of the list itself.
pub(super) fn cut_list(document: &Arc<Document>) -> Option<&Cuts> {
    yaml::list_items(document, &|envelope| {
        is_list(envelope)
            && Foreign::of(envelope).is_none()
            && check_type(envelope, &Origin::of(document.clone())).is_ok()
    })
}

/// As `cut_list`, if that is worth it. A rendered document is traced back as a whole.
pub(super) fn cut_long_list(document: &Arc<Document>) -> Option<&Cuts> {
    let is_worthwhile =
        document.text.len() > LONG_LIST_BYTES && document.rendered.is_none() && yaml::helm_source(document).is_none();
    is_worthwhile.then(|| cut_list(document))?
}

/// Reads one item of a `List` that has been cut. `None` if the document has to be read whole after all.
pub(super) fn objects_of_item(document: &Arc<Document>, index: usize) -> Option<Objects> {
    let item = with_type_of(&document.cuts.get()?.envelope, &yaml::parse_item(document, index)?);
    let mut found = Objects::default();
    found.add(item, Origin { document: document.clone(), items: vec![index] });
    Some(found)
}

impl Objects {
    fn add(&mut self, value: Value, origin: Origin) {
        if let Err(problem) = self.try_add(value, origin) {
            self.problems.push(problem);
        }
    }

    fn try_add(&mut self, value: Value, origin: Origin) -> Result<(), Diagnostic> {
        check_type(&value, &origin)?;
        if !is_list(&value) {
            check_metadata(&value, &origin)?;
            self.problems.extend(unknown_type(&value, &origin).or_else(|| placeholder(&value, &origin)));
            self.resources.push(Resource { value, origin });
            return Ok(());
        }
        expect(value.field("items"), "array", &origin, &["items"])?;
        for (index, item) in value.field("items").items().iter().enumerate() {
            let mut origin = origin.clone();
            origin.items.push(index);
            self.add(with_type_of(&value, item), origin);
        }
        Ok(())
    }
}

/// YAML that is found beside manifests, but is not for a cluster.
enum Foreign {
    Untyped,
    Kustomization,
    Chart,
    CliFile,
}

impl Foreign {
    fn of(value: &Value) -> Option<Self> {
        let (api_version, kind) = (value.field("apiVersion"), value.field("kind"));
        let group = split_api_version(api_version.text()).0;
        let is_typed = |item: &Value| item.get("apiVersion").is_some() && item.get("kind").is_some();
        if api_version.is_null() && kind.is_null() {
            // A bare list of manifests was meant to be checked, so it is refused rather than skipped.
            (!value.items().iter().any(is_typed)).then_some(Self::Untyped)
        } else if group == "kustomize.config.k8s.io" || (api_version.is_null() && kind.text() == "Kustomization") {
            Some(Self::Kustomization)
        } else if group == "cli.kyverno.io" {
            Some(Self::CliFile)
        } else {
            (kind.is_null() && value.get("name").is_some() && value.get("version").is_some()).then_some(Self::Chart)
        }
    }

    fn diagnostic(&self) -> Diagnostic {
        let (message, help) = match self {
            Self::Untyped => ("this document is not a Kubernetes object", "an object has `apiVersion` and `kind`"),
            Self::Kustomization => ("this is a Kustomization, not a manifest", "give its folder to `--kustomize`"),
            Self::Chart => ("this is a Helm chart, not a manifest", "give its folder to `--helm`"),
            Self::CliFile => (
                "this file configures the Kyverno CLI, and is not a manifest",
                "give values with `-f`, and a user with `-u`",
            ),
        };
        Diagnostic::error("not-a-manifest", message).with_help(help)
    }
}

/// A custom kind may end in `List` too. It then has a name, and no objects for items.
fn is_list(value: &Value) -> bool {
    let kind = value.field("kind").text();
    let holds_objects = || value.field("items").items().iter().any(|item| item.get("metadata").is_some());
    kind == "List" || (kind.ends_with("List") && (!has_name(value.field("metadata")) || holds_objects()))
}

/// The API server leaves the type off the items of a `PodList` and its like.
fn with_type_of(list: &Value, item: &Value) -> Value {
    let kind = list.field("kind").text().strip_suffix("List").unwrap_or_default();
    if kind.is_empty() || item.as_map().is_none() {
        return item.clone();
    }
    let inherited = [("apiVersion", list.field("apiVersion").text()), ("kind", kind)];
    let missing = inherited.into_iter().filter(|(key, _)| item.get(key).is_none());
    let entries = missing.map(|(key, text)| (key.into(), text.into())).chain(item.entries().iter().cloned());
    Map::from_entries(entries).into()
}

fn check_type(value: &Value, origin: &Origin) -> Result<(), Diagnostic> {
    if value.as_map().is_none() {
        let message = format!("expected a Kubernetes object, but found {}", with_article(value.type_name()));
        let problem = Diagnostic::error("not-a-manifest", message).at(key_place(origin, &[]));
        let help = "part the objects with `---`, or make them the `items` of a `List`";
        return Err(if value.as_list().is_some() { problem.with_help(help) } else { problem });
    }
    for key in ["kind", "apiVersion"] {
        expect(value.field(key), "string", origin, &[key])?;
        // kubectl never looks at the version of a plain `List`.
        if value.field(key).text().is_empty() && value.field("kind").text() != "List" {
            return Err(missing(value, origin, &[key]));
        }
    }
    if value.field("apiVersion").text().bytes().filter(|byte| *byte == b'/').count() > 1 {
        let problem = Diagnostic::error("invalid-manifest", "`apiVersion` must be `group/version` or `version`");
        return Err(problem.at(yaml::locate(origin, &Path::of_keys(&["apiVersion"])).value));
    }
    Ok(())
}

fn check_metadata(value: &Value, origin: &Origin) -> Result<(), Diagnostic> {
    let metadata = value.field("metadata");
    expect(metadata, "object", origin, &["metadata"])?;
    for key in ["name", "generateName", "namespace"] {
        expect(metadata.field(key), "string", origin, &["metadata", key])?;
    }
    for key in ["labels", "annotations"] {
        expect(metadata.field(key), "object", origin, &["metadata", key])?;
        for (name, text) in metadata.field(key).entries() {
            expect(text, "string", origin, &["metadata", key, name])?;
        }
    }
    // Requests such as a `TokenReview` or `PodExecOptions` are never stored, and so have no name.
    let kind = value.field("kind").text();
    if has_name(metadata) || kind.ends_with("Review") || kind.ends_with("Options") {
        return Ok(());
    }
    Err(missing(metadata, origin, &["metadata", "name"]))
}

fn has_name(metadata: &Value) -> bool {
    !metadata.field("name").text().is_empty() || !metadata.field("generateName").text().is_empty()
}

/// Refuses a value that is neither null nor of the JSON type `wanted`.
#[inline]
fn expect(value: &Value, wanted: &str, origin: &Origin, keys: &[&str]) -> Result<(), Diagnostic> {
    if value.is_null() || value.type_name() == wanted { Ok(()) } else { Err(mistyped(value, wanted, origin, keys)) }
}

fn mistyped(value: &Value, wanted: &str, origin: &Origin, keys: &[&str]) -> Diagnostic {
    let path = Path::of_keys(keys);
    let message = format!("`{path}` must be {}, but is {}", with_article(wanted), with_article(value.type_name()));
    let problem = Diagnostic::error("invalid-manifest", message).at(yaml::locate(origin, &path).value);
    let lacks_quotes = wanted == "string" && matches!(value, Value::Bool(_) | Value::Int(_) | Value::Float(_));
    if lacks_quotes { problem.with_help("put the value in quotes") } else { problem }
}

fn missing(parent: &Value, origin: &Origin, keys: &[&str]) -> Diagnostic {
    let message = format!("this object has no `{}`", Path::of_keys(keys));
    let problem = Diagnostic::error("invalid-manifest", message).at(key_place(origin, keys));
    let wanted = keys.last().copied().unwrap_or_default();
    match parent.entries().iter().find(|(key, _)| key != wanted && key.eq_ignore_ascii_case(wanted)) {
        Some((key, _)) => problem.with_help(format!("write `{wanted}` instead of `{key}`")),
        None => problem,
    }
}

fn key_place(origin: &Origin, keys: &[&str]) -> Place {
    yaml::locate(origin, &Path::of_keys(keys)).key
}
