//! Why the API server would refuse a request.

/// Each variant holds the whole message, in the API server's wording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    NotFound(String),
    AlreadyExists(String),
    Invalid(String),
}

impl Error {
    /// For a path that names nothing that the server serves.
    pub(super) fn unknown_path() -> Self {
        Self::NotFound("the server could not find the requested resource".into())
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::NotFound(message) | Self::AlreadyExists(message) | Self::Invalid(message)) = self;
        formatter.write_str(message)
    }
}
