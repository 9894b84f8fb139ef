//! Finds the `Object.a.b{}` literals whose name is not the path of the field that holds them.
//!
//! A cluster objects to such a literal only if it ends up in the patch. Literals evaluate to plain maps, so each
//! misnamed one gets an extra field, which the engine looks for in the result.

use crate::value::Value;

const MARK: &str = "__misnamed__";

/// The complaint about the first misnamed literal that went into `patch`.
pub(crate) fn misnamed(patch: &Value) -> Option<&str> {
    let children = patch.items().iter().chain(patch.entries().iter().map(|(_, child)| child));
    patch.field(MARK).as_str().or_else(|| children.filter_map(misnamed).next())
}

/// An open bracket.
struct Bracket<'a> {
    /// For an `Object` literal, its path and the field being read.
    object: Option<(String, &'a str)>,
    /// Whether a field's name comes next.
    awaits_field: bool,
}

/// `expression` with its misnamed literals marked, or `None` if it has none.
pub(super) fn marked(expression: &str) -> Option<String> {
    let (mut text, mut open) = (String::new(), Vec::<Bracket<'_>>::new());
    let (mut rest, mut previous) = (expression, "");
    while let Some((token, after)) = next_token(rest, previous) {
        text.push_str(token);
        rest = after;
        match (token, open.last_mut()) {
            _ if token.trim().is_empty() || token.starts_with("//") => continue,
            ("{", _) if previous.split('.').next() == Some("Object") => {
                let holder = open.iter().rev().find_map(|bracket| bracket.object.as_ref());
                let path = holder.map_or_else(|| previous.to_owned(), |(path, field)| format!("{path}.{field}"));
                if path != previous {
                    let cause = format!("unexpected type name {previous:?}, expected {path:?}");
                    let comma = if rest.trim_start().starts_with('}') { "" } else { "," };
                    text.push_str(&format!(
                        "{MARK}: '{cause}, which matches field name path from root Object type'{comma}"
                    ));
                }
                open.push(Bracket { object: Some((path, "")), awaits_field: true });
            }
            ("{" | "[" | "(", _) => open.push(Bracket { object: None, awaits_field: false }),
            ("}" | "]" | ")", _) => _ = open.pop(),
            (",", Some(bracket)) => bracket.awaits_field = true,
            (":", Some(Bracket { object: Some((_, field)), awaits_field })) if *awaits_field => {
                (*field, *awaits_field) = (previous.trim_matches('`'), false);
            }
            _ => {}
        }
        previous = token;
    }
    (text.len() != expression.len()).then_some(text)
}

/// Splits off a comment, a string, a dotted name or else one character.
fn next_token<'a>(text: &'a str, previous: &str) -> Option<(&'a str, &'a str)> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let first = text.chars().next()?;
    let length = match ["'''", "\"\"\"", "'", "\"", "`"].into_iter().find(|quote| text.starts_with(quote)) {
        Some(quote) => {
            let is_raw = ["r", "br", "rb"].iter().any(|prefix| previous.eq_ignore_ascii_case(prefix));
            let mut end = quote.len();
            while let Some(tail) = text.as_bytes().get(end..).filter(|tail| !tail.starts_with(quote.as_bytes())) {
                end += if tail.starts_with(b"\\") && !is_raw { 2 } else { 1 };
            }
            Some(end + quote.len())
        }
        None if text.starts_with("//") => text.find('\n'),
        None if is_name(first) => text.find(|letter| !is_name(letter)),
        None => Some(first.len_utf8()),
    };
    Some(length.and_then(|length| text.split_at_checked(length)).unwrap_or((text, "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_literals_that_are_off_their_path_are_marked() {
        for (expression, marks) in [
            (
                "Object{spec: Object.spec{a: x ? [Object.spec.a{}] : y.map(c, Object.spec.a{b: 1}), c: Object.spec.c{}}}",
                0,
            ),
            ("[JSONPatch{value: Object.spec.volumes{emptyDir: Object.spec.volumes.emptyDir {}}}]", 0),
            ("Object{a: 'Object.b{', b: \"\\\"}\", // Object.c{\n c: r'\\', ?d: Object.d{}}", 0),
            ("Object{a: {'k': Object.a{}}}", 0),
            ("Object{spec: Object.metadata{labels: Object.metadata.labels{}}}", 2),
            ("Object{a: x ? Object.a{} : Object.b{}}", 1),
            ("Object{a: 'unclosed", 0),
        ] {
            assert_eq!(marked(expression).unwrap_or_default().matches(MARK).count(), marks, "{expression}");
        }
    }
}
