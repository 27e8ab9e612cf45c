//! The device's clock.

use serde::{Deserialize, Serialize};

use crate::handle;

/// Tells the agent the time, and lets it wait.
#[handle(class = "SystemApp")]
pub trait System {
    fn get_current_time() -> Now;
    fn wait_for_notification(timeout: Option<i64>);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Now {
    pub current_timestamp: f64,
    pub current_datetime: String,
    pub current_weekday: String,
}
