//! Limits the values of a document. They are counted by their punctuation, since parsing that many takes seconds.

use memchr::{memchr, memchr2};

use super::fault::Fault;

/// More than fit in the largest request that the API server takes.
const MIN_LIMIT: usize = 2_000_000;
/// A large document may hold a value for each run of this many bytes. A `List` in minified JSON has half as many.
const BYTES_PER_VALUE: usize = 8;

/// How many values `text` may hold.
pub(super) fn limit(text: &str) -> usize {
    MIN_LIMIT.max(text.len() / BYTES_PER_VALUE)
}

pub(super) fn check(text: &str) -> Result<(), Fault> {
    if text.len() > MIN_LIMIT && values(text.as_bytes(), limit(text)) > limit(text) {
        return Err(Fault::too_many_values(limit(text)));
    }
    Ok(())
}

/// The items and entries in `text`, up to one more than `limit`. It is exact for what the fast readers take. A plain
/// scalar that runs over lines can mislead it, so the general reader keeps a count of its own.
pub(super) fn values(text: &[u8], limit: usize) -> usize {
    let (mut rest, mut count, mut brackets) = (text, 0, 0_usize);
    // Offsets of the line and of the last scalar, and the column of the last key or dash.
    let (mut line, mut scalar, mut parent) = (0, 0, 0);
    while count <= limit {
        let at = text.len() - rest.len();
        rest = match rest {
            [] => break,
            [b'\n', after @ ..] => {
                line = at + 1;
                after
            }
            [b' ' | b'\t' | b'\r', after @ ..] => after,
            [b'#', ..] => from(rest, memchr(b'\n', rest)),
            [b'&' | b'!', ..] => from(rest, rest.iter().position(|byte| b" \n,]}".contains(byte))),
            [b'[' | b'{', after @ ..] => {
                brackets += 1;
                count += usize::from(!matches!(after.trim_ascii_start(), [b']' | b'}', ..]));
                after
            }
            [b']' | b'}', after @ ..] => {
                brackets = brackets.saturating_sub(1);
                after
            }
            [b',', after @ ..] if brackets > 0 => {
                count += 1;
                after
            }
            [b':', after @ ..] if brackets > 0 => after,
            [mark @ (b'-' | b':'), after @ ..] if brackets == 0 && starts_blank(after) => {
                count += 1;
                parent = if *mark == b'-' { at } else { scalar }.saturating_sub(line);
                after
            }
            [b'|' | b'>', ..] if brackets == 0 => after_block_scalar(rest, parent),
            [first, after @ ..] => {
                scalar = at;
                if matches!(first, b'"' | b'\'') {
                    after_quote(after, *first)
                } else {
                    after_plain(after, brackets > 0)
                }
            }
        };
    }
    count
}

fn from(text: &[u8], at: Option<usize>) -> &[u8] {
    at.and_then(|at| text.get(at..)).unwrap_or_default()
}

fn starts_blank(text: &[u8]) -> bool {
    text.first().is_none_or(u8::is_ascii_whitespace)
}

fn after_quote(mut rest: &[u8], quote: u8) -> &[u8] {
    loop {
        rest = match from(rest, memchr2(quote, b'\\', rest)) {
            [b'\\', _, after @ ..] if quote == b'"' => after,
            [b'\\', after @ ..] => after,
            closed => return from(closed, Some(1)),
        };
    }
}

fn after_plain(mut rest: &[u8], is_in_flow: bool) -> &[u8] {
    loop {
        rest = match rest {
            [] | [b'\n', ..] | [b' ', b'#', ..] => return rest,
            [b',' | b']' | b'}', ..] if is_in_flow => return rest,
            [b':', after @ ..] if starts_blank(after) => return rest,
            [_, after @ ..] => after,
        };
    }
}

/// Skips the header, and the lines that are empty or indented beyond `parent`.
fn after_block_scalar(mut rest: &[u8], parent: usize) -> &[u8] {
    loop {
        rest = from(rest, memchr(b'\n', rest));
        let line = from(rest, Some(1));
        let indent = line.iter().take_while(|byte| **byte == b' ').count();
        match line.get(indent) {
            Some(first) if indent > parent || first.is_ascii_whitespace() => rest = line,
            _ => return rest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Value;
    use crate::yaml::parse_str;

    fn inside(value: &Value) -> usize {
        let children = value.items().iter().chain(value.entries().iter().map(|(_, child)| child));
        children.map(|child| 1 + inside(child)).sum()
    }

    #[test]
    fn punctuation_counts_only_outside_scalars_and_comments() {
        for text in [
            "---\na: 1\nb:\n- c: d, e - f [g]\n  h: [1, {i: j, k: []}, 'l, m'] # n: [o, p]\n- - -1\n",
            "a: it's\nb: 'it''s: \\'\nc: \"\\\", [d: \"\ne: http://f\n",
            "- a: |\n    b: [1, 2]\n\n    - 'c\n  d: >-\n    e: f\n  g: &h !!seq [1, 2]\n- |\n  i: j\n- k",
            r#"{"a":[1,2,{"b":"c,\\"}],"d":{ },"e":null}"#,
            "a:\r\n- b\r\n- |\r\n  c: d\r\n\r\n  e: f\r\n",
        ] {
            assert_eq!(values(text.as_bytes(), usize::MAX), inside(&parse_str(text).unwrap()), "{text}");
        }
    }

    #[test]
    fn the_limit_grows_with_the_document() {
        let list = |item: &str, count: usize| format!("[{}]", vec![item; count].join(","));
        assert!(check(&list("1", MIN_LIMIT)).is_ok());
        assert!(check(&list("1", MIN_LIMIT + 1)).is_err());
        assert!(check(&list("\"a,b,c\"", MIN_LIMIT + 1)).is_ok());
    }
}
