//! Why a model gave no reply, and what to do about it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No connection, or one that broke.
    Unreachable,
    /// The server's certificate is from no authority that this machine trusts.
    Untrusted,
    /// No whole answer in time. It may have been paid for, so it is not asked for again.
    TimedOut,
    /// Rate limits or overload that outlasted the retries.
    Overloaded,
    /// Server faults that outlasted the retries.
    Unavailable,
    /// The key is missing, wrong or not good for this model.
    Denied,
    /// The account has no money left, so every later request will fail too.
    QuotaSpent,
    /// One request holds more tokens than the account may use in a minute.
    OverRate,
    ContextOverflow,
    /// The server answered without having read the whole prompt.
    PromptCut,
    /// The server has no such model or route.
    NotFound,
    /// The server will not take the request as it is.
    BadRequest,
    /// Status 200 with no reply in it, as a gateway gives now and then.
    NoReply,
    /// The model wrote a call that the server could not parse.
    UnparsedCall,
    /// A reply that cannot be passed on.
    Malformed,
    /// Chat completions will not take these tools: too many, or none with this model.
    ToolsRefused,
}

impl ErrorKind {
    fn cure(self) -> &'static str {
        match self {
            Self::Unreachable => "check the endpoint and that its server is running",
            Self::Untrusted => {
                "if the authority is your own, name its certificate in SSL_CERT_FILE"
            }
            Self::TimedOut => "raise --model-timeout",
            Self::OverRate => "raise the account's limit on tokens a minute",
            Self::PromptCut => {
                "restart the server with a longer context, such as OLLAMA_CONTEXT_LENGTH=64000 for Ollama"
            }
            Self::UnparsedCall => "ask again",
            Self::Overloaded => "try again later, or with fewer requests at once",
            Self::Unavailable => "try again later, or look at the server's log",
            Self::Denied => "check the key",
            Self::QuotaSpent => "add credit to the account, or raise its spending limit",
            Self::ContextOverflow => "use a model or a server with a longer context",
            Self::NotFound | Self::BadRequest => {
                "check the model's name and settings, the provider and the endpoint"
            }
            Self::NoReply | Self::Malformed => {
                "check that the endpoint speaks the provider's format"
            }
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

    /// Later requests would fare no better, so a batch should stop.
    pub fn is_fatal(&self) -> bool {
        use ErrorKind::{Denied, NotFound, PromptCut, QuotaSpent, Untrusted};
        matches!(self.kind, Denied | QuotaSpent | NotFound | PromptCut | Untrusted)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.kind.cure())
    }
}

impl std::error::Error for Error {}
