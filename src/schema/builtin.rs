//! The types of built-in kinds' fields, and how their lists merge. `tables/README.md` has the table's format.

use std::sync::{LazyLock, OnceLock};

const TABLE: &str = include_str!("tables/schemas.txt");

/// First use only finds the lines. The fields of a struct are read when one of them is asked for.
static STRUCTS: LazyLock<Vec<Struct>> = LazyLock::new(|| TABLE.lines().filter_map(Struct::read).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Struct,
    /// Any keys, with one type of value.
    Map,
    List,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    /// Free-form JSON.
    Any,
}

/// The type at one place in a built-in kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Schema {
    /// One `[]` for each list and one `{}` for each map around the core, outermost first.
    wrappers: &'static str,
    core: Core,
    /// The `name=value` pairs, split by `;`, of the field that has this type.
    notes: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Core {
    Scalar(Shape),
    Struct(&'static Struct),
}

struct Struct {
    name: &'static str,
    origin: &'static str,
    /// The rest of the line: the map type, then the fields.
    body: &'static str,
    fields: OnceLock<Box<[(&'static str, Schema)]>>,
}

impl Schema {
    /// The schema of a whole object. Custom resources have none, and Kyverno's kinds are custom.
    pub(crate) fn of(api_version: &str, kind: &str) -> Option<Self> {
        Struct::find(kind, api_version).map(|found| Self { wrappers: "", core: Core::Struct(found), notes: "" })
    }

    /// The type of a struct's field, or of any value of a map.
    pub(crate) fn field(self, name: &str) -> Option<Self> {
        match self.as_struct() {
            Some(found) => found.fields().iter().find(|(known, _)| *known == name).map(|(_, schema)| *schema),
            None => self.inside("{}"),
        }
    }

    /// The fields of a struct, or none for any other shape.
    pub(crate) fn field_names(self) -> impl Iterator<Item = &'static str> {
        self.as_struct().into_iter().flat_map(Struct::fields).map(|(name, _)| *name)
    }

    /// The type of a list's items.
    pub(crate) fn item(self) -> Option<Self> {
        self.inside("[]")
    }

    pub(crate) fn shape(self) -> Shape {
        match (self.wrappers.as_bytes(), self.core) {
            ([], Core::Scalar(shape)) => shape,
            ([], Core::Struct(_)) => Shape::Struct,
            ([b'[', ..], _) => Shape::List,
            _ => Shape::Map,
        }
    }

    /// The field by which a strategic merge pairs this list's items.
    pub(crate) fn patch_merge_key(self) -> Option<&'static str> {
        self.note("key")
    }

    /// Whether a strategic merge merges this list rather than replacing it.
    pub(crate) fn merges(self) -> bool {
        self.listed("patch").any(|strategy| strategy == "merge")
    }

    /// Whether server-side apply takes the union of this list of scalars.
    pub(crate) fn is_set(self) -> bool {
        self.note("list") == Some("set")
    }

    /// Whether server-side apply replaces this map or struct as a whole.
    pub(crate) fn is_atomic_map(self) -> bool {
        self.note("map").or_else(|| self.as_struct()?.body.split(' ').next()) == Some("atomic")
    }

    /// The fields by which server-side apply pairs the items of a `map` list.
    pub(crate) fn list_map_keys(self) -> impl Iterator<Item = &'static str> {
        self.listed("keys")
    }

    /// The Go name of a struct, such as `ObjectMeta`.
    pub(crate) fn struct_name(self) -> Option<&'static str> {
        self.as_struct().map(|found| found.name)
    }

    fn as_struct(self) -> Option<&'static Struct> {
        match self.core {
            Core::Struct(found) if self.wrappers.is_empty() => Some(found),
            _ => None,
        }
    }

    fn inside(self, wrapper: &str) -> Option<Self> {
        Some(Self { wrappers: self.wrappers.strip_prefix(wrapper)?, core: self.core, notes: "" })
    }

    fn note(self, name: &str) -> Option<&'static str> {
        self.notes.split(';').find_map(|note| note.strip_prefix(name)?.strip_prefix('='))
    }

    fn listed(self, name: &'static str) -> impl Iterator<Item = &'static str> {
        self.note(name).into_iter().flat_map(|values| values.split(','))
    }

    fn read(text: &'static str) -> Option<Self> {
        let (written, notes) = text.split_once(';').unwrap_or((text, ""));
        let (wrappers, core) = written.split_at_checked(written.find(char::is_alphabetic)?)?;
        let core = match core {
            "string" => Core::Scalar(Shape::String),
            "integer" => Core::Scalar(Shape::Integer),
            "number" => Core::Scalar(Shape::Number),
            "boolean" => Core::Scalar(Shape::Boolean),
            "int-or-string" => Core::Scalar(Shape::IntOrString),
            "quantity" => Core::Scalar(Shape::Quantity),
            "any" => Core::Scalar(Shape::Any),
            _ => Core::Struct(core.split_once('@').and_then(|(name, origin)| Struct::find(name, origin))?),
        };
        Some(Self { wrappers, core, notes })
    }
}

impl Struct {
    fn read(line: &'static str) -> Option<Self> {
        let (name, rest) = line.split_once('@')?;
        let (origin, body) = rest.split_once(' ')?;
        Some(Self { name, origin, body, fields: OnceLock::new() })
    }

    fn find(name: &str, origin: &str) -> Option<&'static Self> {
        STRUCTS.get(STRUCTS.binary_search_by(|known| (known.name, known.origin).cmp(&(name, origin))).ok()?)
    }

    fn fields(&self) -> &[(&'static str, Schema)] {
        self.fields.get_or_init(|| {
            let written = self.body.split(' ').filter_map(|field| field.split_once(':'));
            written.filter_map(|(name, text)| Some((name, Schema::read(text)?))).collect()
        })
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Leaves the fields out, as a struct may contain itself.
impl std::fmt::Debug for Struct {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}@{}", self.name, self.origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_deployment(path: &str) -> Option<Schema> {
        let root = Schema::of("apps/v1", "Deployment")?;
        let path = path.replace("POD", "spec.template.spec");
        path.split('.').try_fold(root, |schema, step| if step == "0" { schema.item() } else { schema.field(step) })
    }

    #[test]
    fn every_line_and_field_of_the_table_is_read() {
        assert_eq!(STRUCTS.len(), TABLE.lines().count());
        assert!(STRUCTS.is_sorted_by(|left, right| (left.name, left.origin) < (right.name, right.origin)));
        for known in STRUCTS.iter() {
            assert_eq!(known.fields().len(), known.body.matches(' ').count(), "{known:?}");
        }
    }

    #[test]
    fn every_version_of_a_kubernetes_kind_has_a_schema() {
        for info in crate::kube::kinds::all() {
            let is_custom = info.group.ends_with("kyverno.io") || info.group == "wgpolicyk8s.io";
            for version in info.versions() {
                let api_version = format!("{}/{version}", info.group);
                let schema = Schema::of(api_version.trim_start_matches('/'), info.kind);
                assert_eq!(schema.is_none(), is_custom, "{api_version} {}", info.kind);
            }
        }
    }

    #[test]
    fn walks_structs_maps_and_lists() {
        for (path, shape) in [
            ("spec", Some(Shape::Struct)),
            ("spec.replicas", Some(Shape::Integer)),
            ("spec.paused", Some(Shape::Boolean)),
            ("spec.strategy.rollingUpdate.maxSurge", Some(Shape::IntOrString)),
            ("metadata.labels", Some(Shape::Map)),
            ("metadata.labels.app", Some(Shape::String)),
            ("metadata.managedFields.0.fieldsV1", Some(Shape::Any)),
            ("POD.containers", Some(Shape::List)),
            ("POD.containers.0.resources.limits.cpu", Some(Shape::Quantity)),
            ("POD.containers.name", None),
            ("spec.0", None),
            ("spec.typo", None),
        ] {
            assert_eq!(in_deployment(path).map(Schema::shape), shape, "{path}");
        }
    }

    #[test]
    fn knows_how_lists_and_maps_merge() {
        for (path, expected) in [
            ("POD.containers.0.ports", (true, Some("containerPort"), vec!["containerPort", "protocol"])),
            ("POD.volumes", (true, Some("name"), vec!["name"])),
            ("POD.volumes.0", (false, None, vec![])),
            ("POD.tolerations", (false, None, vec![])),
            ("metadata.finalizers", (true, None, vec![])),
        ] {
            let list = in_deployment(path).unwrap();
            let found = (list.merges(), list.patch_merge_key(), list.list_map_keys().collect());
            assert_eq!(found, expected, "{path}");
        }
    }
}
