//! The user's turns in a conversation, and the limits that both sides share.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use soundstage_api::wire::{self, Briefing, Caller, ComponentSpec, Line, Move, Role, group};
use soundstage_engine::{
    Broke, Catalog, Component, Json, PackAgent, PlayedBy, Target, needs_model,
};

use crate::driver::answer_for_pack;
use crate::{
    Episode, Fault, Inputs, Interrupt, Limit, Refusal, Request, Route, Scenario, Thinker, Toolbox,
    UserChoice,
};

/// A user's calls and thoughts in one turn.
pub const USER_STEPS: u64 = 400;

/// Each turn gets a new one, so an episode holds nothing that cannot be forked.
pub(crate) struct User {
    component: Arc<Component>,
    config: String,
    inputs: Arc<dyn Inputs>,
}

/// Who would answer the agent in this scenario, and its config. An `Err` if that takes a model, and there
/// is none.
pub fn user_of(
    scenario: &Scenario,
    choice: &UserChoice,
    catalog: &dyn Catalog,
) -> Result<Option<(Arc<Component>, String)>> {
    let plan = scenario.world().plan();
    let (Some(own), Some(conversation)) = (plan.user(), &plan.conversation) else {
        return Ok(None);
    };
    let has_config =
        |spec: &ComponentSpec| spec.config.as_object().is_some_and(|it| !it.is_empty());
    let (id, config) = match (&choice.component, &conversation.model_user) {
        (Some(chosen), _) if has_config(chosen) => (&chosen.id, &chosen.config),
        (Some(chosen), _) => (&chosen.id, &own.config),
        (None, Some(model_user)) if choice.has_model => (model_user, &own.config),
        _ => (&own.id, &own.config),
    };
    let component = catalog.component(group::USER, id)?;
    ensure!(
        choice.has_model || !needs_model(&component.info),
        "a model plays the user of `{}`; give --user-model, with --user-provider or --user-endpoint",
        scenario.id
    );
    Ok(Some((component, config.to_string())))
}

impl User {
    fn new((component, config): (Arc<Component>, String), inputs: Arc<dyn Inputs>) -> Result<Self> {
        let id = &component.info.id;
        PackAgent::new(component.clone(), &config).with_context(|| format!("user `{id}`"))?;
        Ok(Self { component, config, inputs })
    }
}

impl Episode {
    /// A debugged episode's client plays both sides. A watcher may play the user, so to them it is no
    /// fault that nobody else can, until they leave a turn to the scenario's.
    pub(crate) fn set_user(
        &mut self,
        choice: &UserChoice,
        catalog: &dyn Catalog,
        inputs: Arc<dyn Inputs>,
    ) -> Result<()> {
        let is_watched = self.watcher.is_some();
        let is_answered =
            self.played_by == PlayedBy::Agent && (is_watched || !self.settings().debug);
        let found = is_answered.then(|| user_of(&self.scenario, choice, catalog).transpose());
        self.user = match found.flatten().map(|found| User::new(found?, inputs)) {
            Some(Err(error)) if !is_watched => return Err(error),
            user => user.map(|user| {
                user.map(Arc::new).map_err(|error| Interrupt::Failed(format!("{error:#}")))
            }),
        };
        Ok(())
    }

    /// Lets the user take a turn, if it is theirs. That takes no time in the world.
    pub fn hear_user(&mut self) {
        let Some(user) = self.user.clone().filter(|_| self.is_users_turn()) else { return };
        let agents_cause = self.tally.cause.take();
        let turn = self.hear_watcher().and_then(|()| match self.is_users_turn() {
            true => self.take_users_turn(&*user?),
            false => Ok(()),
        });
        if let Err(interrupt) = turn {
            self.tally.has_user_failed = self.tally.interrupt.is_none();
            self.interrupt::<()>(interrupt);
        }
        (self.tally.is_in_message, self.tally.cause) = (false, agents_cause);
    }

    fn is_users_turn(&self) -> bool {
        !self.is_done() && self.world.is_users_turn()
    }

    /// The moves that the watcher makes as the user count as any user's do.
    fn hear_watcher(&mut self) -> Result<(), Interrupt> {
        while let Some(watcher) = self.watcher.clone().filter(|_| self.is_users_turn())
            && let Some((target, args)) = watcher.users_move(self)?
        {
            self.tally.is_in_message = false;
            let role = self.world.apps().tool(target).role;
            if matches!(role, Some(Role::OpensTurn | Role::EndsConversation)) {
                let _ = self.send_users_message(target, args);
            } else {
                let answer = self.reach_tool(Caller::User, Ok(Route::Tool(target)), "", args);
                self.count_call(answer.is_err());
                self.check_conversation();
            }
        }
        Ok(())
    }

    fn take_users_turn(&mut self, user: &User) -> Result<(), Interrupt> {
        let failed = |how: String| Interrupt::Failed(how);
        let code = PackAgent::new(user.component.clone(), &user.config)
            .map_err(|error| failed(format!("{error:#}")))?;
        let (scenario, time) = (self.scenario.clone(), self.world.now());
        let tools = scenario.users_toolbox();
        let mut transcript = self.world.transcript(|by| by == Caller::User);
        transcript.retain(|line| !matches!(line, Line::Aside(_)));
        let briefing = Briefing { time, tools: tools.specs(), transcript, ..Briefing::default() };

        let (mut next, mut has_thought) = (code.begin(briefing), false);
        for _ in 0..USER_STEPS {
            let answer = match next.map_err(|Broke(how)| failed(how))? {
                Move::Say(words) => return self.say_as_user(Role::OpensTurn, &words),
                Move::End(words) => return self.say_as_user(Role::EndsConversation, &words),
                Move::Call { tool, args } => {
                    self.tally.is_in_message &= has_thought;
                    self.call_as_user(tools, &tool, Json::of(&args))
                }
                Move::Think(conversation) => {
                    (has_thought, self.tally.is_in_message) = (true, false);
                    if self.check_conversation() {
                        return Ok(());
                    }
                    self.watcher.iter().for_each(|watcher| watcher.glance(self));
                    let thought = user.inputs.ask_model(Request::UserThink(conversation))?;
                    let reply = thought.value;
                    self.note_thought(Thinker::User, &reply, thought.seconds);
                    if let Some(usage) = reply.usage {
                        *self.tally.effort.user_tokens.get_or_insert_default() += usage;
                    }
                    Ok(Json::of(&reply))
                }
                _ => return Err(failed("it made a move that is only an agent's".into())),
            };
            if self.is_done() {
                return Ok(());
            }
            next = code.resume(wire::Answer { time, ..answer_for_pack(Some(answer)) });
        }
        Err(failed(format!("it said nothing in {USER_STEPS} calls and thoughts")))
    }

    fn call_as_user(&mut self, tools: &Toolbox, tool: &str, args: Json) -> Result<Json, Refusal> {
        let answer = self.reach_tool(Caller::User, tools.route(tool), tool, args);
        self.count_call(answer.is_err());
        answer
    }

    fn say_as_user(&mut self, role: Role, words: &str) -> Result<(), Interrupt> {
        let call = self.saying(Caller::User, role, words);
        let (target, args) = call.map_err(|refusal| Interrupt::Failed(refusal.message))?;
        self.send_users_message(target, args).map_err(Interrupt::Failed)
    }

    fn send_users_message(&mut self, target: Target, args: Json) -> Result<(), String> {
        self.tally.messages += 1;
        // A message that reaches the limit is too late, even if it would have ended the talk.
        if self.check_conversation() {
            return Ok(());
        }
        self.call(Caller::User, target, args).map(drop)
    }

    pub(crate) fn say(&mut self, caller: Caller, role: Role, words: &str) -> Result<Json, Refusal> {
        let (target, args) = self.saying(caller, role, words)?;
        self.call(caller, target, args).map_err(|why| Fault::Declined.because(why))
    }

    pub(crate) fn saying(
        &self,
        caller: Caller,
        role: Role,
        words: &str,
    ) -> Result<(Target, Json), Refusal> {
        let nobody = || Fault::NoSuchTool.because("there is nobody to speak to in this scenario");
        self.world.apps().saying(caller, role, words).ok_or_else(nobody)
    }

    /// Calls that are sent at once are one message, and their results another.
    pub(crate) fn count_call(&mut self, has_failed: bool) {
        let tally = &mut self.tally;
        tally.messages += if std::mem::replace(&mut tally.is_in_message, true) { 0 } else { 2 };
        tally.errors += u64::from(has_failed);
    }

    /// Stops a conversation that has reached a limit of its own, and tells whether it has.
    pub(crate) fn check_conversation(&mut self) -> bool {
        let plan = self.world.plan().conversation.as_ref().filter(|_| !self.settings().debug);
        let Some(conversation) = plan else { return false };
        let limits = [
            (Limit::Errors, conversation.max_errors, self.tally.errors),
            (Limit::Messages, conversation.max_messages, self.tally.messages),
        ];
        let reached =
            limits.into_iter().find(|(_, most, count)| most.is_some_and(|it| *count >= it));
        reached.map(|(limit, ..)| self.reach::<()>(limit)).is_some()
    }
}
