//! Cuts an expression into tokens.

use super::SyntaxError;
use super::ast::Comparator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unknown,
    Star,
    Dot,
    Filter,
    Flatten,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Or,
    Pipe,
    Number,
    Name,
    QuotedName,
    Comma,
    Colon,
    Compare(Comparator),
    Json,
    RawString,
    Current,
    Reference,
    And,
    Not,
    End,
}

impl Kind {
    /// The name that upstream's messages use.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Unknown => "tUnknown",
            Self::Star => "tStar",
            Self::Dot => "tDot",
            Self::Filter => "tFilter",
            Self::Flatten => "tFlatten",
            Self::OpenParen => "tLparen",
            Self::CloseParen => "tRparen",
            Self::OpenBracket => "tLbracket",
            Self::CloseBracket => "tRbracket",
            Self::OpenBrace => "tLbrace",
            Self::CloseBrace => "tRbrace",
            Self::Or => "tOr",
            Self::Pipe => "tPipe",
            Self::Number => "tNumber",
            Self::Name => "tUnquotedIdentifier",
            Self::QuotedName => "tQuotedIdentifier",
            Self::Comma => "tComma",
            Self::Colon => "tColon",
            Self::Compare(Comparator::Less) => "tLT",
            Self::Compare(Comparator::LessOrEqual) => "tLTE",
            Self::Compare(Comparator::Greater) => "tGT",
            Self::Compare(Comparator::GreaterOrEqual) => "tGTE",
            Self::Compare(Comparator::Equal) => "tEQ",
            Self::Compare(Comparator::NotEqual) => "tNE",
            Self::Json => "tJSONLiteral",
            Self::RawString => "tStringLiteral",
            Self::Current => "tCurrent",
            Self::Reference => "tExpref",
            Self::And => "tAnd",
            Self::Not => "tNot",
            Self::End => "tEOF",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// As written, with any quotes.
    pub(super) text: &'a str,
    pub(super) offset: usize,
}

pub(super) fn tokenize(text: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r']);
        let offset = text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let Some((kind, length)) = first_token(rest.as_bytes()) else {
            return Err(match first {
                '"' | '\'' | '`' => SyntaxError::new(format!("Unclosed delimiter: {first}"), text.len()),
                _ => SyntaxError::new(format!("Unknown char: '{}'", ascii_escape(first)), offset),
            });
        };
        let (text, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        tokens.push(Token { kind, text, offset });
        rest = after;
    }
}

/// The kind and the length of the token that `bytes` start with.
fn first_token(bytes: &[u8]) -> Option<(Kind, usize)> {
    let run = |belongs: fn(&u8) -> bool| 1 + bytes.iter().skip(1).take_while(|byte| belongs(byte)).count();
    Some(match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Kind::Name, run(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
        }
        [b'0'..=b'9' | b'-', ..] => (Kind::Number, run(u8::is_ascii_digit)),
        [b'"', ..] => (Kind::QuotedName, quoted_length(bytes, b'"')?),
        [b'`', ..] => (Kind::Json, quoted_length(bytes, b'`')?),
        [b'\'', ..] => (Kind::RawString, quoted_length(bytes, b'\'')?),
        [b'[', b'?', ..] => (Kind::Filter, 2),
        [b'[', b']', ..] => (Kind::Flatten, 2),
        [b'|', b'|', ..] => (Kind::Or, 2),
        [b'&', b'&', ..] => (Kind::And, 2),
        [b'=', b'=', ..] => (Kind::Compare(Comparator::Equal), 2),
        [b'!', b'=', ..] => (Kind::Compare(Comparator::NotEqual), 2),
        [b'<', b'=', ..] => (Kind::Compare(Comparator::LessOrEqual), 2),
        [b'>', b'=', ..] => (Kind::Compare(Comparator::GreaterOrEqual), 2),
        _ => (single_byte_token(*bytes.first()?)?, 1),
    })
}

fn single_byte_token(byte: u8) -> Option<Kind> {
    Some(match byte {
        b'.' => Kind::Dot,
        b'*' => Kind::Star,
        b',' => Kind::Comma,
        b':' => Kind::Colon,
        b'(' => Kind::OpenParen,
        b')' => Kind::CloseParen,
        b'[' => Kind::OpenBracket,
        b']' => Kind::CloseBracket,
        b'{' => Kind::OpenBrace,
        b'}' => Kind::CloseBrace,
        b'@' => Kind::Current,
        b'|' => Kind::Pipe,
        b'&' => Kind::Reference,
        b'!' => Kind::Not,
        b'<' => Kind::Compare(Comparator::Less),
        b'>' => Kind::Compare(Comparator::Greater),
        b'=' => Kind::Unknown,
        _ => return None,
    })
}

fn quoted_length(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut place = 1;
    loop {
        place += match bytes.get(place..)? {
            [first, ..] if *first == quote => return Some(place + 1),
            // In a raw string a backslash escapes only the quote, not another backslash.
            [b'\\', next, ..] if quote != b'\'' || *next == quote => 2,
            _ => 1,
        };
    }
}

fn ascii_escape(letter: char) -> String {
    match u32::from(letter) {
        0x20..0x7f => letter.escape_default().to_string(),
        code @ ..0x80 => format!("\\x{code:02x}"),
        code @ 0x80..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}
