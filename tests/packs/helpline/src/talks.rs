//! Conversations with users that have tools, rules of their own, or faults.

use soundstage_api::Line;
use soundstage_api::apps::UserInterface;
use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Router {
    is_restarted: bool,
    is_credited: bool,
}

/// A router at the user's home, and their account.
#[app]
impl Router {
    /// Restart the router.
    #[tool(callers(user))]
    pub fn restart(&mut self) -> &str {
        self.is_restarted = true;
        "The lights blink."
    }

    /// Credit the account.
    pub fn credit(&mut self) {
        self.is_credited = true;
    }

    /// Bears the name of one of MCP's own tools.
    pub fn wait(&self) -> &str {
        "the router's own"
    }
}

pub fn register(registry: &mut Registry) {
    registry.app::<Router>();
    registry.user(parrot);
    registry.scenario(router_help);
    registry.scenario(parrot_talk);
    registry.scenario(instructed);
}

/// The user must be asked to restart the router.
#[scenario]
fn router_help(stage: &mut Stage) -> Result<()> {
    stage.use_bare_tool_names();
    let router = stage.add::<Router>()?;
    let persona = Persona::wanting("My internet is down.")
        .does(["restart"], router.restart(), "I have restarted it.")
        .knows(["name"], "I am Ada.")
        .knows(["zip"], "It is 12345.")
        .knows(["pin"], "It is 9876.")
        .knows(["birthday"], "It is in May.")
        .then_wanting("I want a credit, too.");
    stage.converse(persona)?;
    stage.schedule(router.restart().oracle());
    stage.schedule(router.credit().oracle());
    Ok(())
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Parrot {
    turns: usize,
}

/// Repeats the agent for so many turns, and breaks when it is told to.
#[user]
async fn parrot(seat: &mut UserSeat<'_>, config: Parrot) -> Result<UserReply> {
    let heard = seat.transcript().iter().filter_map(|line| match line {
        Line::Agent(words) => Some(words.clone()),
        _ => None,
    });
    let heard = Vec::from_iter(heard);
    let last = heard.last().cloned().unwrap_or("Hello.".into());
    ensure!(last != "break", "it was told to break");
    Ok(if heard.len() < config.turns { UserReply::Say(last) } else { UserReply::End(last) })
}

/// A short talk, judged by the oracle's calls.
#[scenario]
fn parrot_talk(stage: &mut Stage) -> Result<()> {
    let router = stage.add::<Router>()?;
    stage.converse_with("parrot", Parrot { turns: 2 })?;
    stage.limit_conversation(12, 2);
    stage.judge_by_oracle(true);
    stage.schedule(router.credit().oracle());
    Ok(())
}

/// One fixed message, with instructions of its own.
#[scenario]
fn instructed(stage: &mut Stage) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    stage.instruct("Answer in French.");
    let task = stage.schedule(user.send_message_to_agent("Thanks."));
    stage.schedule(user.send_message_to_user("De rien.").oracle().depends_on(&task, 1));
    stage.judge_by_final_state(true);
    stage.must_say(["de rien"]);
    Ok(())
}
