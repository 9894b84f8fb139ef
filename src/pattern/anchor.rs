//! The marks around a key that change how it is matched or merged.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    /// `(key)`: the siblings apply only if this matches.
    Condition,
    /// `<(key)`: the whole rule applies only if this matches.
    Global,
    /// `X(key)`: the key must be absent.
    Negation,
    /// `+(key)`: a mutation adds the key unless it is there.
    AddIfAbsent,
    /// `=(key)`: if the key is there, it must match.
    Equality,
    /// `^(key)`: at least one item of the list must match.
    Existence,
}

impl Anchor {
    /// Splits an anchored key into its anchor and the name inside.
    #[inline]
    pub(crate) fn parse(key: &str) -> Option<(Self, &str)> {
        // Most keys end in a letter.
        if key.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric) { None } else { Self::parse_marked(key) }
    }

    fn parse_marked(key: &str) -> Option<(Self, &str)> {
        let opened = key.strip_suffix(')').or_else(|| key.trim_end().strip_suffix(')'))?;
        let opened =
            if opened.as_bytes().first().is_some_and(u8::is_ascii_graphic) { opened } else { opened.trim_start() };
        let anchor = match opened.as_bytes() {
            [b'(', ..] => Self::Condition,
            [b'<', b'(', ..] => Self::Global,
            [b'X', b'(', ..] => Self::Negation,
            [b'+', b'(', ..] => Self::AddIfAbsent,
            [b'=', b'(', ..] => Self::Equality,
            [b'^', b'(', ..] => Self::Existence,
            _ => return None,
        };
        let name = opened.get(if anchor == Self::Condition { 1 } else { 2 }..)?;
        (!name.is_empty() && name.bytes().all(|byte| byte != b'\n')).then_some((anchor, name))
    }
}
