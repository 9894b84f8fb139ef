//! The named character classes of Go's regular expressions.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

pub(super) fn range(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

/// `\d`, `\s` or `\w`, which are ASCII in Go.
pub(super) fn perl(letter: char) -> Option<ClassUnicode> {
    match letter {
        'd' => posix("digit"),
        's' => Some(from_bounds(b"\t\n\x0c\r  ")),
        'w' => posix("word"),
        _ => None,
    }
}

/// The class of `[:name:]`.
pub(super) fn posix(name: &str) -> Option<ClassUnicode> {
    Some(from_bounds(match name {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7f",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1f\x7f\x7f",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => b"09AZ__az",
        "xdigit" => b"09AFaf",
        _ => return None,
    }))
}

/// The class of `\p{name}`. Go knows general categories and scripts, and no other property.
pub(super) fn unicode(name: &str) -> Option<ClassUnicode> {
    if !name.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-' | b' ')) {
        return None;
    }
    let lookup = |property| regex_syntax::parse(&format!(r"\p{{{property}={name}}}")).ok();
    match lookup("gc").or_else(|| lookup("sc"))?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(bytes) => str::from_utf8(&bytes.0).ok()?.chars().next().map(|only| range(only, only)),
        _ => None,
    }
}

/// Builds a class from the first and last byte of each range.
fn from_bounds(bounds: &[u8]) -> ClassUnicode {
    let (pairs, _) = bounds.as_chunks();
    ClassUnicode::new(pairs.iter().map(|&[first, last]| ClassUnicodeRange::new(first.into(), last.into())))
}
