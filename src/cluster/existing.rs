//! An object that exists in the cluster. Parsed, it takes three times the room of its text, so it may stay text.

use crate::kube::{Identity, Resource};
use crate::source::Origin;
use crate::value::Value;
use crate::yaml;

#[derive(Clone)]
pub(crate) struct Existing {
    /// As written.
    pub(crate) identity: Identity,
    pub(crate) origin: Origin,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Parsed(Value),
    Document,
    /// Of a `List` that has been cut, by its index.
    Item(usize),
}

impl Existing {
    /// Drops the value if it is all of its document.
    pub(crate) fn of_document(resource: Resource) -> Self {
        if resource.origin.items.is_empty() {
            Self { form: Form::Document, ..resource.into() }
        } else {
            resource.into()
        }
    }

    /// Drops the value if it is all of an item, which is the case unless the item takes its type from its list.
    pub(crate) fn of_item(resource: Resource, is_as_written: bool) -> Self {
        match *resource.origin.items.as_slice() {
            [index] if is_as_written => Self { form: Form::Item(index), ..resource.into() },
            _ => resource.into(),
        }
    }

    /// The object as written. Its text has been parsed before, and so cannot fail.
    pub(crate) fn value(&self) -> Value {
        let document = &self.origin.document;
        match &self.form {
            Form::Parsed(value) => value.clone(),
            Form::Document => yaml::parse(document).unwrap_or_default(),
            Form::Item(index) => yaml::parse_item(document, *index).unwrap_or_default(),
        }
    }

    pub(crate) fn resource(&self) -> Resource {
        Resource { value: self.value(), origin: self.origin.clone() }
    }

    /// How much `value` has to parse.
    pub(super) fn unparsed_bytes(&self) -> usize {
        match &self.form {
            Form::Parsed(_) => 0,
            Form::Document => self.origin.document.text.len(),
            Form::Item(index) => self.origin.document.item(*index).map_or(0, |(_, text)| text.len()),
        }
    }
}

impl From<Resource> for Existing {
    fn from(Resource { value, origin }: Resource) -> Self {
        Self { identity: Identity::of(&value), origin, form: Form::Parsed(value) }
    }
}
