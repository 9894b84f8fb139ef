//! Why the value of a flag is refused.

use std::fmt;

/// What the value should have been.
#[derive(Debug)]
pub(super) enum Expected {
    Form(&'static str),
    /// A form, and the part of the value that lacks it.
    InPlaceOf(&'static str, String),
    OneOfFormats(Vec<&'static str>),
}

impl fmt::Display for Expected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Form(form) => write!(formatter, "expected {form}"),
            Self::InPlaceOf(form, found) => write!(formatter, "expected {form}, not `{found}`"),
            Self::OneOfFormats(names) => write!(formatter, "expected one of the formats {}", names.join(", ")),
        }
    }
}

impl std::error::Error for Expected {}
