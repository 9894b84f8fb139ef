//! A message about the input itself, as opposed to a rule's verdict on a resource.

use std::sync::Arc;

use super::{Help, Place, Remedy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// The input is unusable, and the run fails.
    Error,
    /// The input loads but is suspect. It fails the run under `--strict`.
    Warning,
    /// Something was not done as the user may expect. It fails the run under `--strict`.
    Notice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    /// A stable, kebab-case id such as `unknown-field`.
    pub(crate) code: &'static str,
    pub(crate) message: String,
    /// The file concerned, also when there is no place in it.
    pub(crate) file: Option<Arc<str>>,
    pub(crate) place: Option<Box<Place>>,
    pub(crate) help: Option<String>,
    pub(crate) remedy: Option<Box<Remedy>>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), file: None, place: None, help: None, remedy: None }
    }

    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub(crate) fn notice(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Notice, code, message)
    }

    pub(crate) fn in_file(self, file: impl Into<Arc<str>>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { file: Some(place.file.clone()), place: Some(Box::new(place)), ..self }
    }

    /// Whether it has a place, or is about a whole document of a file, which a place elsewhere would hide.
    pub(crate) fn is_placed(&self) -> bool {
        self.place.is_some() || (self.code == "document-too-large" && self.file.is_some())
    }

    pub(crate) fn with_help(self, help: impl Into<Help>) -> Self {
        self.with_any_help(Some(help.into()))
    }

    pub(crate) fn with_any_help(self, help: Option<Help>) -> Self {
        let Some(Help { text, remedy }) = help else { return self };
        Self { help: Some(text), remedy, ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
