//! Plays an episode to its end, whoever has the agent's part along the way.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use soundstage_engine::Json;
use soundstage_episode::{Action, Agent, Episode, Interrupt, Outcome, drive, lines};
use soundstage_scenarios::Built;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Task, TraceForm};

use super::desk::Desk;
use super::stage::Stage;
use crate::gui::protocol::Cue;

pub fn play(desk: &Arc<Desk>, mut task: Task, built: Built, registry: Arc<Registry>) -> Outcome {
    let referee = desk.referee().clone();
    let mut episode = Episode::at_start(
        built.scenario.clone(),
        task.agent.driver(),
        task.settings,
        referee.clone(),
    );
    let messages = take_turns(desk, &mut task, &mut episode, &registry).unwrap_or_else(|error| {
        episode.interrupt(Interrupt::Failed(format!("{error:#}"))).unwrap_or_default()
    });
    episode.set_watcher(None);
    let (unjudged, outcome) = (episode.clone(), episode.finish());

    let mut film = desk.film();
    film.follow(episode.world(), episode.clone().unread());
    task.trace = TraceForm::Whole;
    film.trace = Some(Box::new(move || {
        let played = task.finish(&built, &mut unjudged.clone(), messages.clone(), &referee)?;
        Ok(Json::from_text(&played.trace.context("there is no trace")?))
    }));
    outcome
}

/// Leaves the last player in `task`, and returns all that they said.
fn take_turns(
    desk: &Arc<Desk>,
    task: &mut Task,
    episode: &mut Episode,
    registry: &Registry,
) -> Result<Vec<Value>> {
    let (stage, mut is_person, mut messages) =
        (Arc::new(Stage::new(desk.clone())), true, Vec::new());
    episode.set_rules(&task.rules, false, registry, stage.clone())?;
    episode.set_watcher(Some(stage.clone()));
    desk.film().offer(episode.toolbox());
    // Only a cue ends anyone's part before the episode is done, and the next turn of this loop obeys it.
    loop {
        match &task.agent {
            _ if is_person => {
                let _ = stage.attend(episode, false);
                messages = stage.take_lines();
            }
            Agent::Oracle | Agent::Noop => drop(stage.attend(episode, true)),
            agent if stage.hold(episode).is_ok() => {
                episode.take_notifications();
                *episode.unread() = stage.backstory();
                messages = drive(episode, agent, task.system_prompt.as_deref(), registry, &*stage)?;
            }
            _ => {}
        }
        match stage.take_exit() {
            Some(Cue::Seat(seating)) => {
                episode.set_rules(&seating.rules, false, registry, stage.clone())?;
                stage.seat(episode, &seating);
                (task.agent, task.system_prompt) = (seating.agent, seating.system_prompt);
                is_person = seating.is_person;
            }
            Some(_) if is_person => {
                messages.push(lines::write(&Action::Finish).into());
                episode.step(Action::Finish);
                return Ok(messages);
            }
            _ => return Ok(messages),
        }
    }
}
