//! Warns of variables that nothing reads.
//!
//! Names are sought in the text, which also finds them in nested variables, templates and faulty expressions.

use super::text::{any_text, occurrences};
use crate::policy::model::{AtSite, ContextEntry, Faults, Mark, NamedExpression, Node, Sited};

pub(super) fn context_entry(entry: &Node<ContextEntry>, rule: &dyn AtSite, faults: &mut Faults) {
    let name = entry.name.split('.').next().unwrap_or_default();
    let names = |query: &str| occurrences(query, name).next().is_some();
    let in_braces = |text: &str| {
        text.split_once("{{").and_then(|(_, rest)| rest.rsplit_once("}}")).is_some_and(|(inside, _)| names(inside))
    };
    let reads = |key: &str, text: &str| {
        in_braces(key) || in_braces(text) || (matches!(key, "jmesPath" | "list") && names(text))
    };
    if !any_text(rule.written(), "", Some(entry.written()), &reads) {
        warn(&entry.name, &format!("{{{{ {name} }}}}"), faults);
    }
}

pub(super) fn cel_variable(variable: &Node<NamedExpression>, body: &dyn AtSite, faults: &mut Faults) {
    let name = &*variable.name;
    let reads = |key: &str, text: &str| {
        key != "message"
            && occurrences(text, "variables").any(|span| {
                match text.split_at(span.end).1.trim_start().strip_prefix('.') {
                    Some(rest) => {
                        let rest =
                            rest.trim_start_matches(|letter: char| letter.is_whitespace() || "?`".contains(letter));
                        rest.starts_with(name) && occurrences(rest, name).next().is_some_and(|span| span.start == 0)
                    }
                    // `variables` as a whole may give any of them.
                    None => text.split_at(span.end).1.starts_with(['[', ')', ',']),
                }
            })
    };
    if !any_text(body.written(), "", Some(variable.written()), &reads) {
        warn(&variable.name, &format!("variables.{name}"), faults);
    }
}

fn warn(name: &Node<str>, usage: &str, faults: &mut Faults) {
    if !name.is_empty() {
        let message = format!("the variable `{name}` is never used");
        faults.warn(Mark::Value(name), "unused-variable", message, format!("remove it, or read it as `{usage}`"));
    }
}
