//! Compiles the calls of macros and functions.

use std::ops::Range;

use super::{Compiled, Compiler, DECLARE};
use crate::cel::signature::Overload;
use crate::cel::syntax::{Form, Tree, Word};
use crate::cel::tree::{Fold, Invocation, Kind, Loop, Node};
use crate::cel::{CompileError, registry};
use crate::go::regex;
use crate::source::Help;
use crate::source::spelling::did_you_mean;

/// Each loop macro: its name, how many names it binds, and whether a filter may come before its body.
const LOOPS: [(&str, usize, bool, Fold); 14] = [
    ("all", 1, false, Fold::All),
    ("all", 2, false, Fold::All),
    ("exists", 1, false, Fold::Exists),
    ("exists", 2, false, Fold::Exists),
    ("exists_one", 1, false, Fold::ExistsOne),
    ("exists_one", 2, false, Fold::ExistsOne),
    ("existsOne", 1, false, Fold::ExistsOne),
    ("existsOne", 2, false, Fold::ExistsOne),
    ("filter", 1, false, Fold::Filter),
    ("map", 1, true, Fold::List),
    ("sortBy", 1, false, Fold::SortBy),
    ("transformList", 2, true, Fold::List),
    ("transformMap", 2, true, Fold::Map),
    ("transformMapEntry", 2, true, Fold::MapEntries),
];
const OTHER_MACROS: [&str; 6] = ["has", "cel.bind", "optMap", "optFlatMap", "or", "orValue"];

pub(in crate::cel) fn macros() -> impl Iterator<Item = &'static str> {
    LOOPS.into_iter().map(|(name, ..)| name).chain(OTHER_MACROS)
}

/// How many names a macro binds at most, by the last part of its name.
pub(in crate::cel) fn most_bound(name: &str) -> usize {
    let counts = LOOPS.iter().filter(|(own, ..)| *own == name).map(|(_, count, ..)| *count);
    counts.max().unwrap_or(usize::from(matches!(name, "bind" | "optMap" | "optFlatMap")))
}

impl<'a> Compiler<'a> {
    pub(super) fn call(
        &mut self,
        target: Option<&'a Tree<'a>>,
        name: &Word<'_>,
        arguments: &'a [Tree<'a>],
    ) -> Compiled {
        match target {
            None => self.global(name.text, name.span.clone(), arguments),
            Some(target) => match self.namespaced(target, name.text) {
                Some(whole) => self.global(&whole, target.span.start..name.span.end, arguments),
                None => self.method(target, name, arguments),
            },
        }
    }

    /// The whole name of a call such as `math.abs()`, whose target is no value.
    fn namespaced(&self, target: &Tree<'_>, last: &str) -> Option<String> {
        let namespace = self.qualified_name(target)?;
        let name = format!("{namespace}.{last}");
        let prefix = name.get(..=namespace.len())?;
        (name == "cel.bind" || registry::names().any(|known| known.starts_with(prefix))).then_some(name)
    }

    fn global(&mut self, name: &str, span: Range<usize>, arguments: &'a [Tree<'a>]) -> Compiled {
        match (name, arguments) {
            ("has", [Tree { form: Form::Select { operand, field, is_optional: false }, .. }]) => {
                let (operand, span) = (self.node(operand)?, field.span.clone());
                Ok(match &operand.kind {
                    Kind::Variables(names) => {
                        let is_declared = names.iter().any(|name| name == field.text);
                        if !is_declared {
                            self.remarks.liberties.push(self.undeclared(field.text, span).or_help(DECLARE));
                        }
                        Kind::Constant(is_declared.into())
                    }
                    _ => Kind::Has(Box::new(operand), field.text.into()),
                })
            }
            ("has", [_]) => Err(CompileError {
                help: Some("write `has(a.b)`, or `'b' in a` for a key that is no plain name".into()),
                ..CompileError::new("`has` takes a field selection", span)
            }),
            ("cel.bind", [local, definition, body]) => {
                let (local, definition) = (self.local(local)?, self.node(definition)?);
                Ok(Kind::Bind(Box::new([definition, self.with_locals(&[local], body)?])))
            }
            _ => {
                let arguments = self.nodes(arguments)?;
                self.invoke(name, false, arguments, span)
            }
        }
    }

    fn method(&mut self, target: &'a Tree<'a>, name: &Word<'_>, arguments: &'a [Tree<'a>]) -> Compiled {
        let (target, name, span) = (self.node(target)?, name.text, name.span.clone());
        for (own, count, may_filter, fold) in LOOPS.into_iter().filter(|(own, ..)| *own == name) {
            match arguments.split_at_checked(count) {
                Some((locals, [body])) => return self.each((own, fold), target, locals, None, body),
                Some((locals, [filter, body])) if may_filter => {
                    return self.each((own, fold), target, locals, Some(filter), body);
                }
                _ => {}
            }
        }
        match (name, arguments) {
            ("or" | "orValue", [other]) => {
                Ok(Kind::Fallback { operands: Box::new([target, self.node(other)?]), unwraps: name == "orValue" })
            }
            ("optMap" | "optFlatMap", [local, body]) => {
                let local = self.local(local)?;
                let operands = Box::new([target, self.with_locals(&[local], body)?]);
                Ok(Kind::OptionalMap { operands, is_flat: name == "optFlatMap" })
            }
            _ if macros().any(|own| own == name) => Err(CompileError::new(wrong_count(name, arguments.len()), span)),
            _ => {
                let arguments = std::iter::once(target).chain(self.nodes(arguments)?).collect();
                self.invoke(name, true, arguments, span)
            }
        }
    }

    fn each(
        &mut self,
        (name, fold): (&'static str, Fold),
        range: Node,
        locals: &'a [Tree<'a>],
        filter: Option<&'a Tree<'a>>,
        body: &'a Tree<'a>,
    ) -> Compiled {
        let span = locals.first().map_or(0, |first| first.span.start)..locals.last().map_or(0, |last| last.span.end);
        let locals = locals.iter().map(|local| self.local(local)).collect::<Compiled<Vec<_>>>()?;
        if let [key, value] = locals.as_slice()
            && key == value
        {
            return Err(CompileError::new(format!("`{key}` is bound twice"), span));
        }
        let filter = filter.map(|filter| self.with_locals(&locals, filter)).transpose()?;
        let body = self.with_locals(&locals, body)?;
        Ok(Kind::Loop(Box::new(Loop { name, fold, range, binds_two: locals.len() == 2, filter, body })))
    }

    fn local(&self, tree: &'a Tree<'a>) -> Compiled<&'a str> {
        match &tree.form {
            Form::Name { name, .. } => Ok(name),
            _ => Err(CompileError::new("expected a simple name for the macro to bind", tree.span.clone())),
        }
    }

    fn with_locals(&mut self, locals: &[&'a str], tree: &'a Tree<'a>) -> Compiled<Node> {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let node = self.node(tree);
        self.locals.truncate(outer);
        node
    }

    pub(super) fn invoke(&mut self, name: &str, is_method: bool, arguments: Vec<Node>, span: Range<usize>) -> Compiled {
        let fits = |overload: &Overload| overload.takes(is_method, arguments.len());
        let functions: Vec<_> =
            registry::named(name).filter(|function| function.overloads().iter().any(fits)).collect();
        let Some(name) = functions.iter().flat_map(|function| function.names()).find(|own| *own == name) else {
            let (message, help) = misfit(name, is_method, arguments.len() - usize::from(is_method));
            return Ok(self.unknown(CompileError { help, ..CompileError::new(message, span) }, None, arguments));
        };
        let is_specified = !self.environment.is_strict;
        let mut invocation = Invocation { name, span, is_method, functions, is_specified, arguments, regex: None };
        invocation.regex = invocation.constant_regex().and_then(|(pattern, _)| regex::cached(pattern).ok());
        Ok(Kind::Call(Box::new(invocation)))
    }
}

/// The message and help for a call that no function takes.
fn misfit(name: &str, is_method: bool, count: usize) -> (String, Option<Help>) {
    let named: Vec<_> = registry::named(name).collect();
    if macros().any(|own| own == name) {
        (wrong_count(name, count), None)
    } else if named.is_empty() {
        (format!("unknown function `{name}`"), did_you_mean(name, registry::names().chain(macros())))
    } else if named.iter().flat_map(|function| function.overloads()).any(|overload| overload.is_method == is_method) {
        let signatures: Vec<_> = named.iter().flat_map(|function| function.signatures).copied().collect();
        (wrong_count(name, count), Some(format!("call it as `{}`", signatures.join("` or `")).into()))
    } else if is_method {
        (format!("`{name}` is not a method"), Some(format!("write `{name}(value)`").into()))
    } else {
        (format!("`{name}` is a method"), Some(format!("write `value.{name}()`").into()))
    }
}

fn wrong_count(name: &str, count: usize) -> String {
    format!("`{name}` does not take {count} argument{}", if count == 1 { "" } else { "s" })
}
