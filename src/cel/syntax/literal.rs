//! The values of number, string and bytes literals.

use super::tokens::opening_quote;
use crate::cel::Val;

/// `None` if it is malformed or out of range.
pub(super) fn number(text: &str, is_negative: bool) -> Option<Val> {
    let whole = text.strip_suffix(['u', 'U']);
    let (digits, radix) = match whole.unwrap_or(text) {
        hex if let Some(digits) = hex.strip_prefix("0x") => (digits, 16),
        _ if text.contains(['.', 'e', 'E']) => {
            let size = text.parse().ok().filter(|size: &f64| size.is_finite())?;
            return Some(Val::Double(if is_negative { -size } else { size }));
        }
        digits => (digits, 10),
    };
    let size = u64::from_str_radix(digits, radix).ok()?;
    let signed = if is_negative { -i128::from(size) } else { size.into() };
    if whole.is_some() { Some(Val::Uint(size)) } else { i64::try_from(signed).ok().map(Val::Int) }
}

/// `None` if it has a bad escape.
pub(super) fn text(written: &str) -> Option<Val> {
    let (prefix, quoted) = written.split_at(written.find(['\'', '"'])?);
    let (quote, is_bytes) = (opening_quote(quoted), prefix.contains(['b', 'B']));
    let inner = quoted.strip_prefix(quote)?.strip_suffix(quote)?;
    if prefix.is_empty() && !inner.contains(['\\', '\r']) {
        return Some(inner.into());
    }
    let inner = inner.replace("\r\n", "\n").replace('\r', "\n");
    let bytes = if prefix.contains(['r', 'R']) { inner.into_bytes() } else { unescaped(&inner, is_bytes)? };
    Some(if is_bytes { Val::Bytes(bytes.as_slice().into()) } else { std::str::from_utf8(&bytes).ok()?.into() })
}

fn unescaped(mut rest: &str, is_bytes: bool) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let digits = |start: usize, end: usize, radix: u32| {
            let digits = escape.get(start..end).filter(|digits| !digits.starts_with('+'))?;
            Some((u32::from_str_radix(digits, radix).ok()?, end))
        };
        let (code, length) = match escape.chars().next()? {
            'x' | 'X' => digits(1, 3, 16)?,
            'u' if !is_bytes => digits(1, 5, 16)?,
            'U' if !is_bytes => digits(1, 9, 16)?,
            '0'..='3' => digits(0, 3, 8)?,
            own @ ('\\' | '\'' | '"' | '`' | '?') => (own.into(), 1),
            // These name the codes from 7 to 13.
            letter => (7 + u32::try_from("abtnvfr".find(letter)?).ok()?, 1),
        };
        bytes.extend(plain.bytes());
        match is_bytes {
            true => bytes.push(code.try_into().ok()?),
            false => bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes()),
        }
        rest = escape.get(length..)?;
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}
