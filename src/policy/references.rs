//! `$( )` references, which name another string of the same policy by its path.

use std::ops::Range;

use crate::pattern::Anchor;
use crate::value::{Path, Step, Str, Value};

/// What references may add to one string. The text that they bring is not searched for further ones.
const MAX_GROWTH: usize = 1 << 20;

/// Replaces the references in `text`, which stands at `at` in `document`, and unescapes `\$(`.
pub(crate) fn resolve(text: &str, at: &Path, document: &Value) -> Result<String, String> {
    let mut resolved = String::new();
    let mut rest = text;
    while let Some(span) = next_reference(rest) {
        let (head, tail) = rest.split_at(span.end);
        let (before, reference) = head.split_at(span.start);
        resolved.push_str(before);
        resolved.push_str(&lookup(reference, at, document)?);
        if resolved.len() > text.len() - tail.len() + MAX_GROWTH {
            let (limit, place) = (MAX_GROWTH >> 20, at.pointer());
            return Err(format!("references add more than the limit of {limit} MiB at path {place}"));
        }
        rest = tail;
    }
    resolved.push_str(rest);
    Ok(unescape(&resolved))
}

/// A reference runs from `$(` to the last `)` before a space.
fn next_reference(text: &str) -> Option<Range<usize>> {
    // The end of a word that has no `)`, which is not searched again for each `$(` in it.
    let mut searched = 0;
    text.match_indices("$(").find_map(|(start, opening)| {
        let (before, after) = text.split_at(start);
        let body = start + opening.len();
        if body < searched || before.ends_with('\\') {
            return None;
        }
        let length = body_length(after, |word| {
            searched = body + word.len();
            word.rfind(')')
        })?;
        Some(start..start + length)
    })
}

/// The length of `$(...)` at the start of `text`. Its first character may be anything but a line break.
fn body_length(text: &str, find_end: impl FnOnce(&str) -> Option<usize>) -> Option<usize> {
    let mut letters = text.strip_prefix("$(")?.chars();
    letters.next().filter(|first| *first != '\n')?;
    let rest = letters.as_str();
    Some(text.len() - rest.len() + find_end(rest.split(' ').next()?)? + 1)
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if body_length(piece, |word| word.find(')')).is_none() {
            plain.push('\\');
        }
        plain.push_str(piece);
    }
    plain
}

fn lookup(reference: &str, at: &Path, document: &Value) -> Result<String, String> {
    let body = reference.trim_matches(['$', '(', ')']);
    let operator = [">=", "<=", ">", "<", "!"].into_iter().find(|sign| body.len() > 1 && body.starts_with(sign));
    let route = body.split_at(operator.map_or(0, str::len)).1;
    let place = at.pointer();
    let mut steps: Vec<Str> =
        if route.starts_with('/') { Vec::new() } else { at.steps().iter().map(step_text).collect() };
    for part in route.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(part.into()),
        }
    }
    let found = steps.iter().try_fold(document, |node, step| match node {
        Value::List(items) => items.get(step.parse::<usize>().ok()?),
        _ => node.entries().iter().find(|(key, _)| without_anchor(key) == without_anchor(step)).map(|(_, child)| child),
    });
    match (found, operator) {
        (Some(Value::String(text)), _) => Ok([operator.unwrap_or_default(), text].concat()),
        (Some(Value::Int(number)), Some(sign)) => Ok(format!("{sign}{number}")),
        (Some(Value::Float(number)), Some(sign)) => Ok(format!("{sign}{number:.6}")),
        (Some(Value::Int(_) | Value::Float(_) | Value::Bool(_)), _) => {
            Err(format!("NotResolvedReferenceErr,reference {reference} not resolved at path {place}"))
        }
        _ => Err(format!("got nil resolved variable {reference} at path {place}: <nil>")),
    }
}

pub(super) fn without_anchor(key: &str) -> &str {
    Anchor::parse(key).map_or(key, |(_, name)| name)
}

fn step_text(step: &Step) -> Str {
    match step {
        Step::Key(key) => key.clone(),
        Step::Index(index) => index.to_string().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_relative_absolute_and_escaped_references() {
        let document = Value::from_json(r#"{"=(limits)":{"memory":"1Gi","cpu":2},"requests":{"memory":""}}"#).unwrap();
        let at = Path::of_keys(&["requests", "memory"]);
        for (text, expected) in [
            ("$(<=./../../limits/memory)", Ok("<=1Gi")),
            ("at most $(/limits/memory) here", Ok("at most 1Gi here")),
            ("$(>/limits/cpu)", Ok(">2")),
            (r"\$(HOME) and a\b", Ok(r"$(HOME) and a\b")),
            ("$(a$(b c $(/limits/memory)", Ok("$(a$(b c 1Gi")),
            ("$(date +%s)", Ok("$(date +%s)")),
            ("$(HOME)", Err("got nil resolved variable $(HOME) at path /requests/memory: <nil>")),
        ] {
            assert_eq!(resolve(text, &at, &document).as_deref().map_err(String::as_str), expected);
        }
    }

    #[test]
    fn references_add_a_bounded_amount_and_are_not_followed_further() {
        let document = crate::value::object! { "big" => "x".repeat(MAX_GROWTH / 4), "own" => "$(/own) $(/own)" };
        let resolved = |text: &str| resolve(text, &Path::of_keys(&["a"]), &document);
        assert_eq!(resolved("$(/own)").unwrap(), "$(/own) $(/own)");
        assert_eq!(resolved(&"$(/big) ".repeat(4)).unwrap().len(), MAX_GROWTH + 4);
        assert_eq!(
            resolved(&"$(/big) ".repeat(5)).unwrap_err(),
            "references add more than the limit of 1 MiB at path /a"
        );
    }

    #[test]
    fn unclosed_references_are_searched_once() {
        let text = "$(".repeat(500_000);
        assert_eq!(resolve(&text, &Path::root(), &Value::Null), Ok(text));
    }
}
