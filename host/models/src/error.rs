//! Why a model gave no reply, and what to do about it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No connection, or no answer in time.
    Unreachable,
    /// Rate limits or overload that outlasted the retries.
    Overloaded,
    /// Server faults that outlasted the retries.
    Unavailable,
    /// The key is missing, wrong or not good for this model.
    Denied,
    /// The account has no money left, so every later request will fail too.
    QuotaSpent,
    ContextOverflow,
    /// The server has no such model or route.
    NotFound,
    /// The server will not take the request as it is.
    BadRequest,
    /// Not a reply in the expected format.
    Malformed,
    /// Chat completions will not take these tools: too many, or none with this model.
    ToolsRefused,
}

impl ErrorKind {
    fn cure(self) -> &'static str {
        match self {
            Self::Unreachable => "check the endpoint and that its server is running",
            Self::Overloaded => "try again later, or with fewer requests at once",
            Self::Unavailable => "try again later, or look at the server's log",
            Self::Denied => "check the key",
            Self::QuotaSpent => "add credit to the account, or raise its spending limit",
            Self::ContextOverflow => "use a model or a server with a longer context",
            Self::NotFound | Self::BadRequest => {
                "check the model's name and settings, the provider and the endpoint"
            }
            Self::Malformed => "check that the endpoint speaks the provider's format",
            Self::ToolsRefused => "use `--provider openai-responses` or `-a react`",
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

    /// A bad key, a spent quota or an unknown model: no later request can succeed, so a batch should stop.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, ErrorKind::Denied | ErrorKind::QuotaSpent | ErrorKind::NotFound)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.kind.cure())
    }
}

impl std::error::Error for Error {}
