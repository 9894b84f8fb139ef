//! The fields that a program reads and the regular expressions in it, known without evaluating it.

use std::ops::Range;

use super::operators::Operator;
use super::signature::Type;
use super::tree::{Fold, Invocation, Kind, Loop, Node};
use super::{Global, Program, Val};
use crate::go::regex;
use crate::schema::typed::Typed;
use crate::value::Str;

/// Spans are in bytes of the program's text.
#[derive(Default)]
pub(crate) struct Inspection {
    pub(crate) result: Typed,
    pub(crate) reads: Vec<Read>,
    /// Each constant regular expression that does not compile: the function that takes it, and the cause.
    pub(crate) bad_regexes: Vec<(&'static str, String, Range<usize>)>,
}

/// A field that is read.
pub(crate) struct Read {
    pub(crate) owner: Typed,
    pub(crate) name: Str,
    pub(crate) span: Range<usize>,
    /// Whether it is inside an `exists` that is not negated, where one item is enough.
    pub(crate) seeks_one: bool,
}

impl Program {
    /// `globals` has a member for each global whose type is known.
    pub(crate) fn inspect(&self, globals: &Typed, variables: &[Typed]) -> Inspection {
        let found = Inspection::default();
        let mut inspector = Inspector {
            text: &self.text,
            globals,
            variables,
            locals: Vec::new(),
            is_negated: false,
            seeks_one: false,
            found,
        };
        let result = inspector.node(&self.root);
        Inspection { result, ..inspector.found }
    }
}

struct Inspector<'a> {
    text: &'a str,
    globals: &'a Typed,
    variables: &'a [Typed],
    /// Innermost last.
    locals: Vec<Typed>,
    is_negated: bool,
    seeks_one: bool,
    found: Inspection,
}

impl Inspector<'_> {
    fn node(&mut self, node: &Node) -> Typed {
        let known = |typed: Option<&Typed>| typed.cloned().unwrap_or_else(Typed::unknown);
        match &node.kind {
            Kind::Constant(_) => Typed::default(),
            Kind::Local(distance) => known(self.locals.iter().rev().nth(*distance)),
            Kind::Global(global) => self.globals.field(Global::name(*global)),
            Kind::Variable(index) => known(self.variables.get(*index)),
            Kind::Select(operand, fields) => {
                let (owner, mut rest) = (self.node(operand), operand.span.end..node.span.end);
                fields.iter().fold(owner, |owner, field| self.read(owner, &field.name, &mut rest))
            }
            Kind::Has(operand, name) => {
                let owner = self.node(operand);
                self.read(owner, name, &mut (operand.span.end..node.span.end));
                Typed::unknown()
            }
            Kind::Index { operands, .. } => {
                let [owner, key] = &**operands;
                let owner = self.node(owner);
                self.node(key);
                match &key.kind {
                    Kind::Constant(Val::String(name)) => self.read(owner, name, &mut key.span.clone()),
                    _ => owner.item(),
                }
            }
            Kind::Binary(Operator::Add, operands) | Kind::Fallback { operands, .. } => self.any_of(operands.iter()),
            Kind::Conditional(operands) => {
                let [condition, branches @ ..] = &**operands;
                self.node(condition);
                self.any_of(branches.iter())
            }
            Kind::List(items) => self.any_of(items.iter().map(|item| &item.value)).list(),
            Kind::Not(operand) => {
                self.is_negated = !self.is_negated;
                self.node(operand);
                self.is_negated = !self.is_negated;
                Typed::unknown()
            }
            Kind::Call(call) => self.call(call),
            Kind::Loop(each) => self.each(each),
            Kind::Bind(operands) | Kind::OptionalMap { operands, .. } => {
                let [value, body] = &**operands;
                let value = self.node(value);
                self.locals.push(value);
                let result = self.node(body);
                self.locals.pop();
                result
            }
            other => {
                self.any_of(other.operands().into_iter());
                Typed::unknown()
            }
        }
    }

    fn any_of<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>) -> Typed {
        Typed::union(nodes.map(|node| self.node(node)))
    }

    /// The name is looked for in `rest`, which then starts after it.
    fn read(&mut self, owner: Typed, name: &str, rest: &mut Range<usize>) -> Typed {
        let offset = self.text.get(rest.clone()).and_then(|text| text.find(name));
        let span = offset.map_or_else(|| rest.clone(), |offset| rest.start + offset..rest.start + offset + name.len());
        rest.start = span.end;
        // Kubernetes escapes a field that is a reserved word, as in `__namespace__`.
        let name = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name);
        let field = owner.field(name);
        self.found.reads.push(Read { owner, name: name.into(), span, seeks_one: self.seeks_one });
        field
    }

    fn call(&mut self, call: &Invocation) -> Typed {
        if let Some((pattern, span)) = call.constant_regex()
            && let Err(cause) = regex::cached(pattern)
        {
            self.found.bad_regexes.push((call.name, cause, span.clone()));
        }
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.node(argument)).collect();
        let Some(first) = arguments.into_iter().next() else { return Typed::unknown() };
        // It hides a type from the checker, but the value still has only the fields that it had.
        if call.name == "dyn" {
            return first;
        }
        let result =
            call.overloads().find_map(|it| wrapped(&it.result, content(it.parameters.first()?, first.clone())?));
        result.unwrap_or_else(Typed::unknown)
    }

    fn each(&mut self, each: &Loop) -> Typed {
        let (range, outer) = (self.node(&each.range), self.locals.len());
        self.locals.extend(each.binds_two.then(Typed::unknown).into_iter().chain([range.item()]));
        let sought_one = self.seeks_one;
        if outer == 0 {
            self.seeks_one = matches!(each.fold, Fold::Exists | Fold::ExistsOne) && !self.is_negated;
        }
        self.any_of(each.filter.iter());
        let body = self.node(&each.body);
        self.locals.truncate(outer);
        self.seeks_one = sought_one;
        match each.fold {
            Fold::Filter | Fold::SortBy => range.item().list(),
            Fold::List => body.list(),
            _ => Typed::unknown(),
        }
    }
}

/// What the type parameter in `declared` stands for, given a value of that type. `Typed` looks through optionals.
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
