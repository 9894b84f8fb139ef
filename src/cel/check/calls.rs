//! Checks operators and calls against their overloads.

use std::ops::Range;
use std::sync::OnceLock;

use super::dialect::implies_namespace;
use super::types::{BOOL, NULL, Ty, listed};
use super::{Checker, Inferred};
use crate::cel::Val;
use crate::cel::operators::Operator;
use crate::cel::signature::{self, Overload, Type};
use crate::cel::tree::{Invocation, Kind, Node};
use crate::schema::typed::Typed;

/// The signatures of an operator or a macro, which are read when it is first met.
macro_rules! overloads {
    ($($signature:literal),+) => {{
        static READ: OnceLock<Vec<Overload>> = OnceLock::new();
        READ.get_or_init(|| [$($signature),+].into_iter().filter_map(signature::overloads).flatten().collect()).as_slice()
    }};
}

fn signatures(operator: Operator) -> (&'static str, &'static [Overload]) {
    let equality = || overloads!("(T, T) -> bool");
    let product = || overloads!("(T, T) -> T where T: double|int|uint");
    let order = || {
        overloads!(
            "(bool, bool) -> bool",
            "(int|uint|double, int|uint|double) -> bool",
            "(T, T) -> bool where T: string|bytes|timestamp|duration"
        )
    };
    match operator {
        Operator::Add => (
            "+",
            overloads!(
                "(T, T) -> T where T: bytes|double|duration",
                "(duration, timestamp) -> timestamp",
                "(timestamp, duration) -> timestamp",
                "(T, T) -> T where T: int|list<V>|string|uint"
            ),
        ),
        Operator::Subtract => (
            "-",
            overloads!(
                "(T, T) -> T where T: double|duration|int",
                "(timestamp, duration) -> timestamp",
                "(timestamp, timestamp) -> duration",
                "(uint, uint) -> uint"
            ),
        ),
        Operator::Multiply => ("*", product()),
        Operator::Divide => ("/", product()),
        Operator::Remainder => ("%", overloads!("(T, T) -> T where T: int|uint")),
        Operator::Equal => ("==", equality()),
        Operator::NotEqual => ("!=", equality()),
        Operator::Less => ("<", order()),
        Operator::LessOrEqual => ("<=", order()),
        Operator::Greater => (">", order()),
        Operator::GreaterOrEqual => (">=", order()),
        Operator::In => ("in", overloads!("(K, list<K>|map<K, V>) -> bool")),
    }
}

pub(super) fn sorting() -> &'static [Overload] {
    overloads!("(list<V>, list<T>) -> list<V> where T: int|uint|double|bool|duration|timestamp|string|bytes")
}

/// A use of an operator or a function, as a message names it.
struct Use<'a> {
    name: &'a str,
    /// For a method, the first value is the receiver.
    is_method: bool,
    /// The name is sought within it.
    within: Range<usize>,
}

impl<'a> Use<'a> {
    fn between(name: &'a str, left: &Node, right: &Node) -> Self {
        Self { name, is_method: false, within: left.span.end..right.span.start }
    }

    fn misfit(&self, types: &[Ty]) -> String {
        let name = if self.name == "[" { "[]" } else { self.name };
        match types {
            [receiver] if self.is_method => format!("`{name}` cannot be called on `{receiver}`"),
            [receiver, rest @ ..] if self.is_method => {
                format!("`{name}` cannot be called on `{receiver}` with `({})`", listed(rest))
            }
            _ => format!("`{name}` does not take `({})`", listed(types)),
        }
    }
}

impl Checker<'_> {
    /// The type of the result. The schemas' types are tried too, unless a cluster refuses the use anyway.
    fn apply<'o>(
        &mut self,
        usage: &Use<'_>,
        overloads: impl Iterator<Item = &'o Overload> + Clone,
        values: &[Inferred],
        help: impl FnOnce() -> Option<String>,
    ) -> Option<Ty> {
        let types = Vec::from_iter(values.iter().map(|value| value.ty.clone()));
        let Some(result) = self.inference.resolve(overloads.clone(), &types) else {
            let message = usage.misfit(&Vec::from_iter(types.iter().map(|ty| self.inference.settled(ty))));
            self.refuse(message, &self.find(usage.name, usage.within.clone()), help());
            return None;
        };
        if values.iter().any(|value| value.known.shape().is_some()) {
            let refine = |value: &Inferred| self.refined(value).unwrap_or_else(|| self.inference.settled(&value.ty));
            let refined = Vec::from_iter(values.iter().map(refine));
            // Schemas do not show that a field may be null, that `dyn` may hide an optional, or what an `Object{}` fits.
            let is_moot = refined.iter().any(|ty| *ty == NULL || ty.content().is_some() || ty.holds_object())
                || overloads.clone().all(|overload| overload.parameters.iter().any(Type::holds_optional));
            if !is_moot && self.inference.resolve(overloads, &refined).is_none() {
                self.doubt(usage.misfit(&refined), &self.find(usage.name, usage.within.clone()));
            }
        }
        Some(result)
    }

    pub(super) fn negate(&mut self, operand: &Node, span: &Range<usize>) -> Inferred {
        let (usage, values) = (Use { name: "-", is_method: false, within: span.clone() }, [self.node(operand)]);
        let ty = self.apply(&usage, overloads!("(T) -> T where T: double|int").iter(), &values, || None);
        Inferred::of(ty.unwrap_or(Ty::Unsure))
    }

    pub(super) fn binary(&mut self, operator: Operator, [left, right]: &[Node; 2]) -> Inferred {
        let ((symbol, overloads), values) = (signatures(operator), [self.node(left), self.node(right)]);
        let help = || {
            Some(
                match operator {
                    _ if values.iter().any(|value| value.ty.content().is_some()) => {
                        "unwrap the optional with `orValue`"
                    }
                    _ if values.iter().any(|value| value.ty == NULL) => {
                        "test a field with `has`, or wrap the other side in `dyn(...)`"
                    }
                    Operator::In => {
                        "`in` looks among the items of a list or the keys of a map, which must have that type"
                    }
                    _ => "convert one side, as with `int(...)`, `double(...)` or `string(...)`",
                }
                .to_owned(),
            )
        };
        let ty = self.apply(&Use::between(symbol, left, right), overloads.iter(), &values, help);
        let known = if operator == Operator::Add { self.any_of(&values) } else { Typed::unknown() };
        Inferred { ty: ty.unwrap_or(Ty::Unsure), known }
    }

    pub(super) fn index(&mut self, [container, key]: &[Node; 2], is_optional: bool) -> Inferred {
        let overloads = match is_optional {
            true => overloads!(
                "(list<V>|optional<list<V>>, int) -> optional<V>",
                "(map<K, V>|optional<map<K, V>>, K) -> optional<V>"
            ),
            false => overloads!(
                "(list<V>, int) -> V",
                "(map<K, V>, K) -> V",
                "(optional<list<V>>, int) -> optional<V>",
                "(optional<map<K, V>>, K) -> optional<V>"
            ),
        };
        let (owner, index) = (self.node(container), self.node(key));
        let (known, owner) = match &key.kind {
            // A field that the owner lacks is reported as a read, and not again for its type.
            Kind::Constant(Val::String(name)) => (self.read(owner.known, name, &key.span), Inferred::of(owner.ty)),
            _ => (owner.known.item(), owner),
        };
        let help = || Some("a list takes an int, a map takes a key, and a struct's field follows a dot".to_owned());
        let ty = self.apply(&Use::between("[", container, key), overloads.iter(), &[owner, index], help);
        Inferred { ty: ty.unwrap_or(Ty::Unsure), known }
    }

    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Node; 3]) -> Inferred {
        self.condition(condition, "the condition before `?`");
        let values = [self.node(then), self.node(otherwise)];
        let ty = self.either(values.each_ref().map(|value| value.ty.clone())).unwrap_or_else(|[one, other]| {
            let message = format!("the branches of `? :` have different types, `{one}` and `{other}`");
            let help = "give both the same type, or wrap one in `dyn(...)`";
            self.refuse(message, &self.find("?", condition.span.end..then.span.start), Some(help.into())).ty
        });
        Inferred { ty, known: self.any_of(&values) }
    }

    /// The type that covers both, or else the two.
    pub(super) fn either(&mut self, types: [Ty; 2]) -> Result<Ty, [Ty; 2]> {
        let found = self.inference.resolve(overloads!("(T, T) -> T").iter(), &types);
        found.ok_or_else(|| types.map(|ty| self.inference.settled(&ty)))
    }

    pub(super) fn fallback(&mut self, [first, second]: &[Node; 2], unwraps: bool) -> Inferred {
        let values = [self.node(first), self.node(second)];
        let (name, overloads) = match unwraps {
            true => ("orValue", overloads!("(optional<T>, T) -> T")),
            false => ("or", overloads!("(optional<T>, optional<T>) -> optional<T>")),
        };
        let ty = if unwraps && self.setting.dialect.has_loose_fallback() {
            // Kyverno 1.19 makes the result `dyn`, where earlier versions give it the type of the default.
            let strict = self.inference.resolve(overloads.iter(), &values.each_ref().map(|value| value.ty.clone()));
            strict.filter(|ty| *ty == Ty::Dyn)
        } else {
            let usage = Use { is_method: true, ..Use::between(name, first, second) };
            let help = || Some("call it on an optional such as `a.?b`, with a default of the same type".to_owned());
            self.apply(&usage, overloads.iter(), &values, help)
        };
        Inferred { ty: ty.unwrap_or(Ty::Unsure), known: self.any_of(&values) }
    }

    pub(super) fn call(&mut self, call: &Invocation, node: &Node) -> Inferred {
        let outer = (call.name == "format").then(|| self.formatted.replace(Default::default()));
        let values = Vec::from_iter(call.arguments.iter().map(|argument| self.node(argument)));
        let formatted = outer.and_then(|outer| std::mem::replace(&mut self.formatted, outer));
        let (dialect, count) = (self.setting.dialect, values.len());
        let offered = call.functions.iter().flat_map(|function| {
            let is_offered = move |one: &&Overload| one.takes(call.is_method, count) && dialect.has(function, one);
            function.overloads().iter().filter(is_offered)
        });
        if offered.clone().next().is_none() {
            return self.lacks(call.name, &call.span);
        }
        let is_cluster_wide = self.setting.is_cluster_wide;
        let offered = offered
            .filter(|one| !(is_cluster_wide && call.functions.iter().any(|function| implies_namespace(function, one))));
        if offered.clone().next().is_none() {
            let message = format!("only a namespaced policy may call `{}` without a namespace", call.name);
            return self.refuse(message, &call.span, Some("give the namespace, or `''` for none".into()));
        }
        // cel-go declares this conversion, which always fails.
        let undefined = if call.name == "duration" { overloads!("(int) -> duration") } else { &[] };
        let help = || {
            let signatures = Vec::from_iter(call.functions.iter().flat_map(|function| function.signatures).copied());
            Some(format!("call it as `{}`", signatures.join("` or `")))
        };
        let usage = Use { name: call.name, is_method: call.is_method, within: call.span.clone() };
        let Some(ty) = self.apply(&usage, offered.chain(undefined), &values, help) else { return Inferred::unsure() };
        self.constant_arguments(call, node, formatted.as_ref());
        // These are macros, whose result depends on their arguments in ways that a signature does not tell.
        let ty = if ty == Ty::Dyn && matches!(call.name, "math.greatest" | "math.least") { Ty::Unsure } else { ty };
        let known = values.into_iter().next().filter(|first| first.known.has_schema()).and_then(|first| {
            // `dyn` hides a type, but the value still has only the fields that it had.
            let hidden = (call.name == "dyn").then(|| first.known.clone().blurred());
            let passed = |one: &Overload| wrapped(&one.result, content(one.parameters.first()?, first.known.clone())?);
            hidden.or_else(|| call.overloads().find_map(passed))
        });
        Inferred { known: known.filter(|_| ty != BOOL).unwrap_or_else(Typed::unknown), ty }
    }
}

/// What the type parameter in `declared` stands for, given a value of that type.
fn content(declared: &Type, value: Typed) -> Option<Typed> {
    match declared {
        Type::Parameter(_) => Some(value),
        Type::Named("optional", inner) => content(inner.first()?, value),
        Type::Named("list", inner) => match inner.first()? {
            Type::Named("list", inner) => content(inner.first()?, value.flattened().item()),
            inner => content(inner, value.item()),
        },
        _ => None,
    }
}

/// The type `declared`, with `content` for its type parameter.
fn wrapped(declared: &Type, content: Typed) -> Option<Typed> {
    match declared {
        Type::Parameter(_) => Some(content),
        Type::Named("optional", inner) => wrapped(inner.first()?, content),
        Type::Named("list", inner) => Some(wrapped(inner.first()?, content)?.list()),
        _ => None,
    }
}
