//! Compiles the CEL expressions of one policy, and collects their errors.

use std::ops::Range;

use crate::cel::{Environment, Global, Program};
use crate::policy::model::{Faults, List, Mark, NamedExpression, Node, Sited};
use crate::source::Diagnostic;
use crate::value::{Path, Str};

#[derive(Debug)]
pub(crate) struct Expression {
    /// An error is reported at load. Only an autogen copy can still hold one when it runs.
    pub(crate) program: Result<Program, Str>,
    pub(crate) text: Str,
    /// Its place in the policy.
    pub(crate) path: Path,
}

/// A variable or a match condition.
#[derive(Debug)]
pub(crate) struct Named {
    pub(crate) name: Str,
    pub(crate) expression: Expression,
}

pub(in crate::plan) struct Compiler<'a> {
    globals: &'a [Global],
    /// The variables declared so far.
    variables: Vec<Str>,
    /// The list that declares them, once it is reached.
    declarations: Option<Node<List<NamedExpression>>>,
    pub(super) faults: &'a mut Faults,
}

impl<'a> Compiler<'a> {
    pub(in crate::plan) fn new(globals: &'a [Global], faults: &'a mut Faults) -> Self {
        Self { globals, variables: Vec::new(), declarations: None, faults }
    }

    pub(super) fn expression(&mut self, node: &Node<str>) -> Expression {
        self.piece(node, node, |span| span)
    }

    /// Compiles `text`, which comes from `node`. `locate` turns a span of the one into a span of the other.
    pub(super) fn piece(
        &mut self,
        text: &str,
        node: &Node<str>,
        locate: impl FnOnce(Range<usize>) -> Range<usize>,
    ) -> Expression {
        let environment = Environment { globals: self.globals, variables: &self.variables, is_strict: true };
        let program = Program::compile(text, &environment).map_err(|error| {
            let diagnostic = Diagnostic { help: error.help, ..Diagnostic::error("invalid-cel", &error.message) };
            let fault = self.faults.add(Mark::Span(node, locate(error.span)), diagnostic);
            if let Some(list) = self.declarations.as_ref().filter(|_| error.names_variable) {
                fault.rests_on(list.iter().map(|variable| &variable.name as &dyn Sited).chain([list as &dyn Sited]));
            }
            error.message.into()
        });
        Expression { program, text: text.into(), path: node.path() }
    }

    pub(super) fn optional(&mut self, node: &Node<str>) -> Option<Expression> {
        (!node.trim().is_empty()).then(|| self.expression(node))
    }

    pub(in crate::plan) fn named(&mut self, list: &List<NamedExpression>) -> Vec<Named> {
        list.iter().map(|item| self.one_named(&item.name, &item.expression)).collect()
    }

    pub(super) fn one_named(&mut self, name: &Node<str>, expression: &Node<str>) -> Named {
        Named { name: name.to_str(), expression: self.expression(expression) }
    }

    /// Each variable can be used by those after it, and by whatever is compiled later.
    pub(in crate::plan) fn variables(&mut self, list: &Node<List<NamedExpression>>) -> Vec<Named> {
        self.declarations = Some(list.clone());
        let declare = |item: &Node<NamedExpression>| {
            let variable = self.one_named(&item.name, &item.expression);
            self.variables.push(variable.name.clone());
            variable
        };
        list.iter().map(declare).collect()
    }
}
