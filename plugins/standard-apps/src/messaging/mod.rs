//! Two sets of chat tools over one store of conversations: one knows people by user id, the other
//! by name.

mod conversations;
mod noise;
mod search;
mod similarity;
mod v1;
mod v2;

pub use v1::MessagingV1;
pub use v2::Messaging;
