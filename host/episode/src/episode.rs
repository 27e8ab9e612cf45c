use std::sync::Arc;

use anyhow::Result;
use soundstage_api::wire::{Caller, group};
use soundstage_engine::{
    AppIx, Catalog, End, Json, Notification, PlayedBy, Target, World, WorldRules,
};

use crate::conversation::User;
use crate::driver::Expert;
use crate::judge::{Ruling, TextJudge, Verdict};
use crate::step::Tally;
use crate::{
    Answer, Effort, Inputs, Interrupt, Limits, Observation, Offer, Outcome, Rules, Scenario,
    Settings, Thinking, Thoughts, Toolbox, UserChoice, Watcher,
};

/// A scenario being played, under the rules of play. Cloning is the fork.
#[derive(Clone)]
pub struct Episode {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) world: World,
    pub(crate) text_judge: Arc<dyn TextJudge>,
    pub(crate) played_by: PlayedBy,
    settings: Settings,
    pub(crate) rules: Arc<Rules>,
    /// `None` is the scenario's usual one.
    toolbox: Option<Arc<Toolbox>>,
    pub(crate) expert: Option<Arc<Expert>>,
    /// `None` if nobody answers, and an `Err` if only the watcher can.
    pub(crate) user: Option<Result<Arc<User>, Interrupt>>,
    pub(crate) watcher: Option<Arc<dyn Watcher>>,
    pub(crate) tally: Tally,
    pub(crate) thoughts: Thoughts,
}

impl Episode {
    /// Opens at the user's first message, as there is nothing for an agent to do before it. With
    /// `debug`, opens at the start.
    pub fn start(
        scenario: Arc<Scenario>,
        settings: Settings,
        text_judge: Arc<dyn TextJudge>,
    ) -> Self {
        let mut episode = Self::at_start(scenario, PlayedBy::Agent, settings, text_judge);
        if !settings.debug {
            episode.advance_to_task();
        }
        episode
    }

    /// Opens at the scenario's start time. Until it is given rules, there is no limit, and thinking takes
    /// no time.
    pub fn at_start(
        scenario: Arc<Scenario>,
        played_by: PlayedBy,
        settings: Settings,
        text_judge: Arc<dyn TextJudge>,
    ) -> Self {
        let (notifications, stay_open) = (settings.notifications, settings.debug);
        let limits = Limits { steps: Some(Limits::ENDLESS), ..Limits::default() };
        Self {
            world: scenario.world().begin(WorldRules { played_by, notifications, stay_open }),
            rules: Rules {
                thinking: Thinking::Fixed(0.0),
                limits,
                experts: None,
                user: UserChoice::default(),
            }
            .into(),
            toolbox: settings.debug.then(|| Toolbox::of_agent(&scenario, 0.0, true).into()),
            expert: None,
            user: None,
            watcher: None,
            tally: Tally::default(),
            thoughts: Thoughts::new(),
            scenario,
            text_judge,
            played_by,
            settings,
        }
    }

    /// For an agent that begins to play here, with nothing spent. Its experts and its user think through `inputs`.
    /// With `every_tool`, it may use those of the user and the environment too.
    pub fn set_rules(
        &mut self,
        rules: &Rules,
        every_tool: bool,
        catalog: &dyn Catalog,
        inputs: Arc<dyn Inputs>,
    ) -> Result<()> {
        self.set_user(&rules.user, catalog, inputs.clone())?;
        let expert = rules.experts.as_ref().map(|experts| {
            let component = catalog.component(group::AGENT, &experts.agent.id)?;
            anyhow::Ok(
                Expert { component, config: experts.agent.config.to_string(), inputs }.into(),
            )
        });
        self.expert = expert.transpose()?;
        let share = rules.expert_share();
        self.toolbox = (every_tool || share > 0.0)
            .then(|| Toolbox::of_agent(&self.scenario, share, every_tool).into());
        (self.rules, self.tally) = (rules.clone().into(), Tally::default());
        Ok(())
    }

    /// Changes the limit on steps alone.
    pub fn set_max_steps(&mut self, steps: u64) {
        if self.rules.limits.steps != Some(steps) {
            Arc::make_mut(&mut self.rules).limits.steps = Some(steps);
        }
    }

    pub fn set_watcher(&mut self, watcher: Option<Arc<dyn Watcher>>) {
        self.watcher = watcher;
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn played_by(&self) -> PlayedBy {
        self.played_by
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The tools as the agent is offered them.
    pub fn toolbox(&self) -> &Toolbox {
        self.toolbox.as_deref().unwrap_or_else(|| self.scenario.toolbox())
    }

    pub fn offer(&self) -> Offer {
        let instructions = self.world.plan().instructions.clone();
        Offer { tools: self.toolbox().tools().to_vec(), instructions }
    }

    pub fn effort(&self) -> &Effort {
        &self.tally.effort
    }

    /// Whether all that is left is to [`finish`](Self::finish) it.
    pub fn is_done(&self) -> bool {
        self.world.is_over() || self.has_stopped()
    }

    /// Whether the agent makes no more moves, though the world might go on.
    pub(crate) fn has_stopped(&self) -> bool {
        let Tally { effort, has_finished, is_stranded, interrupt, .. } = &self.tally;
        effort.limit.is_some() || *has_finished || *is_stranded || interrupt.is_some()
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.tally.interrupt, Some(Interrupt::Paused))
    }

    /// What the agent will be told next, beside what the world still holds.
    pub fn unread(&mut self) -> &mut Vec<Notification> {
        &mut self.tally.inbox
    }

    pub fn take_notifications(&mut self) -> Vec<Notification> {
        self.tally.inbox.extend(self.world.take_notifications());
        std::mem::take(&mut self.tally.inbox)
    }

    /// The time and the new notifications, beside an answer if there is one.
    pub fn observe(&mut self, answer: Answer) -> Observation {
        let (result, refusal) = match answer.transpose() {
            Ok(result) => (result, None),
            Err(refusal) => (None, Some((refusal.message, refusal.fault))),
        };
        let ((error, fault), notifications) = (refusal.unzip(), self.take_notifications());
        Observation {
            result,
            error,
            fault,
            time: self.world.now(),
            notifications,
            done: self.is_done(),
        }
    }

    /// Makes a call outside the rules of play, which takes no time. If it answers a turn, that turn is judged.
    pub fn call(&mut self, caller: Caller, target: Target, args: Json) -> Result<Json, String> {
        if self.world.is_over() {
            return Err(Observation::OVER.into());
        }
        let turn = self.world.replies();
        self.note_call(caller);
        let answer = self.world.call(caller, target, args);
        if self.world.replies() > turn && turn < self.world.plan().turns.len() {
            self.end_turn(turn);
        }
        answer
    }

    fn end_turn(&mut self, turn: usize) {
        let plan = self.world.plan();
        if turn + 1 == plan.turns.len() || plan.turns[turn].is_none() {
            return self.world.open_next_turn(turn, []);
        }
        // Even when the oracle is not the judge, later events need to know which call was which.
        let is_binding = plan.judged_by_oracle && !self.settings.debug;
        let nobody = Ruling::Undecided;
        let text_judge = if plan.judged_by_oracle { &*self.text_judge } else { &nobody };
        let rubric = self.scenario.rubric();
        let judgement = rubric.judge(self.world.log(), turn + 1, text_judge);
        match judgement.verdict {
            Verdict::Fail | Verdict::Error if is_binding => self.world.close(End::TurnFailed),
            _ => {
                self.world.open_next_turn(turn, judgement.results.into_iter().chain(rubric.reads()))
            }
        }
    }

    /// Lets time pass, and ends the episode if its last turn has been answered.
    pub fn advance_to(&mut self, time: f64) {
        self.world.advance_to(time.max(self.world.now()));
        if self.world.is_answered() && !self.settings.debug {
            self.world.close(End::Answered);
        }
    }

    /// See [`World::advance_to_task`].
    pub fn advance_to_task(&mut self) {
        self.world.advance_to_task();
    }

    /// See [`World::reload`].
    pub fn reload(&mut self, app: AppIx) -> Result<()> {
        self.world.reload(app)
    }

    /// Lets the rest of the plan happen with no further call: the oracle's whole run, if it drives.
    pub fn play_out(&mut self) {
        self.world.play_out();
    }

    /// See [`World::end_conversation`].
    pub fn end_conversation(&mut self) {
        self.world.end_conversation("");
    }

    /// Ends the episode where it stands, and judges it. If its agent or its user has failed, that is an `error`.
    pub fn finish(&mut self) -> Outcome {
        let has_broken = matches!(self.world.end(), Some(End::Broke(_)));
        let mut outcome = match self.tally.interrupt.clone() {
            Some(Interrupt::Failed(how) | Interrupt::ContextFull(how)) if !has_broken => {
                self.world.close(End::Finished);
                Outcome::abandoned(self, how)
            }
            _ => {
                self.world.close(if self.world.is_answered() {
                    End::Answered
                } else {
                    End::Finished
                });
                Outcome::of(self)
            }
        };
        outcome.add_effort(self.tally.effort.clone());
        outcome
    }
}
