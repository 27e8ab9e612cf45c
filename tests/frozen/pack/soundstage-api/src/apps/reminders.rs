//! The user's reminders.

use serde::{Deserialize, Serialize};

use crate::handle;

/// The user's reminders. Each one notifies the agent once, when it falls due.
#[handle(class = "ReminderApp")]
pub trait Reminders {
    /// `repetition_unit` is `second`, `minute`, `hour`, `day`, `week` or `month`. Returns the id.
    fn add_reminder(
        title: String,
        due_datetime: String,
        description: String,
        repetition_unit: Option<String>,
        repetition_value: Option<i64>,
    ) -> String;
    fn delete_reminder(reminder_id: String);
    fn delete_all_reminders();
    fn get_due_reminders() -> Vec<Reminder>;
    fn get_all_reminders() -> Vec<Reminder>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reminder {
    pub reminder_id: String,
    pub title: String,
    /// In ISO 8601.
    pub due_datetime: String,
    pub description: String,
    pub repetition_unit: Option<String>,
    pub repetition_value: Option<i64>,
    /// Always `None`.
    pub time_notified: Option<f64>,
}
