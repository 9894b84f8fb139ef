//! A compiled expression, what it may name, and where it gets those values.

use std::cell::Cell;
use std::ops::Range;

use super::cost::Budget;
use super::evaluate::Evaluator;
use super::tree::Node;
use super::{Error, Host, Val, compile, syntax};
use crate::source::Help;
use crate::value::Str;

/// The most that the heights of programs may add up to, while they wait for each other's `variables`.
const MAX_TOTAL_HEIGHT: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Global {
    Object,
    OldObject,
    Request,
    NamespaceObject,
    Params,
    Authorizer,
    Exceptions,
    Images,
    Attestors,
    Attestations,
    Ref,
}

impl Global {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::OldObject => "oldObject",
            Self::Request => "request",
            Self::NamespaceObject => "namespaceObject",
            Self::Params => "params",
            Self::Authorizer => "authorizer",
            Self::Exceptions => "exceptions",
            Self::Images => "images",
            Self::Attestors => "attestors",
            Self::Attestations => "attestations",
            Self::Ref => "ref",
        }
    }
}

pub(crate) struct Environment<'a> {
    pub(crate) globals: &'a [Global],
    /// Each `variables.NAME` is resolved to its index here.
    pub(crate) variables: &'a [Str],
    /// Set for a policy, where unknown names and functions are compile errors. Otherwise the specification holds: they
    /// are errors only if evaluated, and where it rules on map keys and on `format`, Kyverno's habits give way.
    pub(crate) is_strict: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    /// The id of its diagnostic in a policy.
    pub(crate) code: &'static str,
    pub(crate) message: String,
    /// In bytes of the text.
    pub(crate) span: Range<usize>,
    pub(crate) help: Option<Help>,
    /// Whether the cause is a variable that is not declared.
    pub(crate) names_variable: bool,
}

impl CompileError {
    pub(super) fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { code: "invalid-cel", message: message.into(), span, help: None, names_variable: false }
    }

    pub(super) fn or_help(self, help: &str) -> Self {
        Self { help: self.help.or_else(|| Some(help.into())), ..self }
    }
}

pub(crate) trait Activation {
    fn global(&self, name: Global) -> Val;

    fn variable(&self, index: usize) -> Result<Val, Error>;

    /// The definition of a variable, through which a failure is traced.
    fn variable_program(&self, index: usize) -> Option<&Program>;

    fn host(&self) -> &dyn Host;
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(super) text: Str,
    pub(super) root: Node,
    height: usize,
    /// The uses of `variables` that can be evaluated, but that a cluster refuses.
    pub(super) liberties: Vec<CompileError>,
}

impl Program {
    pub(crate) fn compile(text: &str, environment: &Environment<'_>) -> Result<Self, CompileError> {
        let (program, unknown) = Self::read(&text.into(), environment)?;
        unknown.into_iter().next().map_or(Ok(program), Err)
    }

    /// Goes on past unknown names and functions, and gives them all. The program must not run if there are any.
    pub(crate) fn read(text: &Str, environment: &Environment<'_>) -> Result<(Self, Vec<CompileError>), CompileError> {
        let (tree, height) = syntax::parse(text)?;
        let (root, compile::Remarks { unknown, liberties }) = compile::compile(&tree, environment)?;
        Ok((Self { text: text.clone(), root, height, liberties }, unknown))
    }

    pub(crate) fn evaluate(&self, activation: &dyn Activation) -> Result<Val, Error> {
        self.evaluate_part(&self.root, activation)
    }

    /// `node` must stand outside of every macro.
    pub(super) fn evaluate_part(&self, node: &Node, activation: &dyn Activation) -> Result<Val, Error> {
        let _entered = self.enter()?;
        Evaluator { activation, budget: Budget::full() }.value(node, None)
    }

    /// Counts this program against the thread's stack, until the result is dropped.
    pub(super) fn enter(&self) -> Result<Entered, Error> {
        let before = TOTAL_HEIGHT.get();
        if before + self.height > MAX_TOTAL_HEIGHT {
            return Err(Error::failed("variables refer to each other too deeply"));
        }
        TOTAL_HEIGHT.set(before + self.height);
        Ok(Entered { before })
    }
}

thread_local! {
    static TOTAL_HEIGHT: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Entered {
    before: usize,
}

impl Drop for Entered {
    fn drop(&mut self) {
        TOTAL_HEIGHT.set(self.before);
    }
}
