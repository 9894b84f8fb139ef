//! Warns of variables that nothing reads.
//!
//! Names are sought in the text, which also finds them in nested variables, templates and faulty expressions.

use super::site::{Mark, Notes, Site, any_text, occurrences};

pub(super) fn context_entry(entry: &Site<'_>, rule: &Site<'_>, notes: &mut Notes<'_>) {
    let name = entry.field("name").text().split('.').next().unwrap_or_default();
    let names = |query: &str| occurrences(query, name).next().is_some();
    let in_braces = |text: &str| {
        text.split_once("{{").and_then(|(_, rest)| rest.rsplit_once("}}")).is_some_and(|(inside, _)| names(inside))
    };
    let reads = |key: &str, text: &str| {
        in_braces(key) || in_braces(text) || (matches!(key, "jmesPath" | "list") && names(text))
    };
    if !any_text(rule.value, "", Some(entry.value), &reads) {
        warn(entry, &format!("{{{{ {name} }}}}"), notes);
    }
}

pub(super) fn cel_variable(variable: &Site<'_>, body: &Site<'_>, notes: &mut Notes<'_>) {
    let name = variable.field("name").text();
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
    if !any_text(body.value, "", Some(variable.value), &reads) {
        warn(variable, &format!("variables.{name}"), notes);
    }
}

fn warn(variable: &Site<'_>, usage: &str, notes: &mut Notes<'_>) {
    let name = variable.field("name");
    if !name.text().is_empty() {
        let message = format!("the variable `{}` is never used", name.text());
        notes.warn(Mark::Value(&name), "unused-variable", message, format!("remove it, or read it as `{usage}`"));
    }
}
