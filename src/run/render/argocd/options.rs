//! The options of a source, with the overrides that its folder holds, and what they mean to kustomize.

use std::path::Path;

use super::source::Application;
use crate::run::load;
use crate::run::render::Setting;
use crate::run::render::gitops::{Yield, own_images};
use crate::run::render::kustomize::Build;
use crate::source::Diagnostic;
use crate::value::{self, Map, Value, object};

pub(super) struct Options {
    pub(super) source: Setting,
    /// Each is a JSON merge patch of the source. Weakest first.
    overrides: Vec<Setting>,
}

impl Options {
    pub(super) fn of(source: &Setting) -> Self {
        Self { source: source.clone(), overrides: Vec::new() }
    }

    pub(super) fn with_overrides(
        source: &Setting,
        folder: &Path,
        application: &Application<'_>,
        found: &mut Yield,
    ) -> Result<Self, Diagnostic> {
        let mut options = Self::of(source);
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", application.object.name())] {
            let file = application.repository.resolve(folder, &source.entry("path").holding(name))?;
            found.inputs.push(file.clone());
            for document in load::Source::file(&file).documents().filter(|_| file.is_file()) {
                let document = document?;
                let value = crate::yaml::parse(&document)?;
                let origin = crate::source::Origin::of(document);
                options.overrides.extend(Setting { value, origin, path: value::Path::root() }.given());
            }
        }
        Ok(options)
    }

    pub(super) fn has(&self, tool: &str) -> bool {
        let mut layers = self.overrides.iter().rev().chain([&self.source]);
        layers.find_map(|layer| layer.value.get(tool)).is_some_and(|options| !options.is_null())
    }

    /// The strongest setting of an option that is no map.
    pub(super) fn get(&self, tool: &str, key: &str) -> Setting {
        self.layers(tool, key).pop().unwrap_or_else(|| self.source.entry(tool).entry(key))
    }

    /// Each setting of an option, weakest first.
    pub(super) fn layers(&self, tool: &str, key: &str) -> Vec<Setting> {
        let layers = [&self.source].into_iter().chain(&self.overrides).map(|layer| layer.entry(tool));
        layers.filter(|options| options.value.get(key).is_some()).map(|options| options.entry(key)).collect()
    }
}

pub(super) fn build(
    application: &Application<'_>,
    options: &Options,
    folder: &Path,
    found: &mut Yield,
) -> Result<Build, Diagnostic> {
    let mut build = Build::of(folder);
    let mut add = |name: &str, setting: Setting| build.additions.extend(setting.given().map(|it| (name.into(), it)));
    let option = |key| options.get("kustomize", key);
    let expand = |setting: &Setting| application.expand(&options.source, setting);
    let merged = |key, expands: bool| {
        let mut pairs = Map::new();
        for layer in options.layers("kustomize", key) {
            for (name, entry) in layer.entries() {
                match entry.value {
                    Value::Null => _ = pairs.remove(&name),
                    _ => pairs.insert(name, if expands { expand(&entry).into() } else { entry.value }),
                }
            }
        }
        option(key).holding(pairs)
    };
    for key in ["namePrefix", "nameSuffix", "namespace", "patches"] {
        add(key, option(key));
    }
    let each = |key, convert: &dyn Fn(&Setting) -> Value| {
        option(key).holding(option(key).items().iter().map(convert).collect::<Value>())
    };
    let own = own_images(folder, application.repository);
    add("images", each("images", &|written| image(&expand(written), &own)));
    add("replicas", each("replicas", &|written| replica(&written.value)));
    add("commonAnnotations", merged("commonAnnotations", option("commonAnnotationsEnvsubst").is_true()));
    let labels = merged("commonLabels", true);
    if option("labelWithoutSelector").is_true() && !labels.value.entries().is_empty() {
        let has_templates = option("labelIncludeTemplates").is_true();
        add(
            "labels",
            labels.holding(vec![object! { "pairs" => labels.value.clone(), "includeTemplates" => has_templates }]),
        );
    } else {
        add("commonLabels", labels);
    }
    let may_be_missing = option("ignoreMissingComponents").is_true();
    add("components", application.repository.components(folder, &option("components"), may_be_missing, found)?);
    Ok(build)
}

/// Reads `[old=]name[:tag][@digest]`, as `kustomize edit set image` does. A `*` keeps what the kustomization has.
fn image(written: &str, own: &[Value]) -> Value {
    let (old, new) = written.split_once('=').unwrap_or(("", written));
    let (new, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((new, ""));
    let (name, new_name) = if old.is_empty() { (name, "") } else { (old, name) };
    let fields = [("name", name), ("newName", new_name), ("newTag", tag), ("digest", digest)];
    let own = own.iter().find(|own| own.field("name").text() == name).unwrap_or(&Value::Null);
    let given = fields.map(|(key, text)| (key, if text == "*" { own.field(key).text() } else { text }));
    let given = given.into_iter().filter(|(_, text)| !text.is_empty());
    given.map(|(key, text)| (key.into(), text.into())).collect::<Map>().into()
}

/// The count may be a string.
fn replica(written: &Value) -> Value {
    let count = written.field("count");
    let count = count.text().parse::<i64>().map_or_else(|_| count.clone(), Value::from);
    object! { "name" => written.field("name").clone(), "count" => count }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_read_as_kustomize_reads_it() {
        for (written, expected) in [
            ("web:2", r#"{"name":"web","newTag":"2"}"#),
            ("web=r.invalid:5000/web", r#"{"name":"web","newName":"r.invalid:5000/web"}"#),
            ("web=*:2@sha256:ab", r#"{"name":"web","newName":"own","newTag":"2","digest":"sha256:ab"}"#),
        ] {
            assert_eq!(image(written, &[object! { "name" => "web", "newName" => "own" }]).to_json(), expected);
        }
    }
}
