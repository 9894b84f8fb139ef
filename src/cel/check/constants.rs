//! Checks the constant arguments that a cluster reads when it compiles: regular expressions, conversions and formats.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Checker;
use super::types::Ty;
use crate::cel::tree::{Invocation, Kind, Node};
use crate::cel::{CompileError, Val, compile};
use crate::go::regex;

/// Types by span.
pub(super) type Parts = FxHashMap<Range<usize>, Ty>;

const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

pub(crate) fn describe_regex(function: &str, cause: &str) -> (String, String) {
    let message = format!("the regular expression of `{function}` does not compile: {cause}");
    (message, "use Go's syntax, which has no lookaround and no backreferences".to_owned())
}

impl Checker<'_> {
    /// `formatted` has the types in the list that `format` is given.
    pub(super) fn constant_arguments(&mut self, call: &Invocation, node: &Node, formatted: Option<&Parts>) {
        let dialect = self.setting.dialect;
        if call.regex.is_none()
            && let Some((pattern, span)) = call.constant_regex()
        {
            let is_compiled = matches!(call.name, "matches" | "find" | "findAll")
                && call.arguments.get(1).is_some_and(is_constant_to_cluster);
            self.regex(call.name, pattern, span, is_compiled && dialect.extends_kubernetes());
        }
        match (call.name, call.arguments.as_slice(), formatted) {
            // Upstream quirk: the API server also takes the first argument of the global form for a pattern.
            ("matches", [text, _], _) if dialect.is_native() && !call.is_method => {
                literal(text).into_iter().for_each(|pattern| self.regex(call.name, pattern, &text.span, true));
            }
            ("format", [receiver, list], Some(types)) => {
                if let (Some(text), Kind::List(items)) = (literal(receiver), list.written()) {
                    let type_of =
                        |part: &Node| types.get(&part.span).map_or(Ty::Unsure, |ty| self.inference.settled(ty));
                    let fault =
                        check_format(text, &receiver.span, items.iter().map(|item| &item.value), &type_of).err();
                    self.faults.extend(fault);
                }
            }
            // One that can be worked out has been folded.
            (name, [argument @ Node { kind: Kind::Constant(_), .. }], _)
                if matches!(node.kind, Kind::Call(_))
                    && dialect.extends_kubernetes()
                    && is_constant_to_cluster(node) =>
            {
                if let Err(cause) = compile::constant_value(node) {
                    self.refuse(format!("`{name}` cannot convert this constant: {cause}"), &argument.span, None);
                }
            }
            _ => {}
        }
    }

    fn regex(&mut self, function: &str, pattern: &str, span: &Range<usize>, is_refused: bool) {
        let Err(cause) = regex::cached(pattern) else { return };
        let (message, help) = describe_regex(function, &cause);
        let error = CompileError { help: Some(help.into()), ..CompileError::new(message, span.clone()) };
        if is_refused {
            self.faults.push(CompileError { code: "invalid-regex", ..error });
        } else {
            self.doubts.push(CompileError { code: "failing-expression", ..error });
        }
    }
}

fn literal(node: &Node) -> Option<&str> {
    if let Kind::Constant(value) = node.written() { value.as_str() } else { None }
}

/// A cluster works out literals and their conversions, and no other constant.
fn is_constant_to_cluster(node: &Node) -> bool {
    let is_foldable = match node.written() {
        Kind::Constant(value) => !matches!(value, Val::Optional(_)),
        Kind::List(_) | Kind::Map(_) => true,
        Kind::Call(call) => CONVERSIONS.contains(&call.name),
        _ => false,
    };
    is_foldable && node.written().operands().into_iter().all(is_constant_to_cluster)
}

fn check_format<'a>(
    text: &str,
    span: &Range<usize>,
    mut values: impl Iterator<Item = &'a Node>,
    type_of: &dyn Fn(&Node) -> Ty,
) -> Result<(), CompileError> {
    let fault = |message: String, span: &Range<usize>| {
        CompileError::new(message, span.clone()).or_help("give one value for each clause; `%s` takes most types")
    };
    let mut rest = text;
    while let Some((_, after)) = rest.split_once('%') {
        if let Some(after) = after.strip_prefix('%') {
            rest = after;
            continue;
        }
        let past_precision =
            after.strip_prefix('.').filter(|digits| digits.starts_with(|it: char| it.is_ascii_digit()));
        let mut letters =
            past_precision.map_or(after, |it| it.trim_start_matches(|it: char| it.is_ascii_digit())).chars();
        let letter = letters.next().unwrap_or(' ');
        let taken = match letter {
            's' => "string int uint double bool bytes list map timestamp duration type null",
            'd' | 'o' => "int uint",
            'f' | 'e' => "double string",
            'b' => "int uint bool",
            'x' | 'X' => "int uint string bytes",
            _ => return Err(fault("a `%` starts no clause that `format` knows; a plain one is `%%`".into(), span)),
        };
        let mut parts =
            vec![values.next().ok_or_else(|| fault("the format has more clauses than values".into(), span))?];
        while let Some(part) = parts.pop() {
            let ty = type_of(part);
            if !matches!(ty, Ty::Dyn | Ty::Unsure) && !taken.split(' ').any(|name| name == ty.split().0) {
                return Err(fault(format!("`%{letter}` cannot format a value of type `{ty}`"), &part.span));
            }
            if let literal @ (Kind::List(_) | Kind::Map(_)) = part.written() {
                parts.extend(literal.operands());
            }
        }
        rest = letters.as_str();
    }
    values.next().map_or(Ok(()), |extra| Err(fault("the format has no clause for this value".into(), &extra.span)))
}
