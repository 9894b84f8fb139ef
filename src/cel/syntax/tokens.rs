//! Cuts an expression into tokens.

use std::ops::Range;

/// Those of two characters come first.
const MARKS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", ".", ",", "(", ")", "[", "]", "{", "}", "?", ":", "!", "<", ">", "+", "-", "*",
    "/", "%",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Name,
    /// A name in backticks.
    QuotedName,
    /// `true`, `false` or `null`.
    Keyword,
    Number,
    /// A string or bytes, with its prefix and its quotes.
    Text,
    /// An operator, which may be `in`, or punctuation.
    Mark,
    /// What no token starts with, or an unclosed quote. Nothing follows it.
    Stray,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) sort: Sort,
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn is_operand(&self) -> bool {
        !matches!(self.sort, Sort::Mark | Sort::Stray)
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::with_capacity(text.len() / 3), text);
    loop {
        rest = rest.trim_ascii_start();
        if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        let Some((sort, length)) = measure(rest) else { return tokens };
        let (own, after) = rest.split_at(rest.ceil_char_boundary(length));
        tokens.push(Token { sort, text: own, start: text.len() - rest.len() });
        rest = if sort == Sort::Stray { "" } else { after };
    }
}

/// The sort and the length of the token that `text` starts with.
fn measure(text: &str) -> Option<(Sort, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Sort::Number, number_length(bytes)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\'' | b'"', ..] => match text.split_at(word_length(bytes)) {
            (prefix, after) if after.starts_with(['\'', '"']) && is_text_prefix(prefix) => {
                let length = quoted_length(after, prefix.contains(['r', 'R']));
                length.map_or((Sort::Stray, prefix.len() + 1), |length| (Sort::Text, prefix.len() + length))
            }
            (word @ "in", _) => (Sort::Mark, word.len()),
            (word @ ("true" | "false" | "null"), _) => (Sort::Keyword, word.len()),
            (word, _) => (Sort::Name, word.len()),
        },
        [b'`', inner @ ..] => match inner.iter().take_while(|byte| is_word(**byte) || b".-/ ".contains(byte)).count() {
            length @ 1.. if inner.get(length) == Some(&b'`') => (Sort::QuotedName, length + 2),
            _ => (Sort::Stray, 1),
        },
        [first, ..] => {
            let is_there = |mark: &&&str| mark.as_bytes().first() == Some(first) && text.starts_with(**mark);
            MARKS.iter().find(is_there).map_or((Sort::Stray, 1), |mark| (Sort::Mark, mark.len()))
        }
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| is_word(**byte)).count()
}

fn is_text_prefix(word: &str) -> bool {
    ["", "r", "b", "br"].iter().any(|prefix| word.eq_ignore_ascii_case(prefix))
}

/// It takes any letters that follow but `in`, so that `1x` is one bad number.
fn number_length(bytes: &[u8]) -> usize {
    let (is_hex, mut length) = (matches!(bytes, [b'0', b'x', ..]), 0);
    loop {
        let (before, rest) = bytes.split_at(length);
        length += match rest {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if !is_hex => 2,
            [b'.', b'0'..=b'9', ..] if before.iter().all(u8::is_ascii_digit) => 1,
            [b'i', b'n', ..] => return length,
            [byte, ..] if is_word(*byte) => 1,
            _ => return length,
        };
    }
}

/// The quotes that `text` starts with.
pub(super) fn opening_quote(text: &str) -> &'static str {
    ["'''", "\"\"\"", "'"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or("\"")
}

/// With its quotes. Only triple quotes may hold a line break.
fn quoted_length(text: &str, is_raw: bool) -> Option<usize> {
    let quote = opening_quote(text).as_bytes();
    let mut length = quote.len();
    loop {
        length += match text.as_bytes().get(length..)? {
            rest @ [b'\'' | b'"', ..] if rest.starts_with(quote) => return Some(length + quote.len()),
            [b'\n' | b'\r', ..] if quote.len() == 1 => return None,
            [b'\\', ..] if !is_raw => 2,
            _ => 1,
        };
    }
}
