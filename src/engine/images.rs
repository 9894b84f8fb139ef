//! Finds the images of an object, for the `images` variable.

use crate::jmespath::{Expression, Root};
use crate::kube::image::Image;
use crate::value::{Map, Path, Str, Value, object};

/// Where to find images: at `fields`, in which `*` is any member, are maps with the image under `value`.
struct Extractor<'a> {
    fields: Vec<&'a str>,
    /// The field that names the image. Without one, its JSON pointer does.
    key: &'a str,
    value: &'a str,
    rewrite: Option<(Expression, &'a dyn Root)>,
}

/// The images of a Pod or a Pod controller, by type of container and then by container name.
pub(super) fn of_containers(object: &Value) -> Result<Map, String> {
    let pod_spec: &[&str] = match object.field("kind").text() {
        "Pod" => &["spec"],
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            &["spec", "template", "spec"]
        }
        "CronJob" => &["spec", "jobTemplate", "spec", "template", "spec"],
        _ => return Ok(Map::new()),
    };
    let mut groups = Map::new();
    for group in ["containers", "ephemeralContainers", "initContainers"] {
        let extractor =
            Extractor { fields: [pod_spec, &[group, "*"]].concat(), key: "name", value: "image", rewrite: None };
        extractor.add_to(&mut groups, group, object)?;
    }
    Ok(groups)
}

/// The images that a rule's `imageExtractors` for this kind find, by extractor name.
pub(super) fn of_extractors(object: &Value, extractors: &[Value], clock: &dyn Root) -> Result<Map, String> {
    let mut groups = Map::new();
    for config in extractors {
        let text = |key: &str| Some(config.field(key).text()).filter(|text| !text.is_empty());
        let mut fields: Vec<&str> =
            config.field("path").text().split('/').map(str::trim).filter(|field| !field.is_empty()).collect();
        let value = text("value").or_else(|| fields.pop()).unwrap_or_default();
        let parse =
            |query: &str| Expression::parse(query).map_err(|error| format!("invalid jmespath {query}: {error}"));
        let rewrite = text("jmesPath").map(parse).transpose()?.map(|expression| (expression, clock));
        let extractor = Extractor { fields, key: config.field("key").text(), value, rewrite };
        extractor.add_to(&mut groups, text("name").unwrap_or("custom"), object)?;
    }
    Ok(groups)
}

impl Extractor<'_> {
    fn add_to(&self, groups: &mut Map, name: &str, object: &Value) -> Result<(), String> {
        let mut found = Vec::new();
        self.collect(object, &self.fields, &Path::root(), &mut found)?;
        if !found.is_empty() {
            groups.insert(name, Map::from_entries(found).into());
        }
        Ok(())
    }

    fn collect(&self, node: &Value, fields: &[&str], at: &Path, found: &mut Vec<(Str, Value)>) -> Result<(), String> {
        match (node, fields) {
            (Value::Null, _) => Ok(()),
            (Value::List(items), ["*", rest @ ..]) => {
                items.iter().enumerate().try_for_each(|(index, item)| self.collect(item, rest, &at.child(index), found))
            }
            (Value::Map(map), ["*", rest @ ..]) => {
                map.entries().iter().try_for_each(|(key, item)| self.collect(item, rest, &at.child(key), found))
            }
            (Value::Map(_), [field, rest @ ..]) => self.collect(node.field(field), rest, &at.child(*field), found),
            (Value::Map(_), []) => self.describe(node, at).map(|entry| found.extend(entry)),
            (_, ["*", ..]) => Err("invalid type".to_owned()),
            _ => Err("invalid image config".to_owned()),
        }
    }

    fn describe(&self, holder: &Value, at: &Path) -> Result<Option<(Str, Value)>, String> {
        let pointer = at.child(self.value).pointer();
        let key = Str::new(if self.key.is_empty() {
            &pointer
        } else {
            holder.field(self.key).as_str().ok_or("invalid key")?
        });
        let mut reference = holder.field(self.value).clone();
        if reference.text().trim().is_empty() {
            return Ok(None);
        }
        if let Some((expression, clock)) = &self.rewrite {
            reference =
                expression.search(&reference, *clock).map_err(|error| format!("failed to apply jmespath: {error}"))?;
        }
        let reference = reference.as_str().ok_or("the jmespath of an image extractor must produce a string")?;
        let image = Image::parse(reference).map_err(|cause| format!("invalid image '{reference}' ({cause})"))?;
        let all = object! {
            "digest" => image.digest.clone(),
            "jsonPointer" => pointer,
            "name" => image.name.clone(),
            "path" => image.path.clone(),
            "reference" => image.reference(),
            "referenceWithTag" => image.reference_with_tag(),
            "registry" => image.registry.clone(),
            "tag" => image.tag.clone(),
        };
        let given: Map = all.entries().iter().filter(|(_, part)| !part.text().is_empty()).cloned().collect();
        Ok(Some((key, given.into())))
    }
}
