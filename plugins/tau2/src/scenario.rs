//! From a task to a scenario.

use soundstage_api::prelude::*;
use soundstage_api::suite::Shared;
use soundstage_api::wire::Object;
use soundstage_api::{Call, EventId};

use crate::airline::Airline;
use crate::data::{Data, Domain};
use crate::retail::Retail;
use crate::reward;
use crate::task::{Criteria, Part, Side, Task};
use crate::telecom::{Carrier, Phone, SoloPhone};

const MAX_STEPS: u64 = 200;
const MAX_ERRORS: u64 = 10;
/// What the agent is taken to have said first.
pub const GREETING: &str = "Hi! How can I help you today?";
const END_MARKS: [&str; 3] = ["###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###"];

const ROLE: &str = "\
You work in customer service, and help the user as far as the policy below allows. Each of your turns is \
either a message to the user or tool calls, never both.";

const SOLO_ROLE: &str = "\
You work in customer service, and settle the ticket that you are given by the policy below. There is \
nobody to talk to, so reply with tool calls alone. When the ticket is settled, call `done` by itself.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ticket {}

/// What an agent of tau2-bench's solo mode ends its work with.
#[app(class = "Tau2Ticket")]
impl Ticket {
    /// Close the ticket. Nothing can be done after this.
    #[tool(ends_conversation)]
    pub fn done(&self) {}
}

/// The names of the apps that have each side's tools.
#[derive(Clone, Copy)]
pub struct Apps {
    agents: &'static str,
    users: &'static str,
}

impl Apps {
    pub fn call<R>(self, side: Side, tool: &str, args: &Object) -> Call<R> {
        let call = Call::new(if side == Side::User { self.users } else { self.agents }, tool);
        args.iter().fold(call, |call, (name, value)| call.arg(name, value))
    }
}

pub fn build(stage: &mut Stage, data: &Shared<Data>, task: Task, is_solo: bool) -> Result<()> {
    let Task { user_scenario, ticket, initial_state, evaluation_criteria: criteria, .. } = task;
    ensure!(
        initial_state.initialization_data.is_none() && initial_state.message_history.is_empty(),
        "it has `initialization_data` or a `message_history`; only `initialization_actions` can be played"
    );
    // Some doors show the clock, which must agree with the policy.
    stage.starts_at(match data.domain {
        Domain::Telecom => "2025-02-25 12:08:00",
        _ => "2024-05-15 15:00:00",
    })?;
    stage.use_bare_tool_names();
    let apps = add_apps(stage, data, is_solo)?;
    for step in &initial_state.initialization_actions {
        stage.run(apps.call::<Value>(step.env_type, &step.func_name, &step.arguments))?;
    }

    stage.limit_conversation(MAX_STEPS, MAX_ERRORS);
    let last_step = if is_solo {
        let (ticket, policy) = (ticket.zip(data.solo_policy.as_ref())).context(
            "only telecom has a solo mode, which takes a `ticket` and main_policy_solo.md",
        )?;
        stage.instruct(format!("{SOLO_ROLE}\n\n<policy>\n{policy}\n</policy>"));
        let talk = stage.converse_with_nobody()?;
        stage.schedule(talk.send_message_to_agent(format!("<ticket>\n{ticket}\n</ticket>")));
        stage.add::<Ticket>()?.done().oracle()
    } else {
        stage.instruct(format!("{ROLE}\n\n<policy>\n{}\n</policy>", data.policy));
        let prompt =
            format!("{}\n\n<scenario>\n{}\n</scenario>", data.guidelines, user_scenario.text());
        let talk = stage.converse(Persona::prompted(prompt, END_MARKS).greeted_with(GREETING))?;
        let words = ["That is all done."]
            .into_iter()
            .chain(criteria.communicate_info.iter().map(|it| &**it));
        talk.send_message_to_user(Vec::from_iter(words).join(" ")).oracle()
    };
    let steps = schedule_reference(stage, apps, &criteria);
    stage.schedule(last_step.depends_on(steps, 1));

    // A task with no reference at all asks nothing of the databases.
    let has_reference = criteria.actions.is_some() || criteria.env_assertions.is_some();
    stage.judge_by_final_state(has_reference && criteria.reward_basis.contains(&Part::Db));
    stage.validate(move |world| reward::validate(world, apps, &criteria, is_solo));
    Ok(())
}

fn add_apps(stage: &mut Stage, data: &Shared<Data>, is_solo: bool) -> Result<Apps> {
    let only = |app| Apps { agents: app, users: app };
    Ok(match data.domain {
        Domain::Retail => {
            stage.add_with::<Retail>("retail", Retail::of(data)).map(|_| only("retail"))?
        }
        Domain::Airline => {
            stage.add_with::<Airline>("airline", Airline::of(data)).map(|_| only("airline"))?
        }
        Domain::Telecom => {
            stage.add_with::<Carrier>(Carrier::NAME, &data.carrier)?;
            match is_solo {
                true => drop(stage.add_with::<SoloPhone>("phone", &data.phone)?),
                false => drop(stage.add_with::<Phone>("phone", &data.phone)?),
            }
            Apps { agents: Carrier::NAME, users: "phone" }
        }
    })
}

/// Returns the last step, if there is one.
fn schedule_reference(stage: &mut Stage, apps: Apps, criteria: &Criteria) -> Vec<EventId> {
    stage.let_oracle_fail();
    criteria.actions.iter().flatten().fold(Vec::new(), |before, action| {
        let call = apps.call::<Value>(action.requestor, &action.name, &action.arguments);
        vec![stage.schedule(call.oracle().depends_on(before, 1))]
    })
}
