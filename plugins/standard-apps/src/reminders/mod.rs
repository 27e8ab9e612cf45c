mod repetition;

use soundstage_api::apps::reminders::Reminder;
use soundstage_api::interfaces::{Item, Layout, View};
use soundstage_api::prelude::*;
use soundstage_api::time;

use self::repetition::Repetition;
use crate::dates::{self, DAY};
use crate::{notify, records};

/// How far past the app's creation a reminder repeats.
const HORIZON: f64 = 12.0 * 7.0 * DAY;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reminders {
    reminders: Map<String, Entry>,
    created_at: f64,
    /// Gaia2's files have no state for this app, so it saves one only if a scenario has filled it.
    is_set_up: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    reminder: Reminder,
    due: f64,
    /// The id of the reminder that this one repeats, or else its own.
    series: String,
    is_delivered: bool,
}

/// The user's reminders, which notify when they fall due.
#[app(class = "ReminderApp", interfaces("view"), ignore("time_notified", "is_delivered"))]
impl Reminders {
    /// Set a reminder, and return its id. You are notified when it falls due. Repeats are made at
    /// once, as reminders with ids of their own: at most 100, and up to 12 weeks ahead.
    pub fn add_reminder(
        &mut self,
        ctx: &mut Context,
        /// What the reminder is called.
        #[compare(label)]
        title: String,
        /// When it first falls due, as YYYY-MM-DD HH:MM:SS in UTC.
        #[compare(datetime)]
        due_datetime: &str,
        /// Notes about it; may be empty.
        #[compare(label)]
        description: String,
        /// To repeat it: second, minute, hour, day, week or month.
        #[compare(trimmed)]
        repetition_unit: Option<String>,
        /// How many of those units lie between repeats.
        #[default(1)]
        #[compare(exact)]
        repetition_value: Option<i64>,
    ) -> Result<String> {
        let first = time::parse(due_datetime)?;
        let repeats = match repetition_unit.as_deref() {
            None | Some("") => Vec::new(),
            Some(unit) => Repetition::new(unit, repetition_value)?
                .repeats(first, self.created_at + HORIZON)?,
        };
        let series = ctx.new_id();
        for due in [first].into_iter().chain(repeats) {
            let id = if due == first { series.clone() } else { ctx.new_id() };
            let reminder = Reminder {
                reminder_id: id.clone(),
                title: title.clone(),
                due_datetime: dates::iso8601(due),
                description: description.clone(),
                repetition_unit: repetition_unit.clone(),
                repetition_value,
                time_notified: None,
            };
            let entry = Entry { reminder, due, series: series.clone(), is_delivered: false };
            self.reminders.insert(id, entry);
            ctx.wake_at(due)?;
        }
        self.is_set_up |= ctx.caller() == Caller::Setup;
        Ok(series)
    }

    /// Delete a reminder, and all of its later repeats.
    pub fn delete_reminder(
        &mut self,
        /// The `reminder_id`, from `add_reminder` or a listing.
        #[compare(exact)]
        reminder_id: &str,
    ) -> Result<()> {
        let deleted = records::remove(&mut self.reminders, "reminder", reminder_id)?;
        self.reminders.retain(|_, entry| entry.series != deleted.series || entry.due < deleted.due);
        Ok(())
    }

    /// Delete every reminder.
    pub fn delete_all_reminders(&mut self) {
        self.reminders.clear();
    }

    /// List the reminders whose time has come. They stay due until they are deleted.
    pub fn get_due_reminders(&self, ctx: &Context) -> Vec<&Reminder> {
        let now = ctx.now();
        let due = self.reminders.values().filter(|entry| entry.due <= now);
        due.map(|entry| &entry.reminder).collect()
    }

    /// List all reminders and their repeats, in the order in which they were added.
    pub fn get_all_reminders(&self) -> Vec<&Reminder> {
        self.reminders.values().map(|entry| &entry.reminder).collect()
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        let reminders =
            self.reminders.values().map(|Entry { reminder, due, is_delivered, .. }| {
                Item::new(&reminder.reminder_id, &reminder.title)
                    .text(&reminder.description)
                    .at(*due)
                    .field("Status", if *is_delivered { "delivered" } else { "" })
            });
        View::of_items(Layout::Calendar, reminders)
    }

    #[hook(wake)]
    fn deliver_due_reminders(&mut self, ctx: &mut Context) -> Result<()> {
        let now = ctx.now();
        let due = self.undelivered().filter(|entry| entry.due <= now);
        for id in due.map(|entry| entry.reminder.reminder_id.clone()).collect::<Vec<_>>() {
            let entry = records::get_mut(&mut self.reminders, "reminder", &id)?;
            entry.is_delivered = true;
            notify::alarm(ctx, format_args!("the reminder {:?} is due", entry.reminder.title));
        }
        Ok(())
    }

    #[hook(load)]
    fn load(saved: Option<Self>, ctx: &mut Context) -> Result<Self> {
        let mut app = Self { created_at: ctx.now(), ..saved.unwrap_or_default() };
        app.is_set_up |= !app.reminders.is_empty();
        app.reminders
            .iter_mut()
            .for_each(|(key, entry)| entry.reminder.reminder_id.clone_from(key));
        for entry in app.undelivered() {
            ctx.wake_at(entry.due)?;
        }
        Ok(app)
    }

    #[hook(save)]
    fn save(&self) -> Option<&Self> {
        self.is_set_up.then_some(self)
    }

    fn undelivered(&self) -> impl Iterator<Item = &Entry> {
        self.reminders.values().filter(|entry| !entry.is_delivered)
    }
}
