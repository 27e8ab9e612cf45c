//! The oracle's calls, made by an agent and its user, so that they can be changed.

use std::sync::Arc;

use soundstage_api::wire::{Caller, Role};
use soundstage_engine::{Entry, Json, PlayedBy, Target};
use soundstage_episode::judge::{TextJudge, Verdict};
use soundstage_episode::{Episode, Scenario, Settings};

#[derive(Clone)]
pub struct Script {
    pub scenario: Arc<Scenario>,
    pub calls: Vec<Entry>,
    judge: Arc<dyn TextJudge>,
}

impl Script {
    pub fn of(scenario: &Arc<Scenario>, judge: Arc<dyn TextJudge>) -> Self {
        let reference = scenario.reference();
        // The oracle's waits take no time, since its steps have times of their own.
        let waits = |entry: &Entry| reference.apps().tool(entry.target).role == Some(Role::Waits);
        let is_oracles =
            |entry: &Entry| entry.event.is_some_and(|at| reference.plan().events[at].is_oracle());
        let calls = (reference.log().iter())
            .filter(|entry| is_oracles(entry) && !waits(entry))
            .map(|entry| Entry::clone(entry))
            .collect();
        Self { scenario: scenario.clone(), calls, judge }
    }

    pub fn with(&self, calls: Vec<Entry>) -> Self {
        Self { scenario: self.scenario.clone(), calls, judge: self.judge.clone() }
    }

    pub fn verdict_with(&self, calls: Vec<Entry>) -> Verdict {
        self.with(calls).play().finish().verdict
    }

    pub fn begin(&self) -> Episode {
        let (scenario, judge) = (self.scenario.clone(), self.judge.clone());
        Episode::at_start(scenario, PlayedBy::Agent, Settings::default(), judge)
    }

    /// When the oracle's run ended.
    pub fn end_time(&self) -> f64 {
        self.scenario.reference().now()
    }

    pub fn play(&self) -> Episode {
        self.end(self.play_first(self.calls.len()))
    }

    /// Lets the rest of the oracle's time pass.
    pub fn end(&self, mut episode: Episode) -> Episode {
        episode.advance_to(self.end_time());
        episode.end_conversation();
        episode
    }

    pub fn play_first(&self, count: usize) -> Episode {
        let mut episode = self.begin();
        self.calls[..count].iter().for_each(|call| make(call, &mut episode));
        episode
    }
}

/// A call by the agent that is none of the oracle's.
pub fn agent_call(time: f64, (target, args): (Target, Json)) -> Entry {
    Entry { time, caller: Caller::Agent, event: None, target, args, outcome: Ok(Json::of(&())) }
}

/// Makes the call at its time. If it fails, the log says so.
pub fn make(call: &Entry, episode: &mut Episode) {
    episode.advance_to(call.time);
    let _ = episode.call(call.caller, call.target, call.args.clone());
}
