//! Why a model gave no reply, and what to do about it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No connection, or no answer in time.
    Unreachable,
    /// Rate limits, overload and server faults that outlasted the retries.
    Unavailable,
    /// The key is missing, wrong or not good for this model.
    Denied,
    /// The account has no money left, so every later request will fail too.
    QuotaSpent,
    ContextOverflow,
    /// The server will not take the request as it is, as for an unknown model or route.
    BadRequest,
    /// Not a reply in the expected format.
    Malformed,
    Truncated,
    Refused,
}

impl ErrorKind {
    fn cure(self) -> &'static str {
        match self {
            Self::Unreachable => "check the endpoint and that its server is running",
            Self::Unavailable => "try again later, or with fewer requests at once",
            Self::Denied => "check the key",
            Self::QuotaSpent => "add credit to the account, or raise its spending limit",
            Self::ContextOverflow => "use a model or a server with a longer context",
            Self::BadRequest => "check the model's name, the provider and the endpoint",
            Self::Malformed => "check that the endpoint speaks the provider's format",
            Self::Truncated => "raise the server's limit on tokens, or use another model",
            Self::Refused => "use another model",
        }
    }
}

/// Displays as one line: the cause, then the cure.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub(crate) cause: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Error {
        Error { kind, cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.kind.cure())
    }
}

impl std::error::Error for Error {}
