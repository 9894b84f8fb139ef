//! Calls, and the functions on lists and maps.

use super::lists::entry;
use super::logic::{equals, family};
use super::{Compiler, arithmetic, boolean, choose, has_type, map_of, size, string, strings, time, to_dyn};
use crate::cel::{Brackets, Expr, Form, Item};
use crate::jmespath::ast::{Call, Node};
use crate::jmespath::{Expression, Surroundings};
use crate::migrate::template::to_text;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::schema::Shape;
use crate::value::Value;

impl Compiler<'_, '_> {
    pub(super) fn call(&self, call: &Call) -> Converted<Term> {
        let name = call.name.as_str();
        if call.function.is_none() {
            return Err(Refusal::new(format!("JMESPath has no function `{name}`")));
        }
        let values = match (name, call.arguments.as_slice()) {
            ("map", [Node::Reference(key), list]) | ("sort_by" | "max_by" | "min_by", [list, Node::Reference(key)]) => {
                return self.by_key(name, &self.required(&self.value(list)?), key);
            }
            ("length", [only]) => vec![self.measured(only)?],
            // A number in place of the list is an error too.
            ("sum", [Node::Or(list, other)]) if matches!(**other, Node::Literal(Value::Int(_))) => {
                vec![self.value(list)?]
            }
            (_, arguments) => arguments.iter().map(|argument| self.value(argument)).collect::<Converted<_>>()?,
        };
        let takes_stand_ins = matches!(
            name,
            "length" | "keys" | "values" | "not_null" | "lookup" | "add" | "subtract" | "multiply" | "divide" | "sum"
        );
        let values = values.into_iter().map(|value| if takes_stand_ins { Ok(value) } else { value.plain() });
        let values = values.collect::<Converted<Vec<_>>>()?;
        if let Some(known) = folded(name, &values) {
            return Ok(Term::constant(&known));
        }
        if let Some(term) = self.on_nullable(name, &values)? {
            return Ok(term);
        }
        if values.iter().any(Term::is_null) {
            return Err(Refusal::new(format!("`{name}` is always given null, which is an error")));
        }
        let values: Vec<_> = values.iter().map(|value| self.required(value)).collect();
        let found = match self.on_collections(name, &values) {
            None => super::strings::call(name, &values)?.map(|term| match name {
                "parse_json" | "parse_yaml" => self.scope.declare("parsed", term),
                _ => term,
            }),
            found => found,
        };
        found
            .or_else(|| arithmetic::call(name, &values, &self.scope))
            .or_else(|| time::call(name, &values))
            .ok_or_else(|| Refusal::new(format!("CEL has nothing that does what `{name}` does with these arguments")))
    }

    fn by_key(&self, name: &str, list: &Term, key: &Node) -> Converted<Term> {
        let (item, scope) = self.local(list);
        let (key, needs) = self.guarded(&|| self.on(&item, &scope).value(key))?;
        self.need(list.expr.each("all", &item.expr, &needs));
        if name == "map" {
            let sort = if key.is_optional { Sort::Unknown } else { key.sort.clone() };
            return Ok(Term::certain(list.expr.each("map", &item.expr, &key.plain()?.or_null()), sort.list()));
        }
        // The first of equal items wins, and sorting keeps their order.
        let ordered = if name == "max_by" { list.expr.method("reverse", &[]) } else { list.expr.clone() };
        let sorted = ordered.each("sortBy", &item.expr, &key.present().expr);
        let sorted = size(&list.expr).infix("<", &2.into()).choose(&list.expr, &sorted);
        let end = |which| Term { expr: sorted.method(which, &[]), is_optional: true, sort: item.sort.clone() };
        Ok(match name {
            "max_by" => end("last"),
            "min_by" => end("first"),
            _ => Term::certain(sorted, item.sort.list()),
        })
    }

    /// The functions that take null.
    fn on_nullable(&self, name: &str, values: &[Term]) -> Converted<Option<Term>> {
        Ok(Some(match (name, values) {
            ("not_null", [first @ .., last]) => {
                first.iter().rfold(last.clone(), |later, value| choose(&value.is_present(), &value.present(), &later))
            }
            ("to_string", [value]) => string(value_or(value, to_text(&value.present())?, "null")),
            ("to_number", [value]) => arithmetic::to_number(&value.present()).when(&value.is_present()),
            ("to_array", [value]) => {
                let (own, lone) = (value.present(), super::list_of(std::slice::from_ref(value)));
                choose(&Expr::all(&[value.is_present(), is_a(&own, Shape::List, "list")]), &own, &lone)
            }
            ("type", [value]) => {
                let own = value.present();
                let kinds = [
                    (Shape::String, "string", "string"),
                    (Shape::Boolean, "bool", "boolean"),
                    (Shape::List, "list", "array"),
                    (Shape::Map, "map", "object"),
                ];
                let name = kinds.iter().rfold(Expr::text("number"), |later, &(shape, cel, name)| {
                    is_a(&own, shape, cel).choose(&Expr::text(name), &later)
                });
                string(value_or(value, name, "null"))
            }
            ("contains", [whole, part]) if !whole.is_null() => boolean(self.contains(&self.required(whole), part)),
            _ => return Ok(None),
        }))
    }

    fn contains(&self, whole: &Term, part: &Term) -> Expr {
        let own = part.present();
        let is_text = Expr::all(&[part.is_present(), is_a(&own, Shape::String, "string")]);
        let in_text = Expr::all(&[is_text, whole.expr.method("contains", std::slice::from_ref(&own.expr))]);
        let (item, _) = self.local(whole);
        let in_list = match (keyed_map(&whole.expr), part.as_constant()) {
            (Some(map), _) if own.shape() == Shape::String => {
                Expr::all(&[part.is_present(), own.expr.infix("in", map)])
            }
            _ if !part.is_optional && (item.sort.is_like(&own.sort) || item.shape() == Shape::Any) => {
                own.expr.infix("in", &whole.expr)
            }
            _ => whole.expr.each("exists", &item.expr, &equals(&item, part)),
        };
        is_a(whole, Shape::String, "string").choose(&in_text, &in_list)
    }

    fn on_collections(&self, name: &str, values: &[Term]) -> Option<Term> {
        let (key, inner) = self.scope.local("key", Sort::Scalar(Shape::String));
        let keys = |map: &Term| map.expr.method("map", &[key.expr.clone(), key.expr.clone()]);
        Some(match (name, values) {
            ("length", [value]) => Term::scalar(size(counted(&value.expr)), Shape::Integer),
            ("keys", [map]) => strings(keys(map)),
            ("values", [map]) => {
                let value = entry(map, &key.expr);
                Term::certain(map.expr.each("map", &key.expr, &value.expr), value.sort.list())
            }
            ("sort" | "reverse", [list]) => Term::certain(
                to_dyn(&list.expr).method(if name == "sort" { "sort" } else { "reverse" }, &[]),
                list.sort.general(),
            ),
            ("max" | "min", [list]) => {
                let best = to_dyn(&list.expr).method(if name == "max" { "max" } else { "min" }, &[]);
                let is_spelt = matches!(list.expr.form(), Form::Collection(..));
                Term::certain(best, list.sort.item())
                    .when(&Expr::any(&[is_spelt.into(), size(&list.expr).infix(">", &0.into())]))
            }
            ("label_match", [wanted, labels]) => {
                let [own, other] = [wanted, labels].map(|map| entry(map, &key.expr).expr);
                let is_there = Expr::all(&[key.expr.infix("in", &labels.expr), other.infix("==", &own)]);
                boolean(wanted.expr.each("all", &key.expr, &is_there))
            }
            ("lookup", [whole, key]) => whole.at(key).ok()?,
            ("merge", [first, rest @ ..]) => {
                rest.iter().fold(first.clone(), |left, right| merged(&left, right, &key.expr))
            }
            ("items", [whole, key_name, value_name]) => {
                let pair =
                    |key: &Term, value: Term| map_of(&[(key_name.clone(), key.clone()), (value_name.clone(), value)]);
                let (list, pair) = if whole.shape() == Shape::List {
                    let index = inner.local("index", Sort::Scalar(Shape::Integer)).0;
                    let item = self.local(whole).0;
                    let pair = pair(&index, item.clone());
                    (whole.expr.method("transformList", &[index.expr, item.expr, pair.expr.clone()]), pair)
                } else if family(whole.shape()) == Some(Shape::Map) {
                    let pair = pair(&key, entry(whole, &key.expr));
                    (keys(whole).method("sort", &[]).each("map", &key.expr, &pair.expr), pair)
                } else {
                    let of_list = lists_or_maps(whole, keys(whole));
                    let pair = pair(&Term::certain(key.expr.clone(), Sort::Unknown), entry(whole, &key.expr));
                    (of_list.each("map", &key.expr, &pair.expr), pair)
                };
                Term::certain(list, pair.sort.list())
            }
            ("object_from_lists", [names, items]) if names.sort.item().shape() == Shape::String => {
                let index = inner.local("index", Sort::Unknown).0.expr;
                let is_last = names.expr.method("lastIndexOf", std::slice::from_ref(&key.expr)).infix("==", &index);
                let value = items.step(&index, Sort::Unknown).or_null();
                let entry = single(&key.expr, value);
                Term::certain(
                    names.expr.method("transformMapEntry", &[index, key.expr, is_last, entry]),
                    Sort::Map(Sort::Unknown.into()),
                )
            }
            _ => return None,
        })
    }
}

/// The indices of a list, or the sorted keys of a map.
fn lists_or_maps(whole: &Term, keys: Expr) -> Expr {
    let indices = to_dyn(&Expr::call("lists.range", &[size(&whole.expr)]));
    has_type(&whole.expr, "list").choose(&indices, &keys.method("sort", &[]))
}

fn single(key: &Expr, value: Expr) -> Expr {
    Form::Collection(Brackets::Map, vec![Item { key: Some(key.clone()), value, is_optional: false }]).into()
}

fn merged(left: &Term, right: &Term, key: &Expr) -> Term {
    let keys = |map: &Term| map.expr.method("map", &[key.clone(), key.clone()]);
    let is_later = key.infix("in", &right.expr);
    let value = Form::Conditional([is_later, to_dyn(&entry(right, key).expr), entry(left, key).expr]).into();
    let all = keys(left).infix("+", &keys(right)).method("distinct", &[]);
    let expr = all.method("transformMapEntry", &[Expr::name("_"), key.clone(), single(key, value)]);
    Term::certain(expr, Sort::Map(left.sort.entry().joined(&right.sort.entry()).into()))
}

fn value_or(value: &Term, text: Expr, absent: &str) -> Expr {
    value.is_present().choose(&text, &Expr::text(absent))
}

pub(super) fn is_a(term: &Term, shape: Shape, name: &str) -> Expr {
    family(term.shape()).map_or_else(|| has_type(&term.expr, name), |own| (own == shape).into())
}

/// The map whose keys `list` is.
fn keyed_map(list: &Expr) -> Option<&Expr> {
    match list.form() {
        Form::Call(Some(map), "map", arguments) if arguments.first() == arguments.last() => Some(map),
        _ => None,
    }
}

/// Mapping changes no length.
fn counted(list: &Expr) -> &Expr {
    match list.form() {
        Form::Call(Some(inner), "map", arguments) if arguments.len() == 2 => counted(inner),
        _ => list,
    }
}

/// The result of a call on constants, unless it reads the clock, makes something up or fails.
fn folded(name: &str, values: &[Term]) -> Option<Value> {
    if matches!(name, "random" | "time_now" | "time_now_utc" | "time_since" | "compare") {
        return None;
    }
    let known = values.iter().map(|value| value.as_constant().cloned()).collect::<Option<Value>>()?;
    let places: Vec<_> = (0..values.len()).map(|place| format!("@[{place}]")).collect();
    let call = Expression::parse(&format!("{name}({})", places.join(","))).ok()?;
    let result = call.search(&known, &Surroundings { now: jiff::Timestamp::UNIX_EPOCH, seed: || 0 }).ok()?;
    Some(result)
        .filter(|result| result.as_f64().is_none_or(f64::is_finite) && result.to_json_within(1 << 16).len() < 1 << 15)
}
