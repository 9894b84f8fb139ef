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
        let (mark, name) = key.trim().strip_suffix(')')?.split_once('(')?;
        let anchor = match mark {
            "" => Self::Condition,
            "<" => Self::Global,
            "X" => Self::Negation,
            "+" => Self::AddIfAbsent,
            "=" => Self::Equality,
            "^" => Self::Existence,
            _ => return None,
        };
        (!name.is_empty() && !name.contains('\n')).then_some((anchor, name))
    }
}
