//! The calls that both sides make in the world's mailbox.

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::apps::email::Email;
use soundstage_api::wire::{self, AppSource, CallSpec, EventSpec, PlanSpec, When};
use soundstage_engine::{Json, Setup, WorldRules};
use soundstage_episode::{Action, Episode};
use soundstage_scenarios::are::Document;

use crate::rig::Rig;

#[derive(Serialize)]
pub struct Mail {
    app: String,
    /// All of the inbox: they are read in turn.
    email_ids: Vec<String>,
    /// The longest word in the subject of the first email.
    query: String,
    /// The arguments of the email that is sent, and how often it is sent in one world.
    letter: Value,
    pub sends: usize,
    /// The arguments of each event in the chain, and how many there are.
    arrival: Value,
    pub events: usize,
}

impl Mail {
    pub fn find(document: &Document) -> Option<Self> {
        #[derive(Deserialize)]
        struct State {
            folders: Folders,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "UPPERCASE")]
        struct Folders {
            inbox: Folder,
        }
        #[derive(Deserialize)]
        struct Folder {
            emails: Vec<Email>,
        }

        let mut apps = document.apps.iter();
        let found =
            apps.find(|app| ["EmailClientV2", "Mail"].contains(&app.class())).and_then(|app| {
                let state: State = serde_json::from_str(app.app_state.as_ref()?.get()).ok()?;
                Some((app, state.folders.inbox.emails)).filter(|(_, emails)| !emails.is_empty())
            });
        let (subject, content) = ("Thursday", "Shall we move the review to ten? The room is free.");
        found.map(|(app, emails)| Self {
            app: app.name.clone(),
            query: emails[0].subject.split(' ').max_by_key(|word| word.len()).unwrap_or("").into(),
            email_ids: emails.into_iter().map(|email| email.email_id).collect(),
            letter: json!({"recipients": ["kim@example.org"], "subject": subject, "content": content}),
            sends: 1000,
            arrival: json!({"sender": "kim@example.org", "subject": subject, "content": content}),
            events: 10_000,
        })
    }

    fn action(&self, tool: &str, args: &Value) -> Action {
        Action::Call { tool: format!("{}__{tool}", self.app), args: Json::of(args) }
    }

    /// Each with its tool's full name.
    pub fn reading_calls(&self) -> Vec<(String, Value)> {
        let read = |id| (format!("{}__get_email_by_id", self.app), json!({"email_id": id}));
        self.email_ids.iter().map(read).collect()
    }

    pub fn reads(&self) -> Vec<Action> {
        let calls = self.reading_calls().into_iter();
        calls.map(|(tool, args)| Action::Call { tool, args: Json::of(&args) }).collect()
    }

    pub fn search(&self) -> Action {
        self.action("search_emails", &json!({"query": self.query}))
    }

    pub fn send(&self) -> Action {
        self.action("send_email", &self.letter)
    }

    /// A world that has this mailbox, and no events yet.
    pub fn setup<'a>(&self, rig: &'a Rig) -> Result<Setup<'a>> {
        let (document, build) = (soundstage_scenarios::are::decode(&rig.bytes)?, rig.builder());
        let mut setup = Setup::new(build.catalog, build.files, document.id(), 0);
        setup.start_at(document.metadata.definition.start_time.unwrap_or(0.0))?;
        for app in &document.apps {
            let source = AppSource { state: app.app_state.as_deref(), ..AppSource::default() };
            setup.add_app(&app.name, app.class(), &source)?;
        }
        Ok(setup)
    }

    /// Plans so many emails, each to arrive a second after the one before, and lets them come.
    pub fn run_chain(&self, setup: Setup, count: usize) -> Result<impl Sized + use<>> {
        let args = self.arrival.as_object().cloned().context("arguments are an object")?;
        let call = CallSpec { app: self.app.clone(), tool: "send_email_to_user_only".into(), args };
        let events = (0..count).map(|at| EventSpec {
            id: at.to_string(),
            dependencies: at.checked_sub(1).iter().map(usize::to_string).collect(),
            when: When::After(1.0),
            action: wire::Action::World { call: call.clone(), background: false },
        });
        let plan = PlanSpec { events: events.collect(), ..PlanSpec::default() };
        let mut world = setup.with_plan(plan)?.begin(WorldRules::default());
        world.play_out();
        let done = world.log().iter().filter(|entry| entry.outcome.is_ok()).count();
        anyhow::ensure!(done == count, "{done} of the {count} events ran");
        Ok(world)
    }
}

/// Takes a step, which must succeed, and gives its JSON.
pub fn step(episode: &mut Episode, action: &Action) -> Result<Json> {
    let observation = episode.step(action.clone());
    observation.result.ok_or_else(|| anyhow!("{action:?} failed: {:?}", observation.error))
}
