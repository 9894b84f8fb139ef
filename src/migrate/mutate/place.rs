//! A place in the object that a strategic merge has reached.

use super::steps::{self, Pointer};
use crate::cel::Expr;
use crate::migrate::term::Term;
use crate::migrate::{Converted, Refusal};
use crate::patch;
use crate::schema::{Schema, Shape};

#[derive(Clone)]
pub(super) struct Place {
    /// What is there before the patch.
    pub(super) current: Term,
    pub(super) pointer: Pointer,
    /// Its type in each of the matched kinds that has it, as far as a strategic merge knows.
    pub(super) schemas: Vec<Schema<'static>>,
    /// Upstream quirk: the first item of a list settles the `+()` keys for all. This is the same place in that item.
    pub(super) settler: Option<Term>,
}

impl Place {
    pub(super) fn field(&self, key: &Expr) -> Self {
        let name = steps::constant_text(key).unwrap_or_default();
        let mut current = steps::member(&self.current, key);
        // Unlike a variable, a patch is content with a manifest that lacks its containers.
        if current.shape() == Shape::List && !current.is_optional {
            current = Term { expr: self.current.expr.optional_field(name), is_optional: true, ..current };
        }
        Self {
            current,
            pointer: [self.pointer.as_slice(), &[steps::escaped(key)]].concat(),
            schemas: self.schemas.iter().filter_map(|schema| patch::field_schema(*schema, name)).collect(),
            settler: self.settler.as_ref().map(|settler| steps::member(settler, key)),
        }
    }

    pub(super) fn item(&self, position: &Expr, current: Term) -> Self {
        let token = match position.literal() {
            Some(number) => Expr::text(&number.to_json()),
            None => Expr::call("string", std::slice::from_ref(position)),
        };
        Self {
            current,
            pointer: [self.pointer.as_slice(), &[token]].concat(),
            schemas: self.schemas.iter().filter_map(|schema| schema.item()).collect(),
            settler: None,
        }
    }

    /// Whether a `+()` key here counts as absent.
    pub(super) fn is_vacant(&self) -> Expr {
        self.settler.as_ref().unwrap_or(&self.current).is_present().not()
    }

    pub(super) fn shape(&self) -> Shape {
        let keys: Vec<_> = self.pointer.iter().map(steps::constant_text).collect();
        match keys.as_slice() {
            [.., Some("metadata"), Some("labels" | "annotations")] => Shape::Map,
            [.., Some("metadata"), Some("labels" | "annotations"), _] => Shape::String,
            _ => self.schemas.first().map_or(self.current.shape(), |schema| schema.shape()),
        }
    }

    /// The fields that identify an item, if a list here is merged and not replaced. A set has none.
    pub(super) fn merge_keys(&self) -> Converted<Option<Vec<&'static str>>> {
        let keys = |schema: &Schema<'static>| {
            let listed = schema.list_keys().filter(|keys| !keys.is_empty());
            schema.merges().then(|| listed.unwrap_or_else(|| schema.patch_merge_key().into_iter().collect()))
        };
        let first = self.schemas.first().and_then(keys);
        match self.schemas.iter().all(|schema| keys(schema) == first) {
            true => Ok(first),
            false => Err(Refusal::new("the matched kinds merge one of the patch's lists in different ways")),
        }
    }

    pub(super) fn items(&self) -> Expr {
        self.current.or(&Expr::list(&[]))
    }
}
