//! A user that a model plays. To the model, the roles are the other way round.

use soundstage_api::Line;
use soundstage_api::model::{Conversation, Message, Reply, ToolUse};
use soundstage_api::prelude::*;

use crate::play::readable;
use crate::protocol::{parse_arguments, response};
use crate::{Config, results};

const END_MARK: &str = "[END]";
const GREETING: &str = "Hello. How can I help?";
const AGAIN: &str = "(Your reply was empty or cut short. Write it again, briefly.)";
/// How many replies in one turn may be of no use.
const RETRIES: usize = 2;

const ROLE: &str = "\
You play a person who is talking to an assistant. Write only what that person says next: one short \
message, in their voice. Never write the assistant's part.";

const CONDUCT: &str = "\
Tell a fact only when the assistant asks for it, and invent none: if you are asked for something that \
is not listed, say that you do not know. Agree to a proposal only if it is what you want.";

const TOOLS: &str = "\
Your tools are things that you can do yourself. Use one when the assistant asks you to, and tell it \
what happened.";

/// A model plays the persona, and calls the user's tools.
#[user(tags("model"))]
pub async fn model_user(seat: &mut UserSeat<'_>, persona: Persona) -> Result<UserReply> {
    // A small model that must open by itself takes the assistant's part.
    if let ([], None, Some(goal)) = (seat.transcript(), &persona.prompt, persona.goals.first()) {
        return Ok(UserReply::Say(goal.clone()));
    }
    let (mut conversation, mut failures) = (conversation(seat, &persona), 0);
    loop {
        let reply = seat.think(&conversation).await?;
        if !reply.calls.is_empty() {
            conversation.messages.push(Message::Assistant(reply.clone()));
            for ToolUse { id, name, arguments } in reply.calls {
                let result = match parse_arguments(&arguments).and_then(readable) {
                    Ok(args) => seat.call_by_name(&name, args).await,
                    Err(fault) => Err(fault),
                };
                let limit = Config::default().max_result_chars;
                let shown = result.map(|result| results::render(result, limit, &mut Vec::new()));
                conversation.messages.push(response(Some(id), shown));
            }
        } else if reply.cut_short || reply.text.trim().is_empty() {
            failures += 1;
            ensure!(
                failures <= RETRIES,
                "its model's replies are empty or cut short; to allow longer ones, give \
                 --user-model-arg max_tokens=N"
            );
            conversation.messages.push(Message::User(AGAIN.into()));
        } else {
            return Ok(read(&reply.text, &persona));
        }
    }
}

fn read(text: &str, persona: &Persona) -> UserReply {
    let own = persona.end_marks.is_empty().then_some(END_MARK);
    let marks = persona.end_marks.iter().map(String::as_str).chain(own);
    match marks.fold(text.to_owned(), |words, mark| words.replace(mark, "")) {
        words if words == text => UserReply::Say(words.trim().into()),
        words => UserReply::End(words.trim().into()),
    }
}

fn conversation(seat: &UserSeat, persona: &Persona) -> Conversation {
    let greeting = Message::User(persona.greeting.as_deref().unwrap_or(GREETING).into());
    let system = persona.prompt.clone().unwrap_or_else(|| prompt(seat, persona));
    let mut conversation = Conversation::new(system, [greeting]);
    conversation.tools = seat.tools().to_vec();
    for (place, line) in seat.transcript().iter().enumerate() {
        let messages = &mut conversation.messages;
        match line {
            Line::Agent(text) if text.trim().is_empty() => messages.push(Message::User("…".into())),
            Line::Agent(text) => messages.push(Message::User(text.clone())),
            Line::User(text) => messages.push(Message::Assistant(Reply::of_text(text))),
            Line::Call { tool, args, result, .. } => {
                let (id, mut reply) = (format!("call{place:05}"), Reply::default());
                let arguments = json!(args).to_string();
                reply.calls.push(ToolUse { id: id.clone(), name: tool.clone(), arguments });
                let result = result.clone().map_err(|error| anyhow!(error));
                messages.extend([Message::Assistant(reply), response(Some(id), result)]);
            }
            _ => {}
        }
    }
    conversation
}

fn prompt(seat: &UserSeat, persona: &Persona) -> String {
    let list = |title: &str, items: Vec<&String>| {
        let lines: String = items.iter().map(|item| format!("\n- {item}")).collect();
        (!items.is_empty()).then(|| format!("{title}{lines}"))
    };
    let facts = persona.facts.iter().filter(|fact| fact.call.is_none()).map(|fact| &fact.text);
    let mark = persona.end_marks.first().map_or(END_MARK, String::as_str);
    let parts = [
        Some(ROLE.into()),
        (!persona.character.is_empty()).then(|| format!("Who you are: {}", persona.character)),
        list("What you want, one thing after another:", persona.goals.iter().collect()),
        list("What you know:", facts.collect()),
        Some(CONDUCT.into()),
        (!seat.tools().is_empty()).then(|| TOOLS.into()),
        Some(format!(
            "Once the assistant has told you that all you want is done, or has refused it for good, \
             say goodbye and write {mark}. Never write it sooner: the assistant can do nothing after it."
        )),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("\n\n")
}
