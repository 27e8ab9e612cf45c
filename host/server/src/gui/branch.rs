//! A new episode with another's past.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use soundstage_episode::{Agent, Input};

use crate::gui::protocol::{BranchPoint, Command, Look, Mode, Opening};
use crate::gui::session::{Order, Session};
use crate::gui::{AppState, Player};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Branch {
    step: usize,
    player: Player,
    #[serde(default)]
    playing: bool,
    /// The first thing that is done differently.
    then: Option<Order>,
}

impl AppState {
    /// The same agent keeps its conversation, and so does another model in its place. Anyone else takes
    /// over, and is told what has been done.
    pub(crate) fn branch(
        &self,
        from: &Session,
        Branch { step, player, playing, then }: Branch,
    ) -> Result<String> {
        then.iter().try_for_each(|order| order.check(&player))?;
        let is_elsewhere = player.provider != from.label.player.provider;
        let Opening { task: old, mode } = from.remote().opening.clone();
        let mut plan = self.plan(&old.name, old.source.clone(), player)?;
        let (was_oracle, is_oracle) =
            (old.agent == Agent::Oracle, plan.opening.task.agent == Agent::Oracle);
        let by_calls = mode == Mode::Review || was_oracle != is_oracle;
        ensure!(!(by_calls && is_oracle) || step == 0, "the oracle can play only from the start");
        let mut remote = from.remote();
        let point: BranchPoint =
            serde_json::from_str(remote.look(Look::BranchPoint { step, by_calls })?.text())?;

        plan.commands = match point.retrace {
            _ if step == 0 => Vec::new(),
            Some(retrace) => vec![retrace],
            None => remote.commands().take(point.commands).collect(),
        };
        plan.pool = remote.pool.clone();
        drop(remote);
        // What ended the episode must not end its branch.
        plan.commands.pop_if(|last| matches!(last, Command::Finish | Command::Answer(Err(_))));
        for command in &mut plan.commands {
            // One provider's own form of a reply means nothing to another.
            if let (true, Command::Answer(Ok(Input::Think(thought)))) = (is_elsewhere, command) {
                thought.value.raw = Value::Null;
            }
        }
        let stays = plan.has_its_player();
        // An agent that is left to itself waits on, as it did.
        let until = point.amid_wait.filter(|_| step > 0 && !by_calls && (then.is_some() || !stays));
        if let Some(until) = until {
            plan.commands.pop();
            plan.commands.push(Command::Retrace { calls: Vec::new(), until });
        }
        let task = &mut plan.opening.task;
        task.build = old.build;
        task.settings.debug = old.settings.debug || point.is_end && until.is_none();
        plan.commands.extend((!plan.has_its_player()).then(|| plan.set_player()));
        plan.opening.mode = if mode == Mode::Play { mode } else { Mode::Revisit };
        (plan.label.parent, plan.label.file) =
            (Some((from.label.id.clone(), step)), from.label.file.clone());
        (plan.is_running, plan.speed, plan.first_order) = (playing, from.speed(), then);
        self.add(plan).map(|session| session.label.id.clone())
    }
}
