//! The operations of a JSON Patch, with the conditions and loops around them.

use crate::cel::{Brackets, Expr, Form, Item};
use crate::migrate::term::Term;
use crate::value::{Str, Value};

/// The tokens of a JSON Pointer, as escaped text.
pub(super) type Pointer = Vec<Expr>;

#[derive(Clone, PartialEq)]
pub(super) enum Step {
    Operation { name: &'static str, path: Pointer, from: Option<Pointer>, value: Option<Expr> },
    When(Expr, Vec<Step>),
    Each(Loop, Vec<Step>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Loop {
    pub(super) list: Expr,
    pub(super) index: Expr,
    pub(super) element: Expr,
    pub(super) guard: Expr,
    pub(super) is_descending: bool,
}

impl Loop {
    pub(super) fn is_read_by(&self, expr: &Expr) -> bool {
        reads(expr, &self.element) || reads(expr, &self.index)
    }

    /// Whether some element passes the guard and meets `condition`.
    pub(super) fn some(&self, condition: &Expr) -> Expr {
        let body = Expr::all(&[self.guard.clone(), condition.clone()]);
        if reads(&body, &self.index) {
            self.list.method("exists", &[self.index.clone(), self.element.clone(), body])
        } else if reads(&body, &self.element) {
            self.list.each("exists", &self.element, &body)
        } else {
            Expr::all(&[size(&self.list).infix(">", &0.into()), body])
        }
    }

    /// `body` for each element that passes the guard, in the order of the list.
    pub(super) fn collect(&self, body: &Expr) -> Expr {
        let has_index = reads(body, &self.index) || reads(&self.guard, &self.index);
        if !has_index && *body == self.element {
            return self.list.each("filter", &self.element, &self.guard);
        }
        let mut arguments = Vec::from_iter(has_index.then(|| self.index.clone()));
        arguments.push(self.element.clone());
        arguments.extend(Some(self.guard.clone()).filter(|guard| guard.as_bool() != Some(true)));
        arguments.push(body.clone());
        self.list.method(if has_index { "transformList" } else { "map" }, &arguments)
    }
}

/// Whether nested `loops` reach an element that meets `condition`.
pub(super) fn some(loops: &[Loop], condition: &Expr) -> Expr {
    loops.iter().rfold(condition.clone(), |inner, each| each.some(&inner))
}

/// `steps` inside nested `loops`.
pub(super) fn repeated(loops: &[Loop], steps: Vec<Step>) -> Vec<Step> {
    loops
        .iter()
        .rfold(steps, |inner, each| if inner.is_empty() { inner } else { vec![Step::Each(each.clone(), inner)] })
}

pub(super) fn when(condition: &Expr, steps: Vec<Step>) -> Vec<Step> {
    match (condition.as_bool(), steps.as_slice()) {
        (Some(false), _) | (_, []) => Vec::new(),
        (Some(true), _) => steps,
        (_, [Step::When(inner, steps)]) => {
            vec![Step::When(Expr::all(&[condition.clone(), inner.clone()]), steps.clone())]
        }
        _ => vec![Step::When(condition.clone(), steps)],
    }
}

pub(super) fn add(path: &[Expr], value: Expr) -> Vec<Step> {
    vec![Step::Operation { name: "add", path: path.to_vec(), from: None, value: Some(value) }]
}

pub(super) fn remove(path: &[Expr]) -> Vec<Step> {
    vec![Step::Operation { name: "remove", path: path.to_vec(), from: None, value: None }]
}

pub(super) fn reads(expr: &Expr, name: &Expr) -> bool {
    expr.holds(&|part| part == name)
}

pub(super) fn size(list: &Expr) -> Expr {
    Expr::call("size", std::slice::from_ref(list))
}

pub(super) fn collection(brackets: Brackets, entries: &[(Expr, Expr)]) -> Expr {
    let item = |(key, value): &(Expr, Expr)| Item { key: Some(key.clone()), value: value.clone(), is_optional: false };
    Form::Collection(brackets, entries.iter().map(item).collect()).into()
}

pub(super) fn constant_text(expr: &Expr) -> Option<&str> {
    expr.literal().and_then(Value::as_str)
}

/// The token for the key of a map.
pub(super) fn escaped(key: &Expr) -> Expr {
    match constant_text(key) {
        Some(text) => Expr::text(&text.replace('~', "~0").replace('/', "~1")),
        None => Expr::call("jsonpatch.escapeKey", std::slice::from_ref(key)),
    }
}

/// The value under a key that may be computed.
pub(super) fn member(parent: &Term, key: &Expr) -> Term {
    match constant_text(key) {
        Some("metadata") if matches!(parent.expr.form(), Form::Name(name) if name == "object" || name == "target") => {
            Term::certain(parent.expr.field("metadata"), parent.sort.field("metadata").0)
        }
        // A patch creates the `spec` that a partial manifest lacks. Only a Pod is taken to have one.
        Some("spec")
            if matches!(parent.expr.form(), Form::Name(_)) && !parent.sort.field("spec").0.field("containers").1 =>
        {
            Term { expr: parent.expr.optional_field("spec"), is_optional: true, sort: parent.sort.field("spec").0 }
        }
        Some(key) => parent.key(key),
        None if parent.as_constant() == Some(&Value::Null) => parent.clone(),
        None => Term {
            expr: Form::Index(parent.expr.clone(), key.clone(), true).into(),
            is_optional: true,
            sort: parent.sort.field("").0,
        },
    }
}

/// The keys that lead from a name to `expr`, the name included, through what leaves a list as it is.
pub(super) fn route(expr: &Expr) -> Option<Vec<Str>> {
    match expr.form() {
        Form::Name(name) => Some(vec![name.clone()]),
        Form::Field(parent, key, _) => Some([route(parent)?, vec![key.clone()]].concat()),
        Form::Call(Some(list), "orValue", fallback) if *fallback == [Expr::list(&[])] => route(list),
        Form::Call(Some(list), "value" | "flatten", _) => match list.form() {
            Form::Collection(Brackets::List, items) if let [only] = items.as_slice() => route(&only.value),
            _ => route(list),
        },
        _ => None,
    }
}

pub(super) fn is_same_list(left: &Expr, right: &Expr) -> bool {
    route(left).is_some_and(|own| Some(own) == route(right))
}

pub(super) fn replaced(expr: &Expr, old: &Expr, new: &Expr) -> Expr {
    if expr == old { new.clone() } else { expr.with_operands(&mut |operand| replaced(operand, old, new)) }
}

/// The sum of `parts`, in which neighbouring texts are joined.
pub(super) fn sum(parts: &[Expr]) -> Option<Expr> {
    let mut joined: Vec<Expr> = Vec::new();
    for part in parts {
        match (joined.last().and_then(constant_text), constant_text(part)) {
            (Some(before), Some(after)) => {
                let both = Expr::text(&[before, after].concat());
                joined.pop();
                joined.push(both);
            }
            _ => joined.push(part.clone()),
        }
    }
    if joined.len() > 1 { Some(Form::Infix("+", joined).into()) } else { joined.pop() }
}

fn spelt(pointer: &[Expr]) -> Expr {
    let parts = pointer.iter().flat_map(|token| match token.form() {
        Form::Infix("+", parts) => [&[Expr::text("/")], parts.as_slice()].concat(),
        _ => vec![Expr::text("/"), token.clone()],
    });
    sum(&parts.collect::<Vec<_>>()).unwrap_or_else(|| Expr::text(""))
}

/// For each path that `steps` change, the keys that it starts with.
pub(super) fn written(steps: &[Step], found: &mut Vec<Vec<Str>>) {
    let key = |token: &Expr| Some(constant_text(token)?.replace("~1", "/").replace("~0", "~").into());
    for step in steps {
        match step {
            Step::Operation { path, from, .. } => {
                found.extend(from.iter().chain([path]).map(|pointer| pointer.iter().map_while(key).collect()));
            }
            Step::When(_, inner) | Step::Each(_, inner) => written(inner, found),
        }
    }
}

/// The list of `JSONPatch{}`.
pub(super) fn expression(steps: &[Step]) -> Expr {
    let (mut parts, mut plain) = (Vec::new(), Vec::new());
    for step in steps {
        let part = match step {
            Step::Operation { name, path, from, value } => {
                let fields = [
                    ("op", Some(Expr::text(name))),
                    ("from", from.as_deref().map(spelt)),
                    ("path", Some(spelt(path))),
                    ("value", value.clone()),
                ];
                let given = fields.into_iter().filter_map(|(key, value)| Some((Expr::text(key), value?)));
                plain.push(collection(Brackets::Object("JSONPatch".into()), &given.collect::<Vec<_>>()));
                continue;
            }
            Step::When(condition, inner) => match condition.form() {
                Form::Not(opposite) => opposite.choose(&Expr::list(&[]), &expression(inner)),
                _ => condition.choose(&expression(inner), &Expr::list(&[])),
            },
            Step::Each(each, inner) => looped(each, inner),
        };
        if !plain.is_empty() {
            parts.push(Expr::list(&std::mem::take(&mut plain)));
        }
        parts.push(part);
    }
    parts.extend((!plain.is_empty()).then(|| Expr::list(&plain)));
    sum(&parts).unwrap_or_else(|| Expr::list(&[]))
}

fn looped(each: &Loop, steps: &[Step]) -> Expr {
    if let [Step::When(condition, inner)] = steps {
        return looped(&Loop { guard: Expr::all(&[each.guard.clone(), condition.clone()]), ..each.clone() }, inner);
    }
    let body = expression(steps);
    let sole = match body.form() {
        Form::Collection(Brackets::List, items) if items.len() == 1 => items.first(),
        _ => None,
    };
    let all = each.collect(sole.map_or(&body, |item| &item.value));
    let all = if each.is_descending { all.method("reverse", &[]) } else { all };
    if sole.is_some() { all } else { all.method("flatten", &[]) }
}
