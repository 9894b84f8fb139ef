//! The work of `jp query`, `jp function` and `jp parse`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Console;
use super::load::{Source, first_document};
use crate::jmespath::{Error, Expression, Surroundings};
use crate::source::inert;
use crate::source::{Diagnostic, Document};
use crate::value::{Arrange, Value};
use crate::{jmespath, yaml};

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) compact: bool,
    pub(crate) unquoted: bool,
}

pub(crate) fn query(
    expressions: Vec<String>,
    files: &[PathBuf],
    input: Option<&Path>,
    style: Style,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let input = input.filter(|path| *path != Path::new("-"));
    if expressions.is_empty() && files.is_empty() && input.is_none() {
        return Err(Diagnostic::error("no-query", "at least one query or input object is required")
            .with_help("give an expression, or name the document with `--input`"));
    }
    let sources = read_expressions(expressions, files, console)?;
    let input = read_input(input, console)?;
    let surroundings = Surroundings { now: jiff::Timestamp::now(), seed: || fastrand::u64(..) };
    for source in &sources {
        let printed = compile(source)?.search(&input, &surroundings).and_then(|result| render(&result, style));
        let printed = printed.map_err(|cause| {
            Diagnostic::error("query-failed", format!("cannot evaluate `{}`: {cause}", source.text.trim()))
        })?;
        console.out(&format!("# {}\n{printed}\n", source.text));
    }
    Ok(())
}

pub(crate) fn parse(expressions: Vec<String>, files: &[PathBuf], console: &mut Console) -> Result<(), Diagnostic> {
    for source in read_expressions(expressions, files, console)? {
        console.out(&format!("# {}\n{}\n", source.text, compile(&source)?.outline()));
    }
    Ok(())
}

pub(crate) fn describe(names: &[String], console: &mut Console) -> Result<(), Diagnostic> {
    let find = |name: &String| {
        jmespath::find_function(name).ok_or_else(|| {
            Diagnostic::error("unknown-function", format!("there is no function `{name}`"))
                .with_help("`kyverno-rs jp function` lists Kyverno's functions")
        })
    };
    let mut functions: Vec<_> = match names {
        [] => jmespath::custom_functions().collect(),
        _ => names.iter().map(find).collect::<Result<_, _>>()?,
    };
    functions.arrange_by_key(|function| function.name);
    functions.dedup_by_key(|function| function.name);
    for function in functions {
        let (name, signature, note) = (function.name, function.signature(), function.note);
        console.out(&format!("Name: {name}\n  Signature: {signature}\n  Note:      {note}\n\n"));
    }
    Ok(())
}

fn read_expressions(given: Vec<String>, files: &[PathBuf], console: &mut Console) -> Result<Vec<Document>, Diagnostic> {
    if given.is_empty() && files.is_empty() {
        prompt("an expression", console);
        return Ok(vec![Source::stdin().whole()?]);
    }
    let given = given.into_iter().map(|text| Ok(Document::whole("<expression>", text)));
    given.chain(files.iter().map(|path| Source::file(path).whole())).collect()
}

/// The first document that is not empty, or null.
fn read_input(path: Option<&Path>, console: &mut Console) -> Result<Value, Diagnostic> {
    if path.is_none() {
        prompt("a JSON or YAML document", console);
    }
    first_document(path.map_or_else(Source::stdin, Source::file), parse_input, console)
}

/// Upstream quirk: the input is read as YAML even if it is JSON, and YAML has no surrogate pairs.
fn parse_input(document: &Document) -> Result<Value, Diagnostic> {
    let value = yaml::parse(document)?;
    let decoded = std::cell::LazyCell::new(|| value.to_json());
    let pair = document.text.match_indices("\\u").find(|(start, _)| {
        let digits = document.text.get(start + 2..start + 6).unwrap_or_default();
        matches!(u16::from_str_radix(digits, 16), Ok(0xd800..0xdc00)) && !decoded.contains(&format!("\\u{digits}"))
    });
    match pair {
        Some((start, _)) => Err(Diagnostic::error("invalid-yaml", "YAML has no surrogate escapes")
            .at(document.place(start..start + 12))
            .with_help("write the character itself, or as `\\U` and eight digits")),
        None => Ok(value.clone()),
    }
}

fn prompt(wanted: &str, console: &mut Console) {
    if io::stdin().is_terminal() {
        console.err(&format!("Type {wanted}, then press Ctrl+D.\n"));
    }
}

fn compile(source: &Document) -> Result<Expression, Diagnostic> {
    Expression::parse(&source.text).map_err(|error| {
        Diagnostic::error("invalid-expression", error.to_string()).at(source.place(error.offset..error.offset))
    })
}

fn render(result: &Value, style: Style) -> Result<String, Error> {
    match result {
        Value::String(text) if style.unquoted => Ok(text.to_string()),
        _ if style.compact => jmespath::to_json(result).map(|json| inert::json(&json).into_owned()),
        _ => jmespath::to_json(result).map(|json| indent(&inert::json(&json))),
    }
}

/// Spreads compact JSON over lines. Working on the text keeps Go's escapes and number formats.
fn indent(json: &str) -> String {
    let mut text = String::new();
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for letter in json.chars() {
        if in_string {
            in_string = escaped || letter != '"';
            escaped = !escaped && letter == '\\';
        } else {
            let (opened, closes) = (text.ends_with(['[', '{']), matches!(letter, ']' | '}'));
            depth = depth + usize::from(opened) - usize::from(closes);
            if opened != closes || text.ends_with(',') {
                text.push('\n');
                text.extend(std::iter::repeat_n("  ", depth));
            } else if text.ends_with(':') {
                text.push(' ');
            }
            in_string = letter == '"';
        }
        text.push(letter);
    }
    text
}
