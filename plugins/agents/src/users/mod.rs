//! The built-in users. Both play a `Persona`.

mod model;
mod request;
mod scripted;

pub use model::model_user;
pub use scripted::scripted_user;
