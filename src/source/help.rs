//! Advice on a fault, with the edit that follows it where there is just one.

use std::ops::Deref;

use crate::value::{Path, Str};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Help {
    pub(crate) text: String,
    pub(crate) remedy: Option<Box<Remedy>>,
}

/// An edit at the place of a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    /// Writes `name` for the first `word` from there on.
    Respell {
        word: Str,
        name: Str,
    },
    Quote,
    Unquote,
    /// Turns off a switch, by its path in the object.
    TurnOff(Path),
    /// Adds strings to a list, by its path in the object.
    Append(Path, Vec<Str>),
}

impl Help {
    pub(crate) fn did_you_mean(word: &str, name: &str) -> Self {
        Self::from(format!("did you mean `{name}`?")).by(Remedy::Respell { word: word.into(), name: name.into() })
    }

    pub(crate) fn by(self, remedy: Remedy) -> Self {
        Self { remedy: Some(Box::new(remedy)), ..self }
    }

    pub(crate) fn followed_by(self, sentence: &str) -> Self {
        Self { text: format!("{} {sentence}", self.text), ..self }
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for Help {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
