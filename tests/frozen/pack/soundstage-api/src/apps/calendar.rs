//! The user's calendar.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::null_as_default;
use crate::handle;

/// The user's calendar. A tool that adds an event returns its id.
#[handle(class = "CalendarApp")]
pub trait Calendar {
    fn add_calendar_event(
        title: Option<String>,
        start_datetime: Option<String>,
        end_datetime: Option<String>,
        tag: Option<String>,
        description: Option<String>,
        location: Option<String>,
        attendees: Option<Vec<String>>,
    ) -> String;
    fn delete_calendar_event(event_id: String) -> String;
    fn get_calendar_event(event_id: String) -> CalendarEvent;
    fn get_calendar_events_from_to(
        start_datetime: String,
        end_datetime: String,
        offset: Option<usize>,
        limit: Option<usize>,
    ) -> EventPage;
    fn read_today_calendar_events() -> EventPage;
    fn get_all_tags() -> Vec<String>;
    fn get_calendar_events_by_tag(tag: String) -> Vec<CalendarEvent>;
    fn search_events(query: String) -> Vec<CalendarEvent>;

    /// Someone else invites the user. Notifies.
    fn add_calendar_event_by_attendee(
        who_add: String,
        title: Option<String>,
        start_datetime: Option<String>,
        end_datetime: Option<String>,
        tag: Option<String>,
        description: Option<String>,
        location: Option<String>,
        attendees: Option<Vec<String>>,
    ) -> String;
    /// An attendee calls an event off. Notifies.
    fn delete_calendar_event_by_attendee(event_id: String, who_delete: String) -> String;

    /// Set-up: stores a whole record, in place of any event with its id.
    fn set_calendar_event(event: CalendarEvent) -> String;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CalendarEvent {
    #[serde(deserialize_with = "null_as_default")]
    pub event_id: String,
    #[serde(deserialize_with = "null_as_default")]
    pub title: String,
    pub start_datetime: f64,
    pub end_datetime: f64,
    pub tag: Option<String>,
    pub description: Option<String>,
    pub location: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub attendees: Vec<String>,
    /// The start with its weekday, as text. The app fills it in.
    pub start_strftime: Option<String>,
    /// The end with its weekday, as text. The app fills it in.
    pub end_strftime: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventPage<E = CalendarEvent> {
    pub events: Vec<E>,
    pub range: (usize, usize),
    pub total: usize,
}
