//! Finds the `{{ }}` variables in a policy's text.

use std::ops::Range;

/// The spans, braces included, of the innermost variables that no backslash escapes.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(found) = bytes.get(from..).and_then(|rest| memchr::memchr(b'{', rest)) {
        let start = from + found;
        let escaped = start.checked_sub(1).and_then(|before| bytes.get(before)) == Some(&b'\\');
        match bytes.get(start..).and_then(variable_length).filter(|_| !escaped) {
            Some(length) => {
                from = start + length;
                spans.push(start..from);
            }
            None => from = start + 1,
        }
    }
    spans
}

/// The length of the variable that `text` starts with. One level of single braces may occur inside.
fn variable_length(text: &[u8]) -> Option<usize> {
    let mut rest = text.strip_prefix(b"{{")?;
    let mut in_braces = false;
    loop {
        rest = rest.get(memchr::memchr2(b'{', b'}', rest)?..)?;
        match (rest, in_braces) {
            ([b'}', b'}', after @ ..], false) => return Some(text.len() - after.len()),
            ([b'{', after @ ..], false) | ([b'}', after @ ..], true) => rest = after,
            _ => return None,
        }
        in_braces = !in_braces;
    }
}

/// The expression inside a variable's braces, and whether it is shallow (`{{- x }}`).
pub(crate) fn expression(variable: &str) -> (String, bool) {
    // Upstream quirk: every doubled brace goes, not only the outer ones.
    let inner = variable.replace("{{", "").replace("}}", "");
    match inner.trim().strip_prefix('-') {
        Some(shallow) => (shallow.trim().to_owned(), true),
        None => (inner.trim().to_owned(), false),
    }
}

/// Like `find`, but a variable that holds others counts as one.
pub(crate) fn outermost(text: &str) -> Vec<Range<usize>> {
    const MAX_NESTING: usize = 16;
    let (mut flat, mut spans) = (text.to_owned(), Vec::<Range<usize>>::new());
    for _ in 0..MAX_NESTING {
        for span in find(&flat) {
            flat.replace_range(span.clone(), &"x".repeat(span.len()));
            let before = |end: usize| spans.partition_point(|own| own.start < end);
            spans.splice(before(span.start)..before(span.end), [span]);
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_innermost_unescaped_variables() {
        let cases: [(&str, &[&str]); 7] = [
            ("{{a}}{{ b }}", &["{{a}}", "{{ b }}"]),
            ("{{ a.{{ b }} }}", &["{{ b }}"]),
            (r"\{{ a }} {{b}}", &["{{b}}"]),
            ("{{ a[].{x: y}}}", &["{{ a[].{x: y}}}"]),
            (r#"{"k":{{v}}}"#, &["{{v}}"]),
            ("{{ a } }}", &[]),
            ("{{ é", &[]),
        ];
        for (text, expected) in cases {
            let found: Vec<_> = find(text).into_iter().filter_map(|span| text.get(span)).collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn a_dash_marks_a_shallow_variable() {
        assert_eq!(expression("{{- a.b }}"), ("a.b".to_owned(), true));
        assert_eq!(expression("{{ {x: y}}}"), ("{x: y}".to_owned(), false));
    }
}
