//! A user that follows rules, and needs no model.

use std::collections::HashSet;

use soundstage_api::prelude::*;
use soundstage_api::{Call, Line};

use super::request::Request;

const FACTS_A_MESSAGE: usize = 2;
/// After so many messages in a row that get them nowhere, they leave.
const MOST_CONFUSIONS: usize = 3;

const YES: &str = "Yes, please go ahead.";
const ONE_AT_A_TIME: &str = "What else do you need?";
const LOST: &str = "Sorry, I don't follow. Tell me if it is done, or what you need from me.";
const THANKS: &str = "Thank you, that is all. Goodbye.";
const GIVING_UP: &str = "This is getting nowhere. Goodbye.";

/// Asks for the persona's goals, tells a fact when a question has one of its cues, and confirms.
#[user]
pub async fn scripted_user(seat: &mut UserSeat<'_>, persona: Persona) -> Result<UserReply> {
    let first = persona.goals.first().context(
        "only a model can play a persona with no goal; give --user-model, and no --user",
    )?;
    // The script keeps nothing between turns, so it goes through all that it has heard.
    let mut script = Script::new(&persona);
    let mut last = (UserReply::Say(first.clone()), Vec::new());
    for line in seat.transcript() {
        if let Line::Agent(message) = line {
            last = script.answer(message);
        }
    }
    let (reply, told) = last;
    for (tool, args) in told.into_iter().filter_map(|at| persona.facts[at].call.clone()) {
        let (app, tool) = tool.split_once("__").unwrap_or_default();
        let call = args
            .iter()
            .fold(Call::<Value>::new(app, tool), |it, (name, value)| it.arg(name, value));
        if let Err(error) = seat.call(call).await {
            return Ok(UserReply::Say(format!("I tried, but it did not work: {error}")));
        }
    }
    Ok(reply)
}

struct Script<'a> {
    persona: &'a Persona,
    goal: usize,
    told: HashSet<usize>,
    heard: HashSet<String>,
    confusions: usize,
}

impl<'a> Script<'a> {
    fn new(persona: &'a Persona) -> Self {
        Self { persona, goal: 0, told: HashSet::new(), heard: HashSet::new(), confusions: 0 }
    }

    /// The reply, and the facts that are in it.
    fn answer(&mut self, message: &str) -> (UserReply, Vec<usize>) {
        let is_repeated = !self.heard.insert(message.into());
        let confusions = std::mem::take(&mut self.confusions);
        if is_repeated && confusions + 1 >= MOST_CONFUSIONS {
            return (UserReply::End(GIVING_UP.into()), Vec::new());
        }
        self.confusions = if is_repeated { confusions + 1 } else { 0 };
        let reply = match Request::of(message, self.persona) {
            // Sending one long list again and again is no way to learn everything.
            Request::Facts { facts, .. } if is_repeated && facts.len() > FACTS_A_MESSAGE => None,
            Request::Facts { facts, with_consent } => return self.tell(facts, with_consent),
            Request::Consent => Some(UserReply::Say(YES.into())),
            Request::Closing => {
                (self.goal, self.confusions) = (self.goal + 1, 0);
                self.heard.clear();
                let next = self.persona.goals.get(self.goal).cloned();
                Some(next.map_or(UserReply::End(THANKS.into()), UserReply::Say))
            }
            Request::Unclear => None,
        };
        let reply = reply.unwrap_or_else(|| {
            self.confusions = confusions + 1;
            match self.confusions < MOST_CONFUSIONS {
                true => UserReply::Say(LOST.into()),
                false => UserReply::End(GIVING_UP.into()),
            }
        });
        (reply, Vec::new())
    }

    /// What has been told already is told again only if nothing else is asked.
    fn tell(&mut self, mut facts: Vec<usize>, with_consent: bool) -> (UserReply, Vec<usize>) {
        if with_consent || facts.iter().any(|at| !self.told.contains(at)) {
            facts.retain(|at| !self.told.contains(at));
        }
        let has_more = facts.len() > FACTS_A_MESSAGE;
        facts.truncate(FACTS_A_MESSAGE);
        self.told.extend(&facts);
        let texts = facts.iter().map(|at| &*self.persona.facts[*at].text);
        let parts =
            texts.chain(with_consent.then_some(YES)).chain(has_more.then_some(ONE_AT_A_TIME));
        (UserReply::Say(Vec::from_iter(parts).join(" ")), facts)
    }
}
