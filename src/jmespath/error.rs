//! Why an expression did not parse or evaluate. The wording is upstream's, since it ends up in rule results.

use std::fmt;

use crate::value::Str;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub(crate) message: String,
    /// In bytes from the start of the expression.
    pub(crate) offset: usize,
}

impl SyntaxError {
    pub(super) fn new(message: impl Into<String>, offset: usize) -> Self {
        Self { message: message.into(), offset }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SyntaxError: {}", self.message)
    }
}

impl std::error::Error for SyntaxError {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// An object lacks this key.
    NotFound(Str),
    Failed(String),
    /// A `Root` failed to load a variable. No operator swallows this.
    Load(String),
}

impl Error {
    pub(super) fn failed(message: impl fmt::Display) -> Self {
        Self::Failed(message.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(key) => write!(formatter, "Unknown key \"{key}\" in path"),
            Self::Failed(message) | Self::Load(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
