//! Turns the parser's tree into ours: resolves names and folds constants.
//!
//! Operands are compiled in the order of the text, and each name, literal and bracket is taken from the cursor.

mod calls;

use std::ops::Range;

use cel_parser::IdedExpr;
use cel_parser::common::ast::{EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue, StructExpr};

use super::cost::Budget;
use super::evaluate::Evaluator;
use super::syntax::Cursor;
use super::tree::{Element, Kind, Node, Selection};
use super::{Activation, CompileError, Environment, Error, Global, Host, Program, Val, registry};
use crate::source::spelling::did_you_mean;
use crate::value::Str;

const VARIABLES: &str = "variables";
const DECLARE: &str = "declare it in `variables`, above its first use";

type Compiled<T = Kind> = Result<T, CompileError>;

struct Compiler<'a> {
    cursor: Cursor<'a>,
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

pub(super) fn compile(tree: &IdedExpr, cursor: Cursor<'_>, environment: &Environment<'_>) -> Compiled<(Node, Remarks)> {
    let folder = Evaluator { activation: &Nothing, budget: Budget::small() };
    let mut compiler = Compiler { cursor, environment, locals: Vec::new(), folder, remarks: Remarks::default() };
    Ok((compiler.node(tree)?, compiler.remarks))
}

/// For a node whose operands are constants.
pub(super) fn constant_value(node: &Node) -> Result<Val, Error> {
    Evaluator { activation: &Nothing, budget: Budget::full() }.value(node, None)
}

impl<'a> Compiler<'a> {
    fn node(&mut self, tree: &'a IdedExpr) -> Compiled<Node> {
        let first = if starts_with_sign(tree) { self.cursor.sign() } else { self.cursor.peek() };
        let kind = match &tree.expr {
            Expr::Literal(literal) => {
                self.cursor.take();
                Kind::Constant(constant(literal))
            }
            Expr::Ident(name) => self.identifier(name)?,
            Expr::Select(select) => match self.qualified_name(tree).and_then(|name| Some((type_named(&name)?, name))) {
                Some((kind, name)) => {
                    self.take_name(&name);
                    kind
                }
                None => self.select(&select.operand, &select.field, false)?,
            },
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => self.list(list)?,
            Expr::Map(map) => self.map(&map.entries)?,
            Expr::Struct(object) => self.object(object)?,
            Expr::Comprehension(_) | Expr::Unspecified => {
                return Err(CompileError::new("syntax error", self.cursor.take()));
            }
        };
        Ok(self.fold(Node::new(kind, self.cursor.span_from(first))))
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
        let cause = Error::failed(help.as_ref().map_or_else(|| message.clone(), |help| format!("{message}; {help}")));
        if self.environment.is_strict {
            self.remarks.unknown.push(advice.into_iter().fold(error, CompileError::or_help));
        }
        Kind::Fail(cause, operands)
    }

    fn identifier(&mut self, name: &str) -> Compiled {
        let span = self.cursor.take();
        if let Some(distance) = self.locals.iter().rev().position(|local| *local == name) {
            return Ok(Kind::Local(distance));
        }
        // A leading dot passes over the locals.
        let name = name.trim_start_matches('.');
        let Environment { globals, variables, .. } = self.environment;
        if let Some(global) = globals.iter().find(|global| global.name() == name) {
            return Ok(Kind::Global(*global));
        }
        if name == VARIABLES {
            return Ok(Kind::Variables(variables.to_vec()));
        }
        type_named(name).map(Ok).unwrap_or_else(|| {
            let known = globals.iter().map(|global| global.name()).chain([VARIABLES]);
            let help = match variables.iter().any(|variable| variable == name) {
                true => Some(format!("did you mean `variables.{name}`?")),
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
    fn qualified_name(&self, tree: &IdedExpr) -> Option<String> {
        match &tree.expr {
            Expr::Ident(name) => {
                let is_global = self.environment.globals.iter().any(|global| global.name() == name);
                let is_bound = is_global || name == VARIABLES || self.locals.contains(&name.as_str());
                (!is_bound).then(|| name.trim_start_matches('.').to_owned())
            }
            Expr::Select(select) if !select.field.contains('.') => {
                Some(self.qualified_name(&select.operand)? + "." + &select.field)
            }
            _ => None,
        }
    }

    fn take_name(&mut self, dotted: &str) -> Range<usize> {
        let spans = dotted.split('.').map(|_| self.cursor.take());
        spans.reduce(|first, last| first.start..last.end).unwrap_or_default()
    }

    fn select(&mut self, operand: &'a IdedExpr, name: &str, is_optional: bool) -> Compiled {
        let operand = self.node(operand)?;
        let span = self.cursor.take();
        let field = Selection { name: name.into(), span: span.clone(), is_optional };
        Ok(match operand.kind {
            Kind::Variables(_) => return self.variable(name, is_optional, span),
            Kind::Select(root, mut fields) => {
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

    fn list(&mut self, list: &'a ListExpr) -> Compiled {
        self.cursor.take();
        let items = list.elements.iter().enumerate().map(|(index, item)| {
            Ok(Element { value: self.node(item)?, is_optional: list.optional_indices.binary_search(&index).is_ok() })
        });
        let items = items.collect::<Compiled<_>>()?;
        self.cursor.take();
        Ok(Kind::List(items))
    }

    fn map(&mut self, entries: &'a [IdedEntryExpr]) -> Compiled {
        self.cursor.take();
        let entries = entries.iter().map(|entry| {
            let (key, value, is_optional) = match &entry.expr {
                EntryExpr::MapEntry(entry) => (self.node(&entry.key)?, &entry.value, entry.optional),
                EntryExpr::StructField(entry) => {
                    let key = Node::new(Kind::Constant(entry.field.as_str().into()), self.cursor.take());
                    (key, &entry.value, entry.optional)
                }
            };
            Ok((key, Element { value: self.node(value)?, is_optional }))
        });
        let entries: Vec<_> = entries.collect::<Compiled<_>>()?;
        self.cursor.take();
        // Upstream quirk: in a policy, a key can be of any type.
        let refused = entries.iter().find_map(|(key, _)| match &key.kind {
            Kind::Constant(key) if !self.environment.is_strict && !key.is_plain_key() => Some(key.type_name()),
            _ => None,
        });
        Ok(refused.map_or(Kind::Map(entries), |name| {
            Kind::Fail(Error::failed(format_args!("unsupported key type: {name}")), Vec::new())
        }))
    }

    fn object(&mut self, object: &'a StructExpr) -> Compiled {
        const TYPES: [&str; 2] = ["Object", "JSONPatch"];
        let name = object.type_name.trim_start_matches('.');
        // A quoted part of the name may hold dots, so its parts are not counted.
        let mut span = self.cursor.take();
        while !matches!(self.cursor.name_after(0), "{" | "") {
            span.end = self.cursor.take().end;
        }
        let map = self.map(&object.entries)?;
        if TYPES.contains(&name) || name.starts_with("Object.") {
            return Ok(if let Kind::Map(entries) = map { Kind::Object(name.into(), entries) } else { map });
        }
        let help = did_you_mean(name, TYPES.into_iter());
        Ok(self.unknown(
            CompileError { help, ..CompileError::new(format!("unknown type `{name}`"), span) },
            None,
            Vec::new(),
        ))
    }
}

fn type_named(name: &str) -> Option<Kind> {
    registry::TYPES.contains(&name).then(|| Kind::Constant(Val::Type(name.into())))
}

fn constant(literal: &LiteralValue) -> Val {
    match literal {
        LiteralValue::Null => Val::Null,
        LiteralValue::Boolean(flag) => Val::Bool(*flag.inner()),
        LiteralValue::Int(number) => Val::Int(*number.inner()),
        LiteralValue::UInt(number) => Val::Uint(*number.inner()),
        LiteralValue::Double(number) => Val::Double(*number.inner()),
        LiteralValue::String(text) => text.inner().into(),
        LiteralValue::Bytes(bytes) => Val::Bytes(bytes.inner().into()),
    }
}

fn starts_with_sign(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Literal(LiteralValue::Int(number)) => *number.inner() < 0,
        Expr::Literal(LiteralValue::Double(number)) => number.inner().is_sign_negative(),
        Expr::Call(call) => match call.func_name.as_str() {
            "!_" | "-_" => true,
            name => calls::is_operator(name) && call.args.first().is_some_and(starts_with_sign),
        },
        _ => false,
    }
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
