//! Kyverno's wildcards: `*` is any run of characters, `?` is one, and nothing escapes them.

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?'))
}

/// The text before the first wildcard, with which every match starts.
pub(crate) fn literal_start(pattern: &str) -> &str {
    pattern.split(['*', '?']).next().unwrap_or_default()
}

pub(crate) fn starts_with_wildcard(pattern: &str) -> bool {
    pattern.starts_with(['*', '?'])
}

#[inline]
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    match (pattern.as_bytes(), text.as_bytes()) {
        ([b'*'], _) | ([], []) => true,
        ([first, ..], [other, ..]) if first != other && !matches!(first, b'*' | b'?') => false,
        (pattern, text) => pattern == text || matches_bytes(pattern, text),
    }
}

fn matches_bytes(mut pattern: &[u8], mut text: &[u8]) -> bool {
    // Only the last `*` ever needs to take more, which rules out exponential time.
    let mut last_star = None;
    loop {
        (pattern, text) = match (pattern, text) {
            ([], []) | ([b'*'], _) => return true,
            ([b'*', rest @ ..], _) => {
                last_star = Some((rest, text));
                (rest, text)
            }
            ([b'?', rest @ ..], [_, ..]) => (rest, skip_character(text)),
            ([wanted, rest @ ..], [found, tail @ ..]) if wanted == found => (rest, tail),
            _ => match last_star {
                Some((rest, untaken @ [_, ..])) => *last_star.insert((rest, next_start(rest, skip_character(untaken)))),
                _ => return false,
            },
        };
    }
}

/// Passes over the text with which `pattern` cannot start.
fn next_start<'t>(pattern: &[u8], text: &'t [u8]) -> &'t [u8] {
    let Some(first) = pattern.first().filter(|first| !matches!(first, b'*' | b'?')) else { return text };
    text.iter().position(|byte| byte == first).and_then(|start| text.get(start..)).unwrap_or_default()
}

fn skip_character(text: &[u8]) -> &[u8] {
    let width = text.first().map_or(0, |lead| lead.leading_ones().max(1));
    text.get(width as usize..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_whole_texts() {
        let matching =
            [("", ""), ("*", ""), ("a**", "a"), ("?*", "x"), ("*/b:*", "a/b/b:1"), ("?", "é"), ("*?é", "éé")];
        for (pattern, text) in matching {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("", "a"), ("?*", ""), ("??", "é"), ("a.c", "abc"), ("*a", "ab"), (r"\*", "*")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
        assert_eq!(["a*", "?", "[a]"].map(has_wildcard), [true, true, false]);
        assert_eq!(["ab*c?", "?a", "ab"].map(literal_start), ["ab", "", "ab"]);
    }

    #[test]
    fn many_stars_do_not_blow_up() {
        assert!(!matches(&("*a".repeat(200) + "b"), &"a".repeat(2000)));
    }
}
