//! Turns the parser's tree into ours: resolves names and folds constants.

mod calls;

#[cfg(test)]
pub(super) use calls::macros;

use std::ops::Range;

pub(super) use calls::most_bound;

use super::cost::Budget;
use super::evaluate::Evaluator;
use super::syntax::{Form, Item, Tree, Word};
use super::tree::{Element, Kind, Node, Selection};
use super::{Activation, CompileError, Environment, Error, Global, Host, Program, Val, protobuf, registry};
use crate::source::Help;
use crate::source::spelling::did_you_mean;
use crate::value::Str;

const VARIABLES: &str = "variables";
const DECLARE: &str = "declare it in `variables`, above its first use";

type Compiled<T = Kind> = Result<T, CompileError>;

struct Compiler<'a> {
    environment: &'a Environment<'a>,
    /// Innermost last.
    locals: Vec<&'a str>,
    folder: Evaluator<'static>,
    remarks: Remarks,
}

/// The faults that do not end the compilation.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) unknown: Vec<CompileError>,
    pub(super) liberties: Vec<CompileError>,
}

pub(super) fn compile(tree: &Tree<'_>, environment: &Environment<'_>) -> Compiled<(Node, Remarks)> {
    let folder = Evaluator { activation: &Nothing, budget: Budget::small() };
    let mut compiler = Compiler { environment, locals: Vec::new(), folder, remarks: Remarks::default() };
    Ok((compiler.node(tree)?, compiler.remarks))
}

/// For a node whose operands are constants.
pub(super) fn constant_value(node: &Node) -> Result<Val, Error> {
    Evaluator { activation: &Nothing, budget: Budget::full() }.value(node, None)
}

impl<'a> Compiler<'a> {
    fn node(&mut self, tree: &'a Tree<'a>) -> Compiled<Node> {
        let kind = match &tree.form {
            Form::Constant(value) => Kind::Constant(value.clone()),
            Form::Name { name, is_rooted } => self.identifier(name, *is_rooted, tree.span.clone())?,
            Form::Select { .. }
                if let Some(kind) = self.qualified_name(tree).and_then(|name| constant_named(&name)) =>
            {
                kind
            }
            Form::Select { operand, field, is_optional } => self.select(operand, field, *is_optional)?,
            Form::Index { operands, is_optional } => self.index(operands, *is_optional)?,
            Form::Call { target, name, arguments } => self.call(target.as_deref(), name, arguments)?,
            Form::Not(operand) => Kind::Not(self.node(operand)?.into()),
            Form::Negate(operand) => Kind::Negate(self.node(operand)?.into()),
            Form::Binary(operator, operands) => {
                let [left, right] = &**operands;
                Kind::Binary(*operator, Box::new([self.node(left)?, self.node(right)?]))
            }
            Form::Logic { decisive, terms } => Kind::Logic { decisive: *decisive, terms: self.nodes(terms)? },
            Form::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                Kind::Conditional(Box::new([self.node(condition)?, self.node(then)?, self.node(otherwise)?]))
            }
            Form::List(items) => Kind::List(items.iter().map(|item| self.element(item)).collect::<Compiled<_>>()?),
            Form::Map(entries) => self.map(entries)?,
            Form::Object(name, span, entries) => self.object(name, span.clone(), entries)?,
        };
        Ok(self.fold(Node::new(kind, tree.span.clone())))
    }

    fn nodes(&mut self, trees: &'a [Tree<'a>]) -> Compiled<Vec<Node>> {
        // Collecting results would make room for four, and most calls have one argument.
        let mut nodes = Vec::with_capacity(trees.len());
        for tree in trees {
            nodes.push(self.node(tree)?);
        }
        Ok(nodes)
    }

    /// A constant that fails is left to fail when it is evaluated, where the error may be absorbed.
    fn fold(&self, node: Node) -> Node {
        match node.kind.can_fold().then(|| self.folder.value(&node, None)) {
            Some(Ok(value)) => Node { kind: Kind::Constant(value), span: node.span, folded: Some(node.kind.into()) },
            _ => node,
        }
    }

    /// `advice` is the help in a policy, if the error has none.
    fn unknown(&mut self, error: CompileError, advice: Option<&str>, operands: Vec<Node>) -> Kind {
        let CompileError { message, help, .. } = &error;
        let cause =
            Error::failed(help.as_ref().map_or_else(|| message.clone(), |help| format!("{message}; {}", help.text)));
        if self.environment.is_strict {
            self.remarks.unknown.push(advice.into_iter().fold(error, CompileError::or_help));
        }
        Kind::Fail(cause.into(), operands)
    }

    fn identifier(&mut self, name: &str, is_rooted: bool, span: Range<usize>) -> Compiled {
        if let Some(distance) = self.locals.iter().rev().position(|local| *local == name).filter(|_| !is_rooted) {
            return Ok(Kind::Local(distance));
        }
        let Environment { globals, variables, .. } = self.environment;
        if let Some(global) = globals.iter().find(|global| global.name() == name) {
            return Ok(Kind::Global(*global));
        }
        if name == VARIABLES {
            return Ok(Kind::Variables(variables.to_vec()));
        }
        constant_named(name).map(Ok).unwrap_or_else(|| {
            let known = globals.iter().map(|global| global.name()).chain([VARIABLES]);
            let help = match variables.iter().any(|variable| variable == name) {
                true => Some(Help::did_you_mean(name, &format!("variables.{name}"))),
                false => did_you_mean(name, self.locals.iter().copied().chain(known.map(|name| name as &str))),
            };
            let error = CompileError { help, ..CompileError::new(format!("unknown name `{name}`"), span) };
            Ok(self.unknown(
                error,
                Some("start from `object`, `request` or `variables`, and put text in quotes"),
                Vec::new(),
            ))
        })
    }

    /// The dotted name that `tree` spells, unless it starts with a local or a global.
    fn qualified_name(&self, tree: &Tree<'_>) -> Option<String> {
        match &tree.form {
            Form::Name { name, is_rooted } => {
                let is_global = self.environment.globals.iter().any(|global| global.name() == *name);
                let is_bound = is_global || *name == VARIABLES || self.locals.contains(name);
                (*is_rooted || !is_bound).then(|| (*name).to_owned())
            }
            Form::Select { operand, field, is_optional: false } => {
                Some(self.qualified_name(operand).filter(|_| !field.text.contains('.'))? + "." + field.text)
            }
            _ => None,
        }
    }

    fn select(&mut self, operand: &'a Tree<'a>, field: &Word<'_>, is_optional: bool) -> Compiled {
        let (operand, name, span) = (self.node(operand)?, field.text, field.span.clone());
        let field = Selection { name: name.into(), span: span.clone(), is_optional };
        Ok(match operand.kind {
            Kind::Variables(_) => return self.variable(name, is_optional, span),
            Kind::Select(root, mut fields) => {
                fields.reserve_exact(1);
                fields.push(field);
                Kind::Select(root, fields)
            }
            _ => Kind::Select(Box::new(operand), vec![field]),
        })
    }

    fn variable(&mut self, name: &str, is_optional: bool, span: Range<usize>) -> Compiled {
        match self.environment.variables.iter().rposition(|known| known == name).map(Kind::Variable) {
            Some(kind) if is_optional => self.invoke("optional.of", false, vec![Node::new(kind, span.clone())], span),
            Some(kind) => Ok(kind),
            None if is_optional => {
                self.remarks.liberties.push(self.undeclared(name, span).or_help(DECLARE));
                Ok(Kind::Constant(Val::Optional(None)))
            }
            None => Ok(self.unknown(self.undeclared(name, span), Some(DECLARE), Vec::new())),
        }
    }

    fn undeclared(&self, name: &str, span: Range<usize>) -> CompileError {
        let help = did_you_mean(name, self.environment.variables.iter().map(Str::as_str));
        CompileError { help, names_variable: true, ..CompileError::new(format!("unknown variable `{name}`"), span) }
    }

    fn index(&mut self, [container, key]: &'a [Tree<'a>; 2], is_optional: bool) -> Compiled {
        let (container, key) = (self.node(container)?, self.node(key)?);
        match (&container.kind, &key.kind) {
            (Kind::Variables(_), Kind::Constant(Val::String(name))) => {
                let error = CompileError::new("`variables` takes no index", key.span.clone());
                self.remarks.liberties.push(error.or_help("write `variables.NAME`"));
                self.variable(name, is_optional, key.span)
            }
            _ => Ok(Kind::Index { operands: Box::new([container, key]), is_optional }),
        }
    }

    fn element(&mut self, item: &'a Item<'a>) -> Compiled<Element> {
        Ok(Element { value: self.node(&item.value)?, is_optional: item.is_optional })
    }

    fn map(&mut self, items: &'a [Item<'a>]) -> Compiled {
        let mut entries = Vec::with_capacity(items.len());
        for (key, item) in items.iter().filter_map(|item| Some((item.key.as_ref()?, item))) {
            entries.push((self.node(key)?, self.element(item)?));
        }
        // Upstream quirk: in a policy, a key can be of any type.
        let refused = entries.iter().find_map(|(key, _)| match &key.kind {
            Kind::Constant(key) if !self.environment.is_strict && !key.is_plain_key() => Some(key.type_name()),
            _ => None,
        });
        Ok(refused.map_or(Kind::Map(entries), |name| {
            Kind::Fail(Error::failed(format_args!("unsupported key type: {name}")).into(), Vec::new())
        }))
    }

    fn object(&mut self, name: &str, span: Range<usize>, entries: &'a [Item<'a>]) -> Compiled {
        const TYPES: [&str; 2] = ["Object", "JSONPatch"];
        let map = self.map(entries)?;
        if TYPES.contains(&name) || name.starts_with("Object.") || protobuf::named(name).is_some() {
            return Ok(if let Kind::Map(entries) = map { Kind::Object(Box::new(name.into()), entries) } else { map });
        }
        let help = did_you_mean(name, TYPES.into_iter());
        Ok(self.unknown(
            CompileError { help, ..CompileError::new(format!("unknown type `{name}`"), span) },
            None,
            Vec::new(),
        ))
    }
}

fn constant_named(name: &str) -> Option<Kind> {
    if name == "google.protobuf.NullValue.NULL_VALUE" {
        return Some(Kind::Constant(Val::Int(0)));
    }
    registry::TYPES.contains(&name).then(|| Kind::Constant(Val::Type(name.into())))
}

/// The activation of constants, which ask it for nothing.
struct Nothing;

impl Activation for Nothing {
    fn global(&self, _: Global) -> Val {
        Val::Null
    }

    fn variable(&self, _: usize) -> Result<Val, Error> {
        Err(Error::NoOverload)
    }

    fn variable_program(&self, _: usize) -> Option<&Program> {
        None
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Nothing {
    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        0
    }
}
