//! Plays an episode to its end, whoever has the agent's part along the way.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;
use soundstage_episode::{Action, Agent, Episode, Interrupt, Outcome, drive, lines};
use soundstage_scenarios::Built;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::Task;

use super::channel::ServerChannel;
use super::step::{Step, What};
use super::stepper::Stepper;
use crate::gui::protocol::Command;

pub fn play(
    channel: &Arc<ServerChannel>,
    mut task: Task,
    built: Built,
    registry: Arc<Registry>,
) -> Outcome {
    let (judge, stepper) = (channel.judge().clone(), Arc::new(Stepper::new(channel.clone())));
    let mut episode = Episode::at_start(
        built.scenario.clone(),
        task.agent.played_by(),
        task.settings,
        judge.clone(),
    );
    let messages = take_turns(channel, &stepper, &mut task, &mut episode, &registry)
        .unwrap_or_else(|error| {
            episode.interrupt(Interrupt::Failed(format!("{error:#}"))).unwrap_or_default()
        });
    episode.set_watcher(None);
    {
        let mut history = channel.history();
        history.follow(&episode, &[]);
        if stepper.has_unread_news() {
            history.add_aside(Step::new(episode.world().now(), What::Unread));
        }
        history.ended_after = Some(history.commands);
    }
    let (unjudged, outcome) = (episode.clone(), episode.finish());

    let mut history = channel.history();
    history.follow(&episode, &[]);
    history.record = Some(Box::new(move |trace| {
        Task { trace, ..task.clone() }.finish(
            &built,
            &mut unjudged.clone(),
            messages.clone(),
            &judge,
        )
    }));
    outcome
}

/// Leaves the last player in `task`, and returns all that they said.
fn take_turns(
    channel: &ServerChannel,
    stepper: &Arc<Stepper>,
    task: &mut Task,
    episode: &mut Episode,
    registry: &Registry,
) -> Result<Vec<Value>> {
    let (mut is_person, mut messages) = (true, Vec::new());
    episode.set_watcher(Some(stepper.clone()));
    episode.set_rules(&task.rules, false, registry, stepper.clone())?;
    channel.history().offer(episode.toolbox());
    // Only a command ends anyone's part before the episode is done, and the next turn of this loop obeys it.
    loop {
        match &task.agent {
            _ if is_person => {
                let _ = stepper.attend(episode, false);
                messages = stepper.take_lines();
            }
            Agent::Oracle | Agent::Noop => drop(stepper.attend(episode, true)),
            agent if !episode.is_paused() && stepper.hold(episode).is_ok() => {
                episode.take_notifications();
                *episode.unread() = stepper.backstory();
                messages =
                    drive(episode, agent, task.system_prompt.as_deref(), registry, &**stepper)?;
            }
            _ => {}
        }
        match channel.take_exit() {
            Some(Command::SetPlayer(change)) => {
                episode.set_rules(&change.rules, false, registry, stepper.clone())?;
                stepper.set_player(episode, &change);
                (task.agent, task.system_prompt) = (change.agent, change.system_prompt);
                is_person = change.is_person;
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
