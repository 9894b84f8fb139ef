//! What the anchors of a strategic merge ask of an object, and what is left of the overlay without them.

use super::steps::size;
use crate::cel::Expr;
use crate::migrate::scope::Scope;
use crate::migrate::term::Term;
use crate::migrate::{Converted, Refusal, pattern};
use crate::pattern::Anchor;
use crate::schema::Shape;
use crate::value::{Map, Value};

pub(super) const DIRECTIVE: &str = "$patch";

/// The anchor of a key, if it means something in a mutation, and the name.
pub(super) fn split(key: &str) -> (Option<Anchor>, &str) {
    match Anchor::parse(key) {
        Some((anchor @ (Anchor::Condition | Anchor::Global | Anchor::AddIfAbsent), name)) => (Some(anchor), name),
        _ => (None, key),
    }
}

pub(super) fn holds(value: &Value, wanted: &[Anchor]) -> bool {
    let is_wanted = |key: &str| split(key).0.is_some_and(|anchor| wanted.contains(&anchor));
    value.entries().iter().any(|(key, child)| is_wanted(key) || holds(child, wanted))
        || value.items().iter().any(|item| holds(item, wanted))
}

pub(super) fn is_anchored(value: &Value) -> bool {
    holds(value, &[Anchor::Condition, Anchor::Global, Anchor::AddIfAbsent])
}

fn has_additions(value: &Value) -> bool {
    value.entries().iter().any(|(key, _)| split(key).0 == Some(Anchor::AddIfAbsent))
}

/// The entries that are merged, each with its name and whether it is only added if absent.
pub(super) fn merged_entries(overlay: &Value) -> Converted<Vec<(&str, bool, &Value)>> {
    let mut entries = Vec::new();
    for (key, child) in overlay.entries().iter().filter(|(key, _)| key != DIRECTIVE) {
        match split(key) {
            (None, name) => entries.push((name, false, child)),
            (Some(Anchor::AddIfAbsent), name) => entries.push((name, true, child)),
            _ if (child.as_map().is_none() && child.as_list().is_none()) || pruned(child).is_none() => {}
            // Upstream quirk: plain keys inside a condition are merged as well as matched.
            (_, name) if !holds(child, &[Anchor::Condition, Anchor::Global]) => entries.push((name, false, child)),
            _ => return Err(Refusal::new(format!("the condition `{key}` holds both conditions and values to merge"))),
        }
    }
    Ok(entries)
}

/// What `overlay` puts where there is nothing yet.
pub(super) fn pruned(overlay: &Value) -> Option<Value> {
    match overlay {
        Value::Map(map) => {
            let kept = map.entries().iter().filter_map(|(key, child)| {
                let (anchor, name) = split(key);
                let is_condition = matches!(anchor, Some(Anchor::Condition | Anchor::Global));
                let is_scalar = child.as_map().is_none() && child.as_list().is_none();
                if is_condition && is_scalar { None } else { Some((name.into(), pruned(child)?)) }
            });
            Some(kept.collect::<Map>()).filter(|kept| !kept.is_empty()).map(Value::Map)
        }
        Value::List(items) if !items.is_empty() => {
            let kept: Value = items.iter().filter(|item| !is_anchored(item)).filter_map(pruned).collect();
            Some(kept).filter(|kept| !kept.items().is_empty())
        }
        _ => Some(overlay.clone()),
    }
}

/// `value` without the nulls and directives that a merge into nothing consumes.
pub(super) fn settled(value: &Value) -> Value {
    let is_gone = |value: &Value| value.is_null() || value.field(DIRECTIVE).text() == "delete";
    let is_marker = |item: &Value| item.get(DIRECTIVE).is_some() && item.entries().len() == 1;
    match value {
        Value::Map(map) => {
            let kept = map.entries().iter().filter(|(key, child)| key != DIRECTIVE && !is_gone(child));
            Value::Map(kept.map(|(key, child)| (key.clone(), settled(child))).collect())
        }
        Value::List(items) => items.iter().filter(|item| !is_gone(item) && !is_marker(item)).map(settled).collect(),
        _ => value.clone(),
    }
}

/// What an object must meet, in the order in which Kyverno looks.
#[derive(Default)]
pub(super) struct Checks(Vec<(Anchor, Expr)>);

impl Checks {
    pub(super) fn of(overlay: &Value, current: &Term, scope: &Scope<'_>) -> Converted<Self> {
        let mut checks = Self::default();
        checks.node(overlay, current, scope).map(|()| checks)
    }

    pub(super) fn all_met(&self) -> Expr {
        Expr::all(&self.0.iter().map(|(_, met)| met.clone()).collect::<Vec<_>>())
    }

    /// Whether the first that is unmet is global.
    fn stops_all(&self) -> Expr {
        self.0.iter().rfold(false.into(), |later, (anchor, met)| match anchor {
            Anchor::Global => Expr::any(&[met.not(), later]),
            _ => Expr::all(&[met.clone(), later]),
        })
    }

    fn node(&mut self, overlay: &Value, current: &Term, scope: &Scope<'_>) -> Converted<()> {
        for item in overlay.items().iter().filter(|item| holds(item, &[Anchor::Global])) {
            self.0.push((Anchor::Global, some_item_passes(item, current, scope)?));
        }
        for wanted in [Some(Anchor::Global), Some(Anchor::Condition), Some(Anchor::AddIfAbsent), None] {
            for (key, child) in overlay.entries().iter().filter(|(key, _)| split(key).0 == wanted) {
                let is_condition = matches!(wanted, Some(Anchor::Global | Anchor::Condition));
                if !is_condition && !holds(child, &[Anchor::Condition, Anchor::Global]) {
                    continue;
                }
                let field = super::steps::member(current, &super::key(split(key).1, scope)?);
                match wanted {
                    None => self.node(child, &field, scope)?,
                    Some(Anchor::AddIfAbsent) => return Err(Refusal::new(format!("`{key}` holds a condition"))),
                    Some(anchor) => self.0.push((anchor, is_met(child, &field, scope)?)),
                }
            }
        }
        Ok(())
    }
}

/// Upstream quirk: an empty list meets a global condition, though a missing one does not.
fn some_item_passes(item: &Value, list: &Term, scope: &Scope<'_>) -> Converted<Expr> {
    let without_list = Checks::of(item, &Term::constant(&Value::Null), scope)?.stops_all().not();
    if list.as_constant().is_some() {
        return Ok(without_list);
    }
    let (local, inner) = scope.local(&super::item_name(&list.expr), list.sort.item());
    let (checks, items) = (Checks::of(item, &local, &inner)?, list.present().expr);
    let none_stops = match checks.0.iter().all(|(anchor, _)| *anchor == Anchor::Global) {
        true => size(&items).infix("==", &0.into()),
        false => items.each("all", &local.expr, &checks.stops_all().not()),
    };
    let passes = Expr::any(&[items.each("exists", &local.expr, &checks.all_met()), none_stops]);
    Ok(list.is_present().choose(&passes, &without_list))
}

fn is_met(condition: &Value, value: &Term, scope: &Scope<'_>) -> Converted<Expr> {
    let is_present = value.is_present();
    // Upstream quirk: a condition that holds a `+()` key asks only that its own key be present.
    if is_present.as_bool() == Some(false) || has_additions(condition) || condition.text() == "*" {
        return Ok(is_present);
    }
    // Upstream quirk: scalars on both sides are read as strings.
    let is_typed = matches!(value.shape(), Shape::Boolean | Shape::Integer);
    let matches = match condition {
        Value::Bool(_) | Value::Int(_) if is_typed => value.present().expr.infix("==", &condition.into()),
        Value::Map(_) | Value::List(_) => pattern::matches(condition, &value.present(), scope)?,
        _ => {
            let spelt = condition.as_str().map_or_else(|| condition.to_json(), str::to_owned);
            let text = Term::scalar(Expr::call("string", &[value.present().expr]), Shape::String);
            pattern::matches(&spelt.into(), &if is_typed { text } else { value.present() }, scope)?
        }
    };
    Ok(Expr::all(&[is_present, matches]))
}
