//! An object that exists in the cluster. Parsed, it takes three times the room of its text, so it may stay text.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::kube::{Identity, Resource};
use crate::source::Origin;
use crate::value::Value;
use crate::yaml;

/// The text of the objects that `Recent` holds. It has room for a few of the largest that a cluster can store.
const RECENT_BYTES: usize = 4 << 20;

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
    Item(yaml::Item),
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

    /// Drops the value if it is all of `item`.
    pub(crate) fn of_item(resource: Resource, item: yaml::Item) -> Self {
        if resource.origin.items.len() == 1 {
            Self { form: Form::Item(item), ..resource.into() }
        } else {
            resource.into()
        }
    }

    /// The object as written. Its text has been parsed before, and so cannot fail.
    pub(crate) fn value(&self) -> Value {
        let document = &self.origin.document;
        match &self.form {
            Form::Parsed(value) => value.clone(),
            Form::Document => yaml::parse(document).unwrap_or_default(),
            Form::Item(item) => yaml::parse_item(document, item).unwrap_or_default(),
        }
    }

    pub(crate) fn resource(&self) -> Resource {
        let alone =
            if let Form::Item(item) = &self.form { yaml::isolate_item(&self.origin.document, item) } else { None };
        Resource { value: self.value(), origin: alone.unwrap_or_else(|| self.origin.clone()) }
    }

    /// How much `value` has to parse.
    pub(super) fn unparsed_bytes(&self) -> usize {
        match &self.form {
            Form::Parsed(_) => 0,
            Form::Document => self.origin.document.text.len(),
            Form::Item(item) => item.span.len(),
        }
    }
}

impl From<Resource> for Existing {
    fn from(Resource { value, origin }: Resource) -> Self {
        Self { identity: Identity::of(&value), origin, form: Form::Parsed(value) }
    }
}

/// The objects that were parsed last, by position, so that one that every trigger looks up is seldom parsed again.
#[derive(Default)]
pub(super) struct Recent(RwLock<(FxHashMap<usize, Value>, usize)>);

impl Recent {
    pub(super) fn get(&self, position: usize, bytes: usize, parse: impl FnOnce() -> Value) -> Value {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).0.get(&position).cloned();
        known.unwrap_or_else(|| {
            let object = parse();
            let (objects, held) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
            // An object that is over the limit alone counts as half of it, or any other would push it out.
            let bytes = bytes.min(RECENT_BYTES / 2);
            if *held + bytes > RECENT_BYTES {
                objects.clear();
                *held = 0;
            }
            *held += bytes;
            objects.insert(position, object.clone());
            object
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recent_objects_are_parsed_once_until_the_room_is_full() {
        let recent = Recent::default();
        let get = |position, parsed: i64| recent.get(position, RECENT_BYTES / 2, || parsed.into()).as_i64().unwrap();
        assert_eq!([get(0, 1), get(1, 2), get(0, 3), get(2, 4), get(0, 5)], [1, 2, 1, 4, 5]);
    }
}
