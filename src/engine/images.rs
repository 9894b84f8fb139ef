//! Finds the images of an object, for the `images` variable and for `verifyImages`.

use super::error::RuleError;
use super::trigger::Trigger;
use crate::jmespath::Expression;
use crate::kube::image::Image;
use crate::kube::pod_spec_keys;
use crate::policy::model::{ImageExtractor, List};
use crate::value::{Map, Path, Str, Value, object};

/// Reads images from maps that hold one under `value`.
struct Extractor<'a> {
    group: &'a str,
    /// The field that names the image. Without one, its JSON pointer does.
    key: &'a str,
    value: &'a str,
    rewrite: Option<(Expression, &'a Trigger<'a>)>,
}

pub(super) struct Found {
    /// The type of container, or the name of the extractor.
    group: Str,
    key: Str,
    pub(super) at: Path,
    pub(super) image: Image,
}

/// The images of a Pod or a Pod controller, by type of container and then by container name.
pub(super) fn of_containers(object: &Value) -> Result<Map, RuleError> {
    in_containers(object).map(|found| grouped(&found))
}

/// The images that a rule's `imageExtractors` for this kind find, by extractor name.
pub(super) fn of_extractors(
    object: &Value,
    extractors: &List<ImageExtractor>,
    trigger: &Trigger<'_>,
) -> Result<Map, RuleError> {
    by_extractors(object, extractors, trigger).map(|found| grouped(&found))
}

/// The images to verify. Extractors, if there are any, take the place of the containers.
pub(super) fn find(
    object: &Value,
    extractors: &List<ImageExtractor>,
    trigger: &Trigger<'_>,
) -> Result<Vec<Found>, RuleError> {
    if extractors.is_empty() { in_containers(object) } else { by_extractors(object, extractors, trigger) }
}

fn in_containers(object: &Value) -> Result<Vec<Found>, RuleError> {
    let Some(pod_spec) = pod_spec_keys(object.field("kind").text()) else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for group in ["containers", "ephemeralContainers", "initContainers"] {
        let fields = [pod_spec, &[group, "*"]].concat();
        let extractor = Extractor { group, key: "name", value: "image", rewrite: None };
        extractor.collect(object, &fields, &Path::root(), &mut found)?;
    }
    Ok(found)
}

fn by_extractors(
    object: &Value,
    extractors: &List<ImageExtractor>,
    trigger: &Trigger<'_>,
) -> Result<Vec<Found>, RuleError> {
    let mut found = Vec::new();
    for config in extractors {
        let mut fields: Vec<&str> = config.route.split('/').map(str::trim).filter(|field| !field.is_empty()).collect();
        let value = filled(&config.image_field).or_else(|| fields.pop()).unwrap_or_default();
        let parse =
            |query: &str| Expression::parse(query).map_err(|error| format!("invalid jmespath {query}: {error}"));
        let rewrite = filled(&config.query).map(parse).transpose()?.map(|expression| (expression, trigger));
        let extractor =
            Extractor { group: filled(&config.name).unwrap_or("custom"), key: &config.key_field, value, rewrite };
        extractor.collect(object, &fields, &Path::root(), &mut found)?;
    }
    Ok(found)
}

fn filled(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn grouped(found: &[Found]) -> Map {
    let group = |members: &[Found]| {
        let entries = members.iter().map(|member| (member.key.clone(), member.to_value()));
        Some((members.first()?.group.clone(), Map::from_entries(entries).into()))
    };
    found.chunk_by(|left, right| left.group == right.group).filter_map(group).collect()
}

impl Found {
    fn to_value(&self) -> Value {
        let image = &self.image;
        let all = object! {
            "digest" => image.digest.clone(),
            "jsonPointer" => self.at.pointer(),
            "name" => image.name.clone(),
            "path" => image.path.clone(),
            "reference" => image.reference(),
            "referenceWithTag" => image.reference_with_tag(),
            "registry" => image.registry.clone(),
            "tag" => image.tag.clone(),
        };
        let given: Map = all.entries().iter().filter(|(_, part)| !part.text().is_empty()).cloned().collect();
        given.into()
    }
}

impl Extractor<'_> {
    /// Follows `fields`, in which `*` is any member.
    fn collect(&self, node: &Value, fields: &[&str], at: &Path, found: &mut Vec<Found>) -> Result<(), RuleError> {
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
            (_, ["*", ..]) => Err("invalid type".into()),
            _ => Err("invalid image config".into()),
        }
    }

    fn describe(&self, holder: &Value, at: &Path) -> Result<Option<Found>, RuleError> {
        let at = at.child(self.value);
        let key = match self.key {
            "" => at.pointer().into(),
            key => holder.field(key).as_str().ok_or("invalid key")?.into(),
        };
        let mut reference = holder.field(self.value).clone();
        if reference.text().trim().is_empty() {
            return Ok(None);
        }
        if let Some((expression, trigger)) = &self.rewrite {
            reference = expression
                .search(&reference, *trigger)
                .map_err(|error| format!("failed to apply jmespath: {error}"))?;
        }
        let reference = reference.as_str().ok_or("the jmespath of an image extractor must produce a string")?;
        let image = Image::parse(reference).map_err(|cause| format!("invalid image '{reference}' ({cause})"))?;
        Ok(Some(Found { group: self.group.into(), key, at, image }))
    }
}
