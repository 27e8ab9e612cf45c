//! The telecom domain: the carrier, which the agent works at, and the user's phone.
//!
//! tau2-bench copies what the carrier knows of the line into the phone after every call. Here the phone
//! asks for it when it needs it, which comes to the same.

mod carrier;
mod device;
mod phone;
mod records;
mod screens;

pub use carrier::Carrier;
pub use phone::Phone;

/// The phone with its tools for the agent.
#[soundstage_api::handle(class = "Tau2SoloPhone")]
pub trait SoloPhone {}
