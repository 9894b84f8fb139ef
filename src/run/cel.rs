//! The work of `cel query`, `cel type` and `cel function`.

use std::path::Path;

use super::Console;
use super::load::{Source, first_document};
use crate::cel::{
    self, Activation, CompileError, Dialect, Environment, Error, Function, Global, Host, Program, Setting, Val, Wanted,
};
use crate::kube::kinds;
use crate::plan::cel::ADMISSION_GLOBALS;
use crate::schema::Schema;
use crate::schema::typed::Typed;
use crate::source::inert;
use crate::source::spelling::did_you_mean;
use crate::source::{Diagnostic, Document};
use crate::value::Arrange;
use crate::yaml;

/// A query has its input and the time, but no variables and no cluster.
struct Query {
    object: Val,
    now: jiff::Timestamp,
}

impl Activation for Query {
    fn global(&self, _: Global) -> Val {
        self.object.clone()
    }

    fn variable(&self, _: usize) -> Result<Val, Error> {
        Err(Error::failed("a query has no variables"))
    }

    fn variable_program(&self, _: usize) -> Option<&Program> {
        None
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Query {
    fn now(&self) -> jiff::Timestamp {
        self.now
    }

    fn seed(&self) -> u64 {
        fastrand::u64(..)
    }
}

pub(crate) fn query(expression: String, input: Option<&Path>, console: &mut Console) -> Result<(), Diagnostic> {
    let source = Document::whole("<expression>", expression);
    let globals = input.map(|_| Global::Object);
    let environment = Environment { globals: globals.as_slice(), variables: &[], is_strict: false };
    let program = Program::compile(&source.text, &environment).map_err(|error| invalid(error, &source))?;
    let object = input.map(|path| first_document(Source::argument(path), yaml::parse, console));
    let object = Val::from(&object.transpose()?.unwrap_or_default());
    let printed = program.evaluate(&Query { object, now: jiff::Timestamp::now() }).and_then(|value| match value {
        // A `Value` would round a large uint, and print a whole double as an int.
        Val::Uint(number) => Ok(number.to_string()),
        Val::Double(number) if number.is_finite() => Ok(format!("{number:?}")),
        _ => value.to_value().map(|value| inert::json(&value.to_json()).into_owned()),
    });
    let printed = printed.map_err(|cause| {
        Diagnostic::error("query-failed", format!("cannot evaluate `{}`: {cause}", source.text.trim()))
    })?;
    console.out(&format!("{printed}\n"));
    Ok(())
}

fn invalid(error: CompileError, source: &Document) -> Diagnostic {
    Diagnostic::error("invalid-expression", error.message).at(source.place(error.span)).with_any_help(error.help)
}

/// Without an offset, an expression that is whole must also be sound.
pub(crate) fn type_of(
    expression: String,
    kind: Option<&str>,
    at: Option<usize>,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let source = Document::whole("<expression>", expression);
    let object = kind.map(builtin).transpose()?.unwrap_or_else(Typed::unknown);
    let schemas = &Typed::unknown().with_member("object", object.clone()).with_member("oldObject", object);
    let environment = Environment { globals: ADMISSION_GLOBALS, variables: &[], is_strict: true };
    let setting = Setting {
        dialect: Dialect::Any,
        wanted: Wanted::Any,
        is_cluster_wide: false,
        withheld: &[],
        schemas,
        variables: &[],
    };
    let read = Program::read(&source.text.as_str().into(), &environment);
    if let (Ok((program, unknown)), None) = (&read, at) {
        let mut faults = [unknown.clone(), program.check(&setting).faults].concat();
        faults.arrange_by_key(|fault| fault.span.start);
        if let Some(last) = faults.pop() {
            faults.into_iter().for_each(|fault| console.diagnose(&invalid(fault, &source)));
            return Err(invalid(last, &source));
        }
    }
    let found = cel::type_at(&source.text, at, &environment, &setting).ok_or_else(|| match read {
        Err(error) => invalid(error, &source),
        Ok(_) => Diagnostic::error("invalid-expression", "the expression has no value at that offset"),
    })?;
    console.out(&format!("{}\n", found.name));
    found.fields.iter().for_each(|field| console.out(&format!("  .{field}\n")));
    Ok(())
}

fn builtin(kind: &str) -> Result<Typed, Diagnostic> {
    let schema = kinds::named(kind).and_then(|info| {
        info.versions()
            .find_map(|version| Schema::builtin(format!("{}/{version}", info.group).trim_start_matches('/'), info.kind))
    });
    schema.map(Typed::of).ok_or_else(|| {
        Diagnostic::error("unknown-kind", format!("there is no built-in kind `{kind}`"))
            .with_any_help(did_you_mean(kind, kinds::all().map(|info| info.kind)))
    })
}

pub(crate) fn describe(names: &[String], console: &mut Console) -> Result<(), Diagnostic> {
    let known = || cel::functions().flat_map(Function::names);
    if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
        let listing = "`kyverno-rs cel function` lists the functions, but not macros such as `all` and `orValue`";
        return Err(Diagnostic::error("unknown-function", format!("there is no function `{name}`"))
            .with_help(did_you_mean(name, known()).unwrap_or_else(|| listing.into())));
    }
    let is_asked = |own: &str| names.is_empty() || names.iter().any(|name| name == own);
    let mut functions: Vec<_> = cel::functions().filter(|function| function.names().any(is_asked)).collect();
    functions.arrange_by_key(|function| function.name);
    for Function { name, alias, library, signatures, note, .. } in functions {
        let alias = alias.map(|alias| format!("  Also:      {alias}\n")).unwrap_or_default();
        let (library, signatures) = (library.title(), signatures.join("\n  Signature: "));
        console.out(&format!(
            "Name: {name}\n{alias}  Library:   {library}\n  Signature: {signatures}\n  Note:      {note}\n\n"
        ));
    }
    Ok(())
}
