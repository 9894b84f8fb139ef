//! The CustomResourceDefinitions among the inputs, which give custom kinds their types.

use super::Typed;
use crate::kube::split_api_version;
use crate::kube::wildcard::matches;
use crate::schema::Schema;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Definitions(Vec<Value>);

/// A kind, and where it is served.
pub(crate) struct Served<'a> {
    pub(crate) group: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) plural: &'a str,
    pub(crate) versions: Vec<&'a str>,
}

impl Definitions {
    pub(crate) fn kinds(&self) -> impl Iterator<Item = Served<'_>> {
        self.0.iter().map(|definition| definition.field("spec")).map(|spec| Served {
            group: spec.field("group").text(),
            kind: spec.field("names").field("kind").text(),
            plural: spec.field("names").field("plural").text(),
            versions: spec.field("versions").items().iter().map(|version| version.field("name").text()).collect(),
        })
    }

    /// Keeps `object` if it is a definition, and says whether it is.
    pub(crate) fn add(&mut self, object: &Value) -> bool {
        let is_definition = object.field("kind").text() == "CustomResourceDefinition"
            && object.field("apiVersion").text() == "apiextensions.k8s.io/v1";
        self.0.extend(is_definition.then(|| object.clone()));
        is_definition
    }

    pub(crate) fn append(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The type of a resource in those groups and versions, or `None` if none is defined.
    pub(crate) fn served(&self, groups: &[&str], versions: &[&str], plural: &str) -> Option<Typed> {
        let mut types = Vec::new();
        for (group, definition) in self.named("plural", plural) {
            let defined = definition.field("spec").field("versions").items().iter().map(|one| one.field("name").text());
            let is_wanted =
                |version: &&str| groups.contains(&group) && versions.iter().any(|one| matches(one, version));
            types.extend(defined.filter(is_wanted).map(|version| Typed::of(Schema::custom(version, definition))));
        }
        (!types.is_empty()).then(|| Typed::union(types))
    }

    /// Of a built-in kind too.
    pub(crate) fn type_of(&self, api_version: &str, kind: &str) -> Typed {
        let custom = || {
            let (_, definition) =
                self.named("kind", kind).find(|(group, _)| *group == split_api_version(api_version).0)?;
            Some(Schema::custom(api_version, definition))
        };
        Schema::builtin(api_version, kind).or_else(custom).map_or_else(Typed::unknown, Typed::of)
    }

    /// Each definition with that entry in its `names`, after its group.
    fn named<'a>(&'a self, key: &str, name: &str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let found = self.0.iter().filter(move |one| one.field("spec").field("names").field(key).text() == name);
        found.map(|definition| (definition.field("spec").field("group").text(), definition))
    }
}
