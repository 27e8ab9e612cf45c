//! One pass over some agents, in which their waits for the model overlap.
//!
//! Agents start in the order given. One that asks the model joins a queue, and the head of the queue goes
//! on whenever the queue is full or nobody is left to start. So the order of effects never depends on
//! which answer came first.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;

use abi_stable::std_types::RStr;
use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use soundstage_api::abi::{RawHost, Reply};
use soundstage_api::model;
use soundstage_api::wire::to_society::{GetTools, Survey};
use soundstage_api::wire::{ActReason, AgentId, Caller, Op, Pause, ToolKind, to_host};
use soundstage_engine::{Act, Broke, Json, Stream, Target, Tool};

use crate::society::access::specs;
use crate::society::state::Agent;
use crate::society::{Access, Failure, Society, SocietyIo, What};

/// How many agents may wait for the model. It shapes the order of effects, so it is no setting.
const QUEUE_LENGTH: usize = 1024;
const MAX_THOUGHTS: usize = 100;
const FAILURES_KEPT: usize = 10;
const NO_MODEL: &str = "there is no model; give --model, with --provider or --endpoint";

type Said = Result<Option<String>, String>;

struct Turn {
    /// Its place in the round's order.
    place: usize,
    thoughts: usize,
    /// A tool's panic is this agent's error, even if it takes the refusal in its stride.
    broke: Option<Broke>,
}

struct Round<'a, 'o> {
    society: &'a mut Society,
    io: &'a mut SocietyIo<'o>,
    agents: &'a [Agent],
    order: &'a [usize],
    cue: &'a ActReason,
    access: Access,
    chance: Stream,
    waiting: VecDeque<Turn>,
    finished: &'a mut dyn FnMut(usize, Said),
}

impl Society {
    /// `finished` is given each agent's place in `order`, and what it said.
    pub(crate) fn round(
        &mut self,
        order: &[usize],
        cue: &ActReason,
        access: Access,
        io: &mut SocietyIo,
        finished: &mut dyn FnMut(usize, Said),
    ) -> Result<()> {
        let question = question(cue).unwrap_or_default();
        let (chance, waiting) = (self.stream([name(cue), question]), VecDeque::new());
        io.tell(self.event(None, What::Round));
        // Set aside, so that an agent can be borrowed while its calls change the rest.
        let agents = std::mem::take(&mut self.agents);
        let society = &mut *self;
        let result =
            Round { society, io, agents: &agents, order, cue, access, chance, waiting, finished }
                .run();
        self.agents = agents;
        result
    }
}

fn name(cue: &ActReason) -> &'static str {
    match cue {
        ActReason::Start => "start",
        ActReason::Step(_) => "step",
        ActReason::Ask(_) => "ask",
    }
}

fn question(cue: &ActReason) -> Option<&str> {
    if let ActReason::Ask(question) = cue { Some(question) } else { None }
}

impl Round<'_, '_> {
    fn run(mut self) -> Result<()> {
        for place in 0..self.order.len() {
            self.advance(Turn { place, thoughts: 0, broke: None }, None);
            self.shorten_queue(QUEUE_LENGTH - 1)?;
        }
        self.shorten_queue(0)
    }

    fn shorten_queue(&mut self, length: usize) -> Result<()> {
        while self.waiting.len() > length {
            let turn = self.waiting.pop_front().expect("the queue is not empty");
            let reply = self.io.model.as_mut().context(NO_MODEL)?.receive()?;
            let agent = self.agents[self.order[turn.place]].id;
            let thought = What::Thought(reply.as_ref().map_err(String::as_str));
            self.io.tell(self.society.event(Some(agent), thought));
            self.advance(turn, Some(reply));
        }
        Ok(())
    }

    /// Runs an agent until it has finished or joined the queue.
    fn advance(&mut self, mut turn: Turn, mut reply: Option<Result<model::Reply, String>>) {
        let Agent { id, profile, resident } = &self.agents[self.order[turn.place]];
        let said = loop {
            let has_model = self.io.model.is_some();
            let read_only = self.access == Access::ReadOnly;
            let act = Act { agent: *id, cue: self.cue, has_model, read_only, profile };
            let host = ResidentHost {
                now: self.society.world.now(),
                chance: self.chance.nth(*id),
                turn: RefCell::new(ResidentTurn {
                    society: self.society,
                    io: self.io,
                    agent: *id,
                    access: self.access,
                    broke: &mut turn.broke,
                }),
            };
            let pause = match reply.take() {
                None => resident.act(&act, &host),
                Some(reply) => resident.go_on(reply, &host),
            };
            turn.thoughts += 1;
            match (pause, &mut self.io.model) {
                (Ok(Pause::Done(said)), _) => break Ok(said),
                (Err(error), _) => break Err(format!("{error:#}")),
                (Ok(Pause::Think(_)), _) if turn.thoughts > MAX_THOUGHTS => {
                    break Err(format!(
                        "it asked the model more than {MAX_THOUGHTS} times in a row"
                    ));
                }
                (Ok(Pause::Think(_)), None) => reply = Some(Err(NO_MODEL.into())),
                (Ok(Pause::Think(conversation)), Some(model)) => {
                    model.send(Some(*id), conversation);
                    return self.waiting.push_back(turn);
                }
            }
        };
        self.finish(*id, turn.place, turn.broke.map_or(said, |broke| Err(broke.0)));
    }

    fn finish(&mut self, agent: AgentId, place: usize, said: Said) {
        let outcome = said.as_ref().map(Option::as_deref).map_err(String::as_str);
        let acted = What::Acted { cue: name(self.cue), question: question(self.cue), outcome };
        self.io.tell(self.society.event(Some(agent), acted));
        if let Err(message) = &said {
            let Society { failures, steps, .. } = self.society;
            failures.count += 1;
            if failures.first.len() < FAILURES_KEPT {
                failures.first.push(Failure { step: *steps, agent, message: message.clone() });
            }
        }
        (self.finished)(place, said);
    }
}

/// The host as one acting resident sees it.
struct ResidentHost<'a, 'o> {
    now: f64,
    chance: u64,
    turn: RefCell<ResidentTurn<'a, 'o>>,
}

struct ResidentTurn<'a, 'o> {
    society: &'a mut Society,
    io: &'a mut SocietyIo<'o>,
    agent: AgentId,
    access: Access,
    broke: &'a mut Option<Broke>,
}

/// [`to_host::CallTool`], read without building its arguments.
#[derive(Deserialize)]
struct CallTool<'a> {
    #[serde(borrow)]
    call: Call<'a>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    app: Cow<'a, str>,
    #[serde(borrow)]
    tool: Cow<'a, str>,
    args: &'a RawValue,
}

impl RawHost for ResidentHost<'_, '_> {
    fn now(&self) -> f64 {
        self.now
    }

    /// Where the resident's own stream starts.
    fn random(&self) -> u64 {
        self.chance
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        let mut turn = self.turn.borrow_mut();
        let answer = match op.as_str() {
            to_host::CallTool::NAME => turn.call_named(&json),
            Survey::NAME => turn.survey(&json),
            GetTools::NAME => {
                Ok(Json::of(&specs(turn.society.world.apps(), |tool| turn.offers(tool))))
            }
            _ => return Reply::unsupported(&op),
        };
        answer.map_or_else(
            |error| Reply::refused(format!("{error:#}")),
            |json| Reply::ok(json.text()),
        )
    }
}

impl ResidentTurn<'_, '_> {
    fn offers(&self, tool: &Tool) -> bool {
        tool.is_for(Caller::Agent) && self.access.admits(tool)
    }

    fn call_named(&mut self, json: &str) -> Result<Json> {
        let CallTool { call: Call { app, tool, args } } = serde_json::from_str(json)?;
        let target = self.find(&app, &tool).inspect_err(|error| {
            let (tool, error) = (format!("{app}__{tool}"), error.to_string());
            let refused = What::Called { tool: &tool, args: args.get(), outcome: Err(&error) };
            self.io.tell(self.society.event(Some(self.agent), refused));
        })?;
        self.call(target, args.get())
    }

    fn find(&self, app: &str, tool: &str) -> Result<Target> {
        let (apps, is_open) = (self.society.world.apps(), |tool: &Tool| tool.is_for(Caller::Agent));
        let target = match apps.target(app, tool) {
            Ok(target) if is_open(apps.tool(target)) => target,
            // For an error that names no tool that agents do not have.
            _ => apps.offered(&format!("{app}__{tool}"), is_open)?,
        };
        ensure!(
            self.access.admits(apps.tool(target)),
            "`{}` is not read-only, and only read-only tools may be called now",
            apps.full_name(target)
        );
        Ok(target)
    }

    fn call(&mut self, target: Target, args: &str) -> Result<Json> {
        match self.society.call(Some(self.agent), target, args, self.io) {
            Ok(outcome) => outcome.map_err(|refusal| anyhow!(refusal)),
            Err(broke) => Err(self.broke.get_or_insert(broke).clone().into()),
        }
    }

    fn survey(&mut self, json: &str) -> Result<Json> {
        let Survey { kind } = serde_json::from_str(json)?;
        ensure!(kind != ToolKind::Unknown, "this host does not know that kind of tool");
        let apps = self.society.world.apps();
        let is_wanted = |tool: &Tool| tool.kind == Some(kind) && self.offers(tool);
        let targets: Vec<_> =
            apps.targets().filter(|target| is_wanted(apps.tool(*target))).collect();
        let mut members = Vec::new();
        for target in targets {
            let result = self.call(target, "{}")?;
            members.push(format!("{}:{result}", Json::of(&self.society.tool_name(target))));
        }
        Ok(Json::from_text(&format!("{{{}}}", members.join(","))))
    }
}
