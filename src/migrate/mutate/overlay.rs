//! Turns a strategic merge into the operations of a JSON Patch.
//!
//! All operations are worked out from the object as it was. So the loops of a `foreach` are not put around the patch,
//! but carried down to the parts that read their elements, and what is above those is done once.

use super::anchors::{self, Checks, DIRECTIVE};
use super::place::Place;
use super::steps::{self, Loop, Step, add, remove, repeated, some, when};
use super::{key, lists};
use crate::cel::{Brackets, Expr};
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, template};
use crate::schema::Shape;
use crate::value::Value;

pub(super) fn translate(overlay: &Value, root: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    if overlay.as_map().is_none() {
        return Err(Refusal::new("the whole patch is a variable, so its anchors and lists are not known"));
    }
    if let Some((key, _)) = overlay.entries().iter().find(|(key, child)| {
        let is_condition = anchors::split(key).0.is_some_and(|anchor| anchor != crate::pattern::Anchor::AddIfAbsent);
        is_condition && (child.as_map().is_some() || child.as_list().is_some()) && anchors::pruned(child).is_some()
    }) {
        return Err(Refusal::new(format!(
            "Kyverno writes the condition `{key}` into the object, with its parentheses"
        )));
    }
    let (mut gate, mut loops) = (Checks::of(overlay, &root.current, scope)?.all_met(), loops.to_vec());
    if loops.iter().any(|each| each.is_read_by(&gate))
        && let Some(innermost) = loops.last_mut()
    {
        innermost.guard = Expr::all(&[innermost.guard.clone(), std::mem::replace(&mut gate, true.into())]);
    }
    Ok(when(&gate, merge(overlay, root, &loops, scope)?))
}

/// Whether a variable in `written` reads an element of `loops`.
pub(super) fn varies(written: &Value, loops: &[Loop], scope: &Scope<'_>) -> bool {
    let reads = |text: &str| {
        let term = text.contains("{{").then(|| template::translate(&text.into(), scope));
        term.is_some_and(|term| term.is_ok_and(|term| loops.iter().any(|each| each.is_read_by(&term.expr))))
    };
    !loops.is_empty()
        && (reads(written.text())
            || written.items().iter().any(|item| varies(item, loops, scope))
            || written.entries().iter().any(|(key, child)| reads(key) || varies(child, loops, scope)))
}

pub(super) fn merge(overlay: &Value, place: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    if !loops.is_empty() && !varies(overlay, loops, scope) {
        return Ok(when(&some(loops, &true.into()), merge(overlay, place, &[], scope)?));
    }
    let removal = || when(&place.current.is_present(), remove(&place.pointer));
    match (overlay, overlay.field(DIRECTIVE).text()) {
        (Value::Null, _) | (_, "delete") => Ok(removal()),
        (_, "replace") => Ok(repeated(loops, put(overlay, place, scope)?)),
        (Value::Map(_), _) => {
            let empty = add(&place.pointer, steps::collection(Brackets::Map, &[]));
            let is_needed = match place.settler {
                Some(_) => leaves_something(overlay, place, scope)?,
                None => anchors::pruned(overlay).is_some().into(),
            };
            let is_missing = Expr::all(&[place.current.is_present().not(), some(loops, &is_needed)]);
            Ok([when(&is_missing, empty), fields(overlay, place, loops, scope)?].concat())
        }
        (Value::List(_), _) => lists::merge(overlay, place, loops, scope),
        _ => {
            let value = template::translate(overlay, scope)?;
            if let Some(known) =
                value.as_constant().filter(|known| known.as_map().is_some() || known.as_list().is_some())
            {
                return merge(known, place, loops, scope);
            }
            let is_map = matches!(place.shape(), Shape::Map);
            let parent = add(&place.pointer, steps::collection(Brackets::Map, &[]));
            let parent =
                when(&Expr::all(&[is_map.into(), place.current.is_present().not(), some(loops, &true.into())]), parent);
            let set = when(&value.is_present(), assign(&value.present(), place, scope)?);
            let unset = when(&value.is_present().not(), removal());
            Ok([parent, repeated(loops, [set, unset].concat())].concat())
        }
    }
}

/// Merges the entries of a map that is known to be there.
pub(super) fn fields(overlay: &Value, place: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let mut all = Vec::new();
    for (name, if_absent, child) in anchors::merged_entries(overlay)? {
        let inner = place.field(&key(name, scope)?);
        let has_own_key = varies(&name.into(), loops, scope);
        all.extend(if if_absent {
            // Only a settler can make it overwrite, and then it is merged like any other value.
            let steps = match (&inner.settler, anchors::pruned(child)) {
                (Some(_), Some(plain)) => merge(&plain, &Place { settler: None, ..inner.clone() }, &[], scope)?,
                _ => put(child, &inner, scope)?,
            };
            let steps = when(&inner.is_vacant(), steps);
            if has_own_key || varies(child, loops, scope) {
                // The first element to come decides, so its operation goes last.
                let turned = |each: &Loop| Loop { is_descending: !each.is_descending, ..each.clone() };
                repeated(&loops.iter().map(turned).collect::<Vec<_>>(), steps)
            } else {
                when(&some(loops, &true.into()), steps)
            }
        } else if has_own_key {
            repeated(loops, merge(child, &inner, &[], scope)?)
        } else {
            merge(child, &inner, loops, scope)?
        });
    }
    Ok(all)
}

/// Writes `overlay` whole, over whatever is there.
pub(super) fn put(overlay: &Value, place: &Place, scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let Some(plain) = anchors::pruned(overlay) else { return Ok(Vec::new()) };
    let value = template::translate(&anchors::settled(&plain), scope)?;
    Ok(when(&value.is_present(), add(&place.pointer, value.present().expr)))
}

/// Merges a value whose parts, if it has any, are known only when the policy runs.
fn assign(value: &Term, place: &Place, scope: &Scope<'_>) -> Converted<Vec<Step>> {
    match (place.shape(), value.shape()) {
        (Shape::Map, _) => {
            let (name, inner) = scope.local("key", Sort::Scalar(Shape::String));
            let entry = inner.local("value", Sort::Unknown).0.expr;
            let (own, may_be_null) = (place.field(&name.expr), !matches!(value.sort, Sort::Schema(_)));
            let is_null = Expr::call("dyn", std::slice::from_ref(&entry)).infix("==", &(&Value::Null).into());
            let is_null = Expr::all(&[may_be_null.into(), is_null]);
            let unset = when(&is_null, when(&own.current.is_present(), remove(&own.pointer)));
            let set = [when(&is_null.not(), add(&own.pointer, entry.clone())), unset].concat();
            let each = Loop {
                list: value.expr.clone(),
                index: name.expr,
                element: entry,
                guard: true.into(),
                is_descending: false,
            };
            Ok(vec![Step::Each(each, set)])
        }
        (Shape::Struct, _) | (_, Shape::Map | Shape::Struct) => {
            Err(Refusal::new("a variable stands for a whole object, and CEL cannot merge two objects of any depth"))
        }
        (Shape::List, _) if place.merge_keys()?.is_some() => {
            Err(Refusal::new("a variable stands for a whole list, whose items Kyverno would merge one by one"))
        }
        _ => Ok(add(&place.pointer, scalar(value, place)?)),
    }
}

/// Upstream quirk: a number or boolean that replaces a string inherits its quotes.
pub(super) fn scalar(value: &Term, place: &Place) -> Converted<Expr> {
    let may_be_text = matches!(place.shape(), Shape::String | Shape::Scalar | Shape::IntOrString | Shape::Quantity);
    if !may_be_text || !matches!(value.shape(), Shape::Boolean | Shape::Integer | Shape::Number) {
        return Ok(value.expr.clone());
    }
    let is_text = Expr::call("type", &[place.current.present().expr]).infix("==", &Expr::name("string"));
    let loose = |expr: Expr| Expr::call("dyn", &[expr]);
    Ok(Expr::all(&[place.current.is_present(), is_text])
        .choose(&loose(template::to_text(value)?), &loose(value.expr.clone())))
}

/// Whether anything of `overlay` is left to merge, once its `+()` keys are settled.
pub(super) fn leaves_something(overlay: &Value, place: &Place, scope: &Scope<'_>) -> Converted<Expr> {
    match overlay {
        Value::Map(_) if overlay.get(DIRECTIVE).is_none() => {
            let mut parts = Vec::new();
            for (name, if_absent, child) in anchors::merged_entries(overlay)? {
                let inner = place.field(&key(name, scope)?);
                parts.push(match if_absent {
                    true => Expr::all(&[anchors::pruned(child).is_some().into(), inner.is_vacant()]),
                    false => leaves_something(child, &inner, scope)?,
                });
            }
            Ok(Expr::any(&parts))
        }
        Value::List(items) if anchors::pruned(overlay).is_none() => {
            match items.iter().find(|item| lists::is_template(item)) {
                Some(item) => Ok(lists::Chosen::of(item, place, scope)?.each.some(&true.into())),
                None => Ok(false.into()),
            }
        }
        _ => Ok(true.into()),
    }
}
