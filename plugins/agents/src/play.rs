//! The loop: tell the model the news, ask it, do what it says. The host enforces every limit.

use soundstage_api::model::{Reply, ToolSpec};
use soundstage_api::prelude::*;
use soundstage_api::wire::{Object, Role};

use crate::Config;
use crate::dialogue::{Dialogue, NOT_RUN, Opening, is_empty};
use crate::protocol::{Protocol, Request, Step};

const CUT_SHORT: &str = "your reply was cut short, so nothing was done. Try again, more briefly.";
const EMPTY: &str = "your reply was empty, so nothing was done. Take your next step.";
const UNPARSED: &str = "your tool call could not be parsed, so nothing was done. Write it again";

pub async fn play<P: Protocol>(seat: &mut Seat, config: Config) -> Result<()> {
    let opening = Opening {
        time: seat.now(),
        tools: seat.tools(),
        system_prompt: seat.system_prompt(),
        instructions: seat.instructions(),
    };
    let dialogue = Dialogue::open::<P>(&opening, config);
    let mut player = Player { seat, dialogue };
    loop {
        player.seat.idle().await?;
        loop {
            match player.step::<P>().await? {
                Progress::Working => {}
                Progress::TurnOver => break,
                Progress::Finished => return Ok(()),
            }
        }
    }
}

#[derive(PartialEq)]
enum Progress {
    Working,
    TurnOver,
    Finished,
}

struct Player<'a> {
    seat: &'a mut Seat,
    dialogue: Dialogue,
}

impl Player<'_> {
    async fn step<P: Protocol>(&mut self) -> Result<Progress> {
        self.dialogue.add_notifications(&self.seat.take_notifications());
        let reply = self.seat.think(&self.dialogue.conversation).await?;
        match self.record::<P>(reply) {
            Step::Calls(requests) => self.call_all(requests).await,
            Step::Answer(text) => Ok(self.answer(text).await),
            Step::Cut => {
                self.dialogue.add_complaint(CUT_SHORT);
                Ok(Progress::Working)
            }
            Step::Malformed(fault) => {
                self.seat.count_malformed().await?;
                self.dialogue.add_complaint(&fault);
                Ok(Progress::Working)
            }
        }
    }

    /// Reads a reply and adds it to the conversation, unless providers would not take it back: they
    /// refuse an empty message, and one that holds half a call or lacks its reasoning.
    fn record<P: Protocol>(&mut self, mut reply: Reply) -> Step {
        let step = match &reply.unparsed_call {
            Some(why) => Step::Malformed(format!("{UNPARSED} ({why})")),
            None if reply.cut_short => P::read_cut(&mut reply),
            None if is_empty(&reply) => Step::Malformed(EMPTY.into()),
            None => P::read(&mut reply),
        };
        if !matches!(step, Step::Cut) {
            self.dialogue.add_reply(reply);
        }
        step
    }

    async fn call_all(&mut self, requests: Vec<Request>) -> Result<Progress> {
        let mut progress = Progress::Working;
        let mut outcomes = Vec::new();
        for Request { id, tool, args } in requests {
            let outcome = match args.and_then(readable) {
                _ if progress == Progress::TurnOver => Err(anyhow!(NOT_RUN)),
                Ok(args) => self.seat.call_by_name(&tool, args).await,
                Err(fault) => {
                    self.seat.count_malformed().await?;
                    Err(fault)
                }
            };
            if outcome.is_ok() && self.answering_tools().any(|spec| spec.name == tool) {
                progress = Progress::TurnOver;
            }
            outcomes.push((id, outcome));
        }
        self.dialogue.add_results(outcomes);
        Ok(progress)
    }

    async fn answer(&mut self, text: String) -> Progress {
        let way_to_user = (self.answering_tools())
            .find_map(|tool| Some((tool.name.clone(), first_string_parameter(tool)?.clone())));
        let Some((tool, parameter)) = way_to_user else { return Progress::Finished };
        match self.seat.call_by_name(&tool, Object::from_iter([(parameter, text.into())])).await {
            Ok(_) => Progress::TurnOver,
            Err(error) => {
                self.dialogue.add_undelivered(&format!("{error:#}"));
                Progress::Working
            }
        }
    }

    fn answering_tools(&self) -> impl Iterator<Item = &ToolSpec> {
        self.seat.tools().iter().filter(|tool| tool.role == Some(Role::EndsTurn))
    }
}

/// The host refuses arguments that are too deep, but only if it can still read the move that holds them.
pub fn readable(args: Object) -> Result<Object> {
    fn fits(value: &Value, levels: usize) -> bool {
        let mut inner = value.as_array().into_iter().flatten();
        let mut fields = value.as_object().into_iter().flat_map(Object::values);
        let below = |value| fits(value, levels - 1);
        levels > 0 && inner.all(below) && fields.all(below)
    }
    ensure!(args.values().all(|value| fits(value, 100)), "the arguments are nested too deeply");
    Ok(args)
}

fn first_string_parameter(tool: &ToolSpec) -> Option<&String> {
    let takes_string = |schema: &Value| match &schema["type"] {
        Value::Array(types) => types.iter().any(|name| name == "string"),
        name => name == "string",
    };
    let parameters = tool.parameters["properties"].as_object()?;
    parameters.iter().find(|(_, schema)| takes_string(schema)).map(|(name, _)| name)
}
