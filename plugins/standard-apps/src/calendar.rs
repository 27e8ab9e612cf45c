use std::collections::BTreeSet;

use soundstage_api::apps::calendar::{CalendarEvent, EventPage};
use soundstage_api::apps::null_as_default;
use soundstage_api::interfaces::{Layout, View};
use soundstage_api::prelude::*;
use soundstage_api::time;

use crate::dates::{self, DAY, HOUR};
use crate::paging::Page;
use crate::search::Query;
use crate::{notify, records};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Calendar {
    #[serde(deserialize_with = "null_as_default")]
    events: Map<String, CalendarEvent>,
}

/// The user's calendar: find, add and delete events.
#[app(class = "CalendarApp", interfaces("view"))]
impl Calendar {
    /// Add an event to the user's calendar, and return its id. Events cannot be edited: to change
    /// one, delete it and add it anew.
    #[tool(callers(agent, setup))]
    pub fn add_calendar_event(
        &mut self,
        ctx: &mut Context,
        /// What the event is called.
        #[default("Event")]
        #[compare(label)]
        title: String,
        /// When it starts, as YYYY-MM-DD HH:MM:SS in UTC. By default now.
        #[compare(datetime)]
        start_datetime: Option<&str>,
        /// When it ends, in the same form. By default an hour from now, not from the start, so give
        /// it whenever you give a start.
        #[compare(datetime)]
        end_datetime: Option<&str>,
        /// A category to file it under; `get_all_tags` lists those in use.
        #[compare(ignore)]
        tag: Option<String>,
        /// Notes about it.
        #[compare(label)]
        description: Option<String>,
        /// Where it takes place.
        #[compare(label)]
        location: Option<String>,
        /// The full names of the people who take part.
        #[compare(people)]
        attendees: Option<Vec<String>>,
    ) -> Result<String> {
        let event = CalendarEvent {
            title,
            start_datetime: dates::parse_or_now(ctx, start_datetime)?,
            end_datetime: end_datetime.map_or(Ok(ctx.now().floor() + HOUR), time::parse)?,
            tag,
            description,
            location,
            attendees: attendees.unwrap_or_default(),
            ..CalendarEvent::default()
        };
        self.set_calendar_event(ctx, event)
    }

    /// Delete an event from the user's calendar.
    #[tool(callers(agent, setup))]
    pub fn delete_calendar_event(
        &mut self,
        /// The `event_id`, from a listing or a search.
        #[compare(exact)]
        event_id: &str,
    ) -> Result<String> {
        records::remove(&mut self.events, "event", event_id)?;
        Ok(format!("Deleted the event {event_id}."))
    }

    /// Get one event by its id.
    pub fn get_calendar_event(
        &self,
        /// The `event_id`, from a listing or a search.
        event_id: &str,
    ) -> Result<&CalendarEvent> {
        records::get(&self.events, "event", event_id)
    }

    /// List a page of the events that overlap a period; those that only touch it are left out. They
    /// are not sorted by time, so check `total` and fetch every page.
    pub fn get_calendar_events_from_to(
        &self,
        /// The start of the period, as YYYY-MM-DD HH:MM:SS in UTC.
        start_datetime: &str,
        /// The end of the period, in the same form.
        end_datetime: &str,
        /// How many events to skip.
        #[default(0)]
        offset: usize,
        /// The most events to return.
        #[default(10)]
        limit: usize,
    ) -> Result<EventPage<&CalendarEvent>> {
        let (from, to) = (time::parse(start_datetime)?, time::parse(end_datetime)?);
        ensure!(from <= to, "the period ends before it starts");
        Ok(self.overlapping(from, to, Page { offset, limit }))
    }

    /// List up to 10 of today's events. If `total` is higher, `get_calendar_events_from_to` gives
    /// the rest.
    pub fn read_today_calendar_events(&self, ctx: &Context) -> EventPage<&CalendarEvent> {
        let midnight = (ctx.now() / DAY).floor() * DAY;
        self.overlapping(midnight, midnight + DAY, Page { offset: 0, limit: 10 })
    }

    /// List the tags that events have.
    pub fn get_all_tags(&self) -> BTreeSet<&str> {
        let tags = self.events.values().filter_map(|event| event.tag.as_deref());
        tags.filter(|tag| !tag.is_empty()).collect()
    }

    /// List all events that have a tag, past ones too.
    pub fn get_calendar_events_by_tag(
        &self,
        /// The tag, spelt exactly as in `get_all_tags`.
        tag: &str,
    ) -> Result<Vec<&CalendarEvent>> {
        ensure!(!tag.is_empty(), "the tag is empty");
        Ok(self.events.values().filter(|event| event.tag.as_deref() == Some(tag)).collect())
    }

    /// Find all events, past ones too, whose title, description, location or attendees contain a
    /// text. Tags are not searched.
    #[tool(callers(agent, setup))]
    pub fn search_events(
        &self,
        /// Matched as one piece, ignoring case, so a single word or name works best.
        query: &str,
    ) -> Vec<&CalendarEvent> {
        let mut query = Query::new(query);
        let hits = self.events.values().filter(|event| {
            query.is_in(&event.title)
                || query.is_in_any(&event.description)
                || query.is_in_any(&event.location)
                || query.is_in_any(&event.attendees)
        });
        hits.collect()
    }

    /// Have someone else put an event in the user's calendar. Returns its id.
    #[tool(callers(env, setup))]
    pub fn add_calendar_event_by_attendee(
        &mut self,
        ctx: &mut Context,
        /// Their name. It joins the attendees, and is put before the title and the description.
        who_add: String,
        /// What the event is called.
        #[default("Event")]
        title: &str,
        /// When it starts, as YYYY-MM-DD HH:MM:SS in UTC. By default now.
        start_datetime: Option<&str>,
        /// When it ends, in the same form. By default an hour from now.
        end_datetime: Option<&str>,
        /// A category to file it under.
        tag: Option<String>,
        /// Notes about it.
        description: Option<&str>,
        /// Where it takes place.
        location: Option<String>,
        /// The full names of the people who take part.
        attendees: Option<Vec<String>>,
    ) -> Result<String> {
        notify::normal(ctx, format_args!("{who_add} has added an event"));
        let credit = format!("Event created by {who_add}");
        let title = format!("{credit}: {title}");
        let description = match description {
            None | Some("") => credit,
            Some(description) => format!("{credit}: {description}"),
        };
        let mut attendees = attendees.unwrap_or_default();
        if !attendees.contains(&who_add) {
            attendees.push(who_add);
        }
        self.add_calendar_event(
            ctx,
            title,
            start_datetime,
            end_datetime,
            tag,
            Some(description),
            location,
            Some(attendees),
        )
    }

    /// Have one of an event's attendees delete it.
    #[tool(callers(env))]
    pub fn delete_calendar_event_by_attendee(
        &mut self,
        ctx: &mut Context,
        /// The event's id.
        event_id: &str,
        /// Their name, exactly as among the attendees.
        who_delete: String,
    ) -> Result<String> {
        let attendees = &self.get_calendar_event(event_id)?.attendees;
        ensure!(attendees.contains(&who_delete), "{who_delete:?} does not attend that event");
        notify::normal(ctx, format_args!("{who_delete} has deleted an event"));
        self.delete_calendar_event(event_id)
    }

    /// Store a whole event record, in place of any event with its id. Returns that id.
    #[tool(callers(env, setup))]
    pub fn set_calendar_event(
        &mut self,
        ctx: &mut Context,
        /// The event, with its times in Unix seconds. Without an id it gets one.
        mut event: CalendarEvent,
    ) -> Result<String> {
        spell_out_times(&mut event);
        ensure!(
            event.start_datetime <= event.end_datetime,
            "the event would end at {}, before it starts",
            time::format(event.end_datetime)
        );
        let id = records::assign_id(ctx, &mut event.event_id);
        self.events.insert(id.clone(), event);
        Ok(id)
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        View::of_items(Layout::Calendar, self.events.values().map(crate::view::event))
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        for (key, event) in saved.events.iter_mut() {
            records::default_id(&mut event.event_id, key);
            spell_out_times(event);
        }
        Ok(saved)
    }

    fn overlapping(&self, from: f64, to: f64, page: Page) -> EventPage<&CalendarEvent> {
        let overlaps =
            |event: &&CalendarEvent| event.start_datetime < to && event.end_datetime > from;
        let events: Vec<_> = self.events.values().filter(overlaps).collect();
        let total = events.len();
        EventPage { events: page.of(events).collect(), range: page.range(total), total }
    }
}

fn spell_out_times(event: &mut CalendarEvent) {
    let spelt = |at| Some(format!("{}, {}", time::weekday(at), time::format(at)));
    event.start_strftime = spelt(event.start_datetime);
    event.end_strftime = spelt(event.end_datetime);
}
