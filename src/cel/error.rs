//! Why an expression has no value.

use std::fmt;

use crate::value::Str;

/// Displays in cel-go's wording, which ends up in result messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// The function does not take these types. Another of the same name may.
    NoOverload,
    NoSuchKey(Str),
    Failed(Str),
    /// The answer needs a network. The text says what is missing and how to supply it.
    Offline(Str),
    /// Nothing absorbs this one.
    CostLimit,
}

impl Error {
    pub(crate) fn failed(cause: impl fmt::Display) -> Self {
        Self::Failed(cause.to_string().into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoOverload => formatter.write_str("no such overload"),
            Self::NoSuchKey(key) => write!(formatter, "no such key: {key}"),
            Self::Failed(cause) | Self::Offline(cause) => formatter.write_str(cause),
            Self::CostLimit => formatter.write_str("operation cancelled: actual cost limit exceeded"),
        }
    }
}
