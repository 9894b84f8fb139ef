//! Merges the lists of an overlay. Kyverno puts the items that a patch touches first, and so do we.

use super::anchors::{self, Checks, DIRECTIVE};
use super::overlay::{self, varies};
use super::place::Place;
use super::steps::{self, Loop, Step, add, collection, is_same_list, reads, repeated, some, when};
use crate::cel::{Brackets, Expr, Form};
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, template};
use crate::pattern::Anchor;
use crate::schema::Shape;
use crate::value::Value;

/// Whether `item` is merged into each item that meets its conditions.
pub(super) fn is_template(item: &Value) -> bool {
    anchors::is_anchored(item) && !anchors::holds(item, &[Anchor::Global])
}

pub(super) fn merge(overlay: &Value, place: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let is_dropped = |item: &&Value| anchors::is_anchored(item) || anchors::pruned(item).is_none();
    if overlay.items().iter().filter(is_dropped).count() > 1 {
        return Err(Refusal::new("Kyverno merges the wrong items when one list of a patch has two items with anchors"));
    }
    let (keys, template) = (place.merge_keys()?, overlay.items().iter().find(|item| is_template(item)));
    let plain = anchors::pruned(overlay);
    let marker = overlay.items().iter().find(|item| item.entries().len() == 1).map(|item| item.field(DIRECTIVE).text());
    match (template, &plain, keys.as_deref()) {
        (None, None, _) => Ok(Vec::new()),
        (Some(item), None, Some(["name"])) => anchored(item, place, loops, scope),
        (Some(_), None, _) => {
            Err(Refusal::new("Kyverno loses items when anchors select from a list that is not merged by `name`"))
        }
        (Some(_), ..) => Err(Refusal::new("one list of the patch has items both with and without anchors")),
        (_, _, Some(_)) if marker == Some("delete") => overlay::merge(&Value::Null, place, &[], scope),
        (_, _, keys) if keys.is_none() || marker == Some("replace") => {
            Ok(repeated(loops, overlay::put(overlay, place, scope)?))
        }
        (_, Some(plain), Some([key])) if loops.is_empty() => by_key(plain.items(), key, place, scope),
        (_, Some(plain), Some([key])) if let [item] = plain.items() => for_each(item, key, false, place, loops, scope),
        _ if !loops.is_empty() => {
            Err(Refusal::new("a `foreach` merges several items, or items with no single key, into one list"))
        }
        (_, Some(plain), Some([])) => {
            let both = template::translate(plain, scope)?.expr.infix("+", &place.items());
            Ok(add(&place.pointer, both.method("distinct", &[])))
        }
        (_, Some(plain), keys) => by_keys(plain.items(), keys.unwrap_or_default(), place, scope),
    }
}

/// A loop over the items at `place`, its item, and the scope inside it.
fn walk<'a>(place: &Place, scope: &Scope<'a>) -> (Loop, Term, Scope<'a>) {
    let (item, inner) = scope.local(&super::item_name(&place.current.expr), place.current.sort.item());
    let (index, inner) = inner.local("index", Sort::Scalar(Shape::Integer));
    let each = Loop {
        list: place.items(),
        index: index.expr,
        element: item.expr.clone(),
        guard: true.into(),
        is_descending: false,
    };
    (each, item, inner)
}

fn without(item: &Value, keys: &[&str]) -> Value {
    Value::Map(item.entries().iter().filter(|(key, _)| !keys.contains(&key.as_str())).cloned().collect())
}

fn identity(item: &Value, key: &str, scope: &Scope<'_>) -> Converted<Expr> {
    let missing =
        || Refusal::new(format!("an item of the patch lacks its merge key `{key}`, so Kyverno drops the other items"));
    Ok(template::translate(item.get(key).ok_or_else(missing)?, scope)?.present().expr)
}

fn first(list: &Expr, sort: Sort) -> Term {
    Term { expr: Form::Index(list.clone(), 0.into(), true).into(), is_optional: true, sort }
}

/// The items at `place` whose `key` is `wanted`.
fn namesakes(place: &Place, key: &str, wanted: &Expr, scope: &Scope<'_>) -> Expr {
    let (each, item, _) = walk(place, scope);
    each.list.each("filter", &item.expr, &item.expr.field(key).infix("==", wanted))
}

fn namesake(place: &Place, key: &str, wanted: &Expr, scope: &Scope<'_>) -> Term {
    first(&namesakes(place, key, wanted, scope), place.current.sort.item())
}

/// `found`, or else a new item that has only its key.
fn or_new(found: &Term, key: &str, wanted: &Expr) -> Expr {
    found.or(&collection(Brackets::Map, &[(Expr::text(key), wanted.clone())]))
}

/// The items at `place` whose `key` is none of `taken`.
fn others(place: &Place, key: &str, taken: &Expr, scope: &Scope<'_>) -> Expr {
    let (each, item, _) = walk(place, scope);
    let is_taken = match taken.form() {
        Form::Collection(_, items) if let [only] = items.as_slice() => item.expr.field(key).infix("==", &only.value),
        _ => item.expr.field(key).infix("in", taken),
    };
    each.list.each("filter", &item.expr, &is_taken.not())
}

fn by_key(items: &[Value], key: &str, place: &Place, scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let (mut taken, mut kept, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for item in items {
        let wanted = identity(item, key, scope)?;
        match item.field(DIRECTIVE).text() {
            _ if taken.contains(&wanted) => continue,
            "delete" => {}
            "replace" => return Err(Refusal::new("Kyverno ignores `$patch: replace` in an item that exists")),
            _ => {
                let position = Expr::from(i64::try_from(kept.len()).unwrap_or_default());
                let inner = place.item(&position, namesake(place, key, &wanted, scope));
                changes.extend(overlay::fields(&without(item, &[key]), &inner, &[], scope)?);
                kept.push(wanted.clone());
            }
        }
        taken.push(wanted);
    }
    let (each, own, _) = walk(place, scope);
    let (name, inner) = scope.local(key, Sort::Unknown);
    let position = inner.local("position", Sort::Unknown).0.expr;
    taken.retain(|wanted| !kept.contains(wanted));
    let old = if taken.is_empty() { each.list } else { others(place, key, &listed(&taken), scope) };
    let names = listed(&kept).infix("+", &old.each("map", &own.expr, &own.expr.field(key))).method("distinct", &[]);
    let found = namesakes(place, key, &name.expr, &inner);
    let all = names.each("map", &name.expr, &or_new(&first(&found, Sort::Unknown), key, &name.expr));
    // Upstream quirk: of several items with one key, the last is kept, and as it was.
    let guard = steps::size(&found).infix(">", &1.into());
    let value = Some(Form::Index(found.method("reverse", &[]), 0.into(), false).into());
    let last = vec![Step::Operation { name: "replace", path: place.item(&position, own).pointer, from: None, value }];
    let repeats = Loop { list: names, index: position, element: name.expr, guard, is_descending: false };
    Ok([add(&place.pointer, all), changes, repeated(&[repeats], last)].concat())
}

/// A list whose items may be of different static types.
fn listed(values: &[Expr]) -> Expr {
    if values.len() == 1 || values.iter().all(|value| value.literal().is_some()) {
        return Expr::list(values);
    }
    Expr::list(&values.iter().map(|value| Expr::call("dyn", std::slice::from_ref(value))).collect::<Vec<_>>())
}

/// Upstream quirk: with two keys, as for ports, a patched item stays where it is. It is patched only if both
/// sides have the second key, or neither has.
fn by_keys(items: &[Value], keys: &[&str], place: &Place, scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let (each, own, inner) = walk(place, scope);
    let (mut changes, mut additions) = (Vec::new(), Vec::new());
    for item in items {
        if item.get(DIRECTIVE).is_some() {
            return Err(Refusal::new("`$patch` stands in an item of a list with two merge keys"));
        }
        let (mut is_same, mut is_rival) = (Vec::new(), Vec::new());
        for (rank, key) in keys.iter().enumerate() {
            if rank > 0 && item.get(key).is_none() {
                is_same.push(own.key(key).is_present().not());
                continue;
            }
            let (wanted, found) = (identity(item, key, scope)?, own.key(key));
            let is_equal = found.present().expr.infix("==", &wanted);
            is_same.push(Expr::all(&[found.is_present(), is_equal.clone()]));
            is_rival.push(found.is_present().choose(&is_equal, &(rank > 0).into()));
        }
        let steps = overlay::fields(&without(item, keys), &place.item(&each.index, own.clone()), &[], &inner)?;
        changes.extend(repeated(&[Loop { guard: Expr::all(&is_same), ..each.clone() }], steps));
        let front = overlay::put(item, &place.item(&0.into(), own.clone()), scope)?;
        additions = [when(&each.some(&Expr::all(&is_rival)).not(), front), additions].concat();
    }
    let steps =
        [when(&place.current.is_present().not(), add(&place.pointer, Expr::list(&[]))), changes, additions].concat();
    match keys {
        // A key that no item has takes no part.
        [key, second] if items.iter().all(|item| item.get(second).is_none()) => {
            let is_used = each.some(&own.key(second).is_present());
            Ok([when(&is_used, steps), when(&is_used.not(), by_key(items, key, place, scope)?)].concat())
        }
        _ => Ok(steps),
    }
}

/// The items that an item with anchors is merged into.
pub(super) struct Chosen<'a> {
    /// Its guard chooses.
    pub(super) each: Loop,
    item: Term,
    settler: Option<Term>,
    scope: Scope<'a>,
}

impl<'a> Chosen<'a> {
    pub(super) fn of(template: &Value, place: &Place, scope: &Scope<'a>) -> Converted<Self> {
        let (each, item, inner) = walk(place, scope);
        // Every item of a list that is merged by name has one.
        let tested = without(template, if template.field("(name)").text() == "*" { &["(name)"] } else { &[] });
        let is_met = Checks::of(&tested, &item, &inner)?.all_met();
        let is_one = template.field("(name)").as_str().is_some_and(|name| !name.contains(['*', '?', '|', '!']));
        let adds_at_top = template.entries().iter().any(|(key, _)| anchors::split(key).0 == Some(Anchor::AddIfAbsent));
        let adds_below = template.entries().iter().any(|(_, child)| anchors::holds(child, &[Anchor::AddIfAbsent]));
        let chooses = is_met.as_bool() != Some(true);
        if adds_at_top && adds_below && chooses {
            return Err(Refusal::new("different items of a list would settle the `+()` keys of one item of the patch"));
        }
        if !is_one && template.entries().iter().any(|(_, child)| holds_template(child)) {
            return Err(Refusal::new(
                "Kyverno carries anchored items of an inner list over from one outer item to the next",
            ));
        }
        let settler = if adds_at_top {
            Some(first(&each.list, item.sort.clone()))
        } else {
            (adds_below && !is_one).then(|| first(&each.list.each("filter", &item.expr, &is_met), item.sort.clone()))
        };
        let at = Place { settler: settler.clone(), ..place.item(&each.index, item.clone()) };
        let guard = Expr::all(&[is_met, overlay::leaves_something(template, &at, &inner)?]);
        Ok(Self { each: Loop { guard, ..each }, item, settler, scope: inner })
    }
}

pub(super) fn holds_template(value: &Value) -> bool {
    value.items().iter().any(is_template) || value.entries().iter().any(|(_, child)| holds_template(child))
}

fn anchored(template: &Value, place: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    if varies(template.field("(name)"), loops, scope) {
        return for_each(template, "name", true, place, loops, scope);
    }
    // Each copy takes the name of its item.
    let body = without(template, &["name"]);
    if varies(&body, loops, scope) {
        return Err(Refusal::new("in a `foreach`, an item with anchors must be chosen by `(name)` and the element"));
    }
    let Chosen { each, item, settler, scope: inner } = Chosen::of(template, place, scope)?;
    let (chosen, rest) = (each.collect(&item.expr), each.list.each("filter", &item.expr, &each.guard.not()));
    let steps = if template.field(DIRECTIVE).text() == "delete" {
        when(&each.some(&true.into()), add(&place.pointer, rest))
    } else {
        let changes = overlay::fields(&body, &Place { settler, ..place.item(&each.index, item.clone()) }, &[], &inner)?;
        if reads(&each.guard, &item.expr) {
            let order = when(&place.current.is_present(), add(&place.pointer, chosen.infix("+", &rest)));
            [order, repeated(&[Loop { list: chosen, guard: true.into(), ..each }], changes)].concat()
        } else {
            repeated(&[each], changes)
        }
    };
    Ok(when(&some(loops, &true.into()), steps))
}

/// Merges one item for each element of a loop. With `must_exist`, the item has anchors and its key is one of them.
fn for_each(
    item: &Value,
    key: &str,
    must_exist: bool,
    place: &Place,
    loops: &[Loop],
    scope: &Scope<'_>,
) -> Converted<Vec<Step>> {
    let (written_key, body) = (if must_exist { "(name)" } else { key }, without(item, &[key, "(name)"]));
    let wanted = identity(item, written_key, scope)?;
    let Some((outer, nested)) = loops.split_first().filter(|(outer, _)| outer.is_read_by(&wanted)) else {
        if must_exist || loops.iter().any(|each| each.is_read_by(&wanted)) {
            return Err(Refusal::new("only an inner `foreach` chooses the item of a list that the outer one shares"));
        }
        let found = namesake(place, key, &wanted, scope);
        let all =
            Expr::list(&[or_new(&found, key, &wanted)]).infix("+", &others(place, key, &Expr::list(&[wanted]), scope));
        let changes = overlay::fields(&body, &place.item(&0.into(), found), loops, scope)?;
        return Ok([when(&some(loops, &true.into()), add(&place.pointer, all)), changes].concat());
    };
    if nested.iter().any(|each| each.is_read_by(&wanted)) {
        return Err(Refusal::new("the merge key of an item reads the elements of two loops"));
    }
    let is_own = is_same_list(&outer.list, &place.current.expr)
        && steps::route(&wanted) == steps::route(&outer.element.field(key));
    let found = match is_own {
        true => Term::certain(outer.element.clone(), place.current.sort.item()),
        false => namesake(place, key, &wanted, scope),
    };
    let (position, inner) = scope.local("position", Sort::Scalar(Shape::Integer));
    let at = place.item(&position.expr, found.clone());
    let mut guard = vec![outer.guard.clone()];
    if must_exist {
        let adds_at_top = body.entries().iter().any(|(key, _)| anchors::split(key).0 == Some(Anchor::AddIfAbsent));
        if adds_at_top {
            return Err(Refusal::new(
                "Kyverno settles a `+()` key beside `(name)` by the first item of a list, which each turn of the loop changes",
            ));
        }
        let is_met =
            Expr::all(&[Checks::of(&body, &found, scope)?.all_met(), overlay::leaves_something(&body, &at, scope)?]);
        guard.extend([found.is_present(), some(nested, &is_met)]);
    } else {
        guard.push(some(nested, &true.into()));
    }
    let outer = Loop { guard: Expr::all(&guard), ..outer.clone() };
    let rest = match is_own && !reads(&outer.guard, &outer.index) {
        true => outer.list.each("filter", &outer.element, &outer.guard.not()),
        false => others(place, key, &outer.collect(&wanted), scope),
    };
    match item.field(DIRECTIVE).text() {
        "delete" => return Ok(when(&outer.some(&true.into()), add(&place.pointer, rest))),
        "replace" => return Err(Refusal::new("Kyverno ignores `$patch: replace` in an item that exists")),
        _ => {}
    }
    // Each item moves to the front in its turn, so the last one ends up first.
    let ordered = |list: Expr| if outer.is_descending { list } else { list.method("reverse", &[]) };
    let is_whole = outer.guard.as_bool() == Some(true) && outer.is_descending;
    let front = ordered(outer.collect(&if must_exist { found.present().expr } else { or_new(&found, key, &wanted) }));
    let order = when(
        &Expr::all(&[(!is_own || !is_whole).into(), outer.some(&true.into())]),
        add(&place.pointer, front.infix("+", &rest)),
    );
    let at = if is_whole { place.item(&outer.index, found) } else { at };
    let changes = overlay::fields(&body, &at, nested, &inner)?;
    if !is_whole && reads(&steps::expression(&changes), &outer.index) {
        return Err(Refusal::new("a strategic merge reads `elementIndex` while it reorders the list"));
    }
    let index = if is_whole { outer.index.clone() } else { position.expr };
    let list = ordered(outer.collect(&outer.element));
    let each = Loop { list, index, guard: true.into(), is_descending: false, ..outer };
    Ok([order, repeated(&[each], changes)].concat())
}
