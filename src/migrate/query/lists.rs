//! Projections, flattening, indices and literals.

use super::logic::{family, is_dyn};
use super::{Compiler, size, to_dyn};
use crate::cel::{Brackets, Expr, Form, Item, is_identifier};
use crate::jmespath::ast::Node;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::schema::Shape;
use crate::value::{Map, Value};

impl Compiler<'_, '_> {
    /// `node[]`, without the nulls of a multi-select.
    pub(super) fn flatten(&self, node: &Node) -> Converted<Term> {
        match node {
            Node::Child(left, right) if matches!(**right, Node::List(_)) => {
                self.chain(left, right, &|inner| inner.flatten(right))
            }
            Node::List(items) => self.selection(&|inner| {
                let parts = items.iter().map(|item| inner.value(item)).collect::<Converted<Vec<_>>>()?;
                let is_containers = |item: &Node| matches!(item, Node::Field(key) if key.ends_with("ontainers"));
                let is_named = items.len() > 1 && items.iter().all(is_containers);
                let name = if items.len() == 3 { "allContainers" } else { "containers" };
                Ok(if is_named { self.scope.declare(name, sum(&parts)) } else { sum(&parts) })
            }),
            _ => self.then(&self.value(node)?, &|list| Ok(flattened(list))),
        }
    }

    pub(super) fn project(&self, list: &Node, filter: Option<&Node>, each: &Node) -> Converted<Term> {
        let items = if filter.is_some() { self.null_on_failure(&|| self.value(list))? } else { self.value(list)? };
        let may_hold_null = matches!(list, Node::Flatten(inner) if ends_in_selection(inner));
        if may_hold_null && self.gives_value_on_null(each) {
            return Err(Refusal::new("a projection makes a value from the missing parts of a multi-select"));
        }
        self.then(&items, &|items| {
            if !may_be(items, Shape::List) {
                return Ok(Term::null());
            }
            let (item, scope) = self.local(items);
            self.collect(&without_nulls(items), &item.expr, &self.on(&item, &scope), filter, each)
        })
    }

    pub(super) fn project_values(&self, object: &Node, each: &Node) -> Converted<Term> {
        if self.gives_value_on_null(each) {
            return Err(Refusal::new("a `*` projection makes a value from null, which depends on a quirk of Kyverno"));
        }
        self.then(&self.null_on_failure(&|| self.value(object))?, &|map| {
            if !may_be(map, Shape::Map) {
                return Ok(Term::null());
            }
            let (key, scope) = self.scope.local("key", Sort::Scalar(Shape::String));
            let entry = entry(map, &key.expr);
            self.collect(map, &key.expr, &self.on(&entry, &scope), None, each)
        })
    }

    fn gives_value_on_null(&self, each: &Node) -> bool {
        let result = self.guarded(&|| self.on(&Term::null(), &self.scope).value(each));
        result.is_ok_and(|(term, needs)| !term.is_null() && needs.as_bool() != Some(false))
    }

    /// The values of `each` that are not null, where `inner` reads the item that `local` names.
    fn collect(
        &self,
        range: &Term,
        local: &Expr,
        inner: &Compiler<'_, '_>,
        filter: Option<&Node>,
        each: &Node,
    ) -> Converted<Term> {
        let (value, needs) = self.guarded(&|| {
            let is_kept = filter.map_or(Ok(true.into()), |filter| inner.test(filter))?;
            Ok(inner.only_if(&is_kept, &|| inner.value(each))?.when(&is_kept))
        })?;
        self.need(range.expr.each("all", local, &needs));
        if value.is_null() {
            return Ok(Term::constant(&Vec::new().into()));
        }
        let kept = range.expr.each("filter", local, &value.is_present());
        Ok(Term::certain(kept.each("map", local, &value.present().expr), value.sort.list()))
    }
}

fn ends_in_selection(node: &Node) -> bool {
    match node {
        Node::Child(_, right) => ends_in_selection(right),
        _ => matches!(node, Node::List(_)),
    }
}

fn may_be(term: &Term, wanted: Shape) -> bool {
    term.shape() == Shape::Any || family(term.shape()) == Some(wanted)
}

/// `map[key]`, for a key that it has.
pub(super) fn entry(map: &Term, key: &Expr) -> Term {
    Term::certain(Form::Index(map.expr.clone(), key.clone(), false).into(), map.sort.entry())
}

/// Only a list that a query or a policy spells out holds nulls.
fn without_nulls(list: &Term) -> Term {
    let null = Expr::from(&Value::Null);
    let is_null = |item: &Item| match item.value.form() {
        Form::Call(None, "dyn", inner) => inner.iter().any(|inner| is_or_null(inner, &null)),
        _ => is_or_null(&item.value, &null),
    };
    if !list
        .expr
        .holds(&|part| matches!(part.form(), Form::Collection(Brackets::List, items) if items.iter().any(is_null)))
    {
        return list.clone();
    }
    let item = Expr::name("item");
    Term::certain(list.expr.each("filter", &item, &to_dyn(&item).infix("!=", &null)), list.sort.item().list())
}

fn is_or_null(expr: &Expr, null: &Expr) -> bool {
    match expr.form() {
        Form::Call(_, "orValue", fallback) => fallback.iter().any(|own| is_or_null(own, null)),
        Form::Conditional([.., otherwise]) => is_or_null(otherwise, null),
        _ => expr == null || *expr == to_dyn(null),
    }
}

fn flattened(list: &Term) -> Term {
    let item = list.sort.item();
    match item.shape() {
        _ if !may_be(list, Shape::List) => Term::null(),
        Shape::List => Term::certain(list.expr.method("flatten", &[]), item.item().list()),
        Shape::Any => Term::certain(list.expr.method("flatten", &[1.into()]), Sort::Unknown.list()),
        _ => list.clone(),
    }
}

/// The items of those `parts` that are lists, and the others themselves.
pub(in crate::migrate) fn sum(parts: &[Term]) -> Term {
    let none = Expr::list(&[]);
    let lists = parts.iter().filter(|part| !part.is_null()).map(|part| {
        let lone = Expr::list(&[part.present().expr]);
        let list = match part.shape() {
            Shape::List => part.clone(),
            Shape::Any => {
                Term::certain(Expr::list(&[part.or(&none)]).method("flatten", &[1.into()]), Sort::Unknown.list())
            }
            _ => Term::certain(lone, part.sort.list()).when(&part.is_present()),
        };
        Term::certain(list.or(&none), list.sort.item().list())
    });
    let add = |left: Term, right: Term| {
        Term::certain(left.expr.infix("+", &super::logic::beside(&left, &right)), left.sort.joined(&right.sort))
    };
    lists.reduce(add).unwrap_or_else(|| Term::constant(&Vec::new().into()))
}

pub(super) fn index(list: &Term, index: i64) -> Term {
    if !may_be(list, Shape::List) {
        return Term::null();
    }
    let items = list.present().expr;
    if index == 0
        && matches!(items.form(), Form::Call(_, "split", arguments) if arguments.iter().all(|it| !it.literal().is_none_or(|it| it.text().is_empty())))
    {
        return Term::certain(Form::Index(items, 0.into(), false).into(), list.sort.item()).when(&list.is_present());
    }
    match index {
        0.. => list.step(&index.into(), list.sort.item()),
        _ => list
            .step(&size(&items).infix("-", &index.saturating_neg().into()), list.sort.item())
            .when(&list.is_present()),
    }
}

pub(super) fn slice(list: &Term, &[start, stop, step]: &[Option<i64>; 3]) -> Converted<Term> {
    let length = size(&list.expr);
    let edge = |bound: i64| match bound {
        0 => 0.into(),
        1.. => Expr::call("math.least", &[bound.into(), length.clone()]),
        _ => Expr::call("math.greatest", &[length.infix("-", &bound.saturating_neg().into()), 0.into()]),
    };
    let expr = match (start, stop, step.unwrap_or(1)) {
        _ if !may_be(list, Shape::List) => return Ok(Term::null()),
        (None, None, -1) => list.expr.method("reverse", &[]),
        (_, _, 1) => {
            let (low, high) = (edge(start.unwrap_or(0)), stop.map_or(length.clone(), edge));
            let may_cross = start.is_some_and(|start| start != 0) && stop.is_some();
            let low = if may_cross { Expr::call("math.least", &[low, high.clone()]) } else { low };
            list.expr.method("slice", &[low, high])
        }
        _ => return Err(Refusal::new("CEL has no slice with a step")),
    };
    Ok(Term::certain(expr, list.sort.item().list()))
}

/// The values as items of one literal, which must all have the same type.
fn uniform(values: &[&Term]) -> Vec<Expr> {
    let is_string = |term: &&Term| match term.expr.form() {
        Form::Literal(value) => value.as_str().is_some(),
        Form::Infix("+", parts) => parts.iter().any(|part| part.literal().is_some_and(|it| it.as_str().is_some())),
        _ => false,
    };
    let is_alike = values.len() == 1 || values.iter().all(is_string);
    let item = |term: &&Term| {
        let expr = term.or_null();
        if is_alike || is_dyn(&expr) { expr } else { to_dyn(&expr) }
    };
    values.iter().map(item).collect()
}

fn shared_sort(values: &[&Term]) -> Sort {
    let sorts = values.iter().map(|term| if term.is_optional { Sort::Unknown } else { term.sort.general() });
    sorts.reduce(|left, right| left.joined(&right)).unwrap_or(Sort::Unknown)
}

pub(in crate::migrate) fn list_of(items: &[Term]) -> Term {
    if let Some(known) = items.iter().map(|item| item.as_constant().cloned()).collect::<Option<Value>>() {
        return Term::constant(&known);
    }
    let items: Vec<_> = items.iter().collect();
    Term::certain(Expr::list(&uniform(&items)), shared_sort(&items).list())
}

pub(in crate::migrate) fn map_of(entries: &[(Term, Term)]) -> Term {
    let known = |(key, item): &(Term, Term)| Some((key.as_constant()?.text().into(), item.as_constant()?.clone()));
    if let Some(known) = entries.iter().map(known).collect::<Option<Map>>() {
        return Term::constant(&known.into());
    }
    let values: Vec<_> = entries.iter().map(|(_, value)| value).collect();
    let key = |key: &Term| {
        if key.as_constant().is_some() { key.expr.clone() } else { Expr::call("string", &[key.present().expr]) }
    };
    let item = |((own, _), value): (&(Term, Term), Expr)| Item { key: Some(key(own)), value, is_optional: false };
    let expr = Form::Collection(Brackets::Map, entries.iter().zip(uniform(&values)).map(item).collect()).into();
    match entries
        .iter()
        .map(|(key, value)| Some((key.as_constant()?.text(), value.clone())))
        .collect::<Option<Vec<_>>>()
    {
        Some(members) => Term::record(expr, &members),
        None => Term::certain(expr, Sort::Map(shared_sort(&values).into())),
    }
}

/// What a person would call an item of `list`.
pub(in crate::migrate) fn item_name(list: &Expr) -> String {
    match list.form() {
        Form::Field(_, key, _) if key.ends_with("ontainers") => "container".into(),
        Form::Field(_, key, _) if is_identifier(key) => {
            let key = key.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let endings = [("ies", "y"), ("sses", "ss"), ("uses", "us"), ("ss", ""), ("s", "")];
            let name =
                endings.iter().find_map(|(plural, singular)| Some([key.strip_suffix(plural)?, singular].concat()));
            name.filter(|name| is_identifier(name) && name.len() < 20 && !key.ends_with("ss"))
                .unwrap_or_else(|| "item".into())
        }
        Form::Call(Some(_), "map", arguments) if let [local, body] = &arguments[..] => {
            if local == body {
                "key".into()
            } else {
                item_name(body)
            }
        }
        Form::Call(Some(inner), ..) | Form::Conditional([_, inner, _]) => item_name(inner),
        Form::Infix(_, parts) if let Some(last) = parts.last() => item_name(last),
        Form::Collection(_, items) if let [only] = &items[..] => item_name(&only.value),
        _ => "item".into(),
    }
}
