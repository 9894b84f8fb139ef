//! The work of `cel query`.

use std::path::Path;

use super::Console;
use super::load::{InputFile, Source, first_document};
use crate::cel::{Activation, Environment, Error, Global, Host, Program, Val};
use crate::source::{Diagnostic, Document};
use crate::value::Value;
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
}

pub(crate) fn query(expression: String, input: Option<&Path>, console: &mut Console) -> Result<(), Diagnostic> {
    let source = Document::whole("<expression>", expression);
    let globals = input.map(|_| Global::Object);
    let environment = Environment { globals: globals.as_slice(), variables: &[], is_strict: false };
    let program = Program::compile(&source.text, &environment).map_err(|error| Diagnostic {
        help: error.help,
        ..Diagnostic::error("invalid-expression", error.message).at(source.place(error.span))
    })?;
    let object = Val::from(&input.map(|path| read_object(path, console)).transpose()?.unwrap_or_default());
    let printed = program.evaluate(&Query { object, now: jiff::Timestamp::now() }).and_then(|value| match value {
        // A `Value` would round a large uint, and print a whole double as an int.
        Val::Uint(number) => Ok(number.to_string()),
        Val::Double(number) if number.is_finite() => Ok(format!("{number:?}")),
        _ => value.to_value().map(|value| value.to_json()),
    });
    let printed = printed.map_err(|cause| {
        Diagnostic::error("query-failed", format!("cannot evaluate `{}`: {cause}", source.text.trim()))
    })?;
    console.out(&format!("{printed}\n"));
    Ok(())
}

/// The first document that is not empty, or null.
fn read_object(path: &Path, console: &mut Console) -> Result<Value, Diagnostic> {
    let file = match path.to_string_lossy() {
        name if name == "-" => InputFile { name: "<stdin>".into(), source: Source::Stdin, named: true },
        name => InputFile { name: name.into(), source: Source::Path(path.into()), named: true },
    };
    first_document(file, yaml::parse, console)
}
