//! The oracle's calls, made by an agent, so that they can be changed.

use std::sync::Arc;

use anyhow::{Context, Result};
use soundstage_api::wire::{Caller, Role};
use soundstage_engine::{AppIx, Driver, Entry};
use soundstage_episode::{Episode, Scenario, Settings};
use soundstage_judge::TextJudge;

use crate::{Finding, Record};

#[derive(Clone)]
pub struct Script {
    pub scenario: Arc<Scenario>,
    pub calls: Vec<Entry>,
    judge: Arc<dyn TextJudge>,
}

impl Script {
    pub fn of(scenario: &Arc<Scenario>, judge: Arc<dyn TextJudge>) -> Self {
        let log = scenario.rubric().reference().log().iter();
        let calls = log
            .filter(|entry| entry.caller == Caller::Agent)
            .map(|entry| Entry::clone(entry))
            .collect();
        Self { scenario: scenario.clone(), calls, judge }
    }

    /// `between` runs on each app at the start, and on an app after each call of it.
    pub fn play(&self, between: impl Fn(&mut Episode, AppIx) -> Result<()>) -> Result<Episode> {
        let mut episode = self.play_first(self.calls.len(), between)?;
        episode.advance_to(self.scenario.rubric().reference().now());
        Ok(episode)
    }

    pub fn play_first(
        &self,
        count: usize,
        between: impl Fn(&mut Episode, AppIx) -> Result<()>,
    ) -> Result<Episode> {
        let mut episode = Episode::at_start(
            self.scenario.clone(),
            Driver::Agent,
            Settings::default(),
            self.judge.clone(),
        );
        (0..self.scenario.world().cast().members.len())
            .try_for_each(|app| between(&mut episode, app))?;
        for call in &self.calls[..count] {
            // The oracle's waits take no time, since its steps have times of their own.
            if self.scenario.world().cast().tool(call.target).role != Some(Role::Waits) {
                episode.advance_to(call.time);
                let _ = episode.call(Caller::Agent, call.target, call.args.clone());
                between(&mut episode, call.target.app)?;
            }
        }
        Ok(episode)
    }

    /// Plays again, saving and loading all the way, which must make no difference.
    pub fn reload_finding(&self, unbroken: &Episode) -> Option<Finding> {
        const CURE: &str =
            "let serde write and read every field of the app: no `skip`, and no lossy form";
        let members = &self.scenario.world().cast().members;
        let reloaded = self.play(|episode, app| {
            episode.reload(app).with_context(|| {
                format!("app `{}` cannot load its own snapshot", members[app].name)
            })
        });
        let mut reloaded = match reloaded {
            Ok(episode) => episode,
            Err(error) => return Some(Finding::error("state", format!("{error:#}"), CURE)),
        };
        reloaded.finish();
        // A run that differs from itself is the finding of another check.
        let mut control = self.play(|_, _| Ok(())).ok()?;
        control.finish();
        let expected = Record::of_run(unbroken.world());
        if expected != Record::of_run(control.world()) {
            return None;
        }
        let (event, difference) = expected.first_difference(&Record::of_run(reloaded.world()))?;
        Some(Finding {
            event,
            ..Finding::error("state", format!("state is lost in save and load: {difference}"), CURE)
        })
    }
}
