//! The standard apps, driven through `soundstage play`.

mod attachments;
mod bad_input;
mod documents;
mod examples;
mod expectation;
mod notifications;
mod recorded;
mod session;
mod states;
