//! Why a rule has no verdict. What the engine decides on is a variant, and the text is only shown.

use std::fmt::{self, Display, Write};

use crate::value::Str;
use crate::{cel, jmespath};

/// Displays as the message of an `error` result, which is in upstream's wording where upstream has one.
#[derive(Clone, Debug)]
pub(super) enum RuleError {
    Failed(String),
    /// A JMESPath query named a key that is not there.
    MissingKey(String),
    Unanswered(Unanswered),
}

/// A lookup that has no answer offline. Displays as what is missing, and how to supply it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unanswered {
    /// What a registry knows of this image.
    Image(Str),
    Digest,
    Signature,
    /// Any other, in the words of the lookup.
    Other(Str),
}

/// What the ImageValidatingPolicies know of one resource, since `required` takes its evidence from all of them.
#[derive(Default)]
pub(super) struct Evidence {
    /// A signature check has gone unanswered, so it is open whether an image is verified.
    pub(super) is_open: bool,
    /// The places of the results that failed only because no policy had such a check.
    pub(super) awaited_by: Vec<usize>,
}

pub(super) const ADD_IMAGE: &str = "needs a registry; add the image to `images` of a `--context-file`";

impl RuleError {
    pub(super) fn of_query(error: jmespath::Error) -> Self {
        // A `foreach` over `initContainers` comes here for most resources, so the text is made in one piece.
        let mut text = String::with_capacity(96);
        let _ = write!(text, "JMESPath query failed: {error}");
        if matches!(error, jmespath::Error::NotFound(_)) { Self::MissingKey(text) } else { Self::Failed(text) }
    }

    /// The same error, as the cause of a larger step's failure.
    pub(super) fn within(self, step: impl Display) -> Self {
        self.reworded(|cause| format!("{step}: {cause}"))
    }

    pub(super) fn reworded(self, word: impl FnOnce(&Self) -> String) -> Self {
        let text = word(&self);
        match self {
            Self::Failed(_) => Self::Failed(text),
            Self::MissingKey(_) => Self::MissingKey(text),
            Self::Unanswered(_) => Self::Unanswered(Unanswered::Other(text.into())),
        }
    }
}

impl Display for RuleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(text) | Self::MissingKey(text) => formatter.write_str(text),
            Self::Unanswered(lookup) => lookup.fmt(formatter),
        }
    }
}

impl Display for Unanswered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Image(reference) => write!(formatter, "`{reference}` {ADD_IMAGE}"),
            Self::Digest => write!(formatter, "`mutateDigest` {ADD_IMAGE}"),
            Self::Signature => formatter.write_str("a signature check needs a registry"),
            Self::Other(text) => formatter.write_str(text),
        }
    }
}

impl From<String> for RuleError {
    fn from(text: String) -> Self {
        Self::Failed(text)
    }
}

impl From<&str> for RuleError {
    fn from(text: &str) -> Self {
        Self::Failed(text.to_owned())
    }
}

impl From<jmespath::Error> for RuleError {
    fn from(error: jmespath::Error) -> Self {
        let kind = if matches!(error, jmespath::Error::NotFound(_)) { Self::MissingKey } else { Self::Failed };
        kind(error.to_string())
    }
}

impl From<RuleError> for cel::Error {
    fn from(error: RuleError) -> Self {
        let kind = if matches!(error, RuleError::Unanswered(_)) { Self::Offline } else { Self::Failed };
        kind(error.into())
    }
}

impl From<RuleError> for Str {
    fn from(error: RuleError) -> Self {
        error.to_string().into()
    }
}
