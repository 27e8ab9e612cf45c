use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ToolCall;
use crate::wire::Object;

/// Someone for the built-in users to play: `scripted_user` by rules, and `model_user` by a model.
///
/// ```
/// # use soundstage_api::Persona;
/// let customer = Persona::wanting("My lamp came broken. I want my money back.")
///     .knows(["order", "number"], "It is order 1042.")
///     .knows(["email"], "My email is ada@example.org.")
///     .then_wanting("And when does the shop close?");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Persona {
    /// What they ask for, one thing after another, in their own words.
    pub goals: Vec<String>,
    /// What they tell only when they are asked.
    pub facts: Vec<Fact>,
    /// Further words by which the scripted user knows that a goal is done or refused.
    pub closing_cues: Vec<String>,
    /// For a model: what they are like.
    pub character: String,
    /// For a model: its whole system prompt, in place of one made from the rest.
    pub prompt: Option<String>,
    /// For a model: what it hears first, unless the scenario has a first message.
    pub greeting: Option<String>,
    /// For a model with a `prompt`: the marks by which it ends the conversation.
    pub end_marks: Vec<String>,
}

/// Something that a [`Persona`] knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fact {
    /// Words or phrases, any of which asks for it.
    pub cues: Vec<String>,
    /// What they say then.
    pub text: String,
    /// A tool of theirs that the scripted user calls first, with its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<(String, Object)>,
}

pub(crate) fn strings(items: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

impl Persona {
    /// Someone who opens with these words.
    pub fn wanting(goal: impl Into<String>) -> Self {
        Self::default().then_wanting(goal)
    }

    /// Someone whom only a model can play, from this system prompt. It ends the talk with one of these marks.
    pub fn prompted(
        prompt: impl Into<String>,
        end_marks: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        Self { prompt: Some(prompt.into()), end_marks: strings(end_marks), ..Self::default() }
    }

    /// What they ask for once the goal before it is done or refused.
    pub fn then_wanting(mut self, goal: impl Into<String>) -> Self {
        self.goals.push(goal.into());
        self
    }

    /// What they say to a question that has one of these words.
    pub fn knows(
        mut self,
        cues: impl IntoIterator<Item: Into<String>>,
        text: impl Into<String>,
    ) -> Self {
        self.facts.push(Fact { cues: strings(cues), text: text.into(), call: None });
        self
    }

    /// A call that they make when a request has one of these words, and what they say then.
    pub fn does(
        mut self,
        cues: impl IntoIterator<Item: Into<String>>,
        call: impl ToolCall,
        text: impl Into<String>,
    ) -> Self {
        let call = call.into_call().into_spec();
        let call = Some((format!("{}__{}", call.app, call.tool), call.args));
        self.facts.push(Fact { cues: strings(cues), text: text.into(), call });
        self
    }

    /// Sets [`Self::closing_cues`].
    pub fn satisfied_by(self, cues: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { closing_cues: strings(cues), ..self }
    }

    /// Sets [`Self::character`].
    pub fn who_is(self, character: impl Into<String>) -> Self {
        Self { character: character.into(), ..self }
    }

    /// Sets [`Self::greeting`].
    pub fn greeted_with(self, greeting: impl Into<String>) -> Self {
        Self { greeting: Some(greeting.into()), ..self }
    }
}
