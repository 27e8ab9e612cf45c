use std::sync::Arc;

use serde::{Deserialize, Serialize};
use soundstage_api::model::ToolSpec;
use soundstage_api::wire::Caller;
use soundstage_engine::{
    AppIx, Driver, End, Json, Level, Notification, Rules, Target, Tool, World,
};

use crate::judge::{Ruling, TextJudge, Verdict};
use crate::{Outcome, Scenario};

const OVER: &str = "the episode is over";

/// A scenario being played. Cloning is the fork.
#[derive(Clone)]
pub struct Episode {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) world: World,
    pub(crate) text_judge: Arc<dyn TextJudge>,
    pub(crate) driver: Driver,
    settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The world time that a call takes.
    pub step_seconds: f64,
    pub notifications: Level,
    /// Every tool can be called, and only [`Episode::finish`] ends the episode.
    pub debug: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { step_seconds: 1.0, notifications: Level::default(), debug: false }
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    /// A tool by its full name, `App__tool`, with a JSON object.
    Call { tool: String, args: Json },
    /// Exactly this many seconds.
    Wait(f64),
    /// Until the next notification. If none can come, the episode ends.
    Idle,
}

#[derive(Clone, Debug, Serialize)]
pub struct Observation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Unix seconds in the world.
    pub time: f64,
    pub notifications: Vec<Notification>,
    pub done: bool,
}

impl Episode {
    /// Opens at the user's first message, as there is nothing for an agent to do before it. With
    /// `debug`, opens at the start.
    pub fn start(
        scenario: Arc<Scenario>,
        settings: Settings,
        text_judge: Arc<dyn TextJudge>,
    ) -> Self {
        let mut episode = Self::at_start(scenario, Driver::Agent, settings, text_judge);
        if !settings.debug {
            episode.advance_to_task();
        }
        episode
    }

    /// Opens at the scenario's start time.
    pub fn at_start(
        scenario: Arc<Scenario>,
        driver: Driver,
        settings: Settings,
        text_judge: Arc<dyn TextJudge>,
    ) -> Self {
        let rules =
            Rules { driver, notifications: settings.notifications, stay_open: settings.debug };
        Self { world: scenario.world().begin(rules), scenario, text_judge, driver, settings }
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn driver(&self) -> Driver {
        self.driver
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    fn offers(&self, tool: &Tool) -> bool {
        tool.is_for(Caller::Agent) || self.settings.debug && !tool.is_internal()
    }

    pub fn tools(&self) -> Vec<(Target, ToolSpec)> {
        let cast = self.world.cast();
        let describe = |target| {
            let tool = cast.tool(target);
            let mut spec =
                ToolSpec::new(cast.full_name(target), &tool.description, tool.parameters.clone());
            spec.role = tool.role;
            (target, spec)
        };
        cast.targets().filter(|target| self.offers(cast.tool(*target))).map(describe).collect()
    }

    pub fn step(&mut self, action: Action) -> Observation {
        let began = self.world.now();
        let answer = match action {
            _ if self.world.is_over() => Some(Err(OVER.into())),
            Action::Wait(seconds) if seconds >= 0.0 => {
                self.advance_to(began + seconds);
                None
            }
            Action::Wait(seconds) => Some(Err(format!("cannot wait for {seconds} seconds"))),
            Action::Idle => {
                self.world.advance_to_notification();
                self.advance_to(began);
                let mut observation = self.observe(None);
                observation.done |= observation.notifications.is_empty();
                return observation;
            }
            Action::Call { tool, args } => {
                let target = self.world.cast().offered(&tool, |tool| self.offers(tool));
                let answer = target.map_err(|unknown| unknown.to_string()).and_then(|target| {
                    let tool = self.world.cast().tool(target);
                    let callers = [Caller::Agent, Caller::User, Caller::Env];
                    let caller = callers.into_iter().find(|caller| tool.is_for(*caller));
                    self.call(caller.unwrap_or(Caller::Setup), target, args)
                });
                self.advance_to(began + self.settings.step_seconds);
                Some(answer)
            }
        };
        self.observe(answer)
    }

    /// The time and the new notifications, beside an answer if there is one.
    pub fn observe(&mut self, answer: Option<Result<Json, String>>) -> Observation {
        let (result, error) =
            answer.map_or((None, None), |answer| (answer.clone().ok(), answer.err()));
        let notifications = self.world.take_notifications();
        Observation {
            result,
            error,
            time: self.world.now(),
            notifications,
            done: self.world.is_over(),
        }
    }

    /// Makes a call that takes no time. If it answers a turn, that turn is judged.
    pub fn call(&mut self, caller: Caller, target: Target, args: Json) -> Result<Json, String> {
        if self.world.is_over() {
            return Err(OVER.into());
        }
        let turn = self.world.replies();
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
    pub fn reload(&mut self, app: AppIx) -> anyhow::Result<()> {
        self.world.reload(app)
    }

    /// Lets the rest of the plan happen with no further call: the oracle's whole run, if it drives.
    pub fn play_out(&mut self) {
        self.world.play_out();
    }

    /// Ends the episode where it stands, and judges it.
    pub fn finish(&mut self) -> Outcome {
        self.world.close(if self.world.is_answered() { End::Answered } else { End::Finished });
        Outcome::of(self)
    }

    /// Ends the episode with the verdict `error`, because its agent cannot go on.
    pub fn abandon(&mut self, how: &str) -> Outcome {
        self.world.close(End::Finished);
        Outcome::abandoned(self, how)
    }
}
