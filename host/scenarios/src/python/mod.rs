//! Packs in Python. Proxies stand for their components, so the engine does not know the language.

mod interpreter;
mod module;
mod pipe;
mod proxies;

pub use interpreter::{Interpreter, Python};
pub(crate) use module::Module;
pub use module::{defines_pack, refusal};
pub use pipe::{Program, end_with_packs};
pub(crate) use proxies::register;
pub use proxies::{Answer, Host, Request, Transport};

/// A message up to its traceback, and that or nothing.
pub fn split_traceback(message: &str) -> (&str, &str) {
    let start = message.find("\nTraceback (most recent call last):");
    start.map_or((message, ""), |at| (&message[..at], &message[at + 1..]))
}
