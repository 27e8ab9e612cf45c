//! Plays an episode to its end, whoever has the agent's part along the way.

use std::sync::Arc;

use serde_json::value::to_raw_value;
use soundstage_engine::Catalog;
use soundstage_episode::driver::{Agent, Casting, drive};
use soundstage_episode::{Episode, Outcome};
use soundstage_scenarios::trace::Recording;
use soundstage_worker::{Built, Task};

use super::desk::Desk;
use super::stage::Stage;
use crate::gui::protocol::Cue;

pub fn play(desk: &Arc<Desk>, task: &Task, built: Built, catalog: &dyn Catalog) -> Outcome {
    let driver = task.casting.agent.driver();
    let mut episode =
        Episode::at_start(built.scenario.clone(), driver, task.settings, desk.clone());
    let stage = Stage::new(desk);
    let (mut seated, mut driven): (Option<Box<Casting>>, _) = (None, None);
    // Only a cue takes anyone off the stage, and the next turn of this loop obeys it.
    let outcome = loop {
        match seated.as_deref() {
            None => drop(stage.attend(&mut episode, false)),
            Some(Casting { agent: Agent::Oracle | Agent::Noop, .. }) => {
                drop(stage.attend(&mut episode, true))
            }
            Some(casting) if stage.hold(&mut episode, |it| Some(it.world().now())).is_ok() => {
                // The backstory holds these.
                episode.observe(None);
                match drive(&mut episode, casting, &built.renaming, catalog, &stage) {
                    Ok(finished) => driven = finished,
                    Err(error) => break episode.abandon(&format!("{error:#}")),
                }
            }
            Some(_) => {}
        }
        match (&driven, stage.exit.take()) {
            (Some(driven), _) => break driven.outcome.clone(),
            (_, Some(Cue::Seat(casting))) => {
                seated = casting;
                stage.seat(&mut episode, seated.as_deref());
            }
            _ => break episode.finish(),
        }
    };

    let agent = soundstage_scenarios::trace::Agent {
        name: seated.map_or("person".into(), |casting| casting.agent.name().into()),
        model: task.model.clone(),
        messages: driven.map_or(stage.replies.take(), |driven| driven.messages),
    };
    let mut film = desk.film();
    film.follow(episode.world(), &[]);
    let (verdict, answers, soft, noise) =
        (outcome.clone(), desk.answers(), task.soft, task.casting.noise);
    film.trace = Some(Box::new(move || {
        let (agent, answers, files) = (agent.clone(), answers.clone(), &*built.files);
        let recording =
            Recording { episode: &episode, outcome: &verdict, agent, soft, answers, files, noise };
        let (mut document, _) = recording.whole()?;
        document.augmentation.clone_from(&built.augmentation);
        Ok(to_raw_value(&document)?)
    }));
    outcome
}
