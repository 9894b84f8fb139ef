//! Compiles the CEL expressions of one policy, and collects their errors.

use crate::cel::{Environment, Global, Program};
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Str, Value};
use crate::yaml;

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

pub(crate) struct Compiler<'a> {
    origin: &'a Origin,
    globals: &'a [Global],
    /// The variables declared so far.
    variables: Vec<Str>,
    pub(crate) problems: Vec<Diagnostic>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(origin: &'a Origin, globals: &'a [Global]) -> Self {
        Self { origin, globals, variables: Vec::new(), problems: Vec::new() }
    }

    /// Compiles the field `key` of `owner`, which stands at `at` in the policy.
    pub(crate) fn expression(&mut self, owner: &Value, key: &str, at: &Path) -> Expression {
        let (text, path) = (owner.field(key).text(), at.child(key));
        let environment = Environment { globals: self.globals, variables: &self.variables, is_strict: true };
        let program = Program::compile(text, &environment).map_err(|error| {
            let place = yaml::locate_in_text(self.origin, &path, text, error.span.clone());
            self.problems
                .push(Diagnostic { help: error.help, ..Diagnostic::error("invalid-cel", &error.message).at(place) });
            error.message.into()
        });
        Expression { program, text: text.into(), path }
    }

    pub(crate) fn optional(&mut self, owner: &Value, key: &str, at: &Path) -> Option<Expression> {
        (!owner.field(key).text().trim().is_empty()).then(|| self.expression(owner, key, at))
    }

    /// Compiles each item of the list `key` of `owner`.
    pub(crate) fn each<T>(
        &mut self,
        owner: &Value,
        key: &str,
        at: &Path,
        mut compile: impl FnMut(&mut Self, &Value, &Path) -> T,
    ) -> Vec<T> {
        let items = owner.field(key).items().iter().enumerate();
        items.map(|(index, item)| compile(self, item, &at.child(key).child(index))).collect()
    }

    pub(crate) fn named(&mut self, owner: &Value, key: &str, at: &Path) -> Vec<Named> {
        self.each(owner, key, at, Self::one_named)
    }

    fn one_named(&mut self, item: &Value, at: &Path) -> Named {
        Named { name: item.field("name").text().into(), expression: self.expression(item, "expression", at) }
    }

    /// Compiles `variables`. Each can be used by those after it, and by whatever is compiled later.
    pub(crate) fn variables(&mut self, owner: &Value, at: &Path) -> Vec<Named> {
        self.each(owner, "variables", at, |compiler, item, at| {
            let variable = compiler.one_named(item, at);
            compiler.variables.push(variable.name.clone());
            variable
        })
    }

    /// Records something else that a cluster would refuse.
    pub(crate) fn refuse(&mut self, code: &'static str, message: impl Into<String>, at: &Path) {
        self.problems.push(Diagnostic::error(code, message).at(yaml::locate(self.origin, at).key));
    }
}
