//! A state's history as the agent `default` would have shown it to its model.

use anyhow::anyhow;
use soundstage_agents::{Dialogue, Opening};
use soundstage_api::model::{Conversation, Reply, ToolUse};
use soundstage_engine::Json;

use crate::state::State;

pub fn of(state: &State, system_prompt: Option<&str>) -> Conversation {
    let (world, history) = (&state.world, state.history());
    let mut dialogue = Dialogue::new(&Opening {
        time: history[0].time,
        tools: &state.episode.toolbox().specs(),
        system_prompt,
        instructions: state.episode.world().plan().instructions.as_deref(),
    });
    for step in history {
        let calls = step.action.calls.iter().zip(step.call_ids()).map(|(call, id)| ToolUse {
            id: id.into(),
            name: world.true_name(&call.tool).into(),
            arguments: call.arguments.as_written().into(),
        });
        let mut reply = Reply::of_text(&step.action.text);
        reply.calls = calls.collect();
        dialogue.add_reply(reply);
        dialogue.add_results(step.call_ids().zip(&step.results).map(|(id, result)| {
            (Some(id.into()), result.as_ref().map(Json::value).map_err(|why| anyhow!("{why}")))
        }));
        step.undelivered.iter().for_each(|why| dialogue.add_undelivered(why));
        dialogue.add_notifications(&step.notifications);
    }
    dialogue.conversation
}
