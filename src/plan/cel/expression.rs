//! Compiles and checks the CEL expressions of one policy, and collects their errors.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::cel::{CompileError, Dialect, Environment, Global, Inferred, Program, Setting, Wanted, is_identifier};
use crate::policy::model::{AtSite, Faults, List, Mark, NamedExpression, Node, Sited};
use crate::schema::typed::Typed;
use crate::source::Diagnostic;
use crate::value::{Path, Str};

#[derive(Debug)]
pub(crate) struct Expression {
    /// An error is reported at load. Only an autogen copy can still hold one when it runs.
    pub(crate) program: Result<Arc<Program>, Str>,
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

/// The sound expressions of one policy. Its autogen copies repeat most of them.
#[derive(Debug, Default)]
pub(in crate::plan) struct Programs(Mutex<FxHashMap<ProgramKey, Arc<Program>>>);

/// A text, and the variables that it may name.
type ProgramKey = (Str, Vec<Str>);

const NO_PARAMS: (Global, &str) = (Global::Params, "add `paramKind` to the policy");
const NO_AUTHORIZER: (Global, &str) = (Global::Authorizer, "move the check to an entry of `variables`");

pub(in crate::plan) struct Compiler<'a> {
    globals: &'a [Global],
    /// Set if a cluster checks these expressions when it admits the policy.
    pub(super) dialect: Option<Dialect>,
    pub(super) lacks_params: bool,
    pub(super) is_cluster_wide: bool,
    /// The variables declared so far, and their types.
    variables: Vec<Str>,
    types: Vec<Inferred>,
    /// The list that declares them, once it is reached.
    declarations: Option<Node<List<NamedExpression>>>,
    programs: Option<&'a Programs>,
    pub(super) faults: &'a mut Faults,
}

impl<'a> Compiler<'a> {
    pub(in crate::plan) fn new(globals: &'a [Global], faults: &'a mut Faults) -> Self {
        let (variables, types) = Default::default();
        Self {
            globals,
            dialect: None,
            lacks_params: false,
            is_cluster_wide: false,
            variables,
            types,
            declarations: None,
            programs: None,
            faults,
        }
    }

    pub(in crate::plan) fn sharing(self, programs: &'a Programs) -> Self {
        Self { programs: Some(programs), ..self }
    }

    /// As `Program::read`, but once for each policy.
    fn read(&self, text: &Str) -> Result<(Arc<Program>, Vec<CompileError>), CompileError> {
        let known = || self.programs.map(|programs| programs.0.lock().unwrap_or_else(PoisonError::into_inner));
        let key = (text.clone(), self.variables.clone());
        if let Some(program) = known().and_then(|known| known.get(&key).cloned()) {
            return Ok((program, Vec::new()));
        }
        let (program, unknown) = Program::read(text, &self.environment())?;
        let program = Arc::new(program);
        if let Some(mut known) = known().filter(|_| unknown.is_empty()) {
            known.insert(key, program.clone());
        }
        Ok((program, unknown))
    }

    pub(super) fn expression(&mut self, node: &Node<str>, wanted: Wanted) -> Expression {
        self.compile(node.to_str(), node, wanted, &|span| span).0
    }

    /// Compiles `text`, which comes from `node`. `locate` turns a span of the one into a span of the other.
    pub(super) fn piece(
        &mut self,
        text: &str,
        node: &Node<str>,
        locate: impl Fn(Range<usize>) -> Range<usize>,
    ) -> Expression {
        self.compile(text.into(), node, Wanted::Any, &locate).0
    }

    fn environment(&self) -> Environment<'_> {
        Environment { globals: self.globals, variables: &self.variables, is_strict: true }
    }

    fn compile(
        &mut self,
        text: Str,
        node: &Node<str>,
        wanted: Wanted,
        locate: &dyn Fn(Range<usize>) -> Range<usize>,
    ) -> (Expression, Inferred) {
        let (mut program, mut errors) = match self.read(&text) {
            Ok((program, unknown)) => (Ok(program), unknown),
            Err(error) => (Err(Str::default()), vec![error]),
        };
        let mut result = Inferred::unsure();
        if let (Ok(program), Some(dialect)) = (&program, self.dialect) {
            let is_native_message = wanted == Wanted::Message && dialect.is_native();
            let withheld = [self.lacks_params.then_some(NO_PARAMS), is_native_message.then_some(NO_AUTHORIZER)];
            let (withheld, schemas) = (&Vec::from_iter(withheld.into_iter().flatten()), &Typed::unknown());
            let checked = program.check(&Setting {
                dialect,
                is_cluster_wide: self.is_cluster_wide,
                wanted,
                withheld,
                schemas,
                variables: &self.types,
            });
            errors.extend(checked.faults);
            result = checked.result;
        }
        if let Some(first) = errors.first() {
            program = Err(first.message.as_str().into());
        }
        errors.into_iter().for_each(|error| self.refuse(Mark::Span(node, locate(error.span.clone())), error));
        (Expression { program, text, path: node.path() }, result)
    }

    fn refuse(&mut self, mark: Mark<'_>, error: CompileError) {
        let is_early = error.names_variable && self.declarations.is_none();
        let help = if is_early {
            Some("this field cannot read `variables`, so repeat the expression".into())
        } else {
            error.help
        };
        let fault = self.faults.add(mark, Diagnostic::error(error.code, error.message).with_any_help(help));
        if let Some(list) = self.declarations.as_ref().filter(|_| error.names_variable) {
            fault.rests_on(list.iter().map(|variable| &variable.name as &dyn AtSite).chain([list as &dyn AtSite]));
        }
    }

    pub(super) fn optional(&mut self, node: &Node<str>, wanted: Wanted) -> Option<Expression> {
        (!node.trim().is_empty()).then(|| self.expression(node, wanted))
    }

    pub(in crate::plan) fn conditions(&mut self, list: &List<NamedExpression>) -> Vec<Named> {
        list.iter().map(|item| self.named(&item.name, &item.expression, Wanted::Bool)).collect()
    }

    pub(super) fn named(&mut self, name: &Node<str>, expression: &Node<str>, wanted: Wanted) -> Named {
        Named { name: name.to_str(), expression: self.expression(expression, wanted) }
    }

    /// Each variable can be used by those after it, and by whatever is compiled later.
    pub(in crate::plan) fn variables(&mut self, list: &Node<List<NamedExpression>>) -> Vec<Named> {
        self.declarations = Some(list.clone());
        let declare = |item: &Node<NamedExpression>| {
            if self.dialect.is_some_and(Dialect::is_native) && item.name.is_given() && !is_identifier(&item.name) {
                let message = format!("`{}` cannot be the name of a variable", &*item.name);
                let help = "use letters, digits and `_`, and no word that CEL reserves";
                self.faults.refuse(Mark::Value(&item.name), "invalid-value", message, help);
            }
            let (expression, result) =
                self.compile(item.expression.to_str(), &item.expression, Wanted::Variable, &|span| span);
            self.variables.push(item.name.to_str());
            self.types.push(result);
            Named { name: item.name.to_str(), expression }
        };
        list.iter().map(declare).collect()
    }
}
