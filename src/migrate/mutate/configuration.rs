//! Writes a strategic merge as an apply configuration, which is shorter than a JSON Patch, where both mean the same.

use super::anchors::{self, Checks, DIRECTIVE};
use super::place::Place;
use super::steps::collection;
use crate::cel::{Brackets, Expr, is_identifier};
use crate::migrate::scope::Scope;
use crate::migrate::template;
use crate::schema::Shape;
use crate::value::Value;

/// `None` unless the overlay only sets scalars of the right type, outside lists and atomic maps.
pub(super) fn translate(overlay: &Value, root: &Place, scope: &Scope<'_>) -> Option<Expr> {
    let patch = literal(overlay, root, "Object", scope)?;
    let gate = Checks::of(overlay, &root.current, scope).ok()?.all_met();
    Some(gate.choose(&patch, &collection(Brackets::Object("Object".into()), &[])))
}

fn literal(overlay: &Value, place: &Place, name: &str, scope: &Scope<'_>) -> Option<Expr> {
    let is_struct = place.shape() == Shape::Struct;
    if place.schemas.is_empty()
        || place.schemas.iter().any(|own| own.is_atomic_map())
        || overlay.get(DIRECTIVE).is_some()
    {
        return None;
    }
    let mut entries = Vec::new();
    for (key, if_absent, child) in anchors::merged_entries(overlay).ok()? {
        if anchors::pruned(child).is_none() && !super::lists::holds_template(child) {
            continue;
        }
        let inner = place.field(&Expr::text(key));
        if key.contains("{{") || inner.schemas.len() != place.schemas.len() || (is_struct && !is_identifier(key)) {
            return None;
        }
        let value = match child {
            Value::Map(_) if is_struct && !if_absent => literal(child, &inner, &format!("{name}.{key}"), scope)?,
            Value::Map(_) | Value::List(_) => return None,
            _ => {
                let value = template::translate(child, scope).ok().filter(|value| !value.is_optional)?;
                let fits = value.shape() == inner.shape()
                    || (value.shape(), inner.shape()) == (Shape::String, Shape::Quantity);
                fits.then(|| if if_absent { inner.current.or(&value.expr) } else { value.expr })?
            }
        };
        entries.push((Expr::text(key), value));
    }
    if !is_struct && !entries.iter().all(|(_, value)| value.literal().is_some()) && entries.len() > 1 {
        entries.iter_mut().for_each(|(_, value)| *value = Expr::call("dyn", std::slice::from_ref(value)));
    }
    Some(collection(if is_struct { Brackets::Object(name.into()) } else { Brackets::Map }, &entries))
}
