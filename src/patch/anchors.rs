//! Turns an overlay with anchors into a plain one, for one resource.

use super::{scalar_text, weight, wrong_kind};
use crate::pattern::{Anchor, Pattern};
use crate::value::{Arrange, List, Map, Str, Value};

/// The most bytes of anchored items to try against resource items. Nested anchored lists multiply.
const MAX_WORK: usize = 256 << 20;
const MAX_SHOWN: usize = 160;

/// The overlay to merge, or `None` if a condition rules the whole of it out.
pub(super) fn resolve(overlay: &Value, resource: &Value) -> Result<Option<Value>, String> {
    let mut overlay = overlay.clone();
    match (Resolver { work_left: MAX_WORK, unmet: None }).node(&mut overlay, Some(resource)) {
        Ok(()) => {}
        Err(Stop::Condition | Stop::Global) => return Ok(None),
        Err(Stop::Invalid(cause)) => return Err(cause),
    }
    let Value::Map(map) = overlay else { return Err(wrong_kind("MappingNode", &overlay)) };
    // Upstream quirk: at the top level, a condition that leaves something to merge keeps its parentheses.
    let entries = map.entries().iter().filter_map(|(key, value)| Some((key.clone(), prune_entry(key, value)?)));
    Ok(Some(Value::Map(entries.collect())))
}

/// Each anchor of `overlay` that keeps a part of it from applying to `resource`, in words.
pub(crate) fn unmet_anchors(overlay: &Value, resource: &Value) -> Vec<String> {
    let mut resolver = Resolver { work_left: MAX_WORK, unmet: Some(Vec::new()) };
    _ = resolver.node(&mut overlay.clone(), Some(resource));
    resolver.unmet.unwrap_or_default()
}

enum Stop {
    /// A condition is unmet: this rules out the nearest list item, or else the overlay.
    Condition,
    /// A global condition is unmet: this rules out the overlay, unless another list item meets it.
    Global,
    Invalid(String),
}

struct Resolver {
    work_left: usize,
    /// Set to collect the anchors that rule something out.
    unmet: Option<Vec<String>>,
}

impl Resolver {
    fn node(&mut self, overlay: &mut Value, resource: Option<&Value>) -> Result<(), Stop> {
        if !has_anchor(overlay, is_for_mutation) {
            return check_lists(overlay, resource);
        }
        match overlay {
            Value::Map(map) => self.map(map, resource),
            Value::List(items) if matches!(items.first(), Some(Value::Map(_))) => self.list(items, resource),
            _ => Ok(()),
        }
    }

    fn map(&mut self, overlay: &mut Map, resource: Option<&Value>) -> Result<(), Stop> {
        let field = |name: &str| resource?.get(name);
        let shown = |value: Option<&Value>| value.map_or("nothing".to_owned(), |value| value.to_json_within(MAX_SHOWN));
        if let Some(unmet) = &mut self.unmet {
            let present = overlay.keys().filter_map(|key| Some((key, field(name_under(key, Anchor::AddIfAbsent)?)?)));
            unmet.extend(present.map(|(key, value)| format!("`{key}` adds nothing, found {}", shown(Some(value)))));
        }
        settle_additions(overlay, resource);
        // Most of an overlay only leads down to what it changes.
        if let [(key, _)] = overlay.entries()
            && condition_name(key).is_none()
        {
            let (key, below) = (key.clone(), field(key));
            return overlay.get_mut(&key).map_or(Ok(()), |child| self.node(child, below));
        }
        let mut keys: Vec<Str> = overlay.keys().cloned().collect();
        keys.arrange();
        for (anchor, stop) in [(Anchor::Global, Stop::Global), (Anchor::Condition, Stop::Condition)] {
            for key in &keys {
                if let Some(name) = name_under(key, anchor)
                    && !overlay.get_mut(key).zip(field(name)).is_some_and(|(pattern, value)| is_met(pattern, value))
                {
                    if let Some(unmet) = &mut self.unmet {
                        unmet.push(format!("`{key}` wants {}, found {}", shown(overlay.get(key)), shown(field(name))));
                    }
                    return Err(stop);
                }
            }
        }
        for key in keys.iter().filter(|key| condition_name(key).is_none()) {
            if let Some(child) = overlay.get_mut(key) {
                self.node(child, field(key))?;
            }
        }
        Ok(())
    }

    /// Appends a plain, named copy of each anchored item for each resource item that meets its conditions.
    fn list(&mut self, overlay: &mut List, resource: Option<&Value>) -> Result<(), Stop> {
        expect_list(resource)?;
        let targets: Vec<Option<&Value>> = resource.map_or(vec![None], |list| list.items().iter().map(Some).collect());
        // Upstream quirk: one template serves every target, so the first target settles its `+()` keys for all.
        for mut template in overlay.clone().into_iter().filter(|item| has_anchor(item, is_for_mutation)) {
            let is_global = has_anchor(&template, |anchor| anchor == Anchor::Global);
            let (mut met, mut unmet) = (false, false);
            for &target in &targets {
                self.spend(weight(&template))?;
                match self.node(&mut template, target) {
                    Ok(()) if is_global => met = true,
                    Ok(()) => overlay.extend(target.and_then(|target| named_copy(&template, target))),
                    Err(Stop::Condition) => {}
                    Err(Stop::Global) => unmet = true,
                    Err(invalid) => return Err(invalid),
                }
            }
            if unmet && !met {
                return Err(Stop::Global);
            }
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        let exhausted = || Stop::Invalid("anchors match too many list items".to_owned());
        self.work_left = self.work_left.checked_sub(work).ok_or_else(exhausted)?;
        Ok(())
    }
}

/// A list of maps needs a list to meet, even if it is then pruned, or a later condition is unmet.
fn check_lists(overlay: &Value, resource: Option<&Value>) -> Result<(), Stop> {
    match (overlay, resource) {
        (Value::Map(map), Some(resource)) => {
            map.entries().iter().try_for_each(|(key, child)| check_lists(child, resource.get(key)))
        }
        (Value::List(items), _) if matches!(items.first(), Some(Value::Map(_))) => expect_list(resource),
        _ => Ok(()),
    }
}

fn expect_list(resource: Option<&Value>) -> Result<(), Stop> {
    match resource {
        None | Some(Value::List(_) | Value::Null) => Ok(()),
        Some(other) => Err(Stop::Invalid(wrong_kind("SequenceNode", other))),
    }
}

/// Drops each `+(key)` that the resource has and unwraps the others. Returns whether there were any.
fn settle_additions(overlay: &mut Map, resource: Option<&Value>) -> bool {
    if !overlay.keys().any(|key| name_under(key, Anchor::AddIfAbsent).is_some()) {
        return false;
    }
    let settle = |(key, value): &(Str, Value)| match name_under(key, Anchor::AddIfAbsent) {
        Some(name) if resource.is_some_and(|resource| resource.get(name).is_some()) => None,
        Some(name) => Some((name.into(), value.clone())),
        None => Some((key.clone(), value.clone())),
    };
    *overlay = overlay.entries().iter().filter_map(settle).collect();
    true
}

fn is_met(condition: &mut Value, value: &Value) -> bool {
    // Upstream quirk: a condition that holds a `+()` key asks only that its own key be present.
    if condition.as_map_mut().is_some_and(|map| settle_additions(map, Some(value))) {
        return true;
    }
    // Upstream quirk: scalars on both sides are read as strings, null as `null`.
    let spelt = |value: &Value| scalar_text(value).map_or_else(|| value.clone(), Value::String);
    Pattern::compile(&spelt(condition)).matches(&spelt(value))
}

/// Upstream quirk: the copy is tied to its target by `name`, whatever the list's merge key.
fn named_copy(template: &Value, target: &Value) -> Option<Value> {
    let is_empty = |name: &Value| match name {
        Value::Map(map) => map.is_empty(),
        Value::List(items) => items.is_empty(),
        _ => name.is_null(),
    };
    let name = target.get("name").filter(|name| !is_empty(name))?;
    let mut copy = prune(template)?;
    // Upstream quirk: a number or boolean inherits the quotes of a `name` in the template.
    let quoted = copy.field("name").as_str().and_then(|_| scalar_text(name));
    copy.as_map_mut()?.insert("name", quoted.map_or_else(|| name.clone(), Value::String));
    Some(copy)
}

/// What is left to merge once conditions and anchored list items are gone.
fn prune(value: &Value) -> Option<Value> {
    match value {
        _ if is_pruned(value) => Some(value.clone()),
        Value::Map(map) => {
            let kept = map.entries().iter().filter_map(|(key, value)| {
                Some((condition_name(key).map_or_else(|| key.clone(), Str::from), prune_entry(key, value)?))
            });
            // Upstream quirk: a map that was written empty, such as `emptyDir: {}`, goes too.
            Some(kept.collect::<Map>()).filter(|kept| !kept.is_empty()).map(Value::Map)
        }
        Value::List(items) if !items.is_empty() => Some(prune_items(items)).filter(|kept| !kept.items().is_empty()),
        _ => Some(value.clone()),
    }
}

/// Whether `prune` surely leaves it as it is, so that it need not be built again.
fn is_pruned(value: &Value) -> bool {
    match value {
        Value::Map(map) => {
            !map.is_empty() && map.entries().iter().all(|(key, child)| Anchor::parse(key).is_none() && is_pruned(child))
        }
        Value::List(items) => items.iter().all(is_pruned),
        _ => Anchor::parse(value.text()).is_none(),
    }
}

/// Upstream quirk: plain keys inside a condition are merged as well as matched.
fn prune_entry(key: &str, value: &Value) -> Option<Value> {
    let is_scalar = !matches!(value, Value::Map(_) | Value::List(_));
    if is_scalar && condition_name(key).is_some() { None } else { prune(value) }
}

fn prune_items(items: &[Value]) -> Value {
    let pruned: Vec<Option<Value>> =
        items.iter().map(|item| if has_anchor(item, is_for_mutation) { None } else { prune(item) }).collect();
    // Upstream quirk: items are removed by their first index from a list that has since shrunk, so with two
    // anchored items a cluster merges the wrong ones. Where it would run off the end, we remove the right ones.
    let mut kept: Vec<&Value> =
        pruned.iter().zip(items).map(|(pruned, item)| pruned.as_ref().unwrap_or(item)).collect();
    for (index, _) in pruned.iter().enumerate().filter(|(_, item)| item.is_none()) {
        if index >= kept.len() {
            return pruned.iter().flatten().cloned().collect();
        }
        kept.remove(index);
    }
    kept.into_iter().cloned().collect()
}

fn name_under(key: &str, wanted: Anchor) -> Option<&str> {
    Anchor::parse(key).filter(|(anchor, _)| *anchor == wanted).map(|(_, name)| name)
}

fn condition_name(key: &str) -> Option<&str> {
    Anchor::parse(key).filter(|(anchor, _)| matches!(anchor, Anchor::Condition | Anchor::Global)).map(|(_, name)| name)
}

fn is_for_mutation(anchor: Anchor) -> bool {
    matches!(anchor, Anchor::Condition | Anchor::Global | Anchor::AddIfAbsent)
}

pub(super) fn has_anchor(value: &Value, wanted: fn(Anchor) -> bool) -> bool {
    match value {
        Value::Map(map) => map.entries().iter().any(|(key, child)| {
            Anchor::parse(key).is_some_and(|(anchor, _)| wanted(anchor)) || has_anchor(child, wanted)
        }),
        Value::List(items) => items.iter().any(|item| has_anchor(item, wanted)),
        // Upstream quirk: a string in parentheses counts as any anchor, so the list item around it is dropped.
        Value::String(text) => condition_name(text).is_some(),
        _ => false,
    }
}
