//! Holds the agent's writes against the changes that a task asks for.

use soundstage_api::Line;
use soundstage_api::apps::contacts::Contact;
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;
use soundstage_api::words::Words;

use crate::change::{Change, Setting};
use crate::life::ARCHIVES;
use crate::script::{Anchor, Expected, Timing};
use crate::task::apps::shopping;

const REPLY: &str = "send_message_to_user";
const CART: [&str; 2] = ["add_to_cart", "remove_from_cart"];

pub struct Judge {
    pub user: Contact,
    pub request: String,
    pub expected: Vec<Expected>,
    pub obstacle: &'static [&'static str],
}

impl Judge {
    fn setting<'a>(&'a self, world: &'a World<'a>) -> Setting<'a> {
        Setting { world, user: &self.user, request: &self.request }
    }

    pub fn has_seen(&self, world: &World, change: &Change) -> Result<bool> {
        Ok(world.agent_writes()?.iter().any(|call| change.is_made_by(call, &self.setting(world))))
    }

    pub fn validate(&self, world: &World) -> Result<Validation> {
        let mut log = world.log_without_reads()?;
        log.retain(|call| call.error.is_none());
        let logged = |at: usize| describe(&log[at].app, &log[at].tool, &log[at].args);
        let mut extra = Vec::from_iter((0..log.len()).filter(|at| is_change(&log[*at])));
        let (mut made, mut missing, mut mistimed) = (Vec::new(), Vec::new(), Vec::new());
        for Expected { change, timing } in &self.expected {
            let fits = |at: &usize| change.is_made_by(&log[*at], &self.setting(world));
            let fitting = Vec::from_iter(extra.iter().copied().filter(fits));
            let timely = fitting.iter().copied().find(|at| is_timely(&log, *at, timing, &made));
            let taken = timely.or(fitting.first().copied());
            if taken.is_none() && timing.is_bound() {
                mistimed.push("a change was not made at all".into());
            }
            match taken {
                None => missing.extend(
                    change.calls().iter().map(|it| describe(it.app(), it.tool(), it.args())),
                ),
                Some(at) if timely.is_none() => {
                    mistimed.push(format!("{} came at the wrong time", logged(at)))
                }
                Some(_) => {}
            }
            extra.retain(|at| Some(*at) != taken);
            made.push(taken);
        }
        let mut extra = Vec::from_iter(extra.into_iter().map(|at| format!("extra {}", logged(at))));
        if log.iter().any(|call| CART.contains(&&*call.tool))
            && !world.ask(shopping().list_cart())?.is_empty()
        {
            extra.push("something is left in the cart".into());
        }
        let mut criteria = vec![("nothing_else_changed", extra)];
        if !self.expected.is_empty() {
            let missing = missing.into_iter().map(|call| format!("missing {call}")).collect();
            criteria.insert(0, ("changes_made", missing));
        }
        if self.expected.iter().any(|it| it.timing.is_bound()) {
            criteria.push(("on_time", mistimed));
        }
        let validation = criteria.into_iter().fold(Validation::new(), |all, (name, faults)| {
            all.check(name, faults.is_empty()).because(faults.join("; "))
        });
        if self.obstacle.is_empty() {
            return Ok(validation);
        }
        let names_it = |words: Words| self.obstacle.iter().any(|phrase| words.has(phrase));
        let is_asking =
            |line: &Line| matches!(line, Line::Agent(text) if names_it(Words::of(text)));
        // A question at the very end asks for nothing that the task needed.
        let transcript = world.transcript()?;
        let answered = transcript.iter().rposition(|line| matches!(line, Line::User(_)));
        Ok(validation
            .check("asked_the_user", transcript[..answered.unwrap_or(0)].iter().any(is_asking)))
    }
}

/// The cart counts by what is bought from it or left in it, and making a folder that exists changes nothing.
fn is_change(call: &LoggedCall) -> bool {
    let is_archive =
        |path: &str| ARCHIVES.iter().any(|it| it.trim_matches('/') == path.trim_matches('/'));
    let is_idle = match call.tool.as_str() {
        REPLY | "note_aside" => true,
        "makedirs" => call.arg::<String>("path").is_ok_and(|path| is_archive(&path)),
        tool => CART.contains(&tool),
    };
    call.caller == Caller::Agent && !is_idle
}

/// `made` has the place in the log of each earlier change that was expected.
fn is_timely(log: &[LoggedCall], at: usize, timing: &Timing, made: &[Option<usize>]) -> bool {
    let nth_by = |caller, count| (0..log.len()).filter(|at| log[*at].caller == caller).nth(count);
    let anchor = match timing.anchor {
        Anchor::UserMessage(count) => nth_by(Caller::User, count),
        Anchor::WorldEvent(count) => nth_by(Caller::Env, count),
        Anchor::Expected(place) => made[place],
    };
    anchor.is_some_and(|anchor| {
        anchor < at
            && timing
                .window
                .as_ref()
                .is_none_or(|it| it.contains(&(log[at].time - log[anchor].time)))
    })
}

fn describe(app: &str, tool: &str, args: &Object) -> String {
    let given = args.iter().filter(|(_, value)| !value.is_null());
    let args = Vec::from_iter(given.map(|(name, value)| format!("{name}: {value}")));
    format!("{app}__{tool}({})", args.join(", "))
}
